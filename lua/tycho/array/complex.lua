---Operations on complex arrays. Each is expanded into operations on the real and the imaginary parts, which
---fuse like any others, and whose results are packed again.
local check = require "tycho.check"
local core = require "tycho.core"

local native = core.array
local select_component, new_constant = native.select_component, native.new_constant

local complex = {}

local COMPLEX_TYPES = { float = "complex64", double = "complex128" }

---@type table<string, fun(...: any): tycho.Expression>
local operations = setmetatable({}, {
  __index = function(cache, name)
    cache[name] = native.get_operation(name)
    return cache[name]
  end,
})

---Returns the real and the imaginary part of a function in kernels/elementwise/complex.cl.
---@param name string
---@return tycho.Expression
---@return tycho.Expression
local function call_function(name, ...)
  return operations["complex_" .. name .. ".real"](...), operations["complex_" .. name .. ".imag"](...)
end

---Each expansion takes the parts of a + ib and c + id. The imaginary part of a real operand is nil, so that
---it is never multiplied by an infinity. An expansion returns two parts, or one real array.
---@type table<string, fun(...: any): any, any>
local expansions = { abs = operations.hypot }

function expansions.__add(a, b, c, d) return a + c, b and d and b + d or b or d end

function expansions.__sub(a, b, c, d) return a - c, d and (b or 0) - d or b end

function expansions.__unm(a, b) return -a, -b end

function expansions.__mul(a, b, c, d)
  if b and d then return a * c - b * d, a * d + b * c end
  return a * c, b and b * c or a * d
end

function expansions.__div(a, b, c, d)
  if not d then return a / c, b / c end
  local u, v = call_function("direction", c, d)
  local scale = operations.complex_inverse_length(c, d)
  return (b and a * u + b * v or a * u) * scale, ((b and b * u or 0) - a * v) * scale
end

function expansions.__pow(a, b, c, d)
  if not d then return call_function("pow", a, b, c) end
  local log_length, angle = call_function("log", a, b or 0)
  local scale = operations.complex_scale
  return call_function("exp", scale(c, log_length) - d * angle, c * angle + scale(d, log_length))
end

expansions.pow = expansions.__pow

for _, name in ipairs { "exp", "expm1", "log", "log1p", "log2", "log10", "sqrt", "sign", "sin", "cos",
  "tan", "sinh", "cosh", "tanh", "asin", "acos", "atan", "asinh", "acosh", "atanh" } do
  expansions[name] = function(a, b) return call_function(name, a, b) end
end

function expansions.isnan(a, b) return operations.isnan(a) | operations.isnan(b) end

function expansions.isinf(a, b) return operations.isinf(a) | operations.isinf(b) end

function expansions.isfinite(a, b) return operations.isfinite(a) & operations.isfinite(b) end

function expansions.eq(a, b, c, d) return a:eq(c) & operations.eq(b or 0, d or 0) end

function expansions.ne(...) return ~expansions.eq(...) end

---Returns the type of the parts of a result, and the first array among the operands. As in real arithmetic, a
---number never widens an array.
---@return "float"|"double"
---@return tycho.Array?
local function infer_part_type(first, second)
  local array, has_float, has_long = nil, false, false
  for _, operand in ipairs { first, second } do
    local scalar = native.is_array(operand) and core.split_type(operand.type)
    array = array or native.is_array(operand) and operand or nil
    if scalar == "double" then return "double", array end
    has_float = has_float or scalar == "float" or scalar == "half"
    has_long = has_long or scalar == "long" or scalar == "ulong"
  end
  return has_long and not has_float and "double" or "float", array
end

