-- Parses a function's body into a syntax tree whose names are resolved to variables. The tree ends with an
-- "unknown" statement at the first top-level statement that uses a construct outside the supported subset of
-- C.
local builtins = require "tycho.source.frontend.builtins"
local constant = require "tycho.source.preprocessor.constant"
local layout = require "tycho.source.frontend.layout"
local lexer = require "tycho.source.preprocessor.lexer"
local scan = require "tycho.source.preprocessor.scan"

local MAX_DEPTH = 100
local UNARY_OPERATORS = lexer.make_set "+ - ! ~"
local UNSUPPORTED_KEYWORDS = lexer.make_set "goto asm typedef typeof vec_step"

---@class tycho.bounds.Variable
---@field type tycho.source.Type
---@field is_aliased? boolean the variable's address is taken, or its storage outlives the call

---@class tycho.bounds.Tree
---@field kind string
---@field [any] any

---@class tycho.bounds.Function
---@field params tycho.bounds.Variable[]
---@field result_type? tycho.source.Type
---@field body tycho.bounds.Tree
---@field token_count integer

---@class tycho.bounds.FunctionParser
---@field parser tycho.source.Parser
---@field scope table<string, tycho.bounds.Variable>
---@field regions tycho.bounds.Tree[] the loops and switches around the cursor
---@field depth integer
local FunctionParser = {}
FunctionParser.__index = FunctionParser

---@return any nothing
local function raise_unsupported() error("unsupported syntax", 0) end

function FunctionParser:descend(read, argument)
  self.depth = self.depth + 1
  if self.depth > MAX_DEPTH then raise_unsupported() end
  local tree = read(self, argument)
  self.depth = self.depth - 1
  return tree
end

function FunctionParser:read_scoped(read)
  local outer = self.scope
  self.scope = setmetatable({}, { __index = outer })
  local tree = self:descend(read)
  self.scope = outer
  return tree
end

function FunctionParser:declare_variable(name, type)
  if self.parser:find_named_type(name) then raise_unsupported() end
  self.scope[name] = { type = type }
  return self.scope[name]
end

-- Expressions

---Returns the variable that contains the object `tree`, or that may contain it if `tree` subscripts a vector.
local function find_variable(tree)
  while tree.kind == "member" do tree = tree.operand end
  if tree.kind ~= "dereference" or not tree.base then return tree.variable end
  local variable = find_variable(tree.base)
  return variable and layout.strip_aliases(variable.type).kind ~= "pointer" and variable or nil
end

function FunctionParser:make_assignment(target, operator, value, is_postfix)
  if target.kind == "binary" then raise_unsupported() end -- probably a declaration with an unknown type
  local variable = find_variable(target)
  if variable then
    for _, region in ipairs(self.regions) do
      region.assignment_counts[variable] = (region.assignment_counts[variable] or 0) + 1
    end
  end
  return { kind = "assign", target = target, assigned = variable, operator = operator, value = value,
    is_postfix = is_postfix }
end

local ONE = { kind = "integer", value = constant.make_value(1, 32) }
local UNKNOWN_VALUE = { kind = "sequence" }

