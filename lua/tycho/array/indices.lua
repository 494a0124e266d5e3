---Checks arrays of indices, for gather and scatter.
local check = require "tycho.check"
local core = require "tycho.core"
local jobs = require "tycho.array.job"
local tunings = require "tycho.array.tuning"

local native = core.array
local indexing = {}

local NO_OFFSET = 0xffffffff

---Raises an error unless `indices` is an array of integers, and the job can check them if it has to.
---@param job tycho.Job
---@param indices any
function indexing.check_indices(job, indices)
  check.expect_array(indices, "the indices")
  if jobs.get_scalar_traits(indices).is_float then
    check.raise_error("the indices must be integers, got %s", indices.type)
  end
  jobs.check_index_range(#indices)
  if job.options.check ~= false and #indices > 0 then job:check_can_block "pass `check = false`" end
end

---Calls `launch` with a buffer in which its kernel reports the offset of the first out-of-range index, and
---raises an error if there is one. With the option `check = false`, `launch` gets no buffer.
---@param job tycho.Job
---@param indices tycho.Array
---@param shape integer[] The shape of the indexed array.
---@param axis integer
---@param launch fun(invalid_offset_buffer?: tycho.Buffer)
function indexing.launch_checked(job, indices, shape, axis, launch)
  if job.options.check == false then return launch() end
  local invalid_offset_buffer = job:new_temporary("uint", 1)
  invalid_offset_buffer:fill(NO_OFFSET, job.command)
  launch(invalid_offset_buffer)
  local offset = job:read_element(invalid_offset_buffer, 0)
  if offset == NO_OFFSET then return end
  check.raise_error("index %d, at offset %d, is outside the %d elements along axis %d of the shape %s",
    job:read_element(job:materialize(indices),
      offset), offset, shape[axis + 1], axis, check.format_shape(shape))
end

---Returns `indices`, which must not be empty, as a temporary of uints. With the option `check = false`, the
---extent of `axis` replaces each index that is out of range.
---@param job tycho.Job
---@param indices tycho.Array
---@param shape integer[]
---@param axis integer
---@return tycho.Buffer
function indexing.validate(job, indices, shape, axis)
  jobs.check_index_range(shape[axis + 1])
  local count = #indices
  local valid, span, group_count =
    job:new_temporary("uint", count), tunings.partition(job.tuning, "gather", count)
  indexing.launch_checked(job, indices, shape, axis, function(invalid_offset_buffer)
    job:launch({ "validate_indices" }, "array_validate_indices", group_count, native.to_alias(indices), valid,
      shape[axis + 1], invalid_offset_buffer ~= nil, invalid_offset_buffer or valid, count, span)
  end)
  return valid
end

return indexing
