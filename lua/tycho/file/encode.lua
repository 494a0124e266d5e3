-- Encodes a buffer or an image as a PNG, JPEG or HDR file.
local check = require "tycho.check"
local core = require "tycho.core"
local format = require "tycho.file.format"

local PNG_COLOUR_TYPES = { 0, 4, 2, 6 }

---@param chunk_type string
---@param data string
---@return string
local function format_png_chunk(chunk_type, data)
  local body = chunk_type .. data
  return (">I4"):pack(#data) .. body .. (">I4"):pack(core.compute_crc32(body))
end

---@param values string packed ushorts
---@param width integer
---@param height integer
---@param channel_count integer
---@return string file
local function encode_16_bit_png(values, width, height, channel_count)
  local data = core.encode_image_file(values, "16-bit png", width, height, channel_count)
  local header = (">I4I4BBBBB"):pack(width, height, 16, PNG_COLOUR_TYPES[channel_count], 0, 0, 0)
  return "\x89PNG\r\n\26\n"
    .. format_png_chunk("IHDR", header)
    .. format_png_chunk("IDAT", data)
    .. format_png_chunk("IEND", "")
end

---@param values string
---@param type string
---@param options table
---@return string rgb_bytes
local function apply_colormap(values, type, options)
  local min_value, max_value = table.unpack(options.range or { core.get_value_range(values, type) })
  if
    not (math.type(min_value) and math.type(max_value) and min_value - min_value == 0
      and max_value - max_value == 0)
  then
    check.raise_error "'range' must be two finite numbers"
  end
  local palette = require "tycho.file.palette"(options.colormap or "viridis")
  return core.apply_palette(values, type, min_value, max_value, palette)
end

---@param file_format string
---@param type string the scalar type of the values to encode
---@param bit_depth? number
---@return "uchar"|"ushort"|"float"
local function choose_file_type(file_format, type, bit_depth)
  if bit_depth and not (file_format == "png" and (bit_depth == 8 or bit_depth == 16)) then
    check.raise_error("'bit_depth' must be 8 or 16, and is for PNG files; got %s for a %s file", bit_depth,
      file_format)
  end
  if file_format == "hdr" then return "float" end
  bit_depth = bit_depth or file_format == "png" and (type == "ushort" or type == "short") and 16 or 8
  return bit_depth == 16 and "ushort" or "uchar"
end

---@param file_format string
---@param channels string one letter for each channel of the source, in stored order
---@return string file_channels
local function choose_file_channels(file_format, channels)
  local has_alpha = file_format == "png" and channels:find "a"
  if channels == "ra" then return has_alpha and "ra" or "r" end
  return #channels == 1 and channels or has_alpha and "rgba" or "rgb"
end

---Raises an error unless all `values` are in 0 to `limit`. Integers that are not normalized are stored
---unscaled.
---@param values string
---@param type string
---@param limit integer
local function check_integer_range(values, type, limit)
  local min_value, max_value = core.get_value_range(values, type)
  if min_value < 0 or max_value > limit then
    check.raise_error("the %s values span %.0f to %.0f, but the file holds 0 to %d", type, min_value,
      max_value,
      limit)
  end
end

---@param memory tycho.Buffer|tycho.Image
---@param layout tycho.file.Layout
---@param file_format string "png", "jpg" or "hdr"
---@param options table
---@return string file
return function(memory, layout, file_format, options)
  local type, full_scale, height, width = layout.type, layout.full_scale, layout.shape[1], layout.shape[2]
  local channels = layout.channels
    or check.raise_error(
      "an image file needs shape = { height, width } and 1 to 4 unpacked channels, got the shape {%s}",
      table.concat(layout.shape, ", ")
    )
  local requests_colormap = options.colormap or options.range
  if requests_colormap and #channels > 1 then
    check.raise_error "'colormap' and 'range' are for images of one channel"
  end
  local values = memory:read_bytes()
  local stride = memory.type:find "3$" and 4 or #channels
  if #channels == 1 and (requests_colormap or file_format ~= "hdr" and not layout.is_grey) then
    values, type, full_scale, channels, stride = apply_colormap(values, type, options), "uchar", 255, "rgb", 3
  end
  local file_type = choose_file_type(file_format, type, options.bit_depth)
  local file_channels = choose_file_channels(file_format, channels)
  if not full_scale and file_type ~= "float" then
    check_integer_range(values, type, format.FULL_SCALE[file_type])
  end
  local scale = full_scale and format.FULL_SCALE[file_type] / full_scale or 1
  if type ~= file_type or scale ~= 1 or channels ~= file_channels or stride ~= #channels then
    local source_indices = format.get_channel_indices(file_channels, channels)
    values = core.convert_pixels(values, type, stride, file_type, scale, source_indices)
  end
  if file_type == "ushort" then return encode_16_bit_png(values, width, height, #file_channels) end
  return core.encode_image_file(values, file_format, width, height, #file_channels)
end
