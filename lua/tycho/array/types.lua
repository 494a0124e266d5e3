---The scalar types as the array kernels use them, derived from the core's table of traits.
local core = require "tycho.core"

---@class tycho.ScalarType
---@field name string
---@field bits integer
---@field is_float boolean
---@field is_signed boolean
---@field min? integer The smallest value of an integer type.
---@field max? integer The largest value of an integer type. For ulong it wraps around to -1.
---@field min_source string The smallest value, as OpenCL C.
---@field max_source string The largest value, as OpenCL C.
---@field storage_type string The type that holds the values in a kernel's buffers and vectors.
---@field mask_type string The signed integer type of the same size.
---@field unsigned_type string The unsigned integer type of the same size.
---@field working_type string The result type of arithmetic on operands of this type.

---@type table<string, tycho.ScalarType>
local types = {}

local scalar_traits = core.get_scalar_types()

local signed_types_by_size = {}
for name, traits in pairs(scalar_traits) do
  if traits.class == "signed" then signed_types_by_size[traits.size] = name end
end

---Returns the limits of a type as OpenCL C expressions.
---@param traits tycho.ScalarTraits
---@param storage_type string
---@return string min_source
---@return string max_source
local function format_limits(traits, storage_type)
  if traits.class == "floating_point" then return "-INFINITY", "INFINITY" end
  local max_source = ("((%s)%#xUL)"):format(storage_type, traits.max)
  -- C has no literal for the smallest value of a signed type.
  return traits.min == 0 and "0" or ("(-%s - 1)"):format(max_source), max_source
end

for name, traits in pairs(scalar_traits) do
  local is_float, signed_type = traits.class == "floating_point", signed_types_by_size[traits.size]
  local storage_type = (name == "half" or name == "bool") and "u" .. signed_type or name
  local min_source, max_source = format_limits(traits, storage_type)
  types[name] = {
    name = name,
    bits = 8 * traits.size,
    is_float = is_float,
    is_signed = is_float or traits.class == "signed",
    min = traits.min,
    max = traits.max,
    min_source = min_source,
    max_source = max_source,
    storage_type = storage_type,
    mask_type = signed_type,
    unsigned_type = "u" .. signed_type,
    working_type = traits.size >= 4 and name or is_float and "float" or "int",
  }
end

return types
