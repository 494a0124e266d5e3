-- Tracks macro definitions and conditionals through a source. The compiler's predefined macros are unknown,
-- so a branch is live, dead or "maybe". After "maybe" branches, a macro has every definition that any of them
-- gave it.
local constant = require "tycho.source.preprocessor.constant"
local lexer = require "tycho.source.preprocessor.lexer"
local macros = require "tycho.source.preprocessor.macros"
local scan = require "tycho.source.preprocessor.scan"

local MAX_NESTING, MAX_ALTERNATIVES = 1000, 64
-- the expansion budget, in tokens, charged each time a conditional merges a macro's definitions
local MERGE_COST = 8

local COMPILER_PREFIXES = lexer.make_set [[CL CLK M FLT DBL HALF FP ATOMIC POCL LLVM CLANG]]
local COMPILER_NAMES = lexer.make_set [[NULL NAN INFINITY MAXFLOAT HUGE_VAL HUGE_VALF CHAR_BIT CHAR_MAX
  CHAR_MIN SCHAR_MAX SCHAR_MIN UCHAR_MAX SHRT_MAX SHRT_MIN USHRT_MAX INT_MAX INT_MIN UINT_MAX LONG_MAX
  LONG_MIN ULONG_MAX MAX_WORK_DIM]]
local GUARD_SUFFIXES = lexer.make_set "H HH HPP CL CLH INC INCLUDED GUARD"

---@class tycho.source.State
---@field macros table<string, tycho.source.Macro|false> false: known not to be defined
---@field live boolean|"maybe" whether the current branch is compiled
---@field frames table[] the stack of open conditionals
---@field has_all_macros? boolean a macro that is not in `macros` is not defined
---@field branch_results? table<tycho.source.Directive, boolean> whether the device's compiler takes each
---branch
---@field has_unbalanced_macro? boolean some macro's body has unbalanced braces
---@field on_change? fun(name: string) called when the definition of a macro changes
---@field pushed_macros table<string, table[]> the stacks of #pragma push_macro
local State = {}
State.__index = State

---Whether some OpenCL compiler may predefine `name`. Drivers rename built-in functions with macros, so every
---lower-case name counts.
---@param name string
---@return boolean
function State.is_compiler_name(name)
  if name:find "^_" then return not GUARD_SUFFIXES[name:match "_(%u+)_*$"] end
  return COMPILER_NAMES[name] or COMPILER_PREFIXES[name:match "^(%u+)_"] or name:find "^cl_" ~= nil
    or name:find "^cles_" ~= nil or #name > 2 and not name:find "%u"
end

---@param definitions? table<string, tycho.source.Macro|false>
---@return tycho.source.State
function State.new(definitions)
  definitions = definitions or {}
  macros.charge_budget(definitions, 0) -- creates the budget, so that proxies of the table share it
  return setmetatable({ macros = definitions, live = true, frames = {}, pushed_macros = {} }, State)
end

---Creates a state with the macros on which all OpenCL C compilers agree. These resolve the conditionals of
---headers that are shared with other languages.
---@return tycho.source.State
function State.new_opencl()
  return State.new { __cplusplus = false, __CUDACC__ = false, __HIPCC__ = false, __METAL_VERSION__ = false,
    __OPENCL_VERSION__ = { name = "__OPENCL_VERSION__", alternatives = { false }, is_always_defined = true } }
end

---@param name string
---@return boolean? is_defined nil if only the compiler knows
function State:is_defined(name)
  local macro = self.macros[name]
  if macro then return not macro.alternatives or macro.is_always_defined or nil end
  if macro == false or self.has_all_macros or not State.is_compiler_name(name) then return false end
end

