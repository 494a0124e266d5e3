---Generates the OpenCL C that addresses the leaves and the output of an expression, from the plan that
---src/array/indexing.c makes. kernels/common/access.cl has the macros that the code uses.
local types = require "tycho.array.types"

---A load, an index leaf or the output.
---@class tycho.ViewAccess
---@field id integer The index of its instruction, or 0 for the output.
---@field layout "contiguous"|"broadcast"|"reversed"|"strided"|"transposed" Along the last axis.
---@field has_components boolean Whether the elements are vectors.
---@field is_general boolean Whether the layout holds only within a row of the lane group.
---@field is_tiled? boolean Whether the kernel copies this transposed input to local memory.

---@class tycho.GeneratedParameter
---@field role "data"|"offset"|"stride"|"extent"|"number"|"loop_stride"
---@field id integer
---@field axis integer

---@class tycho.KernelDescriptor
---@field instructions tycho.Instruction[]
---@field accesses tycho.ViewAccess[]
---@field parameters tycho.GeneratedParameter[] In the order in which the launch sets them.
---@field component_count integer The number of scalars stored for each element of the result.
---@field tile_size? integer
---@field has_wide_offsets boolean Whether the offsets of lanes need 64 bits.
---@field group_count integer The number of index groups.
---@field ranks integer[] Of the two outer index groups and of the lane group.

---@class tycho.AccessGenerator
---@field descriptor tycho.KernelDescriptor
---@field declared table<string, boolean> The names of the parameters.
---@field first_lane_axis integer
---@field last_axis integer
---@field parts string[]
---@field tiles string[] The items of FOR_EACH_TILE.
local AccessGenerator = {}
AccessGenerator.__index = AccessGenerator

local PARAMETER_NAMES =
  { data = "data$id", offset = "offset$id", stride = "stride$id_$axis", extent = "extent$axis",
    number = "number$id", loop_stride = "loop_stride$id" }

