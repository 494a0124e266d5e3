-- Loads buffers and images from files.
local check = require "tycho.check"
local core = require "tycho.core"
local format = require "tycho.file.format"
local locate = require "tycho.file.locate"

local load = {}

local DEFAULT_IMAGE_FORMATS = { uchar = "rgba8", ushort = "rgba16", float = "rgba32f" }
local FLOATING_POINT_TYPES = { half = true, float = true, double = true }
local MAX_VALUES = { char = 127, uchar = 255, short = 32767 }

---Raises an error unless the file's values can be loaded as the type `requested_type`.
---@param requested_type string
---@param stored_type string the file's scalar or complex type
---@param shape integer[] the file's shape; its last axis is changed to count elements of `requested_type`
---@param path string the file name for error messages
---@return string scalar
---@return integer component_count
local function apply_type(requested_type, stored_type, shape, path)
  local function raise_type_error(problem, ...)
    check.raise_error("cannot load '%s' as %s: %s", path, requested_type, problem:format(...))
  end
  if not core.measure_type(requested_type) then
    raise_type_error "'type' must be a built-in scalar or vector type"
  end
  local scalar, component_count, is_complex = core.split_type(requested_type)
  local is_file_complex = select(3, core.split_type(stored_type))
  if is_file_complex and FLOATING_POINT_TYPES[scalar] and component_count == 2 then return scalar, 2 end
  if is_file_complex or is_complex then
    raise_type_error("the file holds %s values; load them as they are, and convert the array", stored_type)
  end
  if scalar ~= stored_type and not FLOATING_POINT_TYPES[scalar] then
    raise_type_error("the file holds %s values, which are converted only to half, float or double",
      stored_type)
  end
  local last_extent = shape[#shape] or 1
  if component_count > 1 and #shape == 1 and last_extent % component_count == 0 then
    shape[1] = last_extent // component_count
  elseif component_count > 1 and last_extent == component_count then
    shape[#shape] = nil
  elseif component_count > 1 then
    raise_type_error("the last axis of its shape {%s} must be %d", table.concat(shape, ", "), component_count)
  end
  return scalar, component_count
end

---@param ctx tycho.Context
---@param path string
---@param options? tycho.LoadBufferOptions
---@return tycho.Buffer
---@return integer[] shape
function load.load_buffer(ctx, path, options)
  check.expect_object(ctx, "context")
  options = check.read_options(options, { type = "string" })
  local npy = require "tycho.file.npy"
  local file_prefix, resolved_path, file_size = locate.read(path, false, npy.MAX_HEADER_SIZE)
  local stored_type, shape, data_start, data_end = npy.parse(file_prefix, resolved_path, file_size)
  local type = options.type or stored_type
  local scalar, component_count = apply_type(type, stored_type, shape, resolved_path)
  stored_type = core.split_type(stored_type)
  if data_end <= #file_prefix then
    local bytes = file_prefix:sub(data_start, data_end)
    if component_count == 3 or scalar ~= stored_type then
      local source_indices = component_count == 3 and { 1, 2, 3, 0 } or { 1 }
      bytes = core.convert_pixels(bytes, stored_type, component_count == 3 and 3
        or 1, scalar, 1, source_indices)
    end
    if not tonumber(bytes) then return ctx:buffer(type, bytes), shape end
    -- ctx:buffer rejects a byte string that parses as a number, so such bytes go through a host array.
    local host <close> = ctx:host(type, #bytes // core.measure_type(type))
    host:write(bytes)
    return ctx:buffer(type, host), shape
  end
  local count = math.floor(npy.count_elements(shape))
  local chunk <close> = require("tycho.file.chunks").new_host_array(ctx, type, count)
  local buffer = ctx:buffer(type, count, { zero = false })
  local ok, err =
    pcall(core.read_elements, buffer, chunk, stored_type, resolved_path, file_prefix:sub(1, data_start - 1))
  if ok then return buffer, shape end
  buffer:release()
  error(err, 0)
end

---@param contents string
---@param path string
---@param file_type string the type of the file's values
---@param image tycho.Image the image that will receive the pixels
---@param orientation integer the value of the EXIF orientation tag
---@return string
local function decode_pixels(contents, path, file_type, image, orientation)
  local format_name, image_type = image.format, image.type
  local channels, full_scale = core.get_image_layout(image)
  if not channels then
    return check.raise_error("an image file cannot be loaded in the packed format '%s'", format_name)
  end
  if not full_scale and format.FULL_SCALE[file_type] > (MAX_VALUES[image_type] or math.huge) then
    check.raise_error("the format '%s' cannot hold the values of '%s', 0 to %d", format_name, path,
      format.FULL_SCALE[file_type])
  end
  -- In a format with no green channel, the red channel receives the luminance.
  local decoded_channels = channels:find "g" and "rgba" or channels:find "a" and "ra" or "r"
  local values = core.decode_image_file(contents, path, #decoded_channels, orientation)
  local scale = full_scale and full_scale / format.FULL_SCALE[file_type] or 1
  if decoded_channels == channels and file_type == image_type and scale == 1 then return values end
  local source_indices = format.get_channel_indices(channels, decoded_channels)
  return core.convert_pixels(values, file_type, #decoded_channels, image_type, scale, source_indices)
end

---@param ctx tycho.Context
---@param path string
---@param options? tycho.LoadImageOptions
---@return tycho.Image
function load.load_image(ctx, path, options)
  check.expect_object(ctx, "context")
  options = check.read_options(options, { format = "string", access = "string" })
  local contents, resolved_path = locate.read(path, false)
  local width, height, type, orientation = require "tycho.file.inspect_image"(contents, resolved_path)
  -- The image is created first, so that the device's size limits are checked before anything is decoded.
  local image = ctx:image {
    width = width,
    height = height,
    format = options.format or DEFAULT_IMAGE_FORMATS[type],
    access = options.access,
  }
  local ok, err =
    pcall(function() image:write(decode_pixels(contents, resolved_path, type, image, orientation)) end)
  if ok then return image end
  image:release()
  error(err, 0)
end

return load
