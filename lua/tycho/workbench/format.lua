-- Formats durations and tables as text, independently of the locale.
local format = {}

local UNITS = { { 1, "s" }, { 1e-3, "ms" }, { 1e-6, "us" }, { 1e-9, "ns" } }

---Formats `seconds` with three significant digits, in s, ms, us or ns.
---@param seconds number
---@return string
function format.format_duration(seconds)
  local unit_index = 1
  while UNITS[unit_index + 1] and seconds < 0.9995 * UNITS[unit_index][1] do
    unit_index = unit_index + 1
  end
  local amount = seconds / UNITS[unit_index][1]
  local pattern = amount >= 99.95 and "%.0f" or amount >= 9.995 and "%.1f" or "%.2f"
  return pattern:format(amount):gsub("%D+", ".") .. " " .. UNITS[unit_index][2]
end

---@param rows string[][] the last cell of each is not padded, and widens no column
---@return string
function format.format_columns(rows)
  local widths, lines = {}, {}
  for _, row in ipairs(rows) do
    for i = 1, #row - 1 do
      widths[i] = math.max(widths[i] or 0, #row[i])
    end
  end
  for row_index, row in ipairs(rows) do
    local cells = { table.unpack(row) }
    for i = 1, #row - 1 do
      cells[i] = row[i] .. (" "):rep(widths[i] - #row[i])
    end
    lines[row_index] = table.concat(cells, "  "):gsub(" +$", "")
  end
  return table.concat(lines, "\n")
end

return format
