-- Classifies one use of a pointer, by examining ever larger enclosing expressions until the pointer is read
-- through, written through, assigned or passed to a function.
local builtins = require "tycho.source.frontend.builtins"
local functions = require "tycho.source.writes.functions"
local lexer = require "tycho.source.preprocessor.lexer"

local MARKER = functions.MARKER
local MAX_STEPS = 1000 -- the step limit per use, which keeps the analysis linear in the size of the source

local ASSIGNMENTS = builtins.ASSIGNMENT_OPERATORS
local INCREMENTS = lexer.make_set "++ --"
local COMPARISONS = lexer.make_set "== != < > <= >= && ||"
local CONTROL_KEYWORDS = lexer.make_set "if while for switch"
local STATEMENT_STARTS = lexer.make_set "; { } else do"
-- The tokens that end an operand of `=`, of `?:` and of `+`.
local ASSIGNMENT_DELIMITERS = "( ) [ ] { } , ; return else do"
local DELIMITERS = {
  assignment = lexer.make_set(ASSIGNMENT_DELIMITERS),
  conditional = lexer.make_set(ASSIGNMENT_DELIMITERS .. " = += -="),
  sum = lexer.make_set(ASSIGNMENT_DELIMITERS
    .. " = += -= *= /= %= &= |= ^= <<= >>= ? : == != < > <= >= && ||"),
}

---Callbacks for the destinations to which a pointer is copied.
---@class tycho.source.PointerTargets
---@field add_variable fun(name: string) the pointer is assigned to a variable of the same function
---@field add_argument fun(callee: string, position: integer) the pointer is passed to a user function
---@field add_result fun() the pointer is returned

---An expression that is the pointer, or that designates memory which the pointer addresses.
---@class tycho.source.PointerUse
---@field program tycho.source.Functions
---@field fn tycho.source.Function
---@field targets tycho.source.PointerTargets
---@field first integer
---@field last integer
---@field rank integer the maximum number of dereferences before the value is not an address
---@field is_element boolean the expression designates memory in the buffer
---@field step_count integer
local PointerUse = {}
PointerUse.__index = PointerUse

-- Each step returns READ or WRITE as the classification, or nil after it has moved to the enclosing
-- expression.
local READ, WRITE = "read", "write"

---Whether the `)` at `i` closes a cast.
function PointerUse:is_cast(i)
  local texts = self.fn.texts
  if texts[i] ~= ")" then return false end
  local open_index = self.fn.matching_brackets[i]
  if CONTROL_KEYWORDS[texts[open_index - 1]] or texts[open_index - 1] == "sizeof" then return false end
  return texts[i - 1] == "*" or texts[open_index + 1] == MARKER
    or self.program:is_type_word(texts[open_index + 1])
end

---Whether the `)` at `i` closes the condition of a statement.
function PointerUse:is_condition(i)
  return self.fn.texts[i] == ")" and CONTROL_KEYWORDS[self.fn.texts[self.fn.matching_brackets[i] - 1]]
end

---Whether the token at `i` ends an operand, so that an operator after it is binary.
function PointerUse:ends_operand(i)
  local text = self.fn.texts[i]
  if text == ")" then return not self:is_cast(i) and not self:is_condition(i) end
  return text == "]" or text:find "^[%w_$'.\128-\255]" ~= nil and not builtins.is_keyword(text)
end

---Returns the index of the last token before one of `delimiters`, scanning from `i` in `direction`; nil at a
---preprocessor marker (lexer.OPEN, OR or CLOSE) or at the end of the token list.
---@param i integer
---@param direction 1|-1
---@param delimiters table<string, true>
---@return integer?
function PointerUse:find_operand_end(i, direction, delimiters)
  local texts, matching_brackets = self.fn.texts, self.fn.matching_brackets
  while self.step_count < MAX_STEPS do
    local next_index = i + direction
    local text, match_index = texts[next_index], matching_brackets[next_index]
    self.step_count = self.step_count + 1
    if not text or text == MARKER then return nil end
    local opens_group = match_index and (match_index - next_index) * direction > 0
      and not self:is_condition(next_index)
    if delimiters[text] and not opens_group then return i end
    i = opens_group and match_index or next_index
  end
