-- OpenCL C's types, and the rules that give their sizes, alignments and offsets.
local core = require "tycho.core"

local layout = {}

---@class tycho.source.Type
---@field kind "void"|"builtin"|"opaque"|"enum"|"pointer"|"array"|"record"|"alias"|"function"
---@field name? string the spelling in the source
---@field element? string the built-in type that represents the value
---@field component? string the scalar type of a built-in vector's lanes
---@field lane_count? integer the number of components of a built-in vector
---@field size? integer nil for an incomplete type, and for an alias
---@field align? integer on an alias, only if an attribute sets it
---@field target? tycho.source.Type the type that an alias, pointer or array is derived from
---@field count? integer the number of elements of an array
---@field fields? tycho.source.Field[]
---@field union? boolean
---@field typedef_name? string a record's first typedef name
---@field constants? { name: string, value: integer }[] the enumerators of an enum
---@field error_message? string why the definition could not be parsed
---@field line? integer
---@field derivation_depth? integer the length of the chain of aliases, pointers and arrays
---@field nesting_depth? integer the depth to which arrays and records are nested in this type
---@field member_count? integer the number of members, including those of nested records
---@field const? boolean
---@field space? string
---@field access? string
---@field [string] any annotations that other modules add

---@class tycho.source.Field
---@field name? string
---@field type tycho.source.Type
---@field offset? integer
---@field packed? boolean
---@field aligned? integer

local MAX_SIZE, MAX_DERIVATION_DEPTH, MAX_NESTING_DEPTH, MAX_MEMBERS = 1 << 40, 200, 60, 100000
local SCALAR_TRAITS = core.get_scalar_types()
local STORED_LANE_COUNTS = { [""] = 1, ["2"] = 2, ["3"] = 4, ["4"] = 4, ["8"] = 8, ["16"] = 16 }
local ADDRESS_TYPE_PREFIXES = { size_t = "u", uintptr_t = "u", ptrdiff_t = "", intptr_t = "" }
local SYNONYMS = { atomic_flag = "int", cl_mem_fence_flags = "uint", ["signed char"] = "char" }

---@param name string
---@param address_size integer
---@return tycho.source.Type?
function layout.make_builtin(name, address_size)
  if name == "void" then return { kind = "void", name = name } end
  if name:find "^image[123]d[%l_]*_t$" or name == "sampler_t" then return { kind = "opaque", name = name } end
  local element = SYNONYMS[name] or name:gsub("^atomic_", "")
  if ADDRESS_TYPE_PREFIXES[element] then
    element = ADDRESS_TYPE_PREFIXES[element] .. (address_size == 8 and "long" or "int")
  end
  local scalar, lanes = element:match "^(%l+)(%d*)$"
  local traits, stored_lane_count = SCALAR_TRAITS[scalar], STORED_LANE_COUNTS[lanes]
  if not (traits and stored_lane_count) or scalar == "bool" and name ~= "bool" then return nil end
  local size = traits.size * stored_lane_count
  return { kind = "builtin", name = name, element = element, size = size, align = size,
    component = lanes ~= "" and scalar or nil, lane_count = math.tointeger(tonumber(lanes)) }
end

---Checks the derivation depth of a new alias, pointer or array. The limit bounds every traversal of a type.
---@param type tycho.source.Type
---@return tycho.source.Type
function layout.derive_type(type)
  type.derivation_depth = (type.target.derivation_depth or 0) + 1
  if type.derivation_depth <= MAX_DERIVATION_DEPTH then return type end
  error(("a type is made of more than %d typedefs, pointers and arrays"):format(MAX_DERIVATION_DEPTH), 0)
end

local function increment_nesting_depth(nesting_depth)
  if nesting_depth < MAX_NESTING_DEPTH then return nesting_depth + 1 end
  error(("structs and arrays nest more than %d deep"):format(MAX_NESTING_DEPTH), 0)
end

---@param target tycho.source.Type
---@param address_size integer
---@return tycho.source.Type
function layout.make_pointer(target, address_size)
  return layout.derive_type { kind = "pointer", target = target, size = address_size, align = address_size,
    element = address_size == 8 and "ulong" or "uint" }
end

---Returns the canonical type behind typedefs and qualifiers, and the qualifiers that were removed.
---@param type tycho.source.Type
---@return tycho.source.Type
---@return { const: boolean?, space: string?, access: string? }
function layout.strip_aliases(type)
  local qualifiers = {}
  while type.kind == "alias" do
    qualifiers.const = qualifiers.const or type.const
    qualifiers.space, qualifiers.access = qualifiers.space or type.space, qualifiers.access or type.access
    type = type.target --[[@as tycho.source.Type]]
  end
  return type, qualifiers
