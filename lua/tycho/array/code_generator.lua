---Generates the OpenCL C for an expression's instructions: the definitions that kernels/common/vector.cl
---lists.
local core = require "tycho.core"
local generate_accesses = require "tycho.array.access_generator"
local types = require "tycho.array.types"

---@class tycho.Instruction
---@field operation string
---@field type string A scalar type.
---@field component integer The index that a `component` instruction selects.
---@field operands integer[] The indices of earlier instructions.
---@field operand_types string[] The type that each operand is converted to.

local function get_storage_type(type) return types[type].storage_type end

-- In a template, $a, $b and $c are the operands, $T is their type, and $U and $M are the unsigned and the
-- signed integer type of the same size. An operation without a template calls the OpenCL function of the same
-- name.
local TEMPLATES = {
  to = "$a",
  __add = { floating_point = "$a + $b", "WRAPPING($T, $U, $a, +, $b)" },
  __sub = { floating_point = "$a - $b", "WRAPPING($T, $U, $a, -, $b)" },
  __mul = { floating_point = "$a * $b", "WRAPPING($T, $U, $a, *, $b)" },
  __unm = { floating_point = "-$a", "AS($T, -AS($U, $a))" },
  __div = "$a / $b",
  __idiv = "floor_divide_$T($a, $b)",
  __mod = "modulo_$T($a, $b)",
  __pow = "power_$T($a, $b)",
  __band = "$a & $b",
  __bor = "$a | $b",
  __bxor = "$a ^ $b",
  __bnot = { bool = "$a ^ (uchar)1", "~$a" },
  __shl = "SHIFT($T, $U, $a, <<, >>, $b)",
  __shr = "SHIFT($T, $U, $a, >>, <<, $b)",
  where = "CONVERT($M, $a) != ($M)0 ? $b : $c",
  pack2 = "IS_COMPONENT($M, 0) ? $a : $b",
  pack3 = "IS_COMPONENT($M, 0) ? $a : IS_COMPONENT($M, 1) ? $b : IS_COMPONENT($M, 2) ? $c : SPLAT($T, 0)",
  logaddexp = "fmax($a, $b) + log1p(exp($a == $b ? SPLAT($T, 0) : -fabs($a - $b)))",
  fmod = "fmod_$T($a, $b)",
  pow = "APPLY_CHUNKED_$T(pow, $a, $b)",
  powr = "APPLY_CHUNKED_$T(powr, $a, $b)",
  remainder = "APPLY_CHUNKED_$T(remainder, $a, $b)",
  sin = "TRIGONOMETRIC($T, sin, $a)",
  cos = "TRIGONOMETRIC($T, cos, $a)",
  tan = "TRIGONOMETRIC($T, tan, $a)",
  abs = { floating_point = "fabs($a)", "AS($T, abs($a))" },
  min = { floating_point = "fmin($a, $b)", "min($a, $b)" },
  max = { floating_point = "fmax($a, $b)", "max($a, $b)" },
  clamp = { floating_point = "fmin(fmax($a, $b), $c)", "min(max($a, $b), $c)" },
}

for _, name in ipairs { "ceil", "floor", "rint", "round", "trunc" } do
  TEMPLATES[name] = { floating_point = name .. "($a)", "$a" }
end

local COMPARISONS = { lt = "<", le = "<=", gt = ">", ge = ">=", eq = "==", ne = "!=" }

---@param operator string
---@param left tycho.ScalarType
---@param right tycho.ScalarType
---@return string template
local function get_comparison_template(operator, left, right)
  if left == right then return ("TO_BOOL($a %s $b)"):format(operator) end
  local is_swapped = left.is_float or left.is_signed and not right.is_float
  if is_swapped then left, right = right, left end
  local operands = is_swapped and "$b, $a" or "$a, $b"
  local order = not right.is_float and ("COMPARE_ULONG_TO_LONG(%s)"):format(operands)
    or ("COMPARE_TO_FLOAT(%s, %s, %s, %s, %s)"):format(left.name, left.mask_type, left.max_source, right.name,
      operands)
  return ("TO_BOOL(%s %s %s)"):format(is_swapped and 0 or order, operator, is_swapped and order or 0)
end

---@param value string
---@param from string
---@param to string
---@return string
local function generate_conversion(value, from, to)
  if from == to then return value end
  if from == "half" then return generate_conversion(("from_half(%s)"):format(value), "float", to) end
  if to == "half" and from == "double" then return ("to_half(round_to_odd(%s))"):format(value) end
  if to == "half" then return ("to_half(%s)"):format(generate_conversion(value, from, "float")) end
  if to == "bool" then return ("TO_BOOL(%s != (%s)0)"):format(value, from) end
  if types[from].is_float and not types[to].is_float then
    return ("TRUNCATE(%s, %s, %s)"):format(to, from, value)
  end
  return ("CONVERT(%s, %s)"):format(to, value)
