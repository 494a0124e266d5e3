-- Evaluates C's integer constant expressions, for #if and declarations. The caller adds file and line to
-- errors.
local constant = {}

local MAX_NESTING = 200

---@class tycho.source.Value
---@field number? integer nil if only the device's compiler knows it
---@field is_unsigned? boolean
---@field bits integer
---@field is_typed? boolean the value is that of a constant variable, not of an enumerator

---@class tycho.source.Cursor
---@field tokens tycho.source.Token[]
---@field position integer

---@alias tycho.source.Parse fun(): tycho.source.Value

---@class tycho.source.Scope
---@field int_bits integer 64 in #if, 32 elsewhere
---@field parse_operand fun(cursor: tycho.source.Cursor, parse: tycho.source.Parse): tycho.source.Value?
---parses an identifier, a cast or sizeof, using `parse` for an operand; nil if the cursor is at none of these

local PRECEDENCE = {}
for level, operators in ipairs { "||", "&&", "|", "^", "&", "== !=", "< > <= >=", "<< >>", "+ -", "* / %" } do
  for operator in operators:gmatch "%S+" do PRECEDENCE[operator] = level end
end
constant.PRECEDENCE = PRECEDENCE
local ESCAPES = { a = 7, b = 8, t = 9, n = 10, v = 11, f = 12, r = 13, e = 27 }

---Wraps `number` to the range of an integer type.
---@param number? integer
---@param bits integer
---@param is_unsigned? boolean
---@return tycho.source.Value
local function make_value(number, bits, is_unsigned)
  if number and bits < 64 then
    number = number & (1 << bits) - 1
    if not is_unsigned and number >> bits - 1 == 1 then number = number - (1 << bits) end
  end
  return { number = number, bits = bits, is_unsigned = is_unsigned }
end
constant.make_value = make_value

local function is_less(a, b, is_unsigned)
  if is_unsigned then return math.ult(a, b) end
  return a < b
end

local function divide(a, b, is_unsigned)
  if not is_unsigned then return (a - math.fmod(a, b)) // b end
  if b < 0 then return math.ult(a, b) and 0 or 1 end
  local estimate = (a >> 1) // b << 1
  return math.ult(a - estimate * b, b) and estimate or estimate + 1
end

local OPERATIONS = {
  ["|"] = function(a, b) return a | b end,
  ["^"] = function(a, b) return a ~ b end,
  ["&"] = function(a, b) return a & b end,
  ["=="] = function(a, b) return a == b end,
  ["!="] = function(a, b) return a ~= b end,
  ["<"] = is_less,
  [">"] = function(a, b, is_unsigned) return is_less(b, a, is_unsigned) end,
  ["<="] = function(a, b, is_unsigned) return not is_less(b, a, is_unsigned) end,
  [">="] = function(a, b, is_unsigned) return not is_less(a, b, is_unsigned) end,
  ["<<"] = function(a, b) return a << b end,
  [">>"] = function(a, b, is_unsigned) return (is_unsigned or a >= 0) and a >> b or ~(~a >> b) end,
  ["+"] = function(a, b) return a + b end,
  ["-"] = function(a, b) return a - b end,
  ["*"] = function(a, b) return a * b end,
  ["/"] = divide,
  ["%"] = function(a, b, is_unsigned) return a - divide(a, b, is_unsigned) * b end,
}

local function get_common_type(a, b)
  local bits = math.max(a.bits, b.bits, 32)
  return bits, a.is_unsigned and a.bits == bits or b.is_unsigned and b.bits == bits
end

local function apply_operator(operator, a, b, int_bits, is_evaluated)
  if operator == "&&" or operator == "||" then
    local short_circuit_value = operator == "||"
    if a.number and (a.number ~= 0) == short_circuit_value
      or b.number and (b.number ~= 0) == short_circuit_value then
      return make_value(short_circuit_value and 1 or 0, int_bits)
    end
    return make_value(a.number and b.number and (short_circuit_value and 0 or 1), int_bits)
  end
  local is_shift = operator == "<<" or operator == ">>"
  local bits, is_unsigned = get_common_type(a, is_shift and a or b)
  if b.number == 0 and (operator == "/" or operator == "%") then
    return is_evaluated and error("division by zero", 0) or make_value(nil, bits, is_unsigned)
  elseif not (a.number and b.number) then
    return make_value(nil, bits, is_unsigned)
  end
  local result = OPERATIONS[operator](make_value(a.number, bits, is_unsigned).number,
    make_value(b.number, bits, is_unsigned).number, is_unsigned)
  if type(result) == "boolean" then return make_value(result and 1 or 0, int_bits) end
  return make_value(result, bits, is_unsigned)
