-- A header for C11 and C++11 that needs no OpenCL headers, and asserts every size and offset.
local layout = require "tycho.source.frontend.layout"
local lexer = require "tycho.source.preprocessor.lexer"
local model = require "tycho.cli.structs.model"

local NO_PACKING = 1 << 30
local SCALARS = { char = "int8_t", uchar = "uint8_t", short = "int16_t", ushort = "uint16_t", int = "int32_t",
  uint = "uint32_t", long = "int64_t", ulong = "uint64_t", half = "uint16_t", bool = "uint8_t",
  float = "float", double = "double" }
-- C++ keywords that are valid identifiers in OpenCL C.
local CPP_KEYWORDS = lexer.make_set [[and catch class concept delete explicit export friend mutable namespace
  new not operator or protected public requires template this throw try typeid typename using virtual xor]]

local function escape_keyword(name) return CPP_KEYWORDS[name] and name .. "_" or name end

local function format_declaration(field)
  local element, counts = model.get_dimensions(field.type)
  local base_type = layout.strip_aliases(element)
  local name, comment = base_type.id, ""
  if not name then
    local scalar, component_count, size = model.get_components(base_type)
    name, counts[#counts + 1] = SCALARS[scalar], component_count > 1 and base_type.size // size or nil
    if component_count > 1 or scalar == "half" or base_type.kind == "pointer" then
      comment = " // " .. layout.format_type(element)
    end
  end
  return ("%s %s%s;%s"):format(name, escape_keyword(field.name),
    counts[1] and "[" .. table.concat(counts, "][") .. "]" or "", comment)
end

---Writes the fields of `record`. The first field gets `alignment`, if any, as `alignas` for the whole record.
local function write_fields(lines, record, indent, make_unique, alignment)
  local end_offset = 0
  local function add_line(text)
    lines[#lines + 1], alignment = indent
      .. (alignment and ("alignas(%d) "):format(alignment) or "") .. text, nil
  end
  local function add_padding(offset)
    if offset <= end_offset then return end
    add_line(("uint8_t %s[%d];"):format(make_unique("pad" .. end_offset),
      record.union and offset or offset - end_offset))
  end
  for _, field in ipairs(model.filter_sized(record.fields)) do
    add_padding(field.offset)
    if field.name then
      add_line(format_declaration(field))
    else
      lines[#lines + 1] = indent .. (field.type.union and "union {" or "struct {")
      write_fields(lines, field.type, indent .. "  ", make_unique, alignment)
      lines[#lines + 1], alignment = indent .. "};", nil
    end
    end_offset = math.max(end_offset, field.offset + layout.measure_type(field.type))
  end
  add_padding(record.size)
end

local function write_record(lines, record)
  local members, names = model.filter_sized(layout.list_members(record)), {}
  for i, member in ipairs(members) do names[i] = member.name end
  local pack, id = model.find_max_pack(record, NO_PACKING), record.id
  local first = model.filter_sized(record.fields)[1]
  local can_align = pack == NO_PACKING and model.get_natural_alignment(first.type) <= record.align
    and (first.name or first.type.size % record.align == 0
      and model.get_natural_alignment(record) == record.align)
  if pack < NO_PACKING then lines[#lines + 1] = ("#pragma pack(push, %d)"):format(math.min(pack, 16)) end
  lines[#lines + 1] = ("typedef %s %s {"):format(record.union and "union" or "struct", id)
  write_fields(lines, record, "  ", model.make_name_generator(names),
    can_align and record.align > 1 and record.align or nil)
  lines[#lines + 1] = ("} %s;"):format(id)
  if pack < NO_PACKING then lines[#lines + 1] = "#pragma pack(pop)" end
  lines[#lines + 1] = ('static_assert(sizeof(%s) == %d, "size of %s");'):format(id, record.size, id)
  for _, member in ipairs(members) do
    lines[#lines + 1] = ('static_assert(offsetof(%s, %s) == %d, "offset of %s.%s");'):format(id,
      escape_keyword(member.name), member.offset, id, member.name)
  end
end

local function write_enum(lines, type)
  lines[#lines + 1] = ("typedef %s %s;"):format(SCALARS[type.element], type.id)
  for _, constant in ipairs(type.constants) do
    local fits_int = constant.value >= -(1 << 31) and constant.value < 1 << 31
    lines[#lines + 1] = fits_int and ("enum { %s = %d };"):format(constant.name, constant.value)
      or ("#define %s ((%s)0x%xull)"):format(constant.name, type.id, constant.value)
  end
end

---@param types tycho.structs.Type[]
---@param options tycho.structs.Settings
---@return { text: string }[]
return function(types, options)
  local guard = "TYCHO_" .. options.file_name:upper():gsub("%W", "_")
  local lines = { ("#ifndef %s\n#define %s\n"):format(guard, guard),
    "#include <assert.h>\n#include <stdalign.h>\n#include <stddef.h>\n#include <stdint.h>" }
  for _, type in ipairs(types) do
    lines[#lines + 1] = ""
    if type.fields then write_record(lines, type) else write_enum(lines, type) end
  end
  return { { text = table.concat(lines, "\n") .. "\n\n#endif\n" } }
end
