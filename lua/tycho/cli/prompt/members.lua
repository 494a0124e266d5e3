-- Lists the names that a value can be indexed with.

local MAX_INDEX_CHAIN_LENGTH = 8

---@param names table<string, true>
---@param source table
local function add_keys(names, source)
  for key in next, source do
    if type(key) == "string" and key:find "^[%a_][%w_]*$" and not key:find "^__" then names[key] = true end
  end
end

---The __index function of one of Tycho's objects keeps the object's members in tables among its upvalues.
---@param names table<string, true>
---@param index_function function
local function add_upvalues(names, index_function)
  for i = 1, debug.getinfo(index_function, "u").nups do
    local name, value = debug.getupvalue(index_function, i)
    if type(value) == "table" and (name == "" or name == "methods") then add_keys(names, value) end
  end
end

---@param value any
---@return table<string, true>
return function(value)
  local names, source = {}, value
  for _ = 1, MAX_INDEX_CHAIN_LENGTH do
    if type(source) == "table" then add_keys(names, source) end
    local metatable = debug.getmetatable(source)
    source = metatable and rawget(metatable, "__index")
    if type(source) == "function" then add_upvalues(names, source) end
    if type(source) ~= "table" then break end
  end
  if require "tycho.core".get_class_name(value) then
    names.released = true
    if names.info and not value.released then add_keys(names, value:info()) end
  end
  return names
end
