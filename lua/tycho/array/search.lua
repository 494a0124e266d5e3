---Operations on sorted values: searchsorted and unique.
local check = require "tycho.check"
local core = require "tycho.core"
local jobs = require "tycho.array.job"
local tunings = require "tycho.array.tuning"

local native = core.array
local search = {}

local SEARCH_OPTIONS = jobs.declare_options { side = "string" }
local UNIQUE_OPTIONS = jobs.declare_options { counts = "boolean", indices = "boolean", inverse = "boolean" }

---Returns the type in which to compare `a` with `b`.
---@param tuning tycho.Tuning
---@param a tycho.ScalarType
---@param b tycho.ScalarType
---@return string
local function choose_common_type(tuning, a, b)
  if a.working_type == b.working_type then return a.working_type end
  if a.is_float or b.is_float then return tuning.widest_float end
  if a.name ~= "ulong" and b.name ~= "ulong" then return "long" end
  if a.is_signed or b.is_signed then
    check.raise_error("cannot compare %s with %s; convert one of them with :to", a.name, b.name)
  end
  return "ulong"
end

---@param job tycho.Job
---@param sorted tycho.Array
---@param values tycho.Array
---@return tycho.Buffer
local function search_values(job, sorted, values)
  values = native.to_alias(values)
  if sorted.type ~= "float" and sorted.type ~= "half" then values = native.to_full_precision(values) end
  local key_traits, count = jobs.get_scalar_traits(sorted), #values
  local common_type = choose_common_type(job.tuning, key_traits, jobs.get_scalar_traits(values))
  local positions = job:new_result("uint", values.shape)
  if count == 0 then return positions end
  if #sorted == 0 then
    positions:fill(0, job.command)
    return positions
  end
  local keys = job:materialize(sorted, sorted.type == "half" and "float" or nil)
  local span, group_count = tunings.partition(job.tuning, "gather", count)
  job:launch({ "search", keys.type, common_type }, "array_search",
    group_count, values:to(common_type), positions, keys, keys.offset, #keys, job.options.side == "right",
    count, span)
  return positions
end

---Returns the type that holds the Lua number `value` for a comparison with elements of `traits`.
---@param tuning tycho.Tuning
---@param traits tycho.ScalarType
---@param value number
local function choose_number_type(tuning, traits, value)
  if traits.is_float then return traits.working_type end
  return math.type(value) == "float" and tuning.widest_float or traits.name == "ulong" and "ulong" or "long"
end

function search.searchsorted(sorted, values, options)
  local job <close> = jobs.begin(native.get_context(sorted), options, SEARCH_OPTIONS)
  jobs.check_choice(job.options.side or "left", { "left", "right" }, "side")
  if sorted.ndim ~= 1 then
    check.raise_error("the sorted array must have one axis, got the shape %s",
      check.format_shape(sorted.shape))
  end
  jobs.check_index_range(#sorted)
  if type(values) ~= "number" then
    check.expect_array(values, "the values")
    return job:finish(search_values(job, sorted, values))
  end
  job:check_can_block "pass the value as an array"
  local element = job:new_temporary(choose_number_type(job.tuning, jobs.get_scalar_traits(sorted), values), 1)
  local position <close> = search_values(job, sorted, element:assign(values, job.command))
  return job:finish(job:read_element(position, 0))
end

---Returns a bool for each element of `sorted`: whether it is the first of its value. All NaNs are one value.
---@param job tycho.Job
---@param sorted tycho.Buffer
---@return tycho.Buffer
local function mark_run_starts(job, sorted)
  local is_start, values = job:new_temporary("bool", #sorted), native.to_alias(sorted)
  local previous = values[":-1"]
  is_start[":1"]:fill(1, job.command)
  is_start["1:"]:assign(values["1:"]:ne(previous) & previous:eq(previous), job.command)
  return is_start
end

---Returns the length of each run that starts where `is_start` is 1.
---@param job tycho.Job
---@param is_start tycho.Buffer
local function count_run_lengths(job, is_start)
  local start_buffer <close> = is_start:nonzero(job.command)
  local starts, lengths = native.to_alias(start_buffer), job:new_result("uint", #start_buffer)
  lengths[":-1"]:assign(starts["1:"] - starts[":-1"], job.command)
  lengths["-1:"]:assign(#is_start - starts["-1:"], job.command)
  return lengths
end

---Returns, for each element of the unsorted array, the index of its run.
---@param job tycho.Job
---@param is_start tycho.Buffer
---@param order tycho.Buffer
---@param shape integer[]
local function invert_order(job, is_start, order, shape)
  local run_numbers, inverse = job:new_temporary("uint", #order), job:new_result("uint", shape)
  native.to_alias(is_start):to "uint":scan(job:extend_command { into = run_numbers })
  run_numbers:assign(native.to_alias(run_numbers) - 1, job.command)
  inverse:reshape { -1 }:scatter(order, run_numbers, job:extend_command { check = false })
  return inverse
end

function search.unique(array, options)
  local job <close> = jobs.begin(native.get_context(array), options, UNIQUE_OPTIONS)
  options = job.options
  jobs.get_scalar_traits(array)
  jobs.check_index_range(#array)
  job:check_can_block "the length of the result depends on the data"
  local sorted = job:copy(array):reshape { -1 }
  local order = (options.indices or options.inverse) and job:new_range(#array) or nil
  sorted:sort(job:extend_command { values = order })
  local is_start = mark_run_starts(job, sorted)
  local results = { (sorted:filter(is_start, job.command)) }
  if order and options.indices then results[#results + 1] = order:filter(is_start, job.command) end
  if order and options.inverse then
    results[#results + 1] = invert_order(job, is_start, order, array.shape)
  end
  if options.counts then results[#results + 1] = count_run_lengths(job, is_start) end
  return job:finish_list(results)
end

return search
