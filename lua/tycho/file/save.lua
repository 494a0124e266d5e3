-- Saves buffers and images to files.
local check = require "tycho.check"
local core = require "tycho.core"
local format = require "tycho.file.format"
local npy = require "tycho.file.npy"

local FILE_FORMATS = { npy = "npy", png = "png", jpg = "jpg", jpeg = "jpg", hdr = "hdr" }
local ARRAY_OPTIONS = { shape = "table" }
local IMAGE_OPTIONS = { shape = "table", colormap = "string", range = "table", bit_depth = "number" }
local CHANNELS = { "r", "rg", "rgb", "rgba" }
local GREY_TYPES = { uchar = true, ushort = true }

---Describes memory as an array of scalars.
---@class tycho.file.Layout
---@field type string
---@field shape integer[] with the channels last, if there are several
---@field channels? string one letter for each channel; nil if the memory cannot be saved as an image file
---@field full_scale? number the value that represents 1.0; nil for integers that are not normalized
---@field is_grey boolean whether a single channel is brightness, and not data for a colour map

---@param requested_shape table
---@param count integer
---@return integer[]
local function check_shape(requested_shape, count)
  local shape = {}
  requested_shape = core.check_list(requested_shape, "'shape'")
  for i = 1, rawlen(requested_shape) do
    shape[i] = check.expect_size(rawget(requested_shape, i), "each axis of 'shape'")
  end
  if npy.count_elements(shape) ~= count then
    check.raise_error(
      "the shape {%s} has %.0f elements, but there are %d",
      table.concat(shape, ", "),
      npy.count_elements(shape),
      count
    )
  end
  return shape
end

---@param buffer tycho.Buffer
---@param requested_shape? table a shape, in elements
---@return tycho.file.Layout
local function get_buffer_layout(buffer, requested_shape)
  if not core.measure_type(buffer.type) then
    check.raise_error(
      "a buffer of %s cannot be saved; save its fields, or its bytes through cast('uchar')",
      buffer.type
    )
  end
  local type, component_count, is_complex = core.split_type(buffer.type)
  local shape = requested_shape and check_shape(requested_shape, #buffer) or buffer.shape
  if is_complex then return { type = buffer.type, shape = shape, is_grey = false } end
  local is_two_dimensional = #shape == 2 or #shape == 3 and component_count == 1
  shape[#shape + 1] = component_count > 1 and component_count or nil
  return {
    type = type,
    shape = shape,
    channels = is_two_dimensional and CHANNELS[shape[3] or 1] or nil,
    full_scale = format.FULL_SCALE[type],
    is_grey = GREY_TYPES[type] or false,
  }
end

---@param image tycho.Image
---@param requested_shape? table
---@param is_image_file boolean
---@return tycho.file.Layout
local function get_image_layout(image, requested_shape, is_image_file)
  local kind, plane_count = image.kind, image.depth * image.layers
  local shape = kind:find "^1d" and { image.width } or { image.height, image.width }
  if kind == "3d" or kind:find "array" or kind == "1d" and is_image_file then
    table.insert(shape, 1, plane_count)
  end
  shape = requested_shape and check_shape(requested_shape, plane_count * image.height * image.width) or shape
  local channels, full_scale = core.get_image_layout(image)
  channels = #shape == 2 and channels or nil
  shape[#shape + 1] = image.channels > 1 and image.channels or nil
  -- Floating-point values have no fixed range, so saving them as grey would clamp them.
  local is_floating_point = image.type == "float" or image.type == "half"
  local is_grey = full_scale and not is_floating_point or GREY_TYPES[image.type] or false
  return { type = image.type, shape = shape, channels = channels, full_scale = full_scale, is_grey = is_grey }
end

return {
  ---@param memory any a buffer or an image
  ---@param path string
  ---@param options? tycho.SaveOptions
  save = function(memory, path, options)
    local is_image = core.get_class_name(memory) == "image"
    check.expect_object(memory, is_image and "image" or "buffer")
    local file_format = FILE_FORMATS[check.expect_string(path, "the path"):lower():match "%.(%w+)$"]
      or check.raise_error("cannot tell the format of '%s'; the name must end in .npy, .png, .jpg or .hdr",
        path)
    options = check.read_options(options, file_format == "npy" and ARRAY_OPTIONS or IMAGE_OPTIONS)
    local layout = is_image and get_image_layout(memory, options.shape, file_format ~= "npy")
      or get_buffer_layout(memory, options.shape)
    if file_format ~= "npy" then
      if select(3, core.split_type(layout.type)) then
        check.raise_error("%s values cannot be saved as an image; save their abs, real or imag", layout.type)
      end
      return core.write_file(path, require "tycho.file.encode"(memory, layout, file_format, options))
    end
    local header, chunks = npy.format_header(layout.type, layout.shape), require "tycho.file.chunks"
    local _ <close>, read_next = (is_image and chunks.read_image or chunks.read_buffer)(memory)
    core.write_elements(path, header, read_next)
  end,
}
