---Converts between images and arrays of the shape { [depth,] height, width [, channels] }.
local check = require "tycho.check"
local cl = require "tycho"
local core = require "tycho.core"
local jobs = require "tycho.array.job"
local types = require "tycho.array.types"

local conversion = {}

local ARRAY_OPTIONS = jobs.declare_options {}
local IMAGE_OPTIONS = jobs.declare_options { format = "string", access = "string" }
local MAX_CHANNEL_COUNT = 4
local CHANNEL_ORDERS = { "r", "rg", "rgba", "rgba" }
local CHANNEL_TYPES = {
  uchar = "8", ushort = "16", char = "8i", short = "16i", int = "32i", uint = "32ui", half = "16f",
}

function conversion.to_array(image, options)
  check.expect_object(image, "image")
  local job <close> = jobs.begin(image.context, options, ARRAY_OPTIONS)
  local shape = { image.height, image.width, image.channels > 1 and image.channels or nil }
  if image.kind == "1d_array" then shape[1] = image.layers end
  if image.kind == "3d" or image.kind == "2d_array" then
    table.insert(shape, 1, image.depth * image.layers)
  end
  local result = job:new_buffer(image.type, shape)
  image:copy_to(result, job.command)
  return job:finish(result)
end

---Returns the scalars of `array`, with the channels as their last axis.
---@param job tycho.Job
---@param array tycho.Array
---@return tycho.Array
local function get_channel_values(job, array)
  local shape, scalar, width, is_complex = array.shape, core.split_type(array.type)
  if not scalar or is_complex then
    check.raise_error("the elements must be real scalars or vectors, got %s", array.type)
  end
  if width == 1 then
    return #shape > 2 and shape[#shape] <= MAX_CHANNEL_COUNT and array or array["..., None"]
  end
  shape[#shape + 1] = width == 3 and 4 or width
  return job:materialize(array):cast(scalar):reshape(shape):slice("...", { 0, width })
end

---Converts `values` to the stored values of `image`. Floats are colours, as a kernel would write them, and
---integers are stored values. Both saturate.
---@param values tycho.Array
---@param image tycho.Image
---@param full_scale? integer the stored value that represents 1.0, unless the format has plain integers
local function convert_values(values, image, full_scale)
  local from, to = types[values.type], types[image.type]
  if from == to or to.is_float then return values end
  if not from.is_float and values.type ~= "bool" then
    return cl.math.clamp(values:to "long", to.min, to.max):to(image.type)
  end
  if not full_scale then return cl.math.rint(values:to "float"):to(image.type) end
  return cl.math.rint(cl.math.clamp(values:to "float", to.min < 0 and -1 or 0, 1) * full_scale):to(image.type)
end

function conversion.to_image(array, options)
  check.expect_array(array)
  local job <close> = jobs.begin(core.array.get_context(array), options, IMAGE_OPTIONS)
  local values = get_channel_values(job, array)
  local shape = values.shape
  local channel_count = table.remove(shape)
  if #shape == 0 or #shape > 3 or channel_count == 0 or channel_count > MAX_CHANNEL_COUNT then
    check.raise_error("an image needs the shape { [depth,] height, width [, channels] } with 1 to 4 "
      .. "channels, got %s of %s", check.format_shape(array.shape), array.type)
  end
  local image = job.ctx:image {
    width = shape[#shape],
    height = shape[#shape - 1],
    depth = shape[#shape - 2],
    format = job.options.format or CHANNEL_ORDERS[channel_count] .. (CHANNEL_TYPES[values.type] or "32f"),
    access = job.options.access,
  }
  local channels, full_scale = core.get_image_layout(image)
  local needs_alpha = channels == "rgba" and (channel_count == 1 or channel_count == 3)
  if channel_count ~= image.channels and not needs_alpha then
    local format, expected_count = image.format, image.channels
    image:release()
    check.raise_error("the format '%s' has %d channel(s), but the array of the shape %s has %d", format,
      expected_count, check.format_shape(array.shape), channel_count)
  end
  values = convert_values(values, image, full_scale)
  if needs_alpha or values.type ~= image.type or not values.is_contiguous then
    shape[#shape + 1] = image.channels
    local pixels = job:new_temporary(image.type, shape)
    if needs_alpha then pixels:fill(full_scale or 1, job.command) end
    pixels:slice("...", { 0, needs_alpha and 3 or nil }):assign(values, job.command)
    values = pixels
  end
  values --[[@as tycho.Buffer]]:copy_to(image, job.command)
  return job:finish(image)
end

return conversion
