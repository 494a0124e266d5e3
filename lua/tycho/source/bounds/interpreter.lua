-- Executes a kernel symbolically, and lists each access to a buffer with the condition under which a
-- work-item is certain to make the access. Loops and calls are assumed to terminate.
local Graph = require "tycho.source.bounds.graph"
local Values = require "tycho.source.bounds.values"
local call_builtin = require "tycho.source.bounds.builtins"
local layout = require "tycho.source.frontend.layout"

local MAX_LOOP_DEPTH, MAX_CALL_DEPTH = 3, 8

---@class tycho.bounds.Interpreter
---@field graph tycho.bounds.Graph
---@field values tycho.bounds.Values
---@field find_function fun(name: string): tycho.bounds.Function|false|nil false if not analyzable
---@field token_budget integer the number of tokens that further calls may inline
---@field loop_depth integer
---@field call_depth integer
---@field frame tycho.bounds.Frame
local Interpreter = {}
Interpreter.__index = Interpreter

---@class tycho.bounds.Frame
---@field entry_condition? tycho.bounds.Node the condition under which the function is certainly called
---@field path_condition? tycho.bounds.Node the condition under which the current statement is reached
---@field variables table<tycho.bounds.Variable, tycho.bounds.Value>
---@field undo_log table<tycho.bounds.Variable, tycho.bounds.Value|false> the values before the current branch
---@field result_type? tycho.source.Type
---@field result? tycho.bounds.Value

local EXPRESSIONS, STATEMENTS = {}, {}

---@param tree? tycho.bounds.Tree
---@return tycho.bounds.Value?
function Interpreter:evaluate(tree) return tree and EXPRESSIONS[tree.kind](self, tree) or nil end

---@param tree tycho.bounds.Tree
---@return tycho.bounds.Node? condition under which the statement certainly completes normally
function Interpreter:execute(tree) return (STATEMENTS[tree.kind](self, tree)) end

---@param pointer? tycho.bounds.Value
---@param is_write boolean
---@param line integer
---@param size? integer in bytes; by default that of the pointer's target
function Interpreter:add_access(pointer, is_write, line, size)
  if not (pointer and pointer.target and pointer.node and pointer.param) then return end
  local condition = self.graph:conjoin(self.frame.entry_condition, self.frame.path_condition)
  size = size or layout.strip_aliases(pointer.target).size
  if condition and size and size > 0 then
    self.graph:add_access { param = pointer.param, condition = condition, offset = pointer.node, size = size,
      is_write = is_write, line = line }
  end
end

function Interpreter:set_variable(variable, value)
  local frame = self.frame
  if frame.undo_log[variable] == nil then frame.undo_log[variable] = frame.variables[variable] or false end
  frame.variables[variable] = not variable.is_aliased and value or nil
end

---Runs `tree` where `condition` holds, then restores the variables.
---@return any result of `run`
---@return table<tycho.bounds.Variable, tycho.bounds.Value|false> assigned
function Interpreter:run_branch(condition, run, tree)
  local frame = self.frame
  local path_condition, undo_log, assigned = frame.path_condition, frame.undo_log, {}
  frame.path_condition, frame.undo_log = self.graph:conjoin(path_condition, condition), assigned
  local result = run(self, tree)
  for variable, previous_value in pairs(assigned) do
    assigned[variable], frame.variables[variable] = frame.variables[variable] or false, previous_value or nil
  end
  frame.path_condition, frame.undo_log = path_condition, undo_log
  return result, assigned
end

---Runs both branches of `test`, and merges what they assign.
function Interpreter:run_branches(test, run, consequent, alternative)
  local first, first_assigned = self:run_branch(test.if_true, run, consequent)
  local second, second_assigned = self:run_branch(test.if_false, run, alternative)
  local variables = self.frame.variables
  for variable in pairs(second_assigned) do
    if first_assigned[variable] == nil then first_assigned[variable] = variables[variable] or false end
  end
  for variable, value in pairs(first_assigned) do
    local other_value = second_assigned[variable]
    if other_value == nil then other_value = variables[variable] end
    self:set_variable(variable, self.values:select(test, value or nil, other_value or nil))
  end
  return first, second
