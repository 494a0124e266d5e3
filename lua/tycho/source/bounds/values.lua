-- C's operators and conversions on symbolic values. nil represents a value that cannot be computed from the
-- launch's range and arguments.
local Graph = require "tycho.source.bounds.graph"
local layout = require "tycho.source.frontend.layout"

---A symbolic value: an integer, the result of a test, a pointer into a parameter's buffer, a vector, or a
---struct that is part of an argument.
---@class tycho.bounds.Value
---@field scalar? string an integer's type
---@field node? tycho.bounds.Node an integer's value, or a pointer's offset in bytes
---@field is_test? boolean
---@field if_true? tycho.bounds.Node the condition under which a test certainly holds
---@field if_false? tycho.bounds.Node the condition under which a test certainly fails
---@field param? integer
---@field target? tycho.source.Type a pointer's target type
---@field lanes? table<integer, tycho.bounds.Value>
---@field type? tycho.source.Type the type of a vector or struct
---@field offset? integer the byte offset of a struct within its kernel argument

---@class tycho.bounds.Values
---@field graph tycho.bounds.Graph
---@field size_scalar string size_t
---@field offset_scalar string ptrdiff_t
local Values = {}
Values.__index = Values

---@param graph tycho.bounds.Graph
---@param address_size integer
---@return tycho.bounds.Values
function Values.new(graph, address_size)
  local offset_scalar = address_size == 8 and "long" or "int"
  return setmetatable({ graph = graph, offset_scalar = offset_scalar, size_scalar = "u" .. offset_scalar },
    Values)
end

---@param scalar string
---@param node? tycho.bounds.Node
---@return tycho.bounds.Value?
function Values.make_integer(scalar, node) return node and { scalar = scalar, node = node } end
local make_integer = Values.make_integer

---@param scalar string
---@param number integer
---@return tycho.bounds.Value
function Values:make_constant(scalar, number)
  return { scalar = scalar, node = self.graph:make_constant(scalar, number) }
end

local function make_test(if_true, if_false)
  return { is_test = true, if_true = if_true, if_false = if_false }
end