end

---@param instruction tycho.Instruction
---@param working_type string
local function get_template(instruction, working_type)
  local template, traits = TEMPLATES[instruction.operation], types[working_type]
  if COMPARISONS[instruction.operation] then
    return get_comparison_template(COMPARISONS[instruction.operation], traits,
      types[instruction.operand_types[2]])
  elseif type(template) == "table" then
    return template[working_type] or traits.is_float and template.floating_point or template[1]
  end
  local call = ("%s(%s)"):format(instruction.operation,
    table.concat({ "$a", "$b", "$c" }, ", ", 1, #instruction.operands))
  return template or instruction.type == "bool" and "TO_BOOL(" .. call .. ")" or call
end

---@class tycho.CodeGenerator
---@field lines string[]
---@field component_count integer
---@field parameters tycho.GeneratedParameter[]
---@field complex_sources table<string, string> The library's text, by the type of the parts.
---@field complex_variables table<string, string> The variable that holds the result of each call.
local CodeGenerator = {}
CodeGenerator.__index = CodeGenerator

function CodeGenerator:declare_variable(type, name, value)
  self.lines[#self.lines + 1] = ("  VECTOR(%s) %s = %s;\n"):format(get_storage_type(type), name, value)
end

---@param instruction tycho.Instruction
---@param id integer
---@param instructions tycho.Instruction[]
---@return string value
function CodeGenerator:generate_operation(instruction, id, instructions)
  local working_type = instruction.operand_types[instruction.operation == "where" and 2 or 1]
  local traits = types[working_type]
  local substitutions = { T = traits.storage_type, U = traits.unsigned_type, M = traits.mask_type }
  for operand_index, operand in ipairs(instruction.operands) do
    local letter = ("abc"):sub(operand_index, operand_index)
    local from, to = instructions[operand].type, instruction.operand_types[operand_index]
    substitutions[letter] = "v" .. operand
    if from ~= to then
      local is_shift_count = operand_index == 2 and instruction.operation:find "^__sh"
      substitutions[letter] = letter .. id
      self:declare_variable(to, substitutions[letter],
        is_shift_count and ("SATURATE(%s, v%d)"):format(to, operand)
          or generate_conversion("v" .. operand, from, to))
    end
  end
  local value = get_template(instruction, working_type):gsub("%$(%a)", substitutions)
  return instruction.type == "bool" and value or generate_conversion(value, working_type, instruction.type)
end

---Copies one component of each element to all the lanes of that element.
---@param instruction tycho.Instruction
---@return string value
function CodeGenerator:generate_swizzle(instruction)
  local lanes = ""
  for lane = 0, 15 do
    lanes = lanes .. ("%x"):format(lane - lane % self.component_count + instruction.component)
  end
  return ("SWIZZLE(v%d, s%s, s%s, s%s)"):format(instruction.operands[1], lanes:sub(1, 4), lanes:sub(1, 8),
    lanes)
end

---Calls a function of kernels/elementwise/complex.cl. The instructions for its two parts share one call.
---@param instruction tycho.Instruction
---@param id integer
---@param call_text string The call, with a name that may end in `.real` or `.imag`.
---@return string value
function CodeGenerator:generate_complex_call(instruction, id, call_text)
  local type, name, part, arguments = instruction.type, call_text:match "^([%w_]+)(%.?%a*)(.*)$"
  self.complex_sources[type] =
    ("#define REAL %s\n%s"):format(type, core.get_kernel_source "elementwise/complex.cl")
  local call = name .. "_" .. type .. arguments
  if part == "" then return call end
  if not self.complex_variables[call] then
    self.complex_variables[call] = "z" .. id
    self.lines[#self.lines + 1] = ("  Complex_%s z%d = %s;\n"):format(type, id, call)
  end
  return self.complex_variables[call] .. part
end

-- The code before and after the term of a loop reduction. A sum adds its terms in blocks of 16, and for
-- floats `error` accumulates the rounding errors between the blocks. In an extremum a NaN takes precedence.
local SUM_START = [[
  VECTOR($T) total$id = 0, error$id = 0;
  for (uint block = 0; block < number$count; block += 16) {
  VECTOR($T) part = 0;
  for (long term = block; term < min(block + 16, number$count); term++) {
]]
local FLOAT_SUM_END = [[
  part += v$term;
  }
  VECTOR($T) sum = total$id + part, from_part = sum - total$id;
  error$id += (total$id - (sum - from_part)) + (part - from_part);
  total$id = sum;
  }
  total$id = error$id - error$id == 0 ? total$id + error$id : total$id;
]]
local INTEGER_SUM_END = [[
  part = WRAPPING($T, $U, part, +, v$term);
  }
  total$id = WRAPPING($T, $U, total$id, +, part);
  }
]]
local EXTREMUM_START = [[
  VECTOR($T) total$id = SPLAT($T, $initial);
  for (long term = 0; term < number$count; term++) {
]]
local EXTREMUM_END = [[
  total$id = ((v$term $compare total$id) | (v$term != v$term)) ? v$term : total$id;
  }
]]

---@param template string
---@param values table
function CodeGenerator:emit(template, values)
  self.lines[#self.lines + 1] = template:gsub("%$(%a+)", values)
end

---Emits a loop that repeats the instructions of the reduction's term, in a scope of their own. The compiler
---removes their first copies, which nothing uses.
---@param instruction tycho.Instruction
---@param id integer
---@param instructions tycho.Instruction[]
---@return string value
function CodeGenerator:generate_loop(instruction, id, instructions)
  local traits, count_id, term_id = types[instruction.type], table.unpack(instruction.operands)
  local is_sum, is_min = instruction.operation == "loop_sum", instruction.operation == "loop_min"
  local values = {
    T = traits.storage_type, U = traits.unsigned_type, id = id, count = count_id, term = term_id,
    compare = is_min and "<" or ">", initial = is_min and traits.max_source or traits.min_source,
  }
  local is_in_loop, outer_variables = { [term_id] = true }, self.complex_variables
  for user = term_id, 1, -1 do
    for _, operand in ipairs(is_in_loop[user] and instructions[user].operands or {}) do
      is_in_loop[operand] = true
    end
  end
  self:emit("  const Position first$id = position;\n" .. (is_sum and SUM_START or EXTREMUM_START) ..
    "  Position position = first$id;\n", values)
  for _, parameter in ipairs(self.parameters) do
    if parameter.role == "loop_stride" and is_in_loop[parameter.id] then
      self:emit("  position.offset$id += term * loop_stride$id;\n", parameter)
    end
  end
  self.complex_variables = {}
  for i, member in ipairs(instructions) do
    if is_in_loop[i] then
      self:declare_variable(member.type, "v" .. i, self:generate_value(member, i, instructions))
    end
  end
  self.complex_variables = outer_variables
  self:emit(not is_sum and EXTREMUM_END or traits.is_float and FLOAT_SUM_END or INTEGER_SUM_END, values)
  return "total" .. id
end

function CodeGenerator:generate_value(instruction, id, instructions)
  if instruction.operation == "load" or instruction.operation == "index" then
    -- A kernel or a cast may store any byte in a bool buffer, so the load normalizes it to 0 or 1.
    local value = ("load%d(position, i, n, whole PASS_INPUTS)"):format(id)
    return instruction.type == "bool" and ("min(%s, SPLAT(uchar, 1))"):format(value) or value
  end
  if instruction.operation:find "^loop_" then return self:generate_loop(instruction, id, instructions) end
  if instruction.operation == "component" then return self:generate_swizzle(instruction) end
  if instruction.operation:find "^complex_" then
    return self:generate_complex_call(instruction, id, self:generate_operation(instruction, id, instructions))
  end
  if instruction.operation ~= "constant" then
    return self:generate_operation(instruction, id, instructions)
  end
  return ("SPLAT(%s, number%d)"):format(get_storage_type(instruction.type), id)
end

local SOURCE = [[
#define VALUE %s
#define COMPONENT_COUNT %d
#define INDEX_GROUP_COUNT %d
%s
%s
INLINE VECTOR(VALUE) evaluate(Position position, ulong i, ulong n, bool whole INPUTS) {
%s  return v%d;
}
]]

---@param descriptor tycho.KernelDescriptor
---@return string
return function(descriptor)
  local instructions, generator = descriptor.instructions, setmetatable({
    lines = {},
    component_count = descriptor.component_count,
    parameters = descriptor.parameters,
    complex_sources = {},
    complex_variables = {},
  }, CodeGenerator)
  for id, instruction in ipairs(instructions) do
    generator:declare_variable(instruction.type, "v" .. id,
      generator:generate_value(instruction, id, instructions))
  end
  local sources = generator.complex_sources
  local library = (sources.float or "") .. (sources.double or "")
  return library .. SOURCE:format(get_storage_type(instructions[#instructions].type),
    descriptor.component_count,
    descriptor.group_count, core.get_kernel_source "common/access.cl", generate_accesses(descriptor),
    table.concat(generator.lines), #instructions)
end
