-- C# structs whose marshalled sizes and offsets are the device's.
local layout = require "tycho.source.frontend.layout"
local lexer = require "tycho.source.preprocessor.lexer"
local model = require "tycho.cli.structs.model"

local MAX_UNION_FIELDS, MAX_PACK, MAX_PADDING, MAX_SIZE = 4096, 128, 4096, 0x7fffffff
local SCALARS = { char = "byte", uchar = "byte", half = "ushort", bool = "byte" }
local PADDING = { [1] = "byte", [2] = "ushort", [4] = "uint", [8] = "ulong" }
local KEYWORDS = lexer.make_set [[abstract as base bool byte catch checked class decimal delegate event
  explicit false finally fixed foreach implicit in interface internal is lock namespace new null object
  operator out override params private protected public readonly ref sbyte sealed stackalloc string this throw
  true try typeof uint ulong unchecked unsafe ushort using virtual]]
local KNOWN_SIZES = {}
for size, names in pairs { "byte sbyte bool Byte SByte Boolean", "short ushort char Int16 UInt16 Half",
  [4] = "int uint float Int32 UInt32 Single", [8] = "long ulong double Int64 UInt64 Double Vector2",
  [12] = "Vector3", [16] = "Vector4 Quaternion" } do
  for name in names:gmatch "%S+" do KNOWN_SIZES[name] = size end
end

local function escape_keyword(name) return KEYWORDS[name] and "@" .. name or name end

local function get_scalar_name(scalar) return SCALARS[scalar] or scalar end

local function get_component_name(component, component_count)
  return component_count <= 4 and ("xyzw"):sub(component, component) or ("s%x"):format(component - 1)
end

---@class tycho.structs.CsField one C# field
---@field name string
---@field cs string the C# type
---@field offset integer
---@field size integer
---@field count? integer the length, if the field is an array
---@field import? string
---@field has_unknown_size? boolean a 3-vector mapped to a user's C# type, which may have 3 or 4 components
---@field forwarded_fields? tycho.structs.CsField[] the fields of an anonymous union, which become properties

---@class tycho.structs.CSharp
---@field options tycho.structs.Settings
---@field units { name: string, text: string, imports: table<string, true> }[]
---@field helpers table<string, string> the generated vectors and wrappers, by the name of the device type
---@field make_unique fun(name: string): string
local Generator = {}
Generator.__index = Generator

