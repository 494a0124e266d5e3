---Compares buffers, images, host arrays and tables, and describes how they differ.
local check = require "tycho.check"
local core = require "tycho.core"

local compare = {}

local MAX_REPORTED_COUNT = 8
local BOOLEAN_VALUES = { [false] = 0, [true] = 1 }
local TOLERANCE_TYPES = { absolute = "number", relative = "number", ulp = "number", type = "string" }
local PRECISIONS = {
  half = { digits = 11, min_subnormal = 2.0 ^ -24, max_finite = 65504, format = "%.5g" },
  float = { digits = 24, min_subnormal = 2.0 ^ -149, max_finite = (2 - 2.0 ^ -23) * 2.0 ^ 127,
    format = "%.9g" },
  double = { digits = 53, min_subnormal = 2.0 ^ -1074, max_finite = math.huge, format = "%.17g" },
}

---Returns the distance from `value` to the next representable number in `precision`.
local function get_ulp(value, precision)
  local exponent = (string.unpack("i8", string.pack("d", value)) >> 52 & 0x7ff) - 1023
  return math.max(2.0 ^ (exponent + 1 - precision.digits), precision.min_subnormal)
end

---Rounds to nearest, ties to even, as storing the value would.
local function round_to_precision(value, precision)
  if precision == PRECISIONS.double or value ~= value or math.abs(value) == math.huge then return value end
  local step, rounding_bias = get_ulp(value, precision), 1.5 * 2.0 ^ 52
  local rounded = (value / step + rounding_bias - rounding_bias) * step
  return math.abs(rounded) > precision.max_finite and rounded * math.huge or rounded
end

local function is_within_tolerance(expected, actual, tolerance, precision)
  if expected ~= expected and actual ~= actual then return true end
  if precision and round_to_precision(expected, precision) == actual then return true end
  local distance = math.abs(actual + 0.0 - expected)
  if distance == math.huge then return false end
  return tolerance.absolute and distance <= tolerance.absolute
    or tolerance.relative and distance <= tolerance.relative * math.abs(expected + 0.0)
    or tolerance.ulp and distance <= tolerance.ulp * get_ulp(expected, precision or PRECISIONS.float)
end

---@param tolerance any
---@return string? problem
function compare.check_tolerance(tolerance)
  if type(tolerance) ~= "table" then
    return "the tolerance is a table such as { absolute = 1e-6 }, got " .. type(tolerance)
  end
  for key, value in pairs(tolerance) do
    if not TOLERANCE_TYPES[key] then
      return ("unknown tolerance '%s' (valid: absolute, relative, ulp, type)"):format(key)
    elseif type(value) ~= TOLERANCE_TYPES[key] or key == "type" and not PRECISIONS[value] then
      return ("bad value '%s' for tolerance '%s'"):format(value, key)
    end
  end
end

---@return any # `object[name]`, or nil if this kind of object has no such field.
local function get_optional_field(object, name)
  local ok, value = pcall(function() return object[name] end)
  return ok and value or nil
end

---@param data any
---@return boolean
function compare.is_comparable(data)
  return type(data) == "table" or get_optional_field(data, "read") ~= nil
end

---@param data any
---@return integer[]?
local function get_shape(data) return check.is_array(data) and data.shape or nil end

---@return any values
---@return table? precision Set if `data` stores floating-point numbers.
local function read_values(data)
  if type(data) ~= "userdata" then return data end
  -- Without the conversion, an expression may be evaluated in double precision.
  if core.get_class_name(data) == "expression" then data = data:to(data.type) end
  local options = check.is_array(data) and { flat = true } or nil
  return data:read(options), PRECISIONS[core.split_type(data.type) or ""]
end

