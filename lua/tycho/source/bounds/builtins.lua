-- Symbolic execution of the built-in functions that access memory, or whose integer results depend only on
-- the launch's range and arguments.
local Graph = require "tycho.source.bounds.graph"
local layout = require "tycho.source.frontend.layout"
local lexer = require "tycho.source.preprocessor.lexer"

local ATOMICS = lexer.make_set [[add sub xchg inc dec cmpxchg min max and or xor store load exchange fetch_add
  fetch_sub fetch_or fetch_xor fetch_and fetch_min fetch_max compare_exchange_strong compare_exchange_weak]]

-- `query(operation)` returns a property of the launch in the requested dimension.
local WORK_ITEM_FUNCTIONS = {
  get_global_id = function(query) return query "global_id" end,
  get_global_size = function(query) return query "global_size" end,
  get_global_offset = function(query) return query "global_offset" end,
  get_local_size = function(query) return query "group_size" end,
  get_num_groups = function(query, values)
    return values:apply("/", query "global_size", query "group_size")
  end,
}
for name, operator in pairs { get_local_id = "%", get_group_id = "/" } do
  WORK_ITEM_FUNCTIONS[name] = function(query, values)
    return values:apply(operator, values:apply("-", query "global_id", query "global_offset"),
      query "group_size")
  end
end

local function restrict_value(values, test, value) return values:select(values:to_test(test), value, nil) end

---The result of mul24 is implementation-defined unless both factors fit in 24 bits.
local function multiply_24(values, left, right)
  local function restrict_factor(factor)
    local limit = values:make_constant("uint", 1 << 23)
    return restrict_value(values, values:apply("<", factor, limit), factor)
  end
  return values:apply("*", restrict_factor(left), restrict_factor(right))
end

-- The arguments of each of these functions are integers of one type.
local INTEGER_FUNCTIONS = {
  min = function(values, a, b) return values:apply("min", a, b) end,
  max = function(values, a, b) return values:apply("max", a, b) end,
  clamp = function(values, value, low, high)
    return restrict_value(values, values:apply("<=", low, high),
      values:apply("min", values:apply("max", value, low), high))
  end,
  mul24 = multiply_24,
  mad24 = function(values, a, b, c) return values:apply("+", multiply_24(values, a, b), c) end,
}

local function call_integer_function(values, compute, arguments)
  local scalar = arguments[1] and arguments[1].scalar
  for i = 1, arguments.n do
    if not (scalar and arguments[i] and arguments[i].scalar == scalar) then return nil end
  end
  return scalar and values:to_scalar(compute(values, table.unpack(arguments, 1, 3)), scalar)
end

---Records the access of vloadN, vstoreN or their variants for half.
local function access_vector(interpreter, name, arguments, line)
  local action, aligned_suffix, lanes = name:match "^v(%l-)(a?)_half(%d*)[_%l]*$"
  if not action then action, lanes = name:match "^v(%l+)(%d+)$" end
  if action ~= "load" and action ~= "store" then return end
  local values, first = interpreter.values, action == "load" and 1 or 2
  local index, pointer = values:to_scalar(arguments[first], values.size_scalar), arguments[first + 1]
  local size = pointer and pointer.target and layout.strip_aliases(pointer.target).size
  if not size then return end
  local count = math.tointeger(tonumber(lanes)) or 1
  local stride = values:make_constant("int", aligned_suffix == "a" and count == 3 and 4 or count)
  interpreter:add_access(values:apply("+", pointer, values:apply("*", index, stride)), action == "store",
    line, count * size)
end

---@param interpreter tycho.bounds.Interpreter
---@param name string
---@param arguments table<integer|"n", any>
---@param line integer
---@return tycho.bounds.Value?
return function(interpreter, name, arguments, line)
  local values, first = interpreter.values, arguments[1]
  if WORK_ITEM_FUNCTIONS[name] then
    local dimension = first and first.scalar and Graph.get_constant(first.node)
    if not dimension or dimension < 0 or dimension > 2 then return nil end
    return WORK_ITEM_FUNCTIONS[name](function(operation)
      local scalar = values.size_scalar
      return { scalar = scalar, node = values.graph:make_node(operation, scalar, nil, nil, dimension) }
    end, values)
  elseif INTEGER_FUNCTIONS[name] then
    return call_integer_function(values, INTEGER_FUNCTIONS[name], arguments)
  end
  local scalar = name:match "^convert_(%l+)$"
  if layout.measure_integer(scalar) then return values:to_scalar(first, scalar) end
  local atomic = name:gsub("_explicit$", ""):gsub("^atomic_", "atom_"):match "^atom_(.*)"
  if ATOMICS[atomic] then interpreter:add_access(first, atomic ~= "load", line) end
  access_vector(interpreter, name, arguments, line)
end