end

-- Expressions

local function is_in_memory(tree)
  while tree.kind == "member" do tree = tree.operand end
  return tree.kind == "dereference"
end

---Evaluates the address of an object for which `is_in_memory` is true. For a swizzle of several lanes, the
---result is the address of the highest lane, with a scalar type.
---@return tycho.bounds.Value? pointer
---@return integer line
function Interpreter:evaluate_address(tree)
  if tree.kind == "dereference" then
    local pointer = self:evaluate(tree.operand)
    return pointer and pointer.target and pointer or nil, tree.line
  end
  local pointer, line = self:evaluate_address(tree.operand)
  if not pointer then return nil, line end
  local canonical = layout.strip_aliases(pointer.target)
  local field, component, lane = Values.find_field(canonical, tree.name), canonical.component, nil
  if component then lane = Values.find_lane(tree.name) end
  local type = field and field.type or component and lane and layout.make_builtin(component, 8)
  if not type then return nil, line end
  local offset = self.graph:make_constant("long", field and field.offset or lane * type.size)
  return self.values:advance_pointer(pointer, offset, type), line
end

local function load_object(self, tree)
  local pointer, line = self:evaluate_address(tree)
  local canonical = pointer and layout.strip_aliases(pointer.target)
  if canonical and canonical.kind == "array" then
    return { param = pointer.param, node = pointer.node, target = canonical.target }
  end
  -- A subscript of a vector reads only one lane.
  if not tree.is_subscripted then self:add_access(pointer, false, line) end
end
EXPRESSIONS.dereference = load_object

function EXPRESSIONS.member(self, tree)
  if is_in_memory(tree) then return load_object(self, tree) end
  return self.values:get_member(self:evaluate(tree.operand), tree.name)
end

function EXPRESSIONS.address(self, tree)
  if is_in_memory(tree.operand) then return (self:evaluate_address(tree.operand)) end
  self:evaluate(tree.operand)
end

function EXPRESSIONS.integer(self, tree)
  local value = tree.value
  local scalar = (value.is_unsigned and "u" or "") .. (value.bits == 64 and "long" or "int")
  return self.values:make_constant(scalar, value.number)
end

function EXPRESSIONS.variable(self, tree) return self.frame.variables[tree.variable] end

function EXPRESSIONS.cast(self, tree) return self.values:convert(self:evaluate(tree.operand), tree.type) end

function EXPRESSIONS.sequence(self, tree)
  local value
  for _, item in ipairs(tree) do value = self:evaluate(item) end
  return value
end

function EXPRESSIONS.vector(self, tree)
  local scalar, lane_count = tree.type.component, tree.type.lane_count
  local lanes, is_known = {}, layout.measure_integer(scalar) and #tree.arguments == lane_count
  for i, argument in ipairs(tree.arguments) do
    local value = self:evaluate(argument)
    lanes[i - 1] = is_known and self.values:to_scalar(value, scalar) or nil
  end
  return { type = tree.type, lanes = lanes }
end

function EXPRESSIONS.unary(self, tree)
  local values, operand = self.values, self:evaluate(tree.operand)
  if tree.operator == "!" then return values:negate_test(operand) end
  if tree.operator == "~" then return values:apply("^", operand, values:make_constant("int", -1)) end
  return values:apply(tree.operator, values:make_constant("int", 0), operand)
end

local function evaluate_logical(self, operator, left, tree)
  local values, is_or = self.values, operator == "||"
  local test = is_or and values:negate_test(left) or values:to_test(left)
  local right = self:run_branches(test, self.evaluate, tree, nil)
  local result = values:conjoin(test, is_or and values:negate_test(right) or values:to_test(right))
  return is_or and values:negate_test(result) or result
end

function EXPRESSIONS.binary(self, tree)
  local value = self:evaluate(tree[1])
  for i = 2, #tree, 2 do
    if tree[i] == "&&" or tree[i] == "||" then
      value = evaluate_logical(self, tree[i], value, tree[i + 1])
    else
      value = self.values:apply(tree[i], value, self:evaluate(tree[i + 1]))
    end
  end
  return value
end