end

---@param scalar? string
---@return integer? bits nil unless `scalar` names an integer type other than bool
---@return boolean is_unsigned
function layout.measure_integer(scalar)
  local traits = SCALAR_TRAITS[scalar]
  if not traits or traits.class ~= "signed" and traits.class ~= "unsigned" then return nil, false end
  return traits.size * 8, traits.class == "unsigned"
end

---@param type tycho.source.Type
---@return string
function layout.format_type(type)
  local extents = ""
  while type.kind == "array" do
    extents, type = extents .. "[" .. type.count .. "]", assert(type.target)
  end
  if type.name or not type.target then return (type.name or type.typedef_name or type.kind) .. extents end
  return layout.format_type(type.target) .. (type.kind == "pointer" and "*" or "") .. extents
end

---Returns the size and alignment of `type`. Raises an error for an incomplete type.
---@param type tycho.source.Type
---@return integer size
---@return integer align
function layout.measure_type(type)
  local canonical, align = type, type.align
  while canonical.kind == "alias" do
    canonical = assert(canonical.target)
    align = align or canonical.align
  end
  if canonical.size then return canonical.size, align or 1 end
  error(canonical.error_message and { canonical.error_message }
    or ("type '%s' has no size"):format(layout.format_type(type)), 0)
end

---@param target tycho.source.Type
---@param count integer
---@return tycho.source.Type
function layout.make_array(target, count)
  local size, align = layout.measure_type(target)
  if count < 0 or count > MAX_SIZE // math.max(size, 1) then
    error(("an array cannot have %d elements"):format(count), 0)
  end
  local canonical = layout.strip_aliases(target)
  return layout.derive_type { kind = "array", target = target, count = count, size = size * count,
    align = align, nesting_depth = increment_nesting_depth(canonical.nesting_depth or 0),
    member_count = canonical.member_count }
end

---Selects the underlying type of an enum whose constants range from `min_value` to `max_value`.
---@param min_value integer
---@param max_value integer
---@param packed? boolean
---@return string
function layout.select_enum_element(min_value, max_value, packed)
  for _, name in ipairs(packed and { "char", "short", "int" } or { "int" }) do
    local limit = 1 << layout.measure_integer(name) - 1
    if min_value >= -limit and max_value < limit and (min_value < 0 or not packed) then return name end
    if min_value >= 0 and max_value < 2 * limit then return "u" .. name end
  end
  return min_value < 0 and "long" or "ulong"
end

local function round_up(size, align) return (size + align - 1) // align * align end

---Computes the offsets of `fields`, and the size and alignment of `record`.
---@param record tycho.source.Type
---@param fields tycho.source.Field[]
---@param options { packed: boolean?, aligned: integer?, pack: integer? } a `pack` of 0 means no packing
function layout.lay_out_record(record, fields, options)
  local size, align, nesting_depth, member_count = 0, options.aligned or 1, 0, #fields
  for _, field in ipairs(fields) do
    local field_size, field_align = layout.measure_type(field.type)
    local canonical = field.type.kind == "alias" and layout.strip_aliases(field.type) or field.type
    if canonical.nesting_depth then
      nesting_depth = math.max(nesting_depth, canonical.nesting_depth)
      member_count = member_count + (canonical.member_count or 0)
    end
    field_align = math.max((options.packed or field.packed) and 1 or field_align, field.aligned or 1)
    if (options.pack or 0) > 0 then field_align = math.min(field_align, options.pack) end
    field.offset = record.union and 0 or round_up(size, field_align)
    size, align = math.max(size, field.offset + field_size), math.max(align, field_align)
  end
  if size > MAX_SIZE then error("a struct has more than 1 TiB", 0) end
  if member_count > MAX_MEMBERS then
    error(("a struct has more than %d members, counting those of the structs in it"):format(MAX_MEMBERS), 0)
  end
  record.nesting_depth, record.member_count = increment_nesting_depth(nesting_depth), member_count
  record.fields, record.size, record.align = fields, round_up(size, align), align
end

---Lists the named fields of `record`, including those of anonymous members, with offsets relative to
---`record`.
---@param record tycho.source.Type
---@return tycho.source.Field[]
function layout.list_members(record)
  local members = {}
  for _, field in ipairs(record.fields) do
    for _, member in ipairs(field.name and { field }
      or layout.list_members((layout.strip_aliases(field.type)))) do
      local offset = member == field and field.offset or field.offset + member.offset
      members[#members + 1] = { name = member.name, type = member.type, offset = offset }
    end
  end
  return members
end

return layout
