---Convolution: a pass that pads the array, and one that sums the weighted taps.
local check = require "tycho.check"
local core = require "tycho.core"
local jobs = require "tycho.array.job"
local pad = require "tycho.array.pad"
local shapes = require "tycho.array.shapes"
local tunings = require "tycho.array.tuning"
local types = require "tycho.array.types"

local native = core.array
local convolve = {}

local OPTIONS = jobs.declare_options { axis = "number", mode = "string", value = "number or table" }
local MAX_TAP_COUNT = 1 << 20

---Returns whether the nested table `values`, to a depth of `max_depth`, contains a Lua float.
---@param values any
---@param max_depth integer
local function has_float(values, max_depth)
  if type(values) ~= "table" or max_depth == 0 then return math.type(values) == "float" end
  for _, value in next, values do
    if has_float(value, max_depth - 1) then return true end
  end
  return false
end

---Returns `weights` as a buffer of the type in which they are multiplied with scalars of `traits`.
---@param job tycho.Job
---@param traits tycho.ScalarType
---@param weights any
---@return tycho.Buffer
local function convert_weights(job, traits, weights)
  if type(weights) == "table" then
    -- As in `array * number`, an integer never widens the array.
    local number = has_float(weights, shapes.MAX_RANK) and 0.5 or 1
    return job.ctx:array((job:new_temporary(traits.name, 0) * number).type, weights)
  end
  if not check.is_array(weights) then
    check.raise_error("the weights must be an array or a table, got %s", core.describe_value(weights))
  end
  jobs.get_scalar_traits(weights)
  return job:materialize(weights, (job:new_temporary(traits.name, 0) * job:new_temporary(weights, 0)).type)
end

---Returns the extent of the window along each axis of `shape`.
---@param job tycho.Job
---@param shape integer[]
---@param weights tycho.Buffer
---@return integer[]
local function get_window_shape(job, shape, weights)
  local axis = job.options.axis and shapes.check_axis(job.options.axis, shape)
  if axis and weights.ndim ~= 1 then
    check.raise_error("with 'axis', the weights must have one axis, got the shape %s",
      check.format_shape(weights.shape))
  elseif weights.ndim > #shape then
    check.raise_error("the weights have the shape %s, with more axes than the array's shape %s",
      check.format_shape(weights.shape), check.format_shape(shape))
  end
  local limit = job.tuning.max_loop_iterations and job.tuning.max_loop_iterations // 256 or MAX_TAP_COUNT
  if #weights == 0 or #weights > limit then
    check.raise_error("there must be from 1 to %d weights, got %d", limit, #weights)
  end
  if not axis then return shapes.extend_left(weights.shape, #shape, 1) end
  return shapes.splice(shapes.extend_left({}, #shape, 1), axis, 1, { #weights })
end

---Returns the distance of each weight's tap from the start of the window. A convolution reverses the weights.
---@param window_shape integer[]
---@param strides integer[]
---@return integer[]
local function list_tap_distances(window_shape, strides)
  local distances = { 0 }
  for i, extent in ipairs(window_shape) do
    local longer = {}
    for _, distance in ipairs(distances) do
      for k = extent - 1, 0, -1 do longer[#longer + 1] = distance + k * strides[i] end
    end
    distances = longer
  end
  return distances
end

---@param job tycho.Job
---@param out tycho.Buffer
---@param source tycho.Array Its scalar type is not half.
---@param weights tycho.Buffer
---@param window_shape integer[]
---@param mode string
local function write_convolution(job, out, source, weights, window_shape, mode)
  local shape, padded_shape, befores, row_axis = out.shape, {}, {}, 0
  for i, extent in ipairs(window_shape) do
    padded_shape[i], befores[i] = shape[i] + extent - 1, extent // 2
    if extent > 1 then row_axis = i - 1 end
  end
  local source_traits, total_traits = types[core.split_type(source.type)], types[weights.type]
  local slot_count = jobs.count_scalar_slots(source)
  jobs.check_shape_range(shapes.splice(padded_shape, 0, 0, { slot_count }))
  local padded = job:new_temporary(source, padded_shape)
  pad.write(job, padded, source,
    { source_shape = shape, shape = padded_shape, befores = befores, mode = mode, value = job.options.value })

  local strides, tap_distances = {}, job:new_temporary("uint", #weights)
  for i = 1, #shape do strides[i] = shapes.count_elements(padded_shape, i) * slot_count end
  tap_distances:write(list_tap_distances(window_shape, strides), job.command)
  -- Overflow is defined for unsigned types.
  local total_type = total_traits.is_float and total_traits.name or total_traits.unsigned_type
  local count = #out * slot_count
  local span, group_count = tunings.partition(job.tuning, "gather", count)
  job:launch({ "convolve", source_traits.name, total_type }, "array_convolve", group_count, nil,
    out, padded, weights, weights.offset, tap_distances, #weights, row_axis, shapes.to_vector(shape,
      row_axis),
    shapes.to_vector(strides, row_axis), shapes.count_elements(shape, row_axis) * slot_count, count, span)
end

function convolve.convolve(array, weights, options)
  local job <close> = jobs.begin(native.get_context(array), options, OPTIONS)
  local scalar, component_count, is_complex = core.split_type(array.type)
  if not scalar then check.raise_error("the elements must be numbers or vectors, got %s", array.type) end
  local mode, traits = pad.check_mode(job), types[scalar]
  weights = convert_weights(job, traits, weights)
  local window_shape = get_window_shape(job, array.shape, weights)
  local result_type = is_complex and (weights.type == "double" and "complex128" or "complex64")
    or weights.type .. (component_count > 1 and component_count or "")
  local out = job:new_result(result_type, array.shape)
  -- The padding must be able to hold `value`, and the kernel reads neither half nor bool.
  local should_convert =
    array.type ~= result_type and (job.options.value or scalar == "half" or scalar == "bool")
  if #out > 0 then
    write_convolution(job, out,
      should_convert and array:to(is_complex and result_type or weights.type) or array,
      weights, window_shape, mode)
  end
  return job:finish(out)
end

return convolve