function EXPRESSIONS.conditional(self, tree)
  local values = self.values
  local test = values:to_test(self:evaluate(tree.test))
  local first, second = self:run_branches(test, self.evaluate, tree.consequent, tree.alternative)
  if not (first and second) then return nil end -- the result type needs both operands' types
  if first.target and first.target == second.target then return values:select(test, first, second) end
  first, second = values:to_integer(first), values:to_integer(second)
  if not (first and second) then return nil end
  local scalar = Values.get_common_scalar(first.scalar, second.scalar)
  return values:select(test, values:to_scalar(first, scalar), values:to_scalar(second, scalar))
end

function EXPRESSIONS.assign(self, tree)
  local values, target, variable = self.values, tree.target, tree.assigned
  local value = self:evaluate(tree.value)
  if target.kind ~= "variable" then
    if is_in_memory(target) then
      local pointer, line = self:evaluate_address(target)
      self:add_access(pointer, true, line)
    end
    if variable then self:set_variable(variable, nil) end
    return nil
  end
  local previous_value = self.frame.variables[variable]
  if tree.operator then value = values:apply(tree.operator, previous_value, value) end
  value = values:convert(value, variable.type)
  self:set_variable(variable, value)
  if tree.is_postfix then return previous_value end
  return value
end

---@param callee tycho.bounds.Function
---@param arguments table<integer, tycho.bounds.Value>
---@param entry_condition? tycho.bounds.Node
---@return tycho.bounds.Value?
function Interpreter:call_function(callee, arguments, entry_condition)
  local caller = self.frame
  self.frame = { entry_condition = entry_condition, path_condition = self.graph.always, variables = {},
    undo_log = {}, result_type = callee.result_type }
  self.call_depth = self.call_depth + 1
  for i, param in ipairs(callee.params) do
    self:set_variable(param, self.values:convert(arguments[i], param.type))
  end
  self:execute(callee.body)
  local result = self.frame.result
  self.frame, self.call_depth = caller, self.call_depth - 1
  return result
end

