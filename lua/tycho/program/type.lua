-- Converts type descriptions to the core's types: one for each distinct layout, kept until the Lua state
-- closes.
local core = require "tycho.core"

local types = {}

local interned_types = {} ---@type table<string, tycho.Type>

---Returns whether `name` is a scalar or vector type of OpenCL C. A program may define a type of its own that
---is named complex64.
---@param name string
---@return boolean
function types.is_opencl_type(name) return select(3, core.split_type(name)) == false end

---Appends the fields of `description` to `fields`, with the members of anonymous structs and unions inlined.
---@param description table
---@param base integer
---@param fields table[]
local function flatten_fields(description, base, fields)
  for _, field in ipairs(description.fields) do
    if field.name then
      fields[#fields + 1] =
        { name = field.name, offset = base + field.offset, type = types.intern(field.type) }
    else
      flatten_fields(field.type, base + field.offset, fields)
    end
  end
  return fields
end

---@param description any
---@return table layout the `layout` argument of core.new_type
---@return string key
local function compute_layout(description)
  if type(description) == "string" then
    local size, align = core.measure_type(description)
    return { name = description, builtin = description, size = size, align = align }, description
  elseif description.element then
    local element, count = types.intern(description.element), description.count
    local base, dimensions = element.name:match "^([^[]*)(.*)$"
    local name = ("%s[%d]%s"):format(base, count, dimensions)
    return {
      name = name,
      element = element,
      count = count,
      size = element.size * count,
      align = element.align,
    },
      ("%p[%d]"):format(element, count)
  end
  local layout = flatten_fields(description, 0, {}) ---@type table
  layout.name, layout.size, layout.align = description.name or "struct", description.size, description.align
  local key = { layout.name, layout.size, layout.align }
  for _, field in ipairs(layout) do
    key[#key + 1] = ("%s %d %p"):format(field.name, field.offset, field.type)
  end
  return layout, table.concat(key, ";")
end

---@param description tycho.source.Description
---@return tycho.Type
function types.intern(description)
  local layout, key = compute_layout(description)
  if not interned_types[key] then
    local public_info = { name = layout.name, size = layout.size, align = layout.align,
      fields = layout[1] and {} }
    for i, field in ipairs(layout) do
      public_info.fields[i] = { name = field.name, type = field.type.name, offset = field.offset }
    end
    interned_types[key] = core.new_type(layout, public_info)
  end
  return interned_types[key]
end

---Returns the named structs of a compiled program: those requested with program:type or used by a kernel.
---@param compiled tycho.program.Compiled
---@return table<string, tycho.source.Description>
function types.collect_structs(compiled)
  local structs = {}
  local function visit_type(description)
    if type(description) ~= "table" then return end
    if description.name then structs[description.name] = description end
    visit_type(description.element)
    for _, field in ipairs(description.fields or {}) do
      visit_type(field.type)
    end
  end
  for _, description in pairs(compiled.types) do
    visit_type(description)
  end
  for _, kernel in ipairs(compiled.kernels) do
    for _, param in ipairs(kernel) do
      visit_type(param.element)
    end
  end
  return structs
end

return types