---Returns the value of type `type` at byte `offset` of the by-value argument `param`.
---@param type tycho.source.Type
---@param param integer
---@param offset integer
---@return tycho.bounds.Value?
function Values:read_argument(type, param, offset)
  local canonical = layout.strip_aliases(type)
  if canonical.kind == "record" and not canonical.union then
    return { type = canonical, param = param, offset = offset }
  end
  local component = canonical.component
  local scalar = component or canonical.kind == "builtin" and canonical.element or ""
  local bits = layout.measure_integer(scalar)
  if not bits then return nil end
  local lanes = {}
  for lane = 0, (canonical.lane_count or 1) - 1 do
    lanes[lane] = make_integer(scalar, self.graph:make_argument(scalar, param, offset + lane * bits // 8))
  end
  return component and { type = canonical, lanes = lanes } or lanes[0]
end

---@param value? tycho.bounds.Value
---@return tycho.bounds.Value?
function Values:to_integer(value)
  if not (value and value.is_test) then return value and value.scalar and value or nil end
  return self:select(value, self:make_constant("int", 1), self:make_constant("int", 0))
end

---@param value? tycho.bounds.Value
---@return tycho.bounds.Value
function Values:to_test(value)
  if value and value.is_test then return value end
  local number = value and value.scalar and Graph.get_constant(value.node)
  if number then
    return make_test(number ~= 0 and self.graph.always or nil, number == 0 and self.graph.always or nil)
  end
  return self:apply("!=", value, self:make_constant("int", 0)) or make_test()
end

---@param value? tycho.bounds.Value
---@return tycho.bounds.Value
function Values:negate_test(value)
  local test = self:to_test(value)
  return make_test(test.if_false, test.if_true)
end

---@param value? tycho.bounds.Value
---@param scalar string
---@return tycho.bounds.Value?
function Values:to_scalar(value, scalar)
  value = self:to_integer(value)
  return value and make_integer(scalar, self.graph:convert(value.node, value.scalar, scalar))
end

---@param value? tycho.bounds.Value
---@param type? tycho.source.Type
---@return tycho.bounds.Value?
function Values:convert(value, type)
  if not (value and type) then return nil end
  local canonical = layout.strip_aliases(type)
  if canonical.kind == "pointer" then
    return value.target and { param = value.param, node = value.node, target = canonical.target }
  elseif value.type then
    return (value.type == canonical or value.lanes and value.type.element == canonical.element) and value
      or nil
  elseif canonical.kind ~= "builtin" then
    return nil
  end
  if canonical.element == "bool" then return self:to_test(value) end
  return layout.measure_integer(canonical.element) and self:to_scalar(value, canonical.element) or nil
end

local function promote_scalar(scalar) return layout.measure_integer(scalar) < 32 and "int" or scalar end

---Returns the type that C's usual arithmetic conversions give.
---@param left string
---@param right string
---@return string
function Values.get_common_scalar(left, right)
  left, right = promote_scalar(left), promote_scalar(right)
  local left_bits, is_left_unsigned = layout.measure_integer(left)
  local right_bits = layout.measure_integer(right)
  return (left_bits > right_bits or left_bits == right_bits and is_left_unsigned) and left or right
end

---@param pointer tycho.bounds.Value
---@param bytes? tycho.bounds.Node
---@param target tycho.source.Type
---@return tycho.bounds.Value?
function Values:advance_pointer(pointer, bytes, target)
  local node = self.graph:apply("+", self.offset_scalar, pointer.node, bytes)
  return node and { param = pointer.param, node = node, target = target }
end

local function offset_pointer(self, operator, pointer, index)
  local graph, scalar, size = self.graph, self.offset_scalar, layout.strip_aliases(pointer.target).size
  index = size and (operator == "+" or operator == "-") and self:to_scalar(index, scalar)
  return index and self:advance_pointer(pointer, graph:apply("*", scalar, index.node,
    graph:make_constant(scalar, operator == "+" and size or -size)), pointer.target) or nil
end

-- Maps each comparison operator to its graph operation, the operation of its negation, and whether its
-- operands are swapped. The negation uses the opposite operand order.
local COMPARISONS = { ["<"] = { "<", "<=" }, ["<="] = { "<=", "<" }, [">"] = { "<", "<=", true },
  [">="] = { "<=", "<", true }, ["=="] = { "==", "!=" }, ["!="] = { "!=", "==" } }

---Applies a binary operator that evaluates both operands, or "min" or "max".
---@param operator string
---@param left? tycho.bounds.Value
---@param right? tycho.bounds.Value
---@return tycho.bounds.Value?
function Values:apply(operator, left, right)
  if not (left and right) then return nil end
  if left.target then return offset_pointer(self, operator, left, right) end
  if right.target then return operator == "+" and offset_pointer(self, operator, right, left) or nil end
  left, right = self:to_integer(left), self:to_integer(right)
  if not (left and right) then return nil end
  local graph, comparison = self.graph, COMPARISONS[operator]
  if operator == "<<" or operator == ">>" then
    return make_integer(promote_scalar(left.scalar),
      graph:apply(operator, promote_scalar(left.scalar), left.node, right.node))
  end
  local scalar = Values.get_common_scalar(left.scalar, right.scalar)
  local a, b = graph:convert(left.node, left.scalar, scalar), graph:convert(right.node, right.scalar, scalar)
  if not comparison then return make_integer(scalar, graph:apply(operator, scalar, a, b)) end
  if comparison[3] then a, b = b, a end
  return make_test(graph:apply(comparison[1], scalar, a, b), graph:apply(comparison[2], scalar, b, a))
end

---Computes `left && right`.
---@param left tycho.bounds.Value a test
---@param right tycho.bounds.Value a test
---@return tycho.bounds.Value
function Values:conjoin(left, right)
  return make_test(self.graph:conjoin(left.if_true, right.if_true),
    self.graph:disjoin(left.if_false, right.if_false))
end

---Returns a value that is `consequent` where `test` certainly holds and `alternative` where `test` certainly
---fails. Both have the same type, and either may be nil.
---@param test tycho.bounds.Value
---@param consequent? tycho.bounds.Value
---@param alternative? tycho.bounds.Value
---@return tycho.bounds.Value?
function Values:select(test, consequent, alternative)
  if consequent == alternative then return consequent end
  local graph, template = self.graph, consequent or alternative or {}
  if template.is_test then
    return self:select(test, self:to_integer(consequent), self:to_integer(alternative))
  end
  if alternative and alternative.is_test then alternative = self:to_integer(alternative) end
  if alternative and (alternative.param ~= template.param or alternative.scalar ~= template.scalar) then
    return nil
  end
  local node = graph:coalesce(graph:restrict(test.if_true, consequent and consequent.node),
    graph:restrict(test.if_false, alternative and alternative.node))
  return node and { scalar = template.scalar, param = template.param, target = template.target, node = node }
end

---Returns the node of `value` as a long, defined only where both `scalar` and long can represent the value.
---@param value? tycho.bounds.Value
---@param scalar string
---@return tycho.bounds.Node?
function Values:convert_exactly(value, scalar)
  if not (value and value.scalar) then return nil end
  local graph, node = self.graph, value.node
  local converted = graph:convert(node, value.scalar, scalar)
  if converted ~= node then node = graph:restrict(graph:apply("==", "long", converted, node), node) end
  if value.scalar ~= "ulong" and scalar ~= "ulong" then return node end
  return graph:restrict(graph:apply("<=", "long", graph:make_constant("long", 0), node), node)
end

local LANE_INDICES = { x = 0, y = 1, z = 2, w = 3, r = 0, g = 1, b = 2, a = 3 }

---@param swizzle string
---@return integer? lane the highest lane index that `swizzle` names; nil for lo, hi, even and odd
---@return boolean is_single
function Values.find_lane(swizzle)
  local digits, max_lane = swizzle:match "^[sS](%x+)$", 0
  for letter in (digits or swizzle):gmatch "." do
    local lane = digits and tonumber(letter, 16) or LANE_INDICES[letter]
    if not lane then return nil, false end
    max_lane = math.max(max_lane, lane)
  end
  return max_lane, #(digits or swizzle) == 1
end

---@param canonical tycho.source.Type
---@param name string
---@return tycho.source.Field?
function Values.find_field(canonical, name)
  if not canonical.fields then return nil end
  if not canonical.fields_by_name then
    canonical.fields_by_name = {}
    for _, field in ipairs(layout.list_members(canonical)) do canonical.fields_by_name[field.name] = field end
  end
  return canonical.fields_by_name[name]
end

---@param value? tycho.bounds.Value
---@param name string
---@return tycho.bounds.Value?
function Values:get_member(value, name)
  if not (value and value.type) then return nil end
  if value.lanes then
    local lane, is_single = Values.find_lane(name)
    return is_single and value.lanes[lane] or nil
  end
  for _, field in ipairs(value.type.fields or {}) do -- skips members of anonymous unions, which alias
    if field.name == name then
      return self:read_argument(field.type, value.param, value.offset + field.offset)
    end
  end
end

return Values
