-- Parses the LuaLS definitions of the public API in lua/meta, and returns their classes and aliases.
local lfs = require "lfs"

local DIRECTORY = "lua/meta"
-- The order of the files in the reference. Files that are not listed follow in alphabetical order.
local FILE_ORDER = { "tycho", "context", "program", "memory", "shape", "array", "operations", "event" }
local IS_PRIVATE = { core = true, host = true }

---Splits a leading type from `text`. The type ends at the first space that is outside brackets and does not
---follow `:`, `,` or `|`.
---@param text string
---@return string type
---@return string remainder
local function split_type(text)
  local depth = 0
  for index, character in text:gmatch "()(.)" do
    depth = depth + (character:find "[({<[]" and 1 or character:find "[)}>%]]" and -1 or 0)
    if character == " " and depth == 0 and not text:find("^[:,|]", index - 1) then
      return text:sub(1, index - 1), text:sub(index + 1)
    end
  end
  return text, ""
end

---Parses `name? type description`, the text that follows a field, param or alias tag.
---@param text string
---@return table
local function parse_declaration(text)
  local name, optional_mark, remainder = text:match "^(%S-)(%??) (.*)$"
  local type, description = split_type(remainder)
  return { name = name, is_optional = optional_mark == "?", type = type, text = description }
end

---Parses `type [name] description`, the text that follows a return tag.
---@param text string
---@return table
local function parse_return(text)
  local type, remainder = split_type(text)
  local name, description = (remainder .. " "):match "^([%l_.]+) (.-) ?$"
  return { name = name, type = type, text = description or remainder:gsub("^# ", "") }
end

---Parses a block of consecutive annotation lines, given without their leading dashes.
---@param lines string[]
---@return table
local function parse_block(lines)
  local block = { text = {}, fields = {}, params = {}, returns = {} }
  for _, line in ipairs(lines) do
    local tag, remainder = line:match "^@(%a+) ?(.*)$"
    if not tag then
      table.insert(block.text, line)
    elseif tag == "class" then
      block.class, block.parents = remainder:match "^([%w_.]+):? ?(.*)$"
    elseif tag == "alias" then
      block.alias = parse_declaration(remainder)
    elseif tag == "field" or tag == "param" then
      table.insert(block[tag .. "s"], parse_declaration(remainder))
    elseif tag == "return" then
      table.insert(block.returns, parse_return(remainder))
    end
  end
  block.text = table.concat(block.text, "\n")
  return block
end

---Adds the class that `block` declares to `api`. Declarations of one class in several files are merged.
---@param api table
---@param block table
---@return table class
local function add_class(api, block)
  local class = api.classes[block.class]
  if not class then
    class = { name = block.class, text = "", parents = {}, fields = {}, functions = {} }
    api.classes[block.class] = class
    table.insert(api.classes, class)
  end
  if class.text == "" then class.text = block.text end
  for parent in block.parents:gmatch "[%w_.]+" do
    table.insert(class.parents, parent)
  end
  table.move(block.fields, 1, #block.fields, #class.fields + 1, class.fields)
  return class
end

---Adds the definitions in the file at `path` to `api`.
---@param api table
---@param path string
local function parse_file(api, path)
  local lines, class_by_variable = {}, {}
  local function finish_block(code)
    local block = parse_block(lines)
    local variable, separator, name = code:match "^function ([%w_.]+)([.:])([%w_]+)%("
    lines = {}
    if (block.class or ""):find "^tycho%.core" then return end
    if block.class then
      local class_variable = code:match "^local ([%w_]+)" or code:match "^([%w_.]+) =" or ""
      class_by_variable[class_variable] = add_class(api, block)
    elseif block.alias then
      block.alias.text = block.text
      table.insert(api.aliases, block.alias)
    elseif class_by_variable[variable] then
      block.name, block.is_method = name, separator == ":"
      block.is_blocking = block.text:find "%f[%a]Blocks" ~= nil
      table.insert(class_by_variable[variable].functions, block)
    end
  end
  for line in io.lines(path) do
    if line:find "^%-%-%-" then
      table.insert(lines, line:sub(4))
    else
      finish_block(line)
    end
  end
  finish_block ""
end

local names, ranks = {}, {}
for file in lfs.dir(DIRECTORY) do
  local name = file:match "^(.*)%.lua$"
  if name and not IS_PRIVATE[name] then table.insert(names, name) end
end
for rank, name in ipairs(FILE_ORDER) do
  ranks[name] = rank
end
table.sort(names, function(a, b)
  if ranks[a] == ranks[b] then return a < b end
  return (ranks[a] or math.huge) < (ranks[b] or math.huge)
end)

---`classes` is a list that is also indexed by class name.
local api = { classes = {}, aliases = {} }
for _, name in ipairs(names) do
  parse_file(api, ("%s/%s.lua"):format(DIRECTORY, name))
end
return api
