-- Formats values for the prompt: memory as its type, size and some elements, and tables by their contents.
local array_format = require "tycho.array.format"
local core = require "tycho.core"

local MAX_ELEMENT_COUNT, MAX_ITEM_COUNT, MAX_DEPTH = 8, 20, 3

local format_value

---@param list table
---@param has_more boolean whether `list` is only a prefix of the data
---@param digit_count integer
---@param depth integer
local function format_table(list, has_more, digit_count, depth)
  if depth > MAX_DEPTH then return "{...}" end
  local parts, keys = {}, {}
  for i = 1, math.min(#list, MAX_ITEM_COUNT) do
    parts[i] = format_value(list[i], digit_count, depth + 1)
  end
  for key in next, list do
    if math.type(key) ~= "integer" or key < 1 or key > #list then keys[#keys + 1] = key end
  end
  table.sort(keys, function(a, b) return tostring(a) < tostring(b) end)
  for i = 1, math.min(#keys, MAX_ITEM_COUNT) do
    local key = keys[i]
    local label = type(key) == "string" and key:match "^[%a_][%w_]*$"
      or "[" .. format_value(key, digit_count, MAX_DEPTH + 1) .. "]"
    parts[#parts + 1] = label .. " = " .. format_value(list[key], digit_count, depth + 1)
  end
  local is_truncated = #list > MAX_ITEM_COUNT or #keys > MAX_ITEM_COUNT
  parts[#parts + 1] = is_truncated and ("... (%d in all)"):format(#list + #keys) or has_more and "..." or nil
  return parts[1] and "{ " .. table.concat(parts, ", ") .. " }" or "{}"
end

---@param array tycho.HostArray
local function format_host_array(array)
  local values = array:read { count = math.min(#array, MAX_ELEMENT_COUNT) }
  return ("host %s[%d] %s"):format(
    array.type,
    #array,
    format_table(values, #array > MAX_ELEMENT_COUNT, array_format.get_digit_count(array.type), 1)
  )
end

---@param image tycho.Image
local function format_image(image)
  local extents = { image.width }
  extents[#extents + 1] = not image.kind:find "^1d" and image.height or nil
  extents[#extents + 1] = image.kind == "3d" and image.depth
    or image.kind:find "array" and image.layers
    or nil
  local count, channels = math.min(image.width, MAX_ELEMENT_COUNT // 2), image.channels
  local values, pixels = image:read { region = { count, table.unpack({ 1, 1 }, 1, #extents - 1) } }, {}
  for i = 1, count do
    pixels[i] = channels == 1 and values[i] or { table.unpack(values, (i - 1) * channels + 1, i * channels) }
  end
  local has_more = image.width * image.height * image.depth * image.layers > count
  return ("%s image %s %s"):format(image.format, table.concat(extents, "x"),
    format_table(pixels, has_more, 7, 1))
end

---@param array tycho.Array
local function format_array(array)
  return ("%s %s[%s]%s"):format(core.get_class_name(array), array.type, table.concat(array.shape, ", "),
    array_format.format_corners(array) or "")
end

local OBJECT_FORMATTERS = {
  buffer = format_array,
  ["strided view"] = format_array,
  expression = format_array,
  ["host array"] = format_host_array,
  image = format_image,
}

---@param value any
---@param digit_count integer
---@param depth integer
---@return string
function format_value(value, digit_count, depth)
  local format_object = OBJECT_FORMATTERS[core.get_class_name(value)]
  if format_object then
    -- Memory that is released, mapped or waiting for a user event cannot be read.
    local ok, text = pcall(format_object, value)
    if ok then return text end
    if not require "tycho.core".get_raised_error(text) then error(text, 0) end
  end
  if type(value) == "string" and depth > 1 then return (("%q"):format(value):gsub("\\\n", "\\n")) end
  if math.type(value) == "float" then return array_format.format_float(value, digit_count) end
  local metatable = debug.getmetatable(value)
  if type(value) ~= "table" or metatable and metatable.__tostring then return tostring(value) end
  return format_table(value, false, digit_count, depth)
end

---@param value any
---@return string
return function(value) return format_value(value, 14, 1) end
