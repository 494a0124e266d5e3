-- Rewrites an Oclgrind report as a compiler diagnostic. Oclgrind honours #line in the location, but quotes
-- the wrong source line, so the quoted line is read from the file instead.
local core = require "tycho.core"

local describe = {}

-- Oclgrind stores a buffer's index in the high bits of an address, and the offset in the low 48 bits.
local OFFSET_MASK = (1 << 48) - 1
local LOCATION_PATTERN = "\n\tAt line (%d+)[^\n]- of ([^\n]*):%f[\n\0]"

---@param report string
---@return string? headline
local function get_headline(report) return report:match "^%s*(%S[^\n]*)" end

---Returns a key that is equal for all reports of one fault. All races between two lines count as one fault.
---@param report string
---@return string?
function describe.get_fault_key(report)
  local headline = get_headline(report)
  if not headline then return nil end
  local locations = {}
  for line, path in report:gmatch(LOCATION_PATTERN) do
    locations[#locations + 1] = path .. ":" .. line
  end
  table.sort(locations)
  local kind = headline:match "data race" or headline:gsub("0x%x+", "")
  return kind .. "\n" .. (report:match "\tKernel: *([^\n]*)" or "") .. "\n" .. table.concat(locations, "\n")
end

---@param headline string
local function rewrite_headline(headline)
  local access, size, space, address =
    headline:match "^Invalid (%a+) of size (%d+) at (%a+) memory address (0x%x+)"
  local race, race_space, race_address = headline:match "^(%S+ data race) at (%a+) memory address (0x%x+)"
  if not (access or race) then return (headline:gsub("^%u", string.lower)) end
  space, address = space or race_space, tonumber(address or race_address) --[[@as integer]]
  local offset = address & OFFSET_MASK
  if offset > OFFSET_MASK // 2 then offset = offset - OFFSET_MASK - 1 end
  local target = space == "private" and "in private memory"
    or address == offset and offset >= 0 and "through a null pointer"
    or ("at byte %d of %s"):format(offset, space == "local" and "a local array" or "a buffer")
  if race then return ("%s %s"):format(race:lower(), target) end
  return ("out-of-bounds %s of %s byte%s %s"):format(access, size, size == "1" and "" or "s", target)
end

---@param path string
---@param line_number integer
---@return string?
local function read_source_line(path, line_number)
  for line in ((core.read_file(path) or "") .. "\n"):gmatch "([^\n]*)\n" do
    line_number = line_number - 1
    if line_number == 0 then return line:match "%S.*%S" or line:match "%S" end
  end
end

---@param report string
---@return string
function describe.format_report(report)
  local work_items, lines = {}, {}
  for id in report:gmatch "ntity: *Global(%b())" do
    work_items[#work_items + 1] = "work-item " .. id:gsub(",", ", ")
  end
  local kernel = report:match "\tKernel: *([^\n]*)"
  local summary = rewrite_headline(get_headline(report) --[[@as string]])
    .. (kernel and ", in kernel '" .. kernel .. "'" or "")
  local location_count = 0
  for line, path in report:gmatch(LOCATION_PATTERN) do
    location_count = location_count + 1
    local work_item = work_items[location_count]
    local source_line = read_source_line(path, math.tointeger(line) --[[@as integer]])
    local text = location_count == 1 and summary .. (work_item and ", " .. work_item or "")
      or "against " .. (work_item or "this line")
    lines[#lines + 1] = ("%s:%s: %s"):format(path, line, text)
    lines[#lines + 1] = source_line and "    " .. source_line
  end
  return location_count > 0 and table.concat(lines, "\n") or summary .. report:match "^%s*[^\n]*(.-)%s*$"
end

return describe