---Appends the elements of the nested lists `values` to `elements`, or returns where they differ from `shape`.
---@param values any
---@param shape integer[]
---@param axis integer from 1
---@param elements table
---@return string? problem
local function flatten(values, shape, axis, elements)
  if type(values) ~= "table" then return (" is %s"):format(core.describe_value(values)) end
  if #values ~= shape[axis] then return (" has %d values"):format(#values) end
  if axis == #shape then
    table.move(values, 1, #values, #elements + 1, elements)
    return nil
  end
  for index, row in ipairs(values) do
    local problem = flatten(row, shape, axis + 1, elements)
    if problem then return ("[%d]%s"):format(index, problem) end
  end
end

---Returns the elements of `data` as one list. A table must be nested as `shape`, the shape of the other data.
---@param data any
---@param values any from `read_values(data)`
---@param shape? integer[]
---@param role string
---@return table? elements
---@return string? report
local function get_elements(data, values, shape, role)
  if type(data) == "userdata" or not shape or #shape == 1 then return values end
  if #shape == 0 then return (type(values) ~= "table" or values[1] == nil) and { values } or values end
  local elements = {}
  local problem = flatten(values, shape, 1, elements)
  if not problem then return elements end
  return nil, ("The array has the shape %s, but %s%s."):format(check.format_shape(shape), role, problem)
end

---Groups the flat list `values` into vectors, if `template` is a list of vectors.
local function group_as_vectors(values, template)
  local width = type(template[1]) == "table" and #template[1] or 0
  if width == 0 or type(values[1]) ~= "number" then return values end
  local grouped = {}
  for first = 1, #values, width do
    grouped[#grouped + 1] = table.move(values, first, first + width - 1, 1, {})
  end
  return grouped
end

local function format_value(value, precision)
  if math.type(value) ~= "float" then return tostring(value) end
  return (precision or PRECISIONS.double).format:format(value)
end

local function merge_sorted_keys(a, b)
  local keys = {}
  for key in pairs(a) do keys[#keys + 1] = key end
  for key in pairs(b) do
    if a[key] == nil then keys[#keys + 1] = key end
  end
  table.sort(keys, function(x, y)
    if type(x) == type(y) then return x < y end
    return type(x) < type(y)
  end)
  return keys
end

---@return string? # The path to the first difference inside one element, and both values.
local function find_difference(expected, actual, tolerance, precision)
  if (BOOLEAN_VALUES[expected] or expected) == (BOOLEAN_VALUES[actual] or actual) then return nil end
  if type(expected) == "table" and type(actual) == "table" then
    for _, key in ipairs(merge_sorted_keys(expected, actual)) do
      local difference = find_difference(expected[key], actual[key], tolerance, precision)
      if difference then return (type(key) == "string" and ".%s%s" or "[%s]%s"):format(key, difference) end
    end
    return nil
  end
  if
    math.type(expected) and math.type(actual) and is_within_tolerance(expected, actual, tolerance, precision)
  then
    return nil
  end
  return (": expected %s, got %s"):format(format_value(expected, precision), format_value(actual, precision))
end

---Names an element by its indices in nested lists and, in an image, by its pixel.
local function format_index(index, data, count, shape)
  if shape and #shape > 1 then
    local text, remainder = "", index - 1
    for axis = #shape, 1, -1 do
      text, remainder = ("[%d]%s"):format(remainder % shape[axis] + 1, text), remainder // shape[axis]
    end
    return text
  end
  local width = type(data) == "userdata" and get_optional_field(data, "width")
  if not width then return ("[%d]"):format(index) end
  local pixel = (index - 1) // (count // (width * data.height * data.depth * data.layers))
  local row, slice = pixel // width % data.height, pixel // (width * data.height)
  return ("pixel (%d, %d%s) [%d]"):format(pixel % width, row, slice > 0 and ", " .. slice or "", index)
end

---@param expected any
---@param actual any
---@param tolerance tycho.Tolerance
---@return string? report `nil` when they agree.
function compare.describe_differences(expected, actual, tolerance)
  local expected_shape, actual_shape = get_shape(expected), get_shape(actual)
  if expected_shape and actual_shape and (#expected_shape ~= 1 or #actual_shape ~= 1) then
    local expected_text, actual_text = check.format_shape(expected_shape), check.format_shape(actual_shape)
    if expected_text ~= actual_text then
      return ("Expected the shape %s, got %s."):format(expected_text, actual_text)
    end
  end
  local stored_values, stored_precision = read_values(actual)
  local expected_values, expected_report =
    get_elements(expected, read_values(expected), actual_shape, "expected")
  local actual_values, actual_report = get_elements(actual, stored_values, expected_shape, "actual")
  if not expected_values or not actual_values then return expected_report or actual_report end
  local precision = PRECISIONS[tolerance.type] or stored_precision
  expected_values, actual_values =
    group_as_vectors(expected_values, actual_values), group_as_vectors(actual_values, expected_values)
  if #expected_values ~= #actual_values then
    return ("Expected %d elements, got %d."):format(#expected_values, #actual_values)
  end
  if #actual_values == 0 then return find_difference(expected_values, actual_values, tolerance, precision) end

  local count, lines = 0, {}
  for index = 1, #actual_values do
    local difference = find_difference(expected_values[index], actual_values[index], tolerance, precision)
    if difference then
      count = count + 1
      if count <= MAX_REPORTED_COUNT then
        lines[count] = "  " .. format_index(index, actual, #actual_values, actual_shape or expected_shape)
          .. difference
      end
    end
  end
  if count == 0 then return nil end
  if count > MAX_REPORTED_COUNT then lines[#lines + 1] = "  ..." end
  return ("%d of %d elements differ:\n%s"):format(count, #actual_values, table.concat(lines, "\n"))
end

return compare
