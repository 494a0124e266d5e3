---Copies the elements that an array of indices selects along an axis.
local check = require "tycho.check"
local core = require "tycho.core"
local indexing = require "tycho.array.indices"
local jobs = require "tycho.array.job"
local shapes = require "tycho.array.shapes"
local tunings = require "tycho.array.tuning"

local native = core.array
local gather = {}

local OPTIONS = jobs.declare_options { axis = "number", check = "boolean" }

---Fills `out`, which must not be a view, with the elements of `source` at the flat `indices`.
---@param job tycho.Job
---@param out tycho.Buffer
---@param source tycho.Buffer
---@param indices tycho.Array
---@param invalid_offset_buffer? tycho.Buffer Receives the offset of the first out-of-range index.
function gather.write_flat(job, out, source, indices, invalid_offset_buffer)
  local span, group_count = tunings.partition(job.tuning, "gather", #indices)
  local elements = #source > 0 and source or out -- An empty buffer has no memory object to pass.
  job:launch({ "gather", jobs.describe_element(source) }, "array_gather", group_count,
    native.to_alias(indices),
    out, elements, source.offset, #source, invalid_offset_buffer ~= nil, invalid_offset_buffer
      or out, #indices, span)
end

---Gathers along `axis` into a new buffer of `shape`.
---@param job tycho.Job
---@param array tycho.Array
---@param indices tycho.Array
---@param axis integer
---@param shape integer[]
---@param is_elementwise boolean Whether `indices` has `shape`. Otherwise they apply to every line along
---`axis`.
---@return tycho.Buffer
local function gather_along_axis(job, array, indices, axis, shape, is_elementwise)
  local source_shape = array.shape
  local outer, extent, inner = shapes.split(source_shape, axis)
  local out, source = job:new_result(array, shape), job:materialize(array)
  if #indices == 0 then return out end
  if outer == 1 and inner == 1 then
    indexing.launch_checked(job, indices, source_shape, axis,
      function(invalid_offset_buffer) gather.write_flat(job, out, source, indices, invalid_offset_buffer) end)
    return out
  end
  local count = #out
  jobs.check_index_range(count)
  local valid = indexing.validate(job, indices, source_shape, axis)
  if count == 0 then return out end
  local span, group_count = tunings.partition(job.tuning, "gather", count)
  local index_count = count // (outer * inner)
  local function launch(kernel, ...)
    job:launch({ "gather_axis", jobs.describe_element(source) }, kernel, group_count, nil, out,
      #source > 0 and source or out, source.offset, valid, extent, index_count, inner, count, span, ...)
  end
  if inner > 1 and not is_elementwise then
    launch "array_gather_rows"
  else
    launch("array_gather_elements", is_elementwise and (inner > 1 and inner or index_count) or 0)
  end
  return out
end

function gather.gather(array, indices, options)
  local job <close> = jobs.begin(native.get_context(array), options, OPTIONS)
  indexing.check_indices(job, indices)
  local axis = shapes.check_axis(job.options.axis or 0, array.shape)
  local shape = shapes.splice(array.shape, axis, 1, indices.shape)
  return job:finish(gather_along_axis(job, array, indices, axis, shape, false))
end

function gather.take_along_axis(array, indices, options)
  local job <close> = jobs.begin(native.get_context(array), options, OPTIONS)
  indexing.check_indices(job, indices)
  local source_shape = array.shape
  local axis = shapes.check_axis(job.options.axis or -1, source_shape)
  local shape = indices.ndim == #source_shape
    and shapes.broadcast(shapes.splice(source_shape, axis, 1, { 1 }), indices.shape)
  if not shape then
    check.raise_error("the indices' shape %s does not match the array's shape %s apart from axis %d",
      check.format_shape(indices.shape), check.format_shape(source_shape), axis)
    return
  end
  array = array:broadcast_to(shapes.splice(shape, axis, 1, { source_shape[axis + 1] }))
  return job:finish(gather_along_axis(job, array, indices:broadcast_to(shape), axis, shape, true))
end

return gather
