---Histograms of equal bins. kernels/reduce/histogram.cl defines which bin holds a value.
local check = require "tycho.check"
local core = require "tycho.core"
local jobs = require "tycho.array.job"
local tunings = require "tycho.array.tuning"

local native = core.array
local histogram = {}

local OPTIONS = jobs.declare_options {}
local MAX_BINS = 1 << 24
local MAX_FLOAT = 0x1.fffffep127
-- INTEGER_BOUNDS is exact in doubles while the product of a bound and the bin count is below this limit.
local MAX_INTEGER_EXTENT = 2 ^ 48

---For each type: a small multiple of its machine epsilon, and the magnitude below which it loses precision.
local RESOLUTIONS = { float = { 2 ^ -21, 2 ^ -126 }, double = { 2 ^ -50, 2 ^ -970 } }

---@class tycho.Binning
---@field bins integer
---@field low number
---@field high number
---@field edge_type "float"|"double"|"long"|"ulong" The type in which values are compared with edges.
---@field method "EDGE_TABLE"|"COMPUTED_EDGES"|"INTEGER_BOUNDS" The macro that selects how to find a bin.

---@param bins integer
---@param low any
---@param high any
local function check_bins(bins, low, high)
  if bins < 1 or bins > MAX_BINS then
    check.raise_error("bins must be from 1 to %d, got %d", MAX_BINS, bins)
  end
  check.expect_type(low, "number", "low")
  check.expect_type(high, "number", "high")
  local extent = (high + 0.0 - low) * bins
  if extent ~= extent or math.abs(extent) == math.huge then
    check.raise_error("the range from low (%s) to high (%s) must be finite", low, high)
  end
  if low >= high then check.raise_error("low must be less than high, got %s and %s", low, high) end
end

---Chooses the edge type and the kernel's method of finding a bin. The edge type is the one in which
---`values:ge(low)` and `values:le(high)` compare, or an equivalent one. The kernel computes edges only in
---doubles, and only if their rounding errors are small relative to the bin width.
---@param tuning tycho.Tuning
---@param traits tycho.ScalarType
---@param bins integer
---@param low number
---@param high number
---@return tycho.Binning
local function plan_binning(tuning, traits, bins, low, high)
  local binning = { bins = bins, low = low, high = high, method = "EDGE_TABLE" }
  local has_doubles, magnitude = tuning.widest_float == "double", math.max(0.0 - low, high)
  if traits.is_float or math.type(low) == "float" or math.type(high) == "float" then
    binning.edge_type = traits.is_float and traits.working_type or tuning.widest_float
    local min_width, min_magnitude = table.unpack(RESOLUTIONS[binning.edge_type])
    local are_bins_wide = (high + 0.0 - low) / bins > min_width * math.max(magnitude, min_magnitude)
    if has_doubles and are_bins_wide then binning.method = "COMPUTED_EDGES" end
  elseif has_doubles and (magnitude + 0.0) * bins < MAX_INTEGER_EXTENT then
    binning.edge_type, binning.method = "double", "INTEGER_BOUNDS"
  else
    binning.edge_type = traits.name == "ulong" and "ulong" or "long"
  end
  return binning
end

---Limits an edge to the finite values of its type.
---@param edge number
---@param edge_type string
---@return number
local function clamp_edge(edge, edge_type)
  if edge_type == "float" then return math.max(-MAX_FLOAT, math.min(edge, MAX_FLOAT)) end
  return edge_type == "ulong" and math.max(edge, 0) or edge
end

---Returns the lower edge of each bin. For an integer edge type, each exact edge is rounded up.
---@param binning tycho.Binning
---@return number[]
local function list_edges(binning)
  local bins, low, high, edges = binning.bins, binning.low, binning.high, {}
  if RESOLUTIONS[binning.edge_type] then
    for k = 0, bins - 1 do edges[k + 1] = low + (high + 0.0 - low) * k / bins end
  else
    -- The range may exceed the largest integer, so each bound is divided separately. An intermediate sum may
    -- wrap around, but the result is exact.
    local quotient, remainder = high // bins - low // bins, high % bins - low % bins
    for k = 0, bins - 1 do edges[k + 1] = low + quotient * k + tunings.divide_up(remainder * k, bins) end
  end
  for k, edge in ipairs(edges) do edges[k] = clamp_edge(edge, binning.edge_type) end
  return edges
end

---Returns whether no finite value of the edge type lies between the bounds.
---@param binning tycho.Binning
local function is_range_empty(binning)
  if binning.edge_type == "float" then return binning.low > MAX_FLOAT or binning.high < -MAX_FLOAT end
  return binning.edge_type == "ulong" and binning.high < 0
end

---Returns the number of counter tables that a group keeps in local memory.
---@param tuning tycho.Tuning
---@param table_bytes integer
local function count_local_tables(tuning, table_bytes)
  local available_bytes = tuning.local_memory_bytes - 1024
  if 4 * table_bytes <= math.min(available_bytes, 1 << 14) then return 4 end
  return table_bytes <= available_bytes and 1 or 0
end

---@param job tycho.Job
---@param values tycho.Expression
---@param binning tycho.Binning
---@param counts tycho.Buffer
local function count_values(job, values, binning, counts)
  local bins, low, high, edge_type = binning.bins, binning.low, binning.high, binning.edge_type
  local table_bytes = 4 * (bins + 1)
  local table_count = count_local_tables(job.tuning, table_bytes)
  local specialization = { "histogram", edge_type, table_count, binning.method }
  local span, group_count = tunings.partition(job.tuning, "histogram", #values)
  local function launch(...)
    job:launch(specialization, "array_histogram", group_count, values, counts, bins,
      clamp_edge(low, edge_type),
      clamp_edge(high, edge_type), table_count * table_bytes, #values, span, ...)
  end
  local range = high + 0.0 - low
  if binning.method == "COMPUTED_EDGES" then return launch(low, range, bins / range) end
  if binning.method == "INTEGER_BOUNDS" then return launch(low - 0.5 / bins, bins / range) end
  local edges = job:new_temporary(edge_type, bins)
  edges:write(list_edges(binning), job.command)
  launch(edges)
end

function histogram.histogram(array, bins, low, high, options)
  local values = native.to_alias(native.to_full_precision(array))
  local traits = jobs.get_scalar_traits(values)
  if traits.name == "half" then values = values:to "float" end
  bins = jobs.check_integer(bins, "bins")
  check_bins(bins, low, high)
  jobs.check_index_range(#values)
  local job <close> = jobs.begin(values.context, options, OPTIONS)
  local binning, counts = plan_binning(job.tuning, traits, bins, low, high), job:new_buffer("uint", bins)
  counts:fill(0, job.command)
  if #values > 0 and not is_range_empty(binning) then count_values(job, values, binning, counts) end
  return job:finish(counts)
end

return histogram
