-- Argument checks for the functions written in Lua. Errors name the checked value as `description`.
local core = require "tycho.core"

local check = {
  expect_type = core.expect_type,
  expect_string = core.expect_string,
  expect_size = core.expect_size,
  read_options = core.read_options,
}

---Raises a CL_INVALID_VALUE error with a formatted message.
---@param format string
---@param ... any
---@return any never
function check.raise_error(format, ...)
  return core.raise_error("CL_INVALID_VALUE", string.format(format, ...))
end

---Accepts a string or a list of strings, and returns a new list.
---@param value any
---@param description string
---@return string[]
function check.expect_string_list(value, description)
  check.expect_type(value, "string or table", description)
  if type(value) == "string" then return { value } end
  local list = {}
  value = core.check_list(value, description)
  for i = 1, rawlen(value) do
    list[i] = rawget(value, i)
    check.expect_type(list[i], "string", "each of " .. description)
  end
  return list
end

---Checks that `value` is an unreleased object of the class `class_name`, and returns its private table.
---@param value any
---@param class_name string
---@param description? string
---@return any
function check.expect_object(value, class_name, description)
  if core.get_class_name(value) ~= class_name then
    check.raise_error(
      "%s must be %s %s, got %s%s",
      description or "self",
      class_name:find "^[aeiou]" and "an" or "a",
      class_name,
      core.describe_value(value),
      description and "" or "; call methods with ':'"
    )
  end
  return core.get_private(value)
end

local ARRAY_CLASSES = { buffer = true, ["strided view"] = true, expression = true }

---@param value any
---@return boolean is_array whether `value` is a buffer, a strided view or an expression
function check.is_array(value) return ARRAY_CLASSES[core.get_class_name(value)] or false end

---@param value any
---@param description? string
function check.expect_array(value, description)
  if check.is_array(value) then return end
  local hint = not description and "; call methods with ':'"
    or type(value) == "boolean"
      and "; Lua's == gives one boolean, so compare arrays with :eq, :lt and the like"
  check.raise_error("%s must be an array, got %s%s", description or "self", core.describe_value(value),
    hint or "")
end

---Formats `shape` as a script would write it, for example "{ 480, 640 }".
---@param shape integer[]
---@return string
function check.format_shape(shape)
  return #shape == 0 and "{}" or "{ " .. table.concat(shape, ", ") .. " }"
end

---@param map table<string, any>
---@return string[]
function check.get_sorted_keys(map)
  local keys = {}
  for key in next, map do
    keys[#keys + 1] = key
  end
  table.sort(keys)
  return keys
end

return check