function FunctionParser:read_list(terminator)
  local parser, list = self.parser, { kind = "sequence" }
  while not parser:accept(terminator) do
    list[#list + 1] = self:descend(self.read_initializer)
    if parser:peek().text ~= terminator then parser:expect "," end
  end
  return list
end

function FunctionParser:read_initializer()
  local parser = self.parser
  if parser:accept "{" then
    local list = self:read_list "}"
    list[#list + 1] = UNKNOWN_VALUE
    return list
  end
  if parser:peek().text == "." then
    while parser:accept "." do parser:take() end
    parser:expect "="
    return self:descend(self.read_initializer)
  end
  return self:read_assignment()
end

---Reads a device-dependent constant, such as M_PI after `#ifndef M_PI`.
function FunctionParser:read_alternatives()
  repeat
    local token, marker = self.parser:take(), self.parser:take()
    local is_constant = token.text:find "^%.?%d" or token.is_identifier and token.text:find "^%u"
      and not self.scope[token.text]
    if not is_constant or marker ~= lexer.OR and marker ~= lexer.CLOSE then raise_unsupported() end
  until marker == lexer.CLOSE
  return UNKNOWN_VALUE
end

function FunctionParser:read_name(name)
  local parser = self.parser
  if self.scope[name] then return { kind = "variable", variable = self.scope[name] } end
  if UNSUPPORTED_KEYWORDS[name] or name:find "^_" then raise_unsupported() end
  local line = parser.line
  if parser:accept "(" then
    return { kind = "call", name = name, line = line, arguments = self:read_list ")" }
  end
  local value = parser:find_constant(name)
  -- Compilers differ on the type of an enumeration constant that does not fit an int.
  if value and (value.is_typed or value.bits == 32 and not value.is_unsigned) then
    return { kind = "integer", value = value }
  end
  -- A `&` after the closing parenthesis is ambiguous: the construct may be a cast of an address.
  if parser:peek().text == ")" and parser:peek(1).text == "&" then raise_unsupported() end
  return UNKNOWN_VALUE
end

function FunctionParser:read_primary()
  local parser = self.parser
  local token = parser:take()
  if token.is_identifier then return self:read_name(token.text) end
  if token == lexer.OPEN then return self:read_alternatives() end
  if token.text == "(" then
    local tree = self:descend(self.read_expression)
    parser:expect ")"
    return tree
  end
  if not (token.text:find "^%.?%d" or token.text:find "^[\"']") then raise_unsupported() end
  while parser:peek().text:find '^"' do parser:take() end
  local value = not token.text:find "[lL][lL]" and constant.parse_literal(token.text, 32)
  return value and { kind = "integer", value = value } or UNKNOWN_VALUE
end

function FunctionParser:read_postfixes(tree)
  local parser = self.parser
  for _ = 1, MAX_DEPTH do
    local text = parser:peek().text
    if parser:accept "[" then
      local line, index = parser.line, self:descend(self.read_expression)
      parser:expect "]"
      if tree.kind == "dereference" or tree.kind == "member" then tree.is_subscripted = true end
      tree = { kind = "dereference", base = tree, line = line,
        operand = { kind = "binary", tree, "+", index } }
    elseif parser:accept "." then
      tree = { kind = "member", operand = tree, name = parser:take().text }
    elseif parser:accept "->" then
      tree = { kind = "member", operand = { kind = "dereference", operand = tree, line = parser.line },
        name = parser:take().text }
    elseif parser:accept "++" or parser:accept "--" then
      tree = self:make_assignment(tree, text:sub(2), ONE, true)
    else
      return tree
    end
  end
  return raise_unsupported()
end

function FunctionParser:starts_type(token)
  return not self.scope[token.text] and self.parser:starts_type(token)
end

---Rejects a local type definition, which would outlive its scope in the parser's tables.
function FunctionParser:check_specifiers()
  local parser, offset = self.parser, 0
  while parser:peek(offset).is_identifier do
    local text = parser:peek(offset).text
    if UNSUPPORTED_KEYWORDS[text] or parser:peek(offset + 1).text == "{" or text:find "^__attribute"
      and builtins.TAG_KEYWORDS[parser:peek(offset - 1).text] then
      raise_unsupported()
    end
    offset = offset + 1
  end
end

function FunctionParser:read_type_name()
  self.parser:expect "("
  self:check_specifiers()
  local type = self.parser:parse_type_name()
  self.parser:expect ")"
  return type
end

function FunctionParser:read_cast()
  local parser, type = self.parser, self:read_type_name()
  local canonical = layout.strip_aliases(type)
  if parser:peek().text == "{" then return self:read_postfixes(self:descend(self.read_initializer)) end
  if canonical.component and parser:peek().text == "("
    and not self:starts_type(parser:peek(1)) then
    parser:take()
    return self:read_postfixes { kind = "vector", type = canonical, arguments = self:read_list ")" }
  end
  return { kind = "cast", type = type, operand = self:descend(self.read_unary) }
end

function FunctionParser:read_unary()
  local parser = self.parser
  local text = parser:peek().text
  if text == "(" and self:starts_type(parser:peek(1)) then return self:read_cast() end
  if parser:accept "sizeof" then
    if parser:peek().text == "(" and self:starts_type(parser:peek(1)) then
      local size = layout.strip_aliases(self:read_type_name()).size
      return size and { kind = "integer", value = constant.make_value(size, parser.address_size * 8, true) }
        or UNKNOWN_VALUE
    end
    self:descend(self.read_unary)
    return UNKNOWN_VALUE
  end
  if not (UNARY_OPERATORS[text] or text == "*" or text == "&" or text == "++" or text == "--") then
    return self:read_postfixes(self:read_primary())
  end
  parser:take()
  local line, operand = parser.line, self:descend(self.read_unary)
  if UNARY_OPERATORS[text] then return { kind = "unary", operator = text, operand = operand } end
  if text == "*" then return { kind = "dereference", operand = operand, line = line } end
  if text ~= "&" then return self:make_assignment(operand, text:sub(2), ONE) end
  local variable = find_variable(operand)
  if variable then variable.is_aliased = true end
  return { kind = "address", operand = operand }
end

---Reads a sequence of left-associative operators into one flat list: operand, operator, operand, ...
function FunctionParser:read_binary(min_precedence)
  local parser, tree = self.parser, { kind = "binary", self:read_unary() }
  while (constant.PRECEDENCE[parser:peek().text] or 0) >= min_precedence do
    local operator = parser:take().text
    tree[#tree + 1] = operator
    tree[#tree + 1] = self:descend(self.read_binary, constant.PRECEDENCE[operator] + 1)
  end
  return tree[2] and tree or tree[1]
end

function FunctionParser:read_assignment()
  local parser, tree = self.parser, self:read_binary(1)
  if parser:accept "?" then
    local consequent = self:descend(self.read_expression)
    parser:expect ":"
    return { kind = "conditional", test = tree, consequent = consequent,
      alternative = self:descend(self.read_assignment) }
  end
  if not builtins.ASSIGNMENT_OPERATORS[parser:peek().text] then return tree end
  local operator = parser:take().text
  return self:make_assignment(tree, operator ~= "=" and operator:sub(1, -2) or nil,
    self:descend(self.read_assignment))
end

function FunctionParser:read_expression()
  local tree = { kind = "sequence", self:read_assignment() }
  while self.parser:accept "," do tree[#tree + 1] = self:read_assignment() end
  return tree[2] and tree or tree[1]
end

-- Statements

function FunctionParser:read_optional(terminator)
  local tree = self.parser:peek().text ~= terminator and self:read_expression() or nil
  self.parser:expect(terminator)
  return tree
end

function FunctionParser:read_condition()
  self.parser:expect "("
  return self:read_optional ")" or raise_unsupported()
end

function FunctionParser:read_declaration()
  local parser, block = self.parser, { kind = "block" }
  self:check_specifiers()
  local first, base, shared_properties = parser.position, parser:parse_specifiers()
  local is_static = false
  for i = first, parser.position - 1 do
    is_static = is_static or parser.tokens[i].text == "static" or parser.tokens[i].text == "extern"
  end
  repeat
    local type, properties = parser:parse_full_declarator(base, shared_properties)
    if properties.typedef or type.kind == "function" then raise_unsupported() end
    local variable = self:declare_variable(properties.name or raise_unsupported(), type)
    local space = select(2, layout.strip_aliases(type)).space
    variable.is_aliased = is_static or space == "local" or space == "global"
    block[#block + 1] = { kind = "declare", variable = variable,
      value = parser:accept "=" and self:read_initializer() or nil }
  until not parser:accept ","
  parser:expect ";"
  return block
end

function FunctionParser:read_simple_statement()
  local token = self.parser:peek()
  if self:starts_type(token) then return self:read_declaration() end
  return { kind = "expression", value = self:read_optional ";" }
end

function FunctionParser:read_block()
  local block = { kind = "block" }
  while not self.parser:accept "}" do block[#block + 1] = self:read_statement() end
  return block
end

function FunctionParser:read_body() return self:read_scoped(self.read_statement) end

function FunctionParser:open_region(kind)
  local region = { kind = kind, assignment_counts = {} }
  self.regions[#self.regions + 1] = region
  return region
end

function FunctionParser:close_region() return table.remove(self.regions) end

local STATEMENTS = {}

STATEMENTS["{"] = function(self) return self:read_scoped(self.read_block) end

STATEMENTS["if"] = function(self)
  return { kind = "if", test = self:read_condition(), consequent = self:read_body(),
    alternative = self.parser:accept "else" and self:read_body() or { kind = "block" } }
end

STATEMENTS["for"] = function(self)
  return self:read_scoped(function()
    self.parser:expect "("
    local initializer, loop = self:read_simple_statement(), self:open_region "loop"
    loop.test = self:read_optional ";"
    loop.step = self:read_optional ")"
    loop.body = self:read_body()
    return { kind = "block", initializer, self:close_region() }
  end)
end

STATEMENTS["while"] = function(self)
  local loop = self:open_region "loop"
  loop.test = self:read_condition()
  loop.body = self:read_body()
  return self:close_region()
end

STATEMENTS["do"] = function(self)
  self:open_region("loop").body = self:read_body()
  self.parser:expect "while"
  local test = self:read_condition()
  self.parser:expect ";"
  local loop = self:close_region()
  local runs_once = test.kind == "integer" and test.value.number == 0
    and not (loop.has_break or loop.has_continue)
  return runs_once and loop.body or loop
end

function STATEMENTS.switch(self)
  local switch = self:open_region "switch"
  switch.test = self:read_condition()
  self:read_body()
  return self:close_region()
end

function STATEMENTS.case(self)
  self:read_optional ":"
  return self:descend(self.read_statement)
end
STATEMENTS.default = STATEMENTS.case

STATEMENTS["return"] = function(self)
  for _, region in ipairs(self.regions) do region.may_jump_out = true end
  return { kind = "return", value = self:read_optional ";" }
end

STATEMENTS["break"] = function(self)
  self.parser:expect ";"
  self.regions[#self.regions].has_break = true
  return { kind = "unknown" }
end

function STATEMENTS.continue(self)
  self.parser:expect ";"
  for i = #self.regions, 1, -1 do
    self.regions[i].has_continue = true
    if self.regions[i].kind == "loop" then break end
    self.regions[i].may_jump_out = true
  end
  return { kind = "unknown" }
end

function FunctionParser:read_statement()
  local parser = self.parser
  if parser:parse_attributes {} and not STATEMENTS[parser:peek().text] then raise_unsupported() end
  local read = STATEMENTS[parser:peek().text]
  if not read then return self:read_simple_statement() end
  parser:take()
  return read(self)
end

---@param parser tycho.source.Parser
---@param item tycho.source.Item a function, with its `body`
---@param name string
---@return tycho.bounds.Function parsed raises an error if the parameters cannot be parsed
return function(parser, item, name)
  local self = setmetatable({ parser = parser, scope = {}, regions = {}, depth = 0 }, FunctionParser)
  local parsed = { params = {}, body = { kind = "block" }, token_count = #item.body }
  local has_type, type = scan.try(function() return (parser:start(item, item.line):parse_specifiers()) end)
  parsed.result_type = has_type and parser:peek().text == name and type or nil
  for i, param in ipairs(parser:start(item, item.line):parse_parameters(name)) do
    local canonical = layout.strip_aliases(param.type)
    local decayed = canonical.kind == "array" and layout.make_pointer(canonical.target, parser.address_size)
    parsed.params[i] = self:declare_variable(param.name, decayed or param.type)
  end
  parser:start(item.body, parser.line):expect "{"
  local is_complete = scan.try(function()
    while not parser:accept "}" do parsed.body[#parsed.body + 1] = self:read_statement() end
  end)
  if not is_complete then parsed.body[#parsed.body + 1] = { kind = "unknown" } end
  return parsed
end