local function format_field(cs_field, is_explicit)
  local lines, is_bool = {}, KNOWN_SIZES[cs_field.cs:match "[^.]*$"] == 1 and cs_field.cs:lower():find "bool"
  if is_explicit then lines[1] = ("[FieldOffset(%d)]"):format(cs_field.offset) end
  if cs_field.count then
    lines[#lines + 1] = ("[MarshalAs(UnmanagedType.ByValArray, SizeConst = %d%s)]"):format(cs_field.count,
      is_bool and ", ArraySubType = UnmanagedType.U1" or "")
  elseif is_bool then
    lines[#lines + 1] = "[MarshalAs(UnmanagedType.U1)]"
  end
  lines[#lines + 1] = ("public %s%s %s;"):format(cs_field.cs, cs_field.count and "[]" or "",
    escape_keyword(cs_field.name))
  for _, forwarded in ipairs(cs_field.forwarded_fields or {}) do
    local name = escape_keyword(forwarded.name)
    lines[#lines + 1] = ("public %s %s { get { return this.%s.%s; } set { this.%s.%s = value; } }"):format(
      forwarded.cs, name, cs_field.name, name, cs_field.name, name)
  end
  return "    " .. table.concat(lines, "\n    ")
end

---Adds a C# struct of `size` bytes. Unless `is_explicit`, the struct has sequential layout and gets a field
---for every byte of padding.
function Generator:add_struct(name, cs_fields, size, pack, is_explicit)
  local lines, imports, end_offset, make_unique = {}, {}, 0, model.make_name_generator { name }
  local function add_padding(offset)
    while end_offset < offset and not is_explicit do
      local width = 8
      while (end_offset | size) % width ~= 0 or end_offset + width > offset do width = width // 2 end
      lines[#lines + 1] = ("    private %s %s;"):format(PADDING[width], make_unique("_pad" .. end_offset))
      end_offset = end_offset + width
    end
  end
  for _, cs_field in ipairs(cs_fields) do
    cs_field.name = make_unique(cs_field.name)
    for _, forwarded in ipairs(cs_field.forwarded_fields or {}) do make_unique(forwarded.name) end
  end
  for _, cs_field in ipairs(cs_fields) do
    add_padding(cs_field.offset)
    lines[#lines + 1], end_offset = format_field(cs_field, is_explicit), cs_field.offset + cs_field.size
    if cs_field.import then imports[cs_field.import] = true end
    for _, forwarded in ipairs(cs_field.forwarded_fields or {}) do
      imports[forwarded.import or "System.Runtime.InteropServices"] = true
    end
  end
  add_padding(size)
  local attribute = is_explicit and ("LayoutKind.Explicit, Pack = %d, Size = %d"):format(pack, size)
    or ("LayoutKind.Sequential, Pack = %d"):format(pack)
  local text = ("[StructLayout(%s)]\npublic struct %s\n{\n%s\n}\n"):format(attribute, escape_keyword(name),
    table.concat(lines, "\n"))
  self.units[#self.units + 1] = { name = name, imports = imports, text = text }
  return escape_keyword(name)
end

local function add_components(cs_fields, base_type, prefix, offset)
  local scalar, component_count, size = model.get_components(base_type)
  for component = 1, component_count do
    cs_fields[#cs_fields + 1] = { name = prefix .. get_component_name(component, component_count),
      cs = get_scalar_name(scalar), size = size, offset = offset + (component - 1) * size }
  end
  return cs_fields
end

---Returns the name of a generated struct that represents `base_type`. The struct is created on first use.
function Generator:get_helper_struct(name, cs_fields, base_type, is_explicit)
  local pack = self.options.pack or math.min(base_type.align, MAX_PACK)
  self.helpers[name] = self.helpers[name]
    or self:add_struct(self.make_unique((name:gsub("^%l", string.upper))), cs_fields, base_type.size, pack,
      is_explicit)
  return self.helpers[name]
end

local function contains_array(type)
  local base_type = layout.strip_aliases(type)
  if base_type.contains_array == nil then
    base_type.contains_array = base_type.kind == "array"
    for _, field in ipairs(base_type.fields or {}) do
      base_type.contains_array = base_type.contains_array or contains_array(field.type)
    end
  end
  return base_type.contains_array
end

function Generator:find_mapping(type)
  local mappings = self.options.mappings
  while type.kind == "alias" and not mappings[type.name] do type = type.target end
  return mappings[type.name] or mappings[type.id] or type.kind == "builtin" and mappings[type.element] or nil
end

---A mapped type, such as Vector3, may be smaller than the device's type. If its size is known, padding
---follows it; otherwise the struct gets explicit offsets. An array allows neither, so its elements are
---wrapped in a struct.
function Generator:make_mapped_field(mapping, base_type, is_in_array, owner)
  local size = mapping.size or KNOWN_SIZES[mapping.cs:match "[^.]*$"]
  local cs_field = { cs = mapping.cs, size = size or base_type.size, import = mapping.import, name = "value",
    offset = 0 }
  if cs_field.size > base_type.size then
    error(("%s: %s has %d bytes on the device, so it cannot be mapped to %s, which has %d"):format(
      owner.location, layout.format_type(base_type), base_type.size, mapping.cs, size), 0)
  end
  cs_field.has_unknown_size = not size and base_type.element
    and select(2, model.get_components(base_type)) == 3
  local padding_size = base_type.size - cs_field.size
  if not (cs_field.has_unknown_size
    and contains_array(owner) or padding_size > (is_in_array and 0 or MAX_PADDING)) then
    return cs_field
  end
  local name = mapping.cs:match "[^.]*$":gsub("%W", "") .. "In" .. base_type.size
  return { cs = self:get_helper_struct(name, { cs_field }, base_type, true), size = base_type.size }
end

---Returns the C# type and size for a device type that is not an array.
function Generator:make_cs_field(type, is_in_array, owner)
  local base_type, mapping = layout.strip_aliases(type), self:find_mapping(type)
  if mapping then return self:make_mapped_field(mapping, base_type, is_in_array, owner) end
  if base_type.id then return { cs = escape_keyword(base_type.id), size = base_type.size } end
  local scalar, component_count = model.get_components(base_type)
  return { size = base_type.size,
    cs = base_type.name == "signed char" and "sbyte" or component_count == 1 and get_scalar_name(scalar)
    or self:get_helper_struct(base_type.element, add_components({}, base_type, "", 0), base_type) }
end

---Adds the fields for one member. A C# array cannot overlap another field, so an array in a union becomes one
---field for each element.
function Generator:add_member_fields(cs_fields, name, type, offset, owner, is_in_union)
  local element, counts, element_count = model.get_dimensions(type)
  local base_type = layout.strip_aliases(element)
  local is_split = self.options.unsafe_vectors
    and base_type.kind == "builtin" and select(2, model.get_components(base_type)) > 1
  if #cs_fields > MAX_UNION_FIELDS and is_in_union then
    error(("%s: a union's arrays come to more than %d fields"):format(owner.location, MAX_UNION_FIELDS), 0)
  elseif is_in_union and counts[1] then
    for i = 0, element_count - 1 do
      self:add_member_fields(cs_fields, name .. "_" .. i, element, offset + i * base_type.size, owner, true)
    end
  elseif is_in_union and contains_array(base_type) and not self:find_mapping(element) then
    for _, member in ipairs(model.filter_sized(layout.list_members(base_type))) do
      self:add_member_fields(cs_fields, name .. "_" .. member.name, member.type, offset + member.offset,
        owner, true)
    end
  elseif is_split and not counts[1] then
    add_components(cs_fields, base_type, name .. "_", offset)
  elseif is_split then
    local scalar, _, size = model.get_components(base_type)
    cs_fields[#cs_fields + 1] = { name = name, cs = get_scalar_name(scalar), offset = offset,
      size = element_count * base_type.size, count = element_count * base_type.size // size }
  else
    local cs_field = self:make_cs_field(element, counts[1], owner)
    cs_fields[#cs_fields + 1] = { name = name, cs = cs_field.cs, import = cs_field.import,
      has_unknown_size = cs_field.has_unknown_size,
      offset = offset, size = element_count * cs_field.size, count = counts[1] and element_count }
  end
end

function Generator:add_fields(cs_fields, record, offset, owner)
  for _, field in ipairs(model.filter_sized(record.union and layout.list_members(record) or record.fields)) do
    local field_offset = offset + field.offset
    if field.name then
      self:add_member_fields(cs_fields, field.name, field.type, field_offset, owner, record.union)
    elseif field.type.union then
      local name, forwarded = self:add_record(field.type,
        self.make_unique(owner.id .. "_Union" .. field_offset), owner)
      cs_fields[#cs_fields + 1] = { name = "union" .. field_offset, cs = name, offset = field_offset,
        size = field.type.size, forwarded_fields = forwarded }
    else
      self:add_fields(cs_fields, field.type, field_offset, owner)
    end
  end
  return cs_fields
end

function Generator:add_record(record, name, owner)
  if record.size > MAX_SIZE or record.align > MAX_PADDING then
    error(("%s: '%s' is too large for C#; the limits are 2 GiB, and an alignment of %d"):format(
      owner.location, owner.id, MAX_PADDING), 0)
  end
  local cs_fields, is_explicit = self:add_fields({}, record, 0, owner), record.union
  for _, cs_field in ipairs(cs_fields) do is_explicit = is_explicit or cs_field.has_unknown_size end
  local requested_pack = self.options.pack or math.min(record.align, MAX_PACK)
  -- In C#, a Pack of 0 means no limit.
  local pack = model.find_max_pack(record, requested_pack == 0 and MAX_PACK or requested_pack)
  if requested_pack == 0 and pack == MAX_PACK then pack = 0 end
  return self:add_struct(name, cs_fields, record.size, pack, is_explicit), cs_fields
end

function Generator:add_enum(type)
  local lines = {}
  for i, constant in ipairs(type.constants) do
    lines[i] = ("    %s = %d,\n"):format(escape_keyword(constant.name), constant.value)
  end
  local base = type.element == "char" and "sbyte" or get_scalar_name(type.element)
  local text = ("public enum %s : %s\n{\n%s}\n"):format(escape_keyword(type.id), base, table.concat(lines))
  self.units[#self.units + 1] = { name = type.id, imports = {}, text = text }
end

local function format_file(units, namespace)
  local imports, texts, is_imported = { "System", "System.Runtime.InteropServices" }, {}, {}
  for _, import in ipairs(imports) do is_imported[import] = true end
  for i, unit in ipairs(units) do
    texts[i] = unit.text
    for import in pairs(unit.imports) do
      imports[#imports + 1], is_imported[import] = not is_imported[import] and import or nil, true
    end
  end
  table.sort(imports)
  local body = table.concat(texts, "\n")
  if namespace then
    body = ("namespace %s\n{\n%s}\n"):format(namespace:gsub("[^.]+", escape_keyword),
      body:gsub("[^\n]+", "    %0"))
  end
  return "using " .. table.concat(imports, ";\nusing ") .. ";\n\n" .. body
end

---@param types tycho.structs.Type[]
---@param options tycho.structs.Settings
---@return { name: string?, text: string }[]
return function(types, options)
  local names, files = {}, {}
  for i, type in ipairs(types) do names[i] = type.id end
  local generator = setmetatable({ options = options, units = {}, helpers = {},
    make_unique = model.make_name_generator(names) }, Generator)
  for _, type in ipairs(types) do
    if not generator:find_mapping(type) then
      if type.fields then generator:add_record(type, type.id, type) else generator:add_enum(type) end
    end
  end
  if options.single_file then return { { text = format_file(generator.units, options.namespace) } } end
  for i, unit in ipairs(generator.units) do
    files[i] = { name = unit.name .. ".cs", text = format_file({ unit }, options.namespace) }
  end
  return files
end
