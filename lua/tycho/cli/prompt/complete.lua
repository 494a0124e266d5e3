-- Tab completion of globals, fields and methods. It indexes a chain of names, and never calls a function.
local list_members = require "tycho.cli.prompt.members"

local LINE_WIDTH = 80

---@param before_cursor string
---@return string[] names sorted
---@return string prefix the part of the name that has been typed
local function find_candidates(before_cursor)
  local path, prefix = before_cursor:match "[%w_.:]*$":gsub("^.*%.%.", ""):match "^(.-)([%w_]*)$"
  local value = _G ---@type any
  if path ~= "" and not path:find "^[%a_]" then return {}, prefix end
  for name in path:gmatch "[%w_]+" do
    value = value[name]
  end
  local names = {}
  for name in pairs(list_members(value)) do
    if name:sub(1, #prefix) == prefix and (not path:find ":$" or type(value[name]) == "function") then
      names[#names + 1] = name
    end
  end
  table.sort(names)
  return names, prefix
end

---@param names string[]
local function format_columns(names)
  local width, cells = 0, {}
  for _, name in ipairs(names) do
    width = math.max(width, #name + 2)
  end
  local column_count = math.max(LINE_WIDTH // width, 1)
  for i, name in ipairs(names) do
    cells[i] = name .. (i == #names and "" or i % column_count == 0 and "\n" or (" "):rep(width - #name))
  end
  return table.concat(cells)
end

---@param before_cursor string the line up to the cursor
---@return string? insertion
---@return string? choices to display if there is nothing to insert
return function(before_cursor)
  if not before_cursor:find "%S" then return "  " end
  local ok, names, prefix = pcall(find_candidates, before_cursor)
  if not ok or not names[1] then return nil end
  local common_prefix = names[1]
  while names[#names]:sub(1, #common_prefix) ~= common_prefix do
    common_prefix = common_prefix:sub(1, -2)
  end
  return common_prefix:sub(#prefix + 1), common_prefix == prefix and names[2] and format_columns(names) or nil
end