---@param name string
---@param macro tycho.source.Macro|false|nil
function State:set_macro(name, macro)
  local frame = self.frames[#self.frames]
  local saved_macros = frame and frame.saved_macros
  if saved_macros and not saved_macros[name] then saved_macros[name] = { self.macros[name] } end
  self.macros[name] = macro
  if self.on_change then self.on_change(name) end
end

local function skip_call(cursor)
  local depth = 0
  while cursor.tokens[cursor.position] and (depth > 0 or cursor.tokens[cursor.position].text == "(") do
    local text = cursor.tokens[cursor.position].text
    depth, cursor.position = depth + (text == "(" and 1 or text == ")" and -1 or 0), cursor.position + 1
  end
end

---Expands the condition `text` and evaluates each `defined` operator. Returns nil if a device-dependent macro
---may change the structure of the expression.
local function expand_condition(self, text)
  local expander, tokens = macros.new_text_expander(self.macros, text), {}
  for next_token in expander.next do
    local token = next_token
    if token.text == "defined" then
      local name = expander.next_unexpanded()
      if name and name.text == "(" then
        name = expander.next_unexpanded()
        if (expander.next_unexpanded() or {}).text ~= ")" then name = nil end
      end
      if not (name and name.is_identifier) then error("'defined' needs a macro name", 0) end
      local known_value = self:is_defined(name.text)
      token = { text = known_value == nil and lexer.UNKNOWN or known_value and "1"
        or "0", is_identifier = known_value == nil }
    elseif token == lexer.OPEN then
      repeat -- single-token alternatives form one unknown operand
        local alternative, marker = expander.next(), expander.next()
        if not (alternative and marker and marker.is_marker) or alternative.is_marker
          or marker == lexer.OPEN then
          return nil
        end
      until marker == lexer.CLOSE
      token = { text = lexer.UNKNOWN, is_identifier = true }
    end
    tokens[#tokens + 1] = token
  end
  return tokens
end

---@param text string
---@return boolean? is_true nil if only the compiler knows
function State:evaluate_condition(text)
  local cursor = { tokens = expand_condition(self, text), position = 1 }
  if not cursor.tokens then return nil end
  local result = constant.evaluate(cursor, { int_bits = 64, parse_operand = function()
    local token = cursor.tokens[cursor.position]
    if not (token and token.is_identifier) then return nil end
    cursor.position = cursor.position + 1
    local known_value = token.text == "true" and 1
      or (token.text == "false" or self:is_defined(token.text) ~= nil) and 0
    if not known_value or token.text:find "^__has_" then skip_call(cursor) end
    return constant.make_value(known_value or nil, 64)
  end })
  local trailing_token = cursor.tokens[cursor.position]
  if trailing_token then error(("unexpected '%s' in a condition"):format(trailing_token.text), 0) end
  return result.number and result.number ~= 0
end

---@param directive tycho.source.Directive
---@return boolean?
function State:evaluate_branch(directive)
  local keyword = directive.keyword
  if self.branch_results then return self.branch_results[directive] end
  if keyword == "else" then return true end
  if keyword == "if" or keyword == "elif" then
    if self.live == true then return self:evaluate_condition(directive.arguments) end
    -- Errors are caught here, because the compiler may never evaluate this condition.
    local ok, result = scan.try(self.evaluate_condition, self, directive.arguments)
    if ok then return result end
    return nil
  end
  local known_value = self:is_defined(macros.match_name(directive.arguments)
    or error("#" .. keyword .. " needs a name", 0))
  if known_value ~= nil then return known_value == not keyword:find "ndef" end
end

---Reverts the definitions made in the branch that ends, and saves them for `merge_definitions`.
local function close_branch(self, frame)
  if not (frame.is_device_dependent and self.live) then return end
  for name, saved in pairs(frame.saved_macros) do
    local branch_definitions = frame.branch_definitions[name] or {}
    frame.branch_definitions[name] = branch_definitions
    branch_definitions[#branch_definitions + 1] = { self.macros[name] }
    self.macros[name] = saved[1]
    if self.on_change then self.on_change(name) end
  end
  frame.branch_count, frame.saved_macros = frame.branch_count + 1, {}
end

local function is_same_definition(a, b)
  return a == b or a and b and a.text == b.text and not a.params and not b.params
end

---Merges `branch_definitions` into one macro with alternatives. Each definition is boxed in a table, since it
---may be nil.
local function merge_definitions(name, branch_definitions)
  local alternatives, is_always_defined, is_never_defined = {}, true, true
  for _, box in ipairs(branch_definitions) do
    local macro = box[1]
    is_always_defined = is_always_defined and macro and (not macro.alternatives or macro.is_always_defined)
    is_never_defined = is_never_defined
      and (macro == false or macro == nil and not State.is_compiler_name(name))
    for _, alternative in ipairs(macro and macro.alternatives or { macro or false }) do
      if #alternatives > MAX_ALTERNATIVES then break end
      local is_new = true
      for _, other in ipairs(alternatives) do
        is_new = is_new and not is_same_definition(alternative, other)
      end
      if is_new then alternatives[#alternatives + 1] = alternative end
    end
  end
  if is_never_defined then return false end
  if #alternatives > MAX_ALTERNATIVES then alternatives = { false, { name = name, text = lexer.UNKNOWN } } end
  return #alternatives == 1 and alternatives[1]
    or { name = name, alternatives = alternatives, is_always_defined = is_always_defined }
end

---@return tycho.source.Token? marker
local function enter_branch(self, frame, directive)
  local is_true = false ---@type boolean?
  self.live = frame.outer_live and not frame.is_taken
    and (frame.is_device_dependent and "maybe" or frame.outer_live)
  if self.live then is_true = self:evaluate_branch(directive) end
  if is_true == false then
    self.live = false
    return nil
  end
  frame.is_taken = is_true
  if frame.is_device_dependent then return lexer.OR end
  if is_true then return nil end
  self.live, frame.is_device_dependent, frame.saved_macros, frame.branch_definitions = "maybe", true, {}, {}
  frame.branch_count = 0
  return lexer.OPEN
end

local function close_conditional(self, frame)
  self.frames[#self.frames], self.live = nil, frame.outer_live
  if not frame.is_device_dependent then return nil end
  local cost = 0
  for name, branch_definitions in pairs(frame.branch_definitions) do
    if #branch_definitions < frame.branch_count or not frame.is_taken then
      branch_definitions[#branch_definitions + 1] = { self.macros[name] }
    end
    local macro = merge_definitions(name, branch_definitions)
    self:set_macro(name, macro)
    cost = cost + MERGE_COST + (macro and macro.alternatives and #macro.alternatives or 0)
  end
  macros.charge_budget(self.macros, cost)
  return lexer.CLOSE
end

local function apply_define(self, text)
  local macro = macros.parse(text)
  local depth = 0
  for brace in macro.text:gmatch "[{}]" do
    depth = depth < 0 and depth or depth + (brace == "{" and 1 or -1)
  end
  self.has_unbalanced_macro = self.has_unbalanced_macro or depth ~= 0
  self:set_macro(macro.name, macro)
end

local function apply_pragma(self, text)
  local action, name = text:match '^(%a+)_macro%s*%(%s*"(.-)"'
  if not action then return end
  local stack = self.pushed_macros[name] or {}
  self.pushed_macros[name] = stack
  if action == "push" then
    stack[#stack + 1] = { self.macros[name] }
  elseif stack[1] then
    self:set_macro(name, table.remove(stack)[1])
  end
end

---Applies the next directive of a source whose conditionals are balanced. The caller adds file and line to
---errors.
---@param directive tycho.source.Directive
---@return tycho.source.Token? marker OPEN, OR or CLOSE, for a device-dependent conditional
function State:apply(directive)
  local keyword, frames = directive.keyword, self.frames
  local nesting_change, frame = scan.NESTING_CHANGES[keyword], frames[#frames]
  if nesting_change == 1 then
    frames[#frames + 1] = { outer_live = self.live, saved_macros = frame and frame.saved_macros }
    if #frames > MAX_NESTING then error(("conditions nest more than %d deep"):format(MAX_NESTING), 0) end
    return enter_branch(self, frames[#frames], directive)
  elseif nesting_change then
    close_branch(self, frame)
    if nesting_change == 0 then return enter_branch(self, frame, directive) end
    return close_conditional(self, frame)
  elseif self.live and keyword == "define" then
    apply_define(self, directive.arguments)
  elseif self.live and keyword == "undef" then
    self:set_macro(macros.match_name(directive.arguments) or "", false)
  elseif self.live and keyword == "pragma" then
    apply_pragma(self, directive.arguments)
  elseif self.live == true and keyword == "error" then
    error("#error " .. directive.arguments, 0)
  end
end

---Expands the operand of a computed #include to `"name"` or `<name>`. The caller adds file and line to
---errors.
---@param text string
---@return string
function State:expand_header_name(text)
  local unambiguous_macros = setmetatable({}, { __index = function(_, name)
    local macro = self.macros[name]
    if not (macro and macro.alternatives) then return macro end
    error(("#include %s depends on the compiler's own macros; put a plain #include in each branch")
      :format(text), 0)
  end })
  return scan.match_header_name(lexer.spell_tokens(macros.expand(unambiguous_macros, text)))
    or error(("#include %s does not give \"file\" or <file>"):format(text), 0)
end

return State