---Appends `template`, with each `$name` replaced from `values`.
---@param template string
---@param values? table
function AccessGenerator:emit(template, values)
  self.parts[#self.parts + 1] = template:gsub("%$(%a+)", values or {})
end

---Returns the storage type of instruction `id`, or of the output for 0.
---@param id integer
function AccessGenerator:get_type(id)
  local instructions = self.descriptor.instructions
  return types[instructions[id > 0 and id or #instructions].type].storage_type
end

function AccessGenerator:emit_parameters()
  local declarations, arguments = {}, {}
  for i, parameter in ipairs(self.descriptor.parameters) do
    local name, type = PARAMETER_NAMES[parameter.role]:gsub("%$(%a+)", parameter), "long"
    if parameter.role == "data" then
      type = ("global %s%s *"):format(parameter.id > 0 and "const " or "", self:get_type(parameter.id))
    elseif parameter.role == "number" then
      type = self:get_type(parameter.id)
    end
    self.declared[name], declarations[i], arguments[i] = true, (", %s %s"):format(type, name), ", " .. name
  end
  self:emit("#define INPUTS $declarations\n#define PASS_INPUTS $arguments\n",
    { declarations = table.concat(declarations), arguments = table.concat(arguments) })
end

---Returns the terms that `access` adds to an offset for the axes from `first_axis` to `last_axis`, whose
---indices are in variables named `prefix` and the axis.
---@param access tycho.ViewAccess
---@param prefix string
---@param first_axis integer
---@param last_axis integer
function AccessGenerator:format_terms(access, prefix, first_axis, last_axis)
  local terms = {}
  for axis = first_axis, last_axis do
    local stride = ("stride%d_%d"):format(access.id, axis)
    if self.declared[stride] then
      local cast = prefix == "each" and "(Offset)" or ""
      terms[#terms + 1] = (" + %s%d * %s%s"):format(prefix, axis, cast, stride)
    end
  end
  return table.concat(terms)
end

---Divides the flat index in the variable `flat` among `rank` axes, into variables named `at` and the axis.
---@param flat string
---@param first_axis integer
---@param rank integer
function AccessGenerator:emit_unravel(flat, first_axis, rank)
  for axis = first_axis + rank - 1, first_axis, -1 do
    self:emit(axis > first_axis and "  long at$axis = take_remainder(&$flat, extent$axis);\n"
      or "  long at$axis = $flat;\n", { axis = axis, flat = flat })
  end
end

function AccessGenerator:emit_locate()
  local accesses, ranks = self.descriptor.accesses, self.descriptor.ranks
  self:emit "typedef struct {\n"
  for _, access in ipairs(accesses) do
    self:emit(access.is_tiled and "  long offset$id;\n  local const $T *tile$id;\n" or "  long offset$id;\n",
      { id = access.id, T = self:get_type(access.id) })
  end
  if #accesses == 0 then self:emit "  char unused;\n" end
  self:emit "} Position;\nINLINE Position locate(ulong index0, ulong index1 INPUTS) {\n  Position position;\n"
  self:emit_unravel("index0", 0, ranks[1])
  self:emit_unravel("index1", ranks[1], ranks[2])
  for _, access in ipairs(accesses) do
    self:emit("  position.offset$id = offset$id$terms;\n",
      { id = access.id, terms = self:format_terms(access, "at", 0, self.first_lane_axis - 1) })
  end
  self:emit "  return position;\n}\n"
end

---Returns the number of scalars between two elements of `access` along the last axis, as OpenCL C.
---@param access tycho.ViewAccess
function AccessGenerator:format_last_stride(access)
  local constants = { contiguous = "COMPONENT_COUNT", broadcast = "0", reversed = "-1" }
  return constants[access.layout] or ("stride%d_%d"):format(access.id, self.last_axis)
end

---Emits the start of the function of a general access. `crossing_statement` accesses the lanes at `offsets`,
---and returns. If the lanes lie in one row instead, the code moves `offset` and `i` to that row.
---@param access tycho.ViewAccess
---@param values table
---@param crossing_statement string
function AccessGenerator:emit_row_search(access, values, crossing_statement)
  local first_axis, last_axis = self.first_lane_axis, self.last_axis
  self:emit "  i = min(i, n - 1);\n  ulong element = i / COMPONENT_COUNT;\n"
  self:emit_unravel("element", first_axis, last_axis - first_axis + 1)
  self:emit("  if (!whole || at$last + ELEMENTS_PER_VECTOR > extent$last) {\n", values)
  self:emit "    VECTOR(int) lanes = get_clamped_lanes(i, n), carries = lanes / COMPONENT_COUNT;\n"
  for axis = last_axis, first_axis, -1 do
    self:emit(axis > first_axis
      and "    Offsets each$axis = add_with_carry(at$axis, &carries, extent$axis);\n"
      or "    Offsets each$axis = (Offset)at$axis + TO_OFFSETS(carries);\n", { axis = axis })
  end
  values.terms = self:format_terms(access, "each", first_axis, last_axis - 1)
  self:emit("    Offsets offsets = each$last * (Offset)$stride$terms;\n", values)
  if access.has_components then
    self:emit "    offsets += TO_OFFSETS((lanes + (int)(i % COMPONENT_COUNT)) % COMPONENT_COUNT);\n"
  end
  values.terms = self:format_terms(access, "at", first_axis, last_axis - 1)
  self:emit("    " .. crossing_statement .. "\n  }\n  offset = offset$terms;\n", values)
  self:emit("  i = at$last * COMPONENT_COUNT + i % COMPONENT_COUNT, whole = true;\n", values)
end

-- The statements of an access: by layout, and for lanes that cross the end of a row.
local STATEMENTS = {
  load = {
    contiguous = "return $loadContiguous($T, data$id + offset);",
    broadcast = "return SPLAT($T, data$id[offset]);",
    reversed = "return LOAD_REVERSED($T, data$id + offset);",
    strided = "return LOAD_STRIDED($T, data$id + offset, $stride, $hasComponents);",
    tiled = "i -= offset, n -= offset;\n" ..
      "  return LOAD_STRIDED($T, position.tile$id, TILE_PITCH($components), $hasComponents);",
    crossing = "return GATHER($T, data$id + offset, offsets);",
  },
  index = {
    strided = "return GET_INDICES($T, offset, $stride);",
    crossing = "return SPLAT($T, offset) + CONVERT($T, offsets);",
  },
  store = {
    contiguous = "STORE_CONTIGUOUS($T, x, data$id + offset);",
    strided = "STORE_STRIDED($T, x, data$id + offset, $stride, $hasComponents);",
    crossing = "SCATTER($T, x, data$id + offset, offsets);\n    return;",
  },
}

local LEAF_HEADER = "INLINE VECTOR($T) load$id(Position position, ulong i, ulong n, bool whole INPUTS) {\n"
local STORE_HEADER = "INLINE void store(VECTOR($T) x, Position position, ulong i, ulong n, bool whole, " ..
  "bool is_streamed INPUTS) {\n"

---Emits the function `load` and the id for a leaf, or `store` for the output. Returns whether the access
---needs an aligned address when `whole` is true.
---@param access tycho.ViewAccess
---@return boolean
function AccessGenerator:emit_access(access)
  local kind = access.id == 0 and "store" or self.descriptor.instructions[access.id].operation
  local statements = STATEMENTS[kind]
  -- With one index group the address is the same for all work-items, so the kernel tests it only once.
  local needs_alignment = kind == "load" and access.layout == "contiguous" and not access.is_general and
    self.descriptor.group_count == 1 and not self.declared["loop_stride" .. access.id]
  local values = {
    id = access.id,
    T = self:get_type(access.id),
    last = self.last_axis,
    stride = self:format_last_stride(access),
    components = access.has_components and "COMPONENT_COUNT" or "1",
    hasComponents = tostring(access.has_components),
    loadContiguous = needs_alignment and "LOAD_ALIGNED" or "LOAD_CONTIGUOUS",
  }
  self:emit(kind == "store" and STORE_HEADER or LEAF_HEADER, values)
  self:emit("  long offset = position.offset$id;\n", values)
  values.row = self.last_axis - 1
  if self.descriptor.tile_size and access.layout == "contiguous" and kind ~= "index" and
      self.declared[("stride%d_%d"):format(access.id, values.row)] then
    self:emit(kind == "store" and "  if (!is_streamed) " or "  ")
    self:emit("PREFETCH_AT(data$id + offset + i + 2 * stride$id_$row);\n", values)
  end
  if access.is_general then self:emit_row_search(access, values, statements.crossing) end
  local statement = statements[access.is_tiled and "tiled" or access.layout] or statements.strided
  self:emit("  " .. statement .. "\n}\n", values)
  if access.is_tiled then
    table.insert(self.tiles, (("F($id, $T, $components, stride$id_$row, $stride)"):gsub("%$(%a+)", values)))
  end
  return needs_alignment
end

---Returns the definitions of INPUTS, PASS_INPUTS, CAN_LOAD_INPUT_VECTORS, FOR_EACH_TILE, Position and locate,
---and a function for each access.
---@param descriptor tycho.KernelDescriptor
---@return string
return function(descriptor)
  local first_lane_axis = descriptor.ranks[1] + descriptor.ranks[2]
  local generator = setmetatable({
    descriptor = descriptor,
    declared = {},
    first_lane_axis = first_lane_axis,
    last_axis = first_lane_axis + descriptor.ranks[3] - 1,
    parts = {},
    tiles = {},
  }, AccessGenerator)
  generator:emit_parameters()
  generator:emit_locate()
  local conditions = {}
  for _, access in ipairs(descriptor.accesses) do
    if generator:emit_access(access) then
      conditions[#conditions + 1] = (" && CAN_ACCESS_VECTORS(data%d + offset%d)"):format(access.id, access.id)
    end
  end
  generator:emit("#define CAN_LOAD_INPUT_VECTORS (true$conditions)\n",
    { conditions = table.concat(conditions) })
  generator:emit("#define FOR_EACH_TILE(F) $tiles\n", { tiles = table.concat(generator.tiles, " ") })
  return table.concat(generator.parts)
end