function EXPRESSIONS.call(self, tree)
  local arguments = { n = #tree.arguments }
  for i, argument in ipairs(tree.arguments) do arguments[i] = self:evaluate(argument) end
  local callee = self.find_function(tree.name)
  if callee == nil then return call_builtin(self, tree.name, arguments, tree.line) end
  if not callee or callee.token_count > self.token_budget or self.call_depth > MAX_CALL_DEPTH then
    return nil
  end
  self.token_budget = self.token_budget - callee.token_count
  return self:call_function(callee, arguments,
    self.graph:conjoin(self.frame.entry_condition, self.frame.path_condition))
end

-- Statements

function STATEMENTS.unknown() return nil end

function STATEMENTS.expression(self, tree)
  self:evaluate(tree.value)
  return self.graph.always
end

function STATEMENTS.declare(self, tree)
  self:set_variable(tree.variable, nil)
  self:set_variable(tree.variable, self.values:convert(self:evaluate(tree.value), tree.variable.type))
  return self.graph.always
end

function STATEMENTS.block(self, tree)
  local graph, frame = self.graph, self.frame
  local path_condition = frame.path_condition
  local completion_condition = graph.always ---@type tycho.bounds.Node?
  for _, statement in ipairs(tree) do
    completion_condition = graph:conjoin(completion_condition, self:execute(statement))
    if not completion_condition then break end -- no later code is certain to run after this block
    frame.path_condition = graph:conjoin(path_condition, completion_condition)
  end
  frame.path_condition = path_condition
  return completion_condition
end

STATEMENTS["return"] = function(self, tree)
  local frame, values = self.frame, self.values
  local value = values:convert(self:evaluate(tree.value), frame.result_type)
  if frame.path_condition == self.graph.always then
    frame.result = value
  elseif frame.path_condition then
    frame.result = values:select({ if_true = frame.path_condition, if_false = self.graph.always }, value,
      frame.result)
  end
end

STATEMENTS["if"] = function(self, tree)
  local graph, test = self.graph, self.values:to_test(self:evaluate(tree.test))
  local first, second = self:run_branches(test, self.execute, tree.consequent, tree.alternative)
  if first == graph.always then return graph:disjoin(test.if_true, second) end
  if second == graph.always then return graph:disjoin(test.if_false, first) end
  return graph:disjoin(graph:conjoin(test.if_true, first), graph:conjoin(test.if_false, second))
end

local function invalidate_assigned(self, region)
  for variable in pairs(region.assignment_counts) do self:set_variable(variable, nil) end
end

function STATEMENTS.switch(self, tree)
  self:evaluate(tree.test)
  invalidate_assigned(self, tree)
  return not tree.may_jump_out and self.graph.always or nil
end

local STEP_OPERATORS = { ["<"] = "+", ["<="] = "+", [">"] = "-", [">="] = "-" }

---Returns the counter of a loop like `for (...; k < limit; k += step)` that has no early exit.
local function find_counter(self, loop)
  local test, step = loop.test, loop.step
  if not (test and step) or loop.has_break or loop.may_jump_out or self.loop_depth == MAX_LOOP_DEPTH then
    return nil
  end
  local counter = test.kind == "binary" and #test == 3 and test[1].kind == "variable" and test[1].variable
  local start = self.frame.variables[counter]
  return start and start.scalar and step.kind == "assign" and step.target.variable == counter
    and step.operator and step.operator == STEP_OPERATORS[test[2]] and loop.assignment_counts[counter] == 1
    and counter or nil
end

---Sets `counter` to its value in an arbitrary iteration. The value is defined only if the counter reaches it
---without wrapping around, both in the counter's type and in the comparison's type.
---@return tycho.bounds.Node? condition under which that iteration runs
local function enter_iteration(self, loop, counter)
  local graph, values, start = self.graph, self.values, self.frame.variables[counter]
  local function apply(operation, left, right) return graph:apply(operation, "long", left, right) end
  invalidate_assigned(self, loop)
  local step = values:convert_exactly(self:run_branch(nil, self.evaluate, loop.step.value), "long")
  local limit = values:to_integer(self:evaluate(loop.test[3]))
  if not (step and limit) then return nil end
  local scalar, one = Values.get_common_scalar(start.scalar, limit.scalar), graph:make_constant("long", 1)
  local first = values:convert_exactly(start, scalar)
  local bound = values:convert_exactly(values:to_scalar(limit, scalar), "long")
  local distance = loop.step.operator == "+" and apply("-", bound, first) or nil
  if loop.step.operator == "-" then distance = apply("-", first, bound) end
  if #loop.test[2] == 1 then distance = apply("-", distance, one) end
  local run_condition = graph:conjoin(apply("<=", graph:make_constant("long", 0), distance),
    (Graph.get_constant(step) or 0) > 0 and graph.always or apply("<=", one, step))
  local last = graph:restrict(run_condition, apply("/", distance, step))
  local iteration = last and graph:make_node("iteration", "long", last, last, self.loop_depth)
  local node = apply(loop.step.operator, first, apply("*", iteration, step))
  if scalar ~= start.scalar then
    node = values:convert_exactly(Values.make_integer("long", node), start.scalar)
  end
  self:set_variable(counter, Values.make_integer(start.scalar, node))
  return node
end

---In a loop without a counter, only the first iteration is certain to run.
function STATEMENTS.loop(self, loop)
  local counter, depth = find_counter(self, loop), self.loop_depth
  local condition = self.graph.always ---@type tycho.bounds.Node?
  if counter then
    condition = enter_iteration(self, loop, counter)
    self.loop_depth = depth + 1
  elseif loop.test then
    condition = self.values:to_test(self:evaluate(loop.test)).if_true
  end
  if condition then self:run_branch(condition, self.execute, loop.body) end
  self.loop_depth = depth
  invalidate_assigned(self, loop)
  return not loop.may_jump_out and self.graph.always or nil
end

---@param address_size integer
---@param find_function fun(name: string): tycho.bounds.Function|false|nil
---@param token_budget integer
---@return tycho.bounds.Interpreter
function Interpreter.new(address_size, find_function, token_budget)
  local graph = Graph.new()
  return setmetatable({ graph = graph, values = Values.new(graph, address_size),
    find_function = find_function,
    token_budget = token_budget, loop_depth = 0, call_depth = 0 }, Interpreter)
end

return Interpreter
