---The geometric functions of cl.math. Each is expanded into operations on the components of its vectors.
local check = require "tycho.check"
local core = require "tycho.core"

local native = core.array
local select_component = native.select_component
local sqrt, where = native.get_operation "sqrt", native.get_operation "where"

local geometry = {}

---Returns the component type and the width of the vectors in `array`.
---@param array any
---@return string
---@return integer
local function check_vectors(array)
  if not native.is_array(array) then
    check.raise_error("each argument must be an array of vectors, got %s", core.describe_value(array))
  end
  local scalar, width, is_complex = core.split_type(array.type)
  if not width or width == 1 or is_complex then
    check.raise_error("the elements must be vectors, such as float3, got %s", array.type)
  end
  return scalar, width
end

---Returns the width that the vectors in `a` and in `b` share.
---@return integer
local function check_same_width(a, b)
  local _, width = check_vectors(a)
  if width ~= select(2, check_vectors(b)) then
    check.raise_error("the vectors differ in width: %s and %s", a.type, b.type)
  end
  return width
end

---Converts integer vectors to floating-point, in which their differences and squares do not wrap around.
---@param vectors tycho.Array
---@return tycho.Array
local function to_floating_point(vectors)
  local scalar = check_vectors(vectors)
  if scalar == "float" or scalar == "double" then return vectors end
  return vectors:to((scalar == "long" or scalar == "ulong") and "double" or "float")
end

function geometry.dot(a, b)
  local width = check_same_width(a, b)
  local products = a * b
  local sum = select_component(products, 0)
  for index = 1, width - 1 do sum = sum + select_component(products, index) end
  return sum
end

function geometry.length(vectors)
  vectors = native.to_expression(to_floating_point(vectors))
  return sqrt(geometry.dot(vectors, vectors))
end

function geometry.distance(a, b)
  check_same_width(a, b)
  return geometry.length(to_floating_point(a) - to_floating_point(b))
end

function geometry.normalize(vectors)
  vectors = to_floating_point(vectors)
  local length = geometry.length(vectors)
  return vectors / where(length, length, 1)
end

function geometry.cross(a, b)
  local width = check_same_width(a, b)
  if width ~= 3 and width ~= 4 then
    check.raise_error("the vectors must have 3 or 4 components, got %s", a.type)
  end
  local ax, ay, az = select_component(a, 0), select_component(a, 1), select_component(a, 2)
  local bx, by, bz = select_component(b, 0), select_component(b, 1), select_component(b, 2)
  local x = ay * bz - az * by
  return native.pack(x.type .. width, x, az * bx - ax * bz, ax * by - ay * bx)
end

return geometry