---Returns the parts of `operand` as expressions of `part_type`, in the context of `array`.
---@param operand any
---@param part_type string
---@param array tycho.Array
---@param accepts_pairs? boolean Whether a vector of two components counts as a complex number.
---@return tycho.Expression real
---@return tycho.Expression? imaginary
local function split_operand(operand, part_type, array, accepts_pairs)
  if native.is_complex_number(operand) then
    return new_constant(array, operand[1], part_type), new_constant(array, operand[2], part_type)
  elseif not native.is_array(operand) then
    return new_constant(array, operand, part_type)
  end
  local _, component_count, is_complex = core.split_type(operand.type)
  if component_count == 1 then return operand:to(part_type) end
  if not (is_complex or accepts_pairs and component_count == 2) then
    check.raise_error("the elements must be scalars or complex numbers, got %s", operand.type)
  end
  return select_component(operand, 0):to(part_type), select_component(operand, 1):to(part_type)
end

local function select_by_condition(condition, first, second)
  if select(2, core.split_type(condition.type)) ~= 1 then
    check.raise_error("the condition for complex numbers must have scalar elements, got %s", condition.type)
  end
  local part_type, where = infer_part_type(first, second), operations.where
  local a, b = split_operand(first, part_type, condition)
  local c, d = split_operand(second, part_type, condition)
  local real, imaginary = where(condition, a, c), where(condition, b or 0, d or 0)
  return native.pack(COMPLEX_TYPES[part_type], real, imaginary)
end

---Applies the operation `name` to operands of which one is an array and one is complex.
---@param name string
---@return tycho.Array
function complex.apply(name, first, second, third)
  if name == "where" then return select_by_condition(first, second, third) end
  local expand = expansions[name]
    or check.raise_error("is not defined for complex numbers; use their real, imag or abs")
  local part_type, array = infer_part_type(first, second)
  ---@cast array -nil
  local a, b = split_operand(first, part_type, array)
  local real, imaginary
  if second then
    real, imaginary = expand(a, b, split_operand(second, part_type, array))
  else
    real, imaginary = expand(a, b)
  end
  return imaginary and native.pack(COMPLEX_TYPES[part_type], real, imaginary) or real
end

---Converts `value` to `type`, in the context of `array`. Either the value or the type is complex.
---@param value any
---@param type string
---@param array tycho.Array
---@return tycho.Expression
function complex.convert(value, type, array)
  local part_type, component_count = core.split_type(type)
  if component_count ~= 2 then
    check.raise_error("cannot convert %s to %s; use its real, imag or abs", value.type, type)
  end
  local real, imaginary = split_operand(value, part_type, array, true)
  return native.pack(type, real, imaginary or new_constant(array, 0, part_type))
end

---Implements cl.complex where at least one part is an array.
---@return tycho.Expression
function complex.combine(real, imaginary)
  local part_type, array = infer_part_type(real, imaginary)
  ---@cast array -nil
  local a, b = split_operand(real, part_type, array)
  local c, d = split_operand(imaginary, part_type, array)
  if b or d then check.raise_error "the parts of a complex number must be real, got a complex one" end
  return native.pack(COMPLEX_TYPES[part_type], a, c)
end

---Returns the parts of `array`, which may be real.
---@param array tycho.Array
---@return tycho.Expression real
---@return tycho.Expression? imaginary
local function split_array(array)
  return split_operand(native.to_expression(array), infer_part_type(array), array)
end

---@param array tycho.Array
---@return tycho.Expression
function complex.conj(array)
  local real, imaginary = split_array(array)
  return imaginary and native.pack(array.type, real, -imaginary) or native.to_expression(array)
end

---@param array tycho.Array
---@return tycho.Expression
function complex.angle(array)
  local real, imaginary = split_array(array)
  return operations.atan2(imaginary or 0, real)
end

---Implements the fields `real` and `imag`.
---@param array tycho.Array
---@param index 0|1
---@return tycho.Array
function complex.get_part(array, index)
  if not select(3, core.split_type(array.type)) then
    split_array(array)
    return index == 0 and array or new_constant(array, 0, array.type):broadcast_to(array.shape)
  end
  if core.get_class_name(array) == "expression" then return select_component(array, index) end
  return array --[[@as tycho.Buffer]]:view(index == 0 and "x" or "y")
end

return complex
