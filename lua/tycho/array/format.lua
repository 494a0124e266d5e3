---Formats the values at the corners of an array, for tostring and for the prompt.
local core = require "tycho.core"

local format = {}

---An axis that is longer than MAX_SHOWN_COUNT shows EDGE_COUNT indices at each end. In an array of more than
---MAX_FULL_RANK axes, the outer ones show a single index at each end.
local MAX_SHOWN_COUNT, EDGE_COUNT, MAX_FULL_RANK = 8, 3, 3
local ELLIPSIS = "..."

---Single precision has about seven digits; further ones would be artefacts of the conversion to double.
---@param type string
---@return integer
function format.get_digit_count(type) return (type:find "^double" or type == "complex128") and 14 or 7 end

---@param value number
---@param digit_count integer
---@return string
function format.format_float(value, digit_count)
  return (("%." .. digit_count .. "g"):format(value):gsub("^%-?%d+$", "%0.0"))
end

---@param items string[]
---@param separator string
local function format_list(items, separator)
  return items[1] and "{ " .. table.concat(items, separator) .. " }" or "{}"
end

---@param value any a number, a vector, a struct or one of their fields
---@param digit_count integer
---@return string
local function format_element(value, digit_count)
  if math.type(value) == "float" then return format.format_float(value, digit_count) end
  if type(value) ~= "table" then return tostring(value) end
  local items = {}
  for key, field in pairs(value) do
    if type(key) == "string" then items[#items + 1] = key .. " = " .. format_element(field, digit_count) end
  end
  table.sort(items)
  for i = 1, math.min(#value, 2 * MAX_SHOWN_COUNT) do items[i] = format_element(value[i], digit_count) end
  if #value > #items then items[#items + 1] = ELLIPSIS end
  return format_list(items, ", ")
end

---Returns the ranges of an axis to show.
---@param extent integer
---@param rank integer the number of axes from this one on
---@return integer[][]
local function get_shown_ranges(extent, rank)
  local edge_count = rank > MAX_FULL_RANK and 1 or EDGE_COUNT
  if extent <= (rank > MAX_FULL_RANK and 2 or MAX_SHOWN_COUNT) then return { { 0, extent } } end
  return { { 0, edge_count }, { extent - edge_count, extent } }
end

---Returns the texts of the shown elements of `array`, nested as its shape, and the length of the longest.
---@param array tycho.Array
---@return table cells
---@return integer width
local function read_cells(array)
  local cells, width, rank = {}, 0, array.ndim
  for i, range in ipairs(get_shown_ranges(array.shape[1], rank)) do
    if i > 1 then cells[#cells + 1] = ELLIPSIS end
    if rank == 1 then
      local part <close> = array:slice(range)
      for _, value in ipairs(part:read()) do
        cells[#cells + 1] = format_element(value, format.get_digit_count(array.type))
        width = math.max(width, #cells[#cells])
      end
    else
      for index = range[1], range[2] - 1 do
        local row <close> = array:slice(index)
        local row_cells, row_width = read_cells(row)
        cells[#cells + 1], width = row_cells, math.max(width, row_width)
      end
    end
  end
  return cells, width
end

---@param cells table
---@param rank integer
---@param width integer the columns that each element is padded to
---@param indent string
---@return string
local function format_cells(cells, rank, width, indent)
  local items = {}
  for i, cell in ipairs(cells) do
    items[i] = cell == ELLIPSIS and cell
      or rank == 1 and (" "):rep(width - #cell) .. cell
      or format_cells(cell, rank - 1, width, indent .. "  ")
  end
  return format_list(items, rank == 1 and ", " or ",\n" .. indent)
end

---@param array tycho.Array
---@return string
local function format_values(array)
  local rank = array.ndim
  if rank == 0 then return " " .. format_element(array:item(), format.get_digit_count(array.type)) end
  if #array == 0 then return " {}" end
  local cells, width = read_cells(array)
  return (rank == 1 and " " or "\n") .. format_cells(cells, rank, rank == 1 and 0 or width, "  ")
end

---Returns the text that follows the type and the shape of `array`, which starts with a space or a newline.
---Returns nil if the values cannot be read now, as in a recording or while the buffer is mapped.
---@param array tycho.Array
---@return string?
function format.format_corners(array)
  if array.released or not core.array.can_read_silently(array) then return nil end
  local ok, text = pcall(format_values, array)
  if not ok and not core.get_raised_error(text) then error(text, 0) end
  return ok and text or nil
end

return format
