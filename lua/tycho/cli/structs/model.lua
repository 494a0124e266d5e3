-- Shared by the generators of tycho structs: the types to generate, their names, and layout queries.
local layout = require "tycho.source.frontend.layout"

local model = {}

---@alias tycho.structs.Type tycho.source.Type with `id`, its generated name, and its source `location`

---Returns a function that makes a name distinct from its earlier results and from `reserved`.
---@param reserved? string[]
---@return fun(name: string): string
function model.make_name_generator(reserved)
  local use_counts = {}
  for _, name in ipairs(reserved or {}) do use_counts[name] = 1 end
  return function(name)
    local unique_name = name
    while use_counts[unique_name] do
      use_counts[name] = use_counts[name] + 1
      unique_name = name .. "_" .. use_counts[name]
    end
    use_counts[unique_name] = 1
    return unique_name
  end
end

---Returns an array's element type and its extent in each dimension. Other types have no dimensions.
---@param type tycho.source.Type
---@return tycho.source.Type element
---@return integer[] counts
---@return integer element_count
function model.get_dimensions(type)
  local counts, element_count = {}, 1
  while layout.strip_aliases(type).kind == "array" do
    local array = layout.strip_aliases(type)
    counts[#counts + 1], element_count, type = array.count, element_count * array.count, assert(array.target)
  end
  return type, counts, element_count
end

---Returns the scalar type of a built-in, enum or pointer, its component count, and the size of one component.
---@param base_type tycho.source.Type
---@return string scalar
---@return integer component_count
---@return integer size
function model.get_components(base_type)
  local scalar, digits = base_type.element:match "^(%l+)(%d*)$"
  local component_count = math.tointeger(tonumber(digits)) or 1
  return scalar, component_count, base_type.size // (component_count == 3 and 4 or component_count)
end

---Returns the fields whose size is not zero.
---@param fields tycho.source.Field[]
---@return tycho.source.Field[]
function model.filter_sized(fields)
  local sized_fields = {}
  for _, field in ipairs(fields) do
    sized_fields[#sized_fields + 1] = layout.measure_type(field.type) > 0 and field or nil
  end
  return sized_fields
end

---Returns an upper bound of the alignment that a host compiler gives to `type`.
---@param type tycho.source.Type
---@return integer
function model.get_natural_alignment(type)
  local base_type = layout.strip_aliases((model.get_dimensions(type)))
  if not base_type.natural_alignment then
    base_type.natural_alignment = base_type.align
    for _, field in ipairs(base_type.fields or {}) do
      base_type.natural_alignment = math.max(base_type.natural_alignment,
        model.get_natural_alignment(field.type))
    end
  end
  return base_type.natural_alignment
end

---Returns the largest packing, up to `pack`, at which a host compiler adds no padding to `record`.
---@param record tycho.source.Type
---@param pack integer
---@return integer
function model.find_max_pack(record, pack)
  for _, field in ipairs(record.fields) do
    local alignment = model.get_natural_alignment(field.type)
    while (field.offset | record.size) % math.min(pack, alignment) ~= 0 do pack = pack // 2 end
    if not field.name then pack = model.find_max_pack(layout.strip_aliases(field.type), pack) end
  end
  return pack
end

---Returns the records and enums that have a name or are the type of a named field, in dependency order.
---@param declarations tycho.source.Declarations
---@return tycho.structs.Type[]
function model.collect_types(declarations)
  local defined, make_unique, types = declarations.parser.defined_types, model.make_name_generator(), {}
  local function name_member_types(record, id)
    for _, member in ipairs(record.fields and layout.list_members(record) or {}) do
      local member_type = layout.strip_aliases((model.get_dimensions(member.type)))
      if member_type.fields and not member_type.id then
        member_type.id = make_unique(id .. "_" .. member.name)
        name_member_types(member_type, member_type.id)
      end
    end
  end
  for _, type in ipairs(defined) do
    local name = type.typedef_name or type.name and type.name:match "%S+$"
    type.id, type.location = name
      and make_unique(name), ("%s:%d"):format(declarations.unit.locate_line(type.line))
  end
  for _, type in ipairs(defined) do
    if type.id then name_member_types(type, type.id) end
  end
  for _, type in ipairs(defined) do
    if type.id and type.size == 0 then
      error(("%s: '%s' is empty, which host languages cannot match"):format(type.location, type.id), 0)
    end
    types[#types + 1] = type.id and type
  end
  return types
end

return model