end

---@param delimiters table<string, true>
function PointerUse:widen_to_operand(delimiters)
  local first = self:find_operand_end(self.first, -1, delimiters)
  local last = self:find_operand_end(self.last, 1, delimiters)
  if not (first and last) or first == self.first and last == self.last then return WRITE end
  self.first, self.last, self.is_element = first, last, false
end

function PointerUse:dereference() self.rank, self.is_element = math.max(self.rank - 1, 0), true end

---Applies a postfix or prefix operator, or parentheses.
---@return boolean is_applied
function PointerUse:apply_unary_operator()
  local texts, first, last = self.fn.texts, self.first, self.last
  local previous, next_text = texts[first - 1], texts[last + 1]
  if next_text == "[" then
    self.last = self.fn.matching_brackets[last + 1]
    self:dereference()
  elseif next_text == "." or next_text == "->" then
    local is_known = self.fn.tokens[last + 2].is_identifier
    self.last, self.is_element = last + 2, true
    self.rank = is_known and (self.program.member_ranks[texts[last + 2]] or 0) or MAX_STEPS
  elseif INCREMENTS[next_text] then
    if self.is_element then return false end
    self.last = last + 1
  elseif INCREMENTS[previous] and not self.is_element then
    self.first = first - 1
  elseif previous == "*" and self.rank > 0 and not self:ends_operand(first - 2) then
    self.first = first - 1
    self:dereference()
  elseif previous == "&" and self.is_element and not self:ends_operand(first - 2) then
    self.first, self.rank, self.is_element = first - 1, self.rank + 1, false
  elseif previous == "(" and next_text == ")" and not self:is_call(first - 1) then
    self.first, self.last = first - 1, last + 1
  else
    return false
  end
  return true
end

---Whether the `(` at `open_index` starts an argument list or a condition.
function PointerUse:is_call(open_index)
  local previous = self.fn.texts[open_index - 1]
  return CONTROL_KEYWORDS[previous] or previous == MARKER or self:ends_operand(open_index - 1)
end

---@param close_index integer the index of the cast's `)`
function PointerUse:apply_cast(close_index)
  local texts, open_index = self.fn.texts, self.fn.matching_brackets[close_index]
  for i = open_index + 1, close_index - 1 do
    if texts[i] == "*" or self.program.typedefs[texts[i]] == "pointer" then
      self.first, self.rank, self.is_element = open_index, 1, false
      return nil
    end
  end
  -- A pointer that is cast to an integer escapes.
  return close_index == open_index + 2 and texts[open_index + 1] == "void" and READ or WRITE
end

---Classifies an expression that is the right operand of `=`.
function PointerUse:classify_assignment()
  local fn, target = self.fn, self.first - 2
  local previous = fn.texts[target - 1]
  if not fn.pointers[fn.texts[target]] then return WRITE end
  self.targets.add_variable(fn.texts[target])
  if fn.declarators[target] then return READ end
  if previous == "*" or previous == "." or previous == "->" then return WRITE end
  self.first, self.is_element = target, false
end

---Classifies an expression that is an argument of the call whose `(` is at `open_index`.
function PointerUse:classify_argument(open_index)
  local fn, position, i = self.fn, 1, open_index + 1
  while i < self.first do
    if fn.texts[i] == MARKER then return WRITE end
    position, i = position + (fn.texts[i] == "," and 1 or 0), (fn.matching_brackets[i] or i) + 1
  end
  local callee = fn.texts[open_index - 1]
  if not self.program.definitions[callee] then
    return builtins.is_read_only_argument(callee, position) and READ or WRITE
  end
  self.targets.add_argument(callee, position)
  return READ
