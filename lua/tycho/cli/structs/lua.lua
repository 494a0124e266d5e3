-- Generates LuaLS classes for the Lua tables that represent the elements of struct buffers.
local layout = require "tycho.source.frontend.layout"
local model = require "tycho.cli.structs.model"

local SCALARS = { float = "number", double = "number", half = "number", bool = "boolean" }

local function format_lua_type(type, prefix)
  local element, counts = model.get_dimensions(type)
  local base_type, brackets = layout.strip_aliases(element), ("[]"):rep(#counts)
  if base_type.id then return prefix .. base_type.id .. brackets end
  local scalar, component_count = model.get_components(base_type)
  return (SCALARS[scalar] or "integer") .. (component_count > 1 and "[]" or "") .. brackets
end

---@param types tycho.structs.Type[]
---@param options tycho.structs.Settings
---@return { text: string }[]
return function(types, options)
  local lines, prefix = { "---@meta" }, options.namespace and options.namespace .. "." or ""
  for _, type in ipairs(types) do
    lines[#lines + 1] = ("\n---Size %d, alignment %d."):format(type.size, type.align)
    lines[#lines + 1] = ("---@%s %s%s"):format(type.fields and "class" or "alias", prefix, type.id)
    for _, constant in ipairs(type.constants or {}) do
      lines[#lines + 1] = ("---| %d # %s"):format(constant.value, constant.name)
    end
    if type.constants then lines[#lines + 1] = "---| integer" end
    for _, field in ipairs(type.fields and model.filter_sized(layout.list_members(type)) or {}) do
      lines[#lines + 1] = ("---@field %s? %s # %s at offset %d"):format(field.name,
        format_lua_type(field.type, prefix), layout.format_type(field.type), field.offset)
    end
  end
  return { { text = table.concat(lines, "\n") .. "\n" } }
end
