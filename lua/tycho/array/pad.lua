---The operations that extend an array beyond its edges: pad, roll and tile. All run kernels/stencil/pad.cl.
local check = require "tycho.check"
local core = require "tycho.core"
local jobs = require "tycho.array.job"
local shapes = require "tycho.array.shapes"
local tunings = require "tycho.array.tuning"

local native = core.array
local pad = {}

local PAD_OPTIONS = jobs.declare_options { mode = "string", value = "number or boolean or table or userdata" }
local ROLL_OPTIONS, TILE_OPTIONS = jobs.declare_options { axis = "number or table" }, jobs.declare_options {}
-- These are in the order of the enum in kernels/stencil/pad.cl.
local MODES = { "constant", "edge", "wrap", "reflect", "symmetric" }

---Along each axis, index k of the output is index k - `befores[axis + 1]` of the source.
---@class tycho.Padding
---@field source_shape integer[]
---@field shape integer[] The shape of the output.
---@field befores integer[]
---@field mode string
---@field value? any The constant; zeros by default.

---Returns `padding` with the axes that it leaves unchanged merged: adjacent ones with each other, and
---trailing ones into `inner`. At least one axis remains.
---@param padding tycho.Padding
---@return integer[] source_extents
---@return integer[] extents
---@return integer[] befores
---@return integer inner
local function merge_axes(padding)
  local source_extents, extents, befores, inner = {}, {}, {}, 1
  local function append_axis(source_extent, extent, before)
    local i = #extents + 1
    source_extents[i], extents[i], befores[i] = source_extent, extent, before
  end
  for i, extent in ipairs(padding.shape) do
    if extent == padding.source_shape[i] and padding.befores[i] == 0 then
      inner = inner * extent
    else
      if inner > 1 then append_axis(inner, inner, 0) end
      append_axis(padding.source_shape[i], extent, padding.befores[i])
      inner = 1
    end
  end
  if #extents == 0 then append_axis(1, 1, 0) end
  return source_extents, extents, befores, inner
end

---@param job tycho.Job
---@param prototype tycho.Buffer
---@param value any
---@return tycho.Buffer
local function make_constant(job, prototype, value)
  local element = value == nil and job:new_temporary("uchar", native.get_element_size(prototype))
    or job:new_temporary(prototype, 1)
  element:fill(value == nil and 0 or value, job.command)
  return element
end

---Returns the mode that the job's options give.
---@param job tycho.Job
---@return string
function pad.check_mode(job)
  local mode = job.options.mode or "constant"
  jobs.check_choice(mode, MODES, "mode")
  if mode ~= "constant" and job.options.value ~= nil then
    check.raise_error("'value' applies only to the mode 'constant', got the mode '%s'", mode)
  end
  return mode
end

---Fills `out`, which must not be a view, with `array` and its padding.
---@param job tycho.Job
---@param out tycho.Buffer
---@param array tycho.Array
---@param padding tycho.Padding
function pad.write(job, out, array, padding)
  local count, is_constant = #out, padding.mode == "constant"
  if count == 0 then return end
  if #array == 0 and not is_constant then
    check.raise_error("the mode '%s' cannot extend the empty shape %s", padding.mode,
      check.format_shape(array.shape))
  end
  local source, source_extents, extents, befores, inner = job:materialize(array), merge_axes(padding)
  local rank, span, group_count = #extents - 1, tunings.partition(job.tuning, "gather", count)
  job:launch({ "pad", jobs.describe_element(source) }, "array_pad", group_count, nil, out,
    #source > 0 and source or out, source.offset,
    is_constant and make_constant(job, source, padding.value)
      or out, jobs.check_choice(padding.mode, MODES, "mode") - 1,
    rank, shapes.to_vector(extents, rank), shapes.to_vector(source_extents, rank), shapes.to_vector(befores,
      rank),
    extents[rank + 1], source_extents[rank + 1], befores[rank + 1], inner, count, span)
end

---@param job tycho.Job
---@param array tycho.Array
---@param padding tycho.Padding
---@param shape? integer[] The shape of the result, if it differs from that of `padding`.
local function finish_padded(job, array, padding, shape)
  jobs.check_shape_range(padding.shape)
  local out = job:new_result(array, shape or padding.shape)
  pad.write(job, out, array, padding)
  return job:finish(out)
end

---Returns the widths before and after an axis.
---@param widths any One width, or { before, after }.
---@return integer
---@return integer
local function check_widths(widths)
  local list = shapes.check_integer_list(widths, "a width")
  local before, after = list[1], list[#list]
  if #list == 0 or #list > 2 then
    check.raise_error("a width must be one integer or { before, after }, got %d integers", #list)
  end
  if math.min(before, after) < 0 then
    check.raise_error("a width must not be negative, got %d", math.min(before, after))
  end
  jobs.check_index_range(math.max(before, after))
  return before, after
end

function pad.pad(array, widths, options)
  local job <close> = jobs.begin(native.get_context(array), options, PAD_OPTIONS)
  local source_shape, shape, befores = array.shape, {}, {}
  local is_per_axis = type(widths) == "table" and type(rawget(widths, 1)) == "table"
  if is_per_axis and rawlen(widths) ~= #source_shape then
    check.raise_error("the widths must list all %d axes of the shape %s, got %d", #source_shape,
      check.format_shape(source_shape), rawlen(widths))
  end
  for i, extent in ipairs(source_shape) do
    local before, after = check_widths(is_per_axis and rawget(widths, i) or widths)
    shape[i], befores[i] = before + extent + after, before
  end
  return finish_padded(job, array, {
    source_shape = source_shape,
    shape = shape,
    befores = befores,
    mode = pad.check_mode(job),
    value = job.options.value,
  })
end

function pad.roll(array, shifts, options)
  local job <close> = jobs.begin(native.get_context(array), options, ROLL_OPTIONS)
  local shape = job.options.axis and array.shape or { #array }
  local axes, befores = shapes.check_axes(job.options.axis or 0, shape), shapes.extend_left({}, #shape, 0)
  shifts = shapes.check_integer_list(shifts, "the shift")
  if #shifts ~= 1 and #shifts ~= #axes then
    check.raise_error("got %d shifts, expected 1 or one for each of the %d axes in 'axis'", #shifts, #axes)
  end
  for i, axis in ipairs(axes) do
    befores[axis + 1] = (shifts[i] or shifts[1]) % math.max(shape[axis + 1], 1)
  end
  return finish_padded(job, array, { source_shape = shape, shape = shape, befores = befores, mode = "wrap" },
    array.shape)
end

function pad.tile(array, counts, options)
  local job <close> = jobs.begin(native.get_context(array), options, TILE_OPTIONS)
  counts = shapes.extend_left(shapes.check_integer_list(counts, "the counts"), array.ndim, 1)
  local source_shape, shape = shapes.extend_left(array.shape, #counts, 1), {}
  for i, count in ipairs(counts) do
    if count < 0 then check.raise_error("a count must not be negative, got %d", count) end
    jobs.check_shape_range { source_shape[i], count }
    shape[i] = source_shape[i] * count
  end
  local befores = shapes.extend_left({}, #shape, 0)
  return finish_padded(job, array,
    { source_shape = source_shape, shape = shape, befores = befores, mode = "wrap" })
end

return pad
