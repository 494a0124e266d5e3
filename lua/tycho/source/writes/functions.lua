-- Represents each function as expanded tokens, with its brackets matched and its variable declarations
-- located.
local State = require "tycho.source.preprocessor.state"
local builtins = require "tycho.source.frontend.builtins"
local lexer = require "tycho.source.preprocessor.lexer"
local outline = require "tycho.source.frontend.outline"
local syntax = require "tycho.source.frontend.syntax"

local functions = {}

---The token text of a preprocessor marker (lexer.OPEN, OR or CLOSE), and of the positions just outside a
---token list.
functions.MARKER = ""

local OPENING_BRACKETS = { [")"] = "(", ["]"] = "[" }
local OPAQUE_KEYWORDS = lexer.make_set [[asm __asm __asm__ typedef __auto_type __extension__ _Generic
  __builtin_choose_expr]]
local TAG_KEYWORDS = builtins.TAG_KEYWORDS
local DECLARATOR_ENDS = lexer.make_set "= , ; )"

---@class tycho.source.Function
---@field name string
---@field tokens tycho.source.Token[] from the start of the declaration to the end of the body
---@field texts string[] of `tokens`
---@field matching_brackets table<integer, integer> the index of the match of each ( ) [ and ]
---@field enclosing_brackets table<integer, integer> the index of the innermost open ( or [ at each token
---@field params (string|false)[] the name of each parameter
---@field uses table<string, integer[]> the indices of each name in the body, except members and declarators
---@field pointers table<string, true> the variables that are declared as pointers
---@field declarators table<integer, true> the indices at which variables are declared
---@field is_opaque? boolean the function has a construct through which pointers cannot be tracked

---@class tycho.source.Functions
---@field definitions table<string, tycho.source.Item[]> several for overloads and device-dependent branches
---@field typedefs table<string, "pointer"|"array"|"other">
---@field member_ranks table<string, integer> the maximum array rank of the struct members with each name
local Functions = {}
Functions.__index = Functions

---@param name string
---@return boolean
function Functions:is_type_word(name) return self.typedefs[name] ~= nil or builtins.is_type_word(name) end

---Records the array members of the structs and unions that `tokens` define.
function Functions:add_members(tokens)
  local depth, expects_body, type_rank, name, rank = 0, false, 0, nil, 0
  local bracket_depth = 0
  for _, token in ipairs(tokens) do
    local text = token.text
    bracket_depth = bracket_depth + (text == "[" and 1 or text == "]" and -1 or 0)
    if text == "{" and (expects_body or depth > 0) then
      depth, expects_body = depth + 1, false
    elseif depth == 0 then
      expects_body = TAG_KEYWORDS[text] or expects_body and text ~= ";" and text ~= "=" and text ~= "*"
    elseif text == "}" then
      depth = depth - 1
    elseif text == ";" then
      type_rank = 0
    elseif self.typedefs[text] == "array" or text:find "typeof" then
      type_rank = math.maxinteger // 2
    elseif text == "[" or token.is_identifier and bracket_depth == 0 then
      if token.is_identifier then name, rank = text, 0 else rank = rank + 1 end
      if name then self.member_ranks[name] = math.max(self.member_ranks[name] or 0, type_rank + rank) end
    end
  end
end

---@param item tycho.source.Item
function Functions:add_typedefs(item)
  local kind, depth = "other", 0
  for _, token in ipairs(item) do
    depth = depth + (token.text == "{" and 1 or token.text == "}" and -1 or 0)
    local token_kind = token.text == "*" and "pointer" or token.text == "[" and "array"
      or self.typedefs[token.text]
    if depth == 0 and kind ~= "array" and token_kind and token_kind ~= "other" then kind = token_kind end
  end
  for _, name in ipairs(outline.list_typedef_names(item)) do
    if self.typedefs[name] ~= "array" then self.typedefs[name] = kind end
  end
end

---Fills `matching_brackets` and `enclosing_brackets`.
---@param fn tycho.source.Function
---@return boolean is_balanced whether brackets balance, also in each branch of a device-dependent conditional
local function match_brackets(fn)
  local open_brackets = {}
  for i, token in ipairs(fn.tokens) do
    local text = token.text
    if OPENING_BRACKETS[text] or token == lexer.CLOSE or token == lexer.OR then
      local start = open_brackets[#open_brackets]
      if fn.texts[start] ~= (OPENING_BRACKETS[text] or functions.MARKER) then return false end
      if token ~= lexer.OR then
        fn.matching_brackets[start], fn.matching_brackets[i], open_brackets[#open_brackets] = i, start, nil
      end
    end
    fn.enclosing_brackets[i] = open_brackets[#open_brackets]
    if text == "(" or text == "[" or token == lexer.OPEN then open_brackets[#open_brackets + 1] = i end
  end
  return not open_brackets[1]
end

---Records the variables of the declaration that starts at `first`, or of a parameter list.
---@param fn tycho.source.Function
---@param first integer
---@param names? (string|false)[] receives each parameter's name
function Functions:add_declarators(fn, first, names)
  local texts, i, position = fn.texts, first, 1
  local is_pointer, is_pointer_type, is_initializer = false, false, false
  while texts[i] and texts[i] ~= ";" and texts[i] ~= ")" and texts[i] ~= "{" and texts[i] ~= "}" do
    local text, next_text = texts[i], texts[i + 1]
    if text == "," then
      if names and fn.enclosing_brackets[i] ~= first - 1 then fn.is_opaque = true end
      position, is_pointer, is_initializer = position + 1, false, false
      is_pointer_type = is_pointer_type and not names
    elseif text == "=" then
      is_initializer = true
    elseif not is_initializer then
      is_pointer = is_pointer or text == "*"
      is_pointer_type = is_pointer_type or self.typedefs[text] == "pointer"
      local is_array_param = names and next_text == "[" and texts[fn.matching_brackets[i + 1] + 1] ~= "["
      if fn.tokens[i].is_identifier and (DECLARATOR_ENDS[next_text] or is_array_param)
        and not self:is_type_word(text) then
        fn.declarators[i] = true
        if is_pointer or is_pointer_type or is_array_param then fn.pointers[text] = true end
        if names then names[position] = text end
      end
    end
    i = (text == "(" or text == "[") and fn.matching_brackets[i] + 1 or i + 1
  end
end

---Whether the token at `i` starts a construct that makes its function opaque.
---@param fn tycho.source.Function
---@param i integer
function Functions:is_opaque_token(fn, i)
  local texts = fn.texts
  local text, previous = texts[i], texts[i - 1]
  if text == "^" then return previous == "=" or previous == "(" or previous == "," end
  if text == ")" and texts[i + 1] == "[" and texts[fn.matching_brackets[i] + 1] == "*" then
    local preceding_text = texts[fn.matching_brackets[i] - 1]
    return preceding_text == "," or self:is_type_word(preceding_text)
      or TAG_KEYWORDS[texts[fn.matching_brackets[i] - 2]]
  end
  if text == "{" then return previous == "(" end -- a statement expression
  if text == ":" then return previous == "?" end
  return OPAQUE_KEYWORDS[text] or text == lexer.UNKNOWN or self.typedefs[text] == "array"
end

---@param name string
---@param item tycho.source.Item one definition of the function
---@return tycho.source.Function
function Functions:read_function(name, item)
  local tokens = table.move(item.body, 1, #item.body, #item + 1, table.move(item, 1, #item, 1, {}))
  local texts, params_index = { [0] = functions.MARKER }, nil
  for i, token in ipairs(tokens) do
    texts[i] = token.text
    if i <= #item and token.text == "(" then
      if texts[i - 1] == name or texts[i - 1] == ")" and texts[i - 2] == name then params_index = i end
    end
  end
  local fn = { name = name, tokens = tokens, texts = texts, matching_brackets = {}, enclosing_brackets = {},
    params = {}, uses = {}, pointers = {}, declarators = {} }
  fn.is_opaque = not params_index or #item.names > 1 or not match_brackets(fn)
  if fn.is_opaque then return fn end
  self:add_declarators(fn, params_index + 1, fn.params)
  for i, token in ipairs(tokens) do
    local text, previous = token.text, texts[i - 1]
    fn.is_opaque = fn.is_opaque or self:is_opaque_token(fn, i)
    if token.is_identifier and i > #item and previous ~= "." and previous ~= "->" then
      local starts_statement = previous == ";" or previous == "{" or previous == "}"
        or previous == functions.MARKER or previous == "(" and texts[i - 2] == "for"
      if starts_statement and self:is_type_word(text) then self:add_declarators(fn, i) end
      if not fn.declarators[i] then
        fn.uses[text] = fn.uses[text] or {}
        table.insert(fn.uses[text], i)
      end
    end
  end
  return fn
end

---Indexes the functions and typedefs of `text`. Raises an error if the source cannot be parsed.
---@param text string inlined source
---@return tycho.source.Functions
function functions.build_index(text)
  local items = syntax.read_recognized_items(text, State.new_opencl(), nil, true)
  local self = setmetatable({ definitions = {}, typedefs = {}, member_ranks = {} }, Functions)
  for _, item in ipairs(items) do
    self:add_members(item)
    if item.body then
      self:add_members(item.body)
      for _, name in ipairs(item.names) do
        self.definitions[name] = self.definitions[name] or {}
        table.insert(self.definitions[name], item)
      end
    elseif item.may_define_type then
      self:add_typedefs(item)
    end
  end
  return self
end

return functions
