---Prefix sums, and the other cumulative operations.
local check = require "tycho.check"
local core = require "tycho.core"
local jobs = require "tycho.array.job"
local scan_axis = require "tycho.array.scan_axis"
local shapes = require "tycho.array.shapes"
local tunings = require "tycho.array.tuning"
local types = require "tycho.array.types"

local native = core.array
local scan = {}

local OPTIONS =
  jobs.declare_options { axis = "number", exclusive = "boolean", into = "userdata", op = "string" }
local OPERATIONS = { "add", "mul", "min", "max" }
-- These match the enum in kernels/scan/float.cl.
local MODES = { inclusive = 0, exclusive = 1, pairs = 2 }

---@param job tycho.Job
---@param values tycho.Expression
---@param out tycho.Buffer
---@param exclusive boolean
local function scan_in_one_pass(job, values, out, exclusive)
  local tuning = job.tuning
  local tile_count = tunings.divide_up(#values, tuning.scan_rows * tuning.group_size * tuning.vector_width)
  local tile_states = job:new_temporary("ulong", tile_count)
  tile_states:fill(0, job.command)
  job:launch({ "scan_chained" }, "array_scan_chained", tile_count, values, out, out.offset, exclusive,
    #values, tile_states)
end

---@param job tycho.Job
---@param values tycho.Expression
---@param out tycho.Buffer
---@param mode integer One of MODES.
local function scan_floats(job, values, out, mode)
  local count, specialization, stream_count =
    #values, { "scan_float", out.type }, tunings.count_streams(job.tuning, out.type)
  local span = tunings.partition(job.tuning, "scan", count)
  if stream_count > 1 then
    -- With an odd number of steps per span, the spans that one group reads together map to different cache
    -- sets.
    span = (tunings.divide_up(math.min(span, count),
      stream_count * job.tuning.vector_width) | 1) * job.tuning.vector_width
  end
  local span_count = tunings.divide_up(count, span)
  local group_count = tunings.divide_up(span_count, stream_count)
  -- A launch of one group does not read `totals`.
  local totals, are_totals_scanned = out, group_count > 1 and span_count > job.tuning.max_unscanned_totals
  if group_count > 1 then
    totals = job:new_temporary(out.type, 2 * span_count)
    job:launch(specialization, "array_totals", span_count, values, totals, count, span)
    if are_totals_scanned then scan_floats(job, native.to_alias(totals), totals, MODES.pairs) end
  end
  job:launch(specialization, "array_scan", group_count, values, out, out.offset, mode, count, span, totals,
    are_totals_scanned)
end

---Writes the prefix sums of `values` to `out`, which must be disjoint from the inputs or alias them exactly.
---@param job tycho.Job
---@param values tycho.Expression
---@param out tycho.Buffer
---@param exclusive boolean
function scan.write(job, values, out, exclusive)
  local traits, count = types[out.type], #values
  local mode = exclusive and MODES.exclusive or MODES.inclusive
  if traits.is_float then return scan_floats(job, values, out, mode) end
  local total_type = traits.unsigned_type -- Overflow is defined for unsigned types.
  local span, group_count = tunings.partition(job.tuning, "scan", count)
  if group_count > 1 and total_type == "uint" and job.tuning.scan_rows and not native.find_overlap(values,
    out) then
    local ok, message = pcall(scan_in_one_pass, job, values, out, exclusive)
    if ok then return end
    if job.tuning.scan_rows then error(message, 0) end -- `scan_rows` is nil if the kernel did not fit.
  end
  -- A launch of one group does not read `totals`.
  local totals, are_totals_scanned = out, group_count > job.tuning.max_unscanned_totals
  if group_count > 1 then
    totals = job:new_temporary(total_type, group_count)
    job:launch({ "totals", total_type }, "array_totals", group_count, values, totals, count, span)
    if are_totals_scanned then scan.write(job, native.to_alias(totals), totals, false) end
  end
  job:launch({ "scan", total_type }, "array_scan", group_count, values, out, out.offset, exclusive, count,
    span, totals, are_totals_scanned)
end

---Returns the result type. Integers accumulate in 64 bits, as in `sum`, unless `into` has their working type
---or no sum can overflow that type.
---@param traits tycho.ScalarType
---@param count integer
---@param into? tycho.Buffer
---@return string
local function choose_result_type(traits, count, into)
  local sum_type = (traits.is_float or traits.bits == 64) and traits.working_type or "long"
  if into then return into.type == traits.working_type and traits.working_type or sum_type end
  return traits.name == "bool" and count < 1 << 31 and traits.working_type or sum_type
end

---Returns the buffer for the result of a scan, which has `shape`.
---@param job tycho.Job
---@param array tycho.Array
---@param operation string
---@param shape integer[]
local function get_result(job, array, operation, shape)
  local into, count = job.options.into, shapes.count_elements(shape)
  local scalar, component_count, is_complex = core.split_type(array.type)
  local traits = types[scalar] or jobs.get_scalar_traits(array)
  if is_complex and operation ~= "add" then
    check.raise_error("op '%s' is not available for %s elements", operation, array.type)
  end
  local keeps_type = (operation == "min" or operation == "max") and not traits.is_float
  local type = keeps_type and traits.name or choose_result_type(traits, count, into)
  if component_count > 1 then type = is_complex and array.type or type .. component_count end
  if not into then return job:new_buffer(type, shape) end
  if job.options.axis and not shapes.are_equal(into.shape, shape) then
    check.raise_error("'into' has the shape %s, expected %s", check.format_shape(into.shape),
      check.format_shape(shape))
  end
  return job:get_output(type, count)
end

function scan.scan(array, options)
  local job <close> = jobs.begin(native.get_context(array), options, OPTIONS)
  local operation, is_exclusive = job.options.op or "add", job.options.exclusive or false
  jobs.check_choice(operation, OPERATIONS, "op")
  if core.split_type(array.type) == "half" then array = array:to "float" end
  local shape = job.options.axis and array.shape or { #array }
  local outer, extent, inner = shapes.split(shape, shapes.check_axis(job.options.axis or 0, shape))
  local result = get_result(job, array, operation, shape)
  if #array == 0 then return job:finish(result) end
  if operation == "add" and extent == #array and types[array.type] then
    local values = native.to_alias(array)
    job:write(result, not select(2, native.find_overlap(values, result)),
      function(out) scan.write(job, values, out, is_exclusive) end)
    return job:finish(result)
  end
  job:write(result, true, function(out)
    local source = array --[[@as tycho.Buffer]]
    if not jobs.is_buffer(source) or source.access == "write" or source ~= out
      and native.find_overlap(source, out) then
      source = out
      out:reshape(array.shape):assign(array, job.command)
    end
    scan_axis(job,
      { source = source, out = out, operation = operation, is_exclusive = is_exclusive, outer = outer,
      extent = extent, inner = inner })
  end)
  return job:finish(result)
end

return scan