end

---Classifies a full expression: a statement, a condition, an argument or an element of an initializer.
function PointerUse:classify_full_expression()
  local fn, texts = self.fn, self.fn.texts
  local parent = fn.enclosing_brackets[self.first]
  if texts[parent] == "(" then
    if CONTROL_KEYWORDS[texts[parent - 1]] then return READ end
    return fn.tokens[parent - 1].is_identifier and self:classify_argument(parent) or WRITE
  end
  local last = self.last ---@type integer?
  while last and texts[last + 1] == "," do
    last = self:find_operand_end(last + 1, 1, DELIMITERS.assignment)
  end
  return last and texts[last + 1] == ";" and READ or WRITE
end

---Applies the binary operator, statement or call around an address.
function PointerUse:apply_context()
  local texts, first = self.fn.texts, self.first
  local previous, next_text = texts[first - 1], texts[self.last + 1]
  if self:is_cast(first - 1) then return self:apply_cast(first - 1) end
  if previous == "!" then return READ end
  if self.rank > 1 or previous == "-" then return WRITE end
  if previous == "+" or next_text == "+" or next_text == "-" then
    return self:widen_to_operand(DELIMITERS.sum)
  end
  if ASSIGNMENTS[next_text] then
    local last = self:find_operand_end(self.last, 1, DELIMITERS.assignment)
    if not last then return WRITE end
    self.last = last
    return nil
  end
  if COMPARISONS[previous] or COMPARISONS[next_text] or next_text == "?" then return READ end
  if previous == "?" or previous == ":" then return self:widen_to_operand(DELIMITERS.conditional) end
  if next_text ~= "," and next_text ~= ";" and next_text ~= ")" then return WRITE end
  if previous == "=" then return self:classify_assignment() end
  if previous == "return" then
    self.targets.add_result()
    return READ
  end
  local is_complete = previous == "(" or previous == "," or STATEMENT_STARTS[previous]
    or self:is_condition(first - 1)
  return is_complete and self:classify_full_expression() or WRITE
end

function PointerUse:advance()
  local texts = self.fn.texts
  if self:apply_unary_operator() then return nil end
  local previous, next_text = texts[self.first - 1], texts[self.last + 1]
  if previous == "sizeof" then return READ end
  if previous == MARKER and self.rank > 0 or next_text == MARKER then return WRITE end
  if self.is_element and (ASSIGNMENTS[next_text] or INCREMENTS[next_text] or INCREMENTS[previous]) then
    return WRITE
  end
  if self.rank > 0 then return self:apply_context() end
  return previous == MARKER and not self:is_read_after_marker() and WRITE or READ
end

---For an element access that follows a preprocessor marker (lexer.OPEN, OR or CLOSE): whether the token
---before it is known, and is not `&`, `++`, `--` or `(`, any of which could let the element be written.
function PointerUse:is_read_after_marker()
  local i, texts = self.first - 1, self.fn.texts
  while texts[i] == MARKER and self.fn.tokens[i] == lexer.OPEN do i = i - 1 end
  return texts[i] ~= MARKER and texts[i] ~= "&" and not INCREMENTS[texts[i]] and texts[i] ~= "("
end

---@param program tycho.source.Functions
---@param fn tycho.source.Function
---@param first integer
---@param last integer the tokens from `first` to `last` are a pointer
---@param targets tycho.source.PointerTargets
---@return boolean may_write whether the use may write, apart from the copies reported to `targets`
return function(program, fn, first, last, targets)
  local use = setmetatable({ program = program, fn = fn, targets = targets, first = first, last = last,
    rank = 1, is_element = false, step_count = 0 }, PointerUse)
  while use.step_count < MAX_STEPS do
    local access = use:advance()
    if access then return access == WRITE end
    use.step_count = use.step_count + 1
  end
  return true
end