end

local function parse_character(text, int_bits)
  local body = text:match "^'(.+)'$" or ""
  local hex, octal, escaped = body:match "^\\x(%x+)$", body:match "^\\([0-7]+)$", body:match "^\\(.)$"
  local code = hex and tonumber(hex, 16) or octal and tonumber(octal, 8)
    or escaped and (ESCAPES[escaped] or escaped:byte()) or #body == 1 and body:byte()
  return code and make_value(make_value(code, 8).number, int_bits)
end

local function parse_literal(text, int_bits)
  local digits, suffix = text:lower():match "^(%d[%xx]*)([ul]*)$"
  if not digits then return parse_character(text, int_bits) end
  local base = digits:find "^0x" and 16 or digits:find "^0b" and 2 or digits:find "^0" and 8 or 10
  local number = tonumber(digits:sub((base == 16 or base == 2) and 3 or 1), base)
  if not number then return nil end
  local is_unsigned = suffix:find "u" ~= nil
  local value_bits = (is_unsigned or base ~= 10) and 32 or 31
  local is_32_bit = int_bits == 32 and not suffix:find "l" and number >> value_bits == 0
  local bits = is_32_bit and 32 or 64
  return make_value(number, bits, is_unsigned or number >> bits - 1 == 1)
end
constant.parse_literal = parse_literal

---Parses and evaluates one conditional expression at `cursor`.
---@param cursor tycho.source.Cursor
---@param scope tycho.source.Scope
---@return tycho.source.Value
function constant.evaluate(cursor, scope)
  local int_bits, nesting_depth, is_evaluated = scope.int_bits, 0, true
  local parse_conditional, parse_unary

  local function peek() return (cursor.tokens[cursor.position] or {}).text end

  local function accept(text)
    if peek() ~= text then return false end
    cursor.position = cursor.position + 1
    return true
  end

  ---@return any nothing
  local function raise_expected(expected)
    local actual = peek() and "'" .. peek() .. "'" or "its end"
    error(("expected %s in a constant expression, got %s"):format(expected, actual), 0)
  end

  local function parse_nested(is_operand_evaluated, parse, ...)
    local was_evaluated = is_evaluated
    nesting_depth, is_evaluated = nesting_depth + 1, is_evaluated and is_operand_evaluated
    if nesting_depth > MAX_NESTING then
      error(("an expression nests more than %d deep"):format(MAX_NESTING), 0)
    end
    local result = parse(...)
    nesting_depth, is_evaluated = nesting_depth - 1, was_evaluated
    return result
  end

  local function parse_operand() return parse_nested(true, parse_unary) end

  function parse_unary()
    local result, text = scope.parse_operand(cursor, parse_operand), peek()
    if result then return result end
    if accept "(" then
      result = parse_nested(true, parse_conditional)
      return accept ")" and result or raise_expected "')'"
    elseif accept "!" then
      return apply_operator("==", parse_operand(), make_value(0, int_bits), int_bits)
    elseif accept "-" or accept "+" then
      return apply_operator(text, make_value(0, int_bits), parse_operand(), int_bits)
    elseif accept "~" then
      return apply_operator("^", make_value(-1, int_bits), parse_operand(), int_bits)
    end
    result = text and parse_literal(text, int_bits) or raise_expected "an integer"
    cursor.position = cursor.position + 1
    return result
  end

  local function parse_binary(min_precedence)
    local left = parse_unary()
    while (PRECEDENCE[peek()] or 0) >= min_precedence do
      local operator = peek()
      cursor.position = cursor.position + 1
      local evaluates_right = PRECEDENCE[operator] > PRECEDENCE["&&"] or left.number ~= nil
        and (left.number ~= 0) == (operator == "&&")
      left = apply_operator(operator, left,
        parse_nested(evaluates_right, parse_binary, PRECEDENCE[operator] + 1), int_bits, is_evaluated)
    end
    return left
  end

  function parse_conditional()
    local condition = parse_binary(1)
    if not accept "?" then return condition end
    local consequent = parse_nested(condition.number and condition.number ~= 0, parse_conditional)
    local alternative = accept ":" and parse_nested(condition.number == 0, parse_conditional)
      or raise_expected "':'"
    return make_value(condition.number and (condition.number ~= 0 and consequent or alternative).number,
      get_common_type(consequent, alternative))
  end

  return parse_conditional()
end

return constant
