-- Parses C declarations into types. An error is a string with no location, or `{ message }` where the message
-- has a file and line.
local State = require "tycho.source.preprocessor.state"
local builtins = require "tycho.source.frontend.builtins"
local constant = require "tycho.source.preprocessor.constant"
local layout = require "tycho.source.frontend.layout"
local lexer = require "tycho.source.preprocessor.lexer"

local MAX_NESTING, MAX_PARENTHESES, DEFAULT_ALIGNMENT, MAX_ALIGNMENT = 60, 200, 16, 1 << 16

local IGNORED_SPECIFIERS = lexer.make_set [[volatile __volatile __volatile__ restrict __restrict __restrict__
  static extern inline __inline __inline__ register kernel __kernel __extension__]]
local INTEGER_WORDS = lexer.make_set "signed __signed __signed__ unsigned char short int long"
local ATTRIBUTES = lexer.make_set "__attribute__ __attribute"
local TAG_KEYWORDS = builtins.TAG_KEYWORDS
local QUALIFIERS = { const = { "const", true }, __const = { "const", true }, typedef = { "typedef", true } }
for key, words in pairs { space = "global constant local private generic",
  access = "read_only write_only read_write" } do
  for word in words:gmatch "%S+" do
    QUALIFIERS[word], QUALIFIERS["__" .. word] = { key, word }, { key, word }
  end
end

---@class tycho.source.Parser: tycho.source.Cursor
---@field typedefs table<string, tycho.source.Type>
---@field tags table<string, tycho.source.Type>
---@field constants table<string, tycho.source.Value>
---@field defined_types tycho.source.Type[] the records and enums, each after the types of its members
---@field builtins table<string, tycho.source.Type|false>
---@field address_size integer
---@field uses_compiler_macro? boolean a constant names a predefined macro
---@field nesting_depth integer
---@field line integer the line number of the last token read
local Parser = {}
Parser.__index = Parser

---@param address_size integer
---@return tycho.source.Parser
function Parser.new(address_size)
  return setmetatable({ typedefs = {}, tags = {}, constants = {}, defined_types = {}, builtins = {},
    address_size = address_size }, Parser)
end

---@param tokens tycho.source.Token[]
---@param line integer
---@return tycho.source.Parser
function Parser:start(tokens, line)
  self.tokens, self.position, self.nesting_depth, self.line = tokens, 1, 0, line
  return self
end

local END = { text = "" }

function Parser:peek(offset) return self.tokens[offset and self.position + offset or self.position] or END end

function Parser:take()
  local token = self.tokens[self.position] or END
  self.position, self.line = self.position + 1, token.line or self.line
  return token
end

function Parser:accept(text) return (self.tokens[self.position] or END).text == text and self:take() end

---@return any nothing
function Parser:raise_expected(expected)
  local token = self:take()
  error(("expected %s, got %s"):format(expected, token == END and "the end" or "'" .. token.text .. "'"), 0)
end

function Parser:expect(text) return self:accept(text) or self:raise_expected("'" .. text .. "'") end

function Parser:skip_parentheses()
  self:expect "("
  local depth = 1
  while depth > 0 do
    local token = self:take()
    if token == END then self:raise_expected "')'" end
    if depth > MAX_PARENTHESES then
      error(("parentheses nest more than %d deep"):format(MAX_PARENTHESES), 0)
    end
    depth = depth + (token.text == "(" and 1 or token.text == ")" and -1 or 0)
  end
end

function Parser:descend(parse, ...)
  self.nesting_depth = self.nesting_depth + 1
  if self.nesting_depth > MAX_NESTING then
    error(("a declaration nests more than %d deep"):format(MAX_NESTING), 0)
  end
  local first, second = parse(self, ...)
  self.nesting_depth = self.nesting_depth - 1
  return first, second
end

---@return any type false if `name` is not a type
function Parser:find_named_type(name)
  if self.typedefs[name] then return self.typedefs[name] end
  if self.builtins[name] == nil then
    self.builtins[name] = layout.make_builtin(name, self.address_size) or false
  end
  return self.builtins[name]
end

function Parser:starts_type(token)
  local text = token.text
  return token.is_identifier and (TAG_KEYWORDS[text] or INTEGER_WORDS[text] or QUALIFIERS[text]
    or IGNORED_SPECIFIERS[text] or self:find_named_type(text))
end

-- Constant expressions

local BOOLEANS = { ["false"] = constant.make_value(0, 32), ["true"] = constant.make_value(1, 32) }
local MEASURE_OPERATORS = { sizeof = 1, _Alignof = 2, __alignof = 2, __alignof__ = 2 }

---@param name string
---@return tycho.source.Value? value of an enumerator, a constant variable, `true` or `false`
function Parser:find_constant(name) return self.constants[name] or BOOLEANS[name] end

function Parser:parse_operand(parse_unary)
  local token = self:peek()
  if token.text == "(" and self:starts_type(self:peek(1)) then
    local type = layout.strip_aliases(self:parse_parenthesized_type())
    local bits, is_unsigned = layout.measure_integer(type.element)
    if not bits then
      error(("a constant cannot be cast to %s here"):format(layout.format_type(type)), 0)
    end
    return constant.make_value(parse_unary().number, bits, is_unsigned)
  elseif not token.is_identifier then
    return nil
  end
  local name = self:take().text
  if MEASURE_OPERATORS[name] then
    local measure = select(MEASURE_OPERATORS[name], layout.measure_type(self:parse_parenthesized_type()))
    return constant.make_value(measure, self.address_size * 8, true)
  end
  local value = self:find_constant(name)
  if value then return value end
  self.uses_compiler_macro = self.uses_compiler_macro or State.is_compiler_name(name)
  error(("'%s' is not a constant"):format(name), 0)
end

function Parser:parse_integer()
  -- The fast path for most array sizes.
  if self:peek(1).text == "]" and self:peek().text:find "^[1-9]%d?%d?%d?$" then
    return tonumber(self:take().text)
  end
  local scope = { int_bits = 32,
    parse_operand = function(_, parse_unary) return self:parse_operand(parse_unary) end }
  return constant.evaluate(self, scope).number
end

-- Attributes

function Parser:parse_alignment(properties)
  local align = DEFAULT_ALIGNMENT
  if self:peek().text == "(" and self:starts_type(self:peek(1)) then
    align = select(2, layout.measure_type(self:parse_parenthesized_type()))
  elseif self:accept "(" then
    align = self:parse_integer()
    self:expect ")"
  end
  if align < 1 or align > MAX_ALIGNMENT or align & align - 1 ~= 0 then
    error(("alignment %d is not a power of two up to %d"):format(align, MAX_ALIGNMENT), 0)
  end
  properties.aligned = math.max(properties.aligned or 1, align)
end

function Parser:parse_attribute(properties)
  local name = self:take().text:gsub("^__(.*)__$", "%1")
  if name == "aligned" then
    self:parse_alignment(properties)
  elseif name == "ext_vector_type" or name == "vector_size" then
    properties[name] = self:parse_integer()
  elseif self:peek().text == "(" then
    self:skip_parentheses()
  end
  properties.packed = properties.packed or name == "packed"
end

---Adds the attributes at the cursor to `properties`. Returns whether there were any.
function Parser:parse_attributes(properties)
  local from = self.position
  while ATTRIBUTES[self:peek().text] do
    self:take()
    self:expect "("
    self:expect "("
    while not self:accept ")" do
      if self:peek().is_identifier then self:parse_attribute(properties) else self:expect "," end
    end
    self:expect ")"
  end
  return self.position > from
end

-- Specifiers

function Parser:parse_enum_body(type, attributes, fixed_type)
  local value, min_value, max_value = 0, 0, 0
  type.constants = {}
  while not self:accept "}" do
    local name = self:peek().is_identifier and self:take().text or self:raise_expected "a name"
    self:parse_attributes {}
    if self:accept "=" then value = self:parse_integer() end
    local element = layout.select_enum_element(value, value)
    local bits, is_unsigned = layout.measure_integer(element)
    self.constants[name] = constant.make_value(value, assert(bits), is_unsigned)
    type.constants[#type.constants + 1] = { name = name, value = value }
    value, min_value, max_value = value + 1, math.min(min_value, value), math.max(max_value, value)
    if self:peek().text ~= "}" then self:expect "," end
  end
  self:parse_attributes(attributes)
  local underlying = layout.strip_aliases(fixed_type
    or self:find_named_type(layout.select_enum_element(min_value, max_value, attributes.packed)))
  if not layout.measure_integer(underlying.element) then
    error(("an enum cannot be a %s"):format(layout.format_type(underlying)), 0)
  end
  type.element, type.size = underlying.element, underlying.size
  type.align = attributes.aligned or underlying.align
end

function Parser:parse_member_declaration(fields)
  local base, shared_properties = self:parse_specifiers()
  if self:accept ";" then
    if base.kind == "record" and not base.name then fields[#fields + 1] = { type = base } end
    return
  end
  repeat
    local type, properties = self:parse_full_declarator(base, shared_properties)
    if self:peek().text == ":" then error("OpenCL C has no bit-fields", 0) end
    layout.measure_type(type)
    fields[#fields + 1] = { name = properties.name or self:raise_expected "a field's name", type = type,
      packed = properties.packed, aligned = properties.aligned }
  until not self:accept ","
  if self:peek().text ~= "}" then self:expect ";" end
end

function Parser:parse_record_body(type, attributes, pack)
  local fields = {}
  while not self:accept "}" do
    if self:peek().text == "_Static_assert" then
      self:take()
      self:skip_parentheses()
    elseif not self:accept ";" then
      self:parse_member_declaration(fields)
    end
  end
  self:parse_attributes(attributes)
  attributes.pack = pack
  layout.lay_out_record(type, fields, attributes)
end

function Parser:parse_tagged_type(keyword)
  local attributes = {}
  self:parse_attributes(attributes)
  local tag = self:peek().is_identifier and self:take().text
  local fixed_type = keyword == "enum" and self:accept ":" and self:descend(self.parse_specifiers)
  local open_brace = self:accept "{"
  local type = self.tags[tag]
  if not (tag or open_brace) then self:raise_expected "a name or '{'" end
  if type and (type.kind == "enum") ~= (keyword == "enum") and not type.size then
    error(("'%s %s' was declared as '%s'"):format(keyword, tag, type.name), 0)
  elseif not type or open_brace and (type.size or type.is_being_defined) then
    type = { kind = keyword == "enum" and "enum" or "record", union = keyword == "union" or nil,
      name = tag and keyword .. " " .. tag or nil }
    if tag then self.tags[tag] = type end
  end
  type.line = (open_brace or not type.line) and self.line or type.line
  if not open_brace then return type end
  type.is_being_defined = true
  self:descend(keyword == "enum" and self.parse_enum_body or self.parse_record_body, type, attributes,
    keyword == "enum" and fixed_type or keyword ~= "enum" and open_brace.pack or nil)
  self.defined_types[#self.defined_types + 1] = type
  return type
end

local function get_integer_name(words)
  local size = words.char and "char" or words.short and "short" or words.long and "long" or "int"
  if words.long == 2 then error("OpenCL C has no 'long long'", 0) end
  return words.unsigned and "u" .. size or words.char and words.signed and "signed char" or size
end

---Adds the qualifier or attribute at the cursor to `properties`. Returns whether there was one.
function Parser:parse_qualifier(properties)
  local text = self:peek().text
  if QUALIFIERS[text] then properties[QUALIFIERS[text][1]] = QUALIFIERS[text][2] end
  if QUALIFIERS[text] or IGNORED_SPECIFIERS[text] then return self:take() end
  if text ~= "_Alignas" then return ATTRIBUTES[text] and self:parse_attributes(properties) end
  self:take()
  self:parse_alignment(properties)
  return true
end

local function apply_qualifiers(type, properties)
  if not (properties.const or properties.space or properties.access) then return type end
  return layout.derive_type { kind = "alias", target = type, const = properties.const,
    space = properties.space, access = properties.access }
end

---Returns the base type of a declaration, and the properties that its declarators share.
function Parser:parse_specifiers()
  local properties, type, words = {}, nil, nil
  while true do
    local token = self:peek()
    if INTEGER_WORDS[token.text] and not type then
      local word = self:take().text:gsub("_", "")
      words = words or {}
      words[word] = (words[word] or 0) + 1
    elseif not self:parse_qualifier(properties) then
      if type or words then break end
      if not token.is_identifier then self:raise_expected "a type" end
      self:take()
      type = TAG_KEYWORDS[token.text] and self:parse_tagged_type(token.text)
        or self:find_named_type(token.text)
        or error(("unknown type '%s'"):format(token.text), 0)
    end
  end
  return apply_qualifiers(type or self:find_named_type(get_integer_name(words)), properties), properties
end

-- Declarators

function Parser:parse_suffixes(type)
  if self:peek().text == "(" then
    self:skip_parentheses()
    return { kind = "function" }
  elseif not self:accept "[" then
    return type
  end
  repeat until not self:parse_qualifier {}
  local count = self:peek().text == "]" and 0 or self:parse_integer()
  self:expect "]"
  return layout.make_array(self:descend(self.parse_suffixes, type), count)
end

---Applies the declarator at the cursor to `type`, and stores its name and attributes in `properties`.
function Parser:parse_declarator(type, properties)
  while self:accept "*" do
    local pointer_qualifiers = {}
    repeat until not (self:parse_attributes(properties) or self:parse_qualifier(pointer_qualifiers))
    type = apply_qualifiers(layout.make_pointer(type, self.address_size), pointer_qualifiers)
  end
  local next_token = self:peek(1)
  if self:peek().text ~= "(" or next_token.text == ")" or self:starts_type(next_token) then
    if self:peek().is_identifier and not ATTRIBUTES[self:peek().text] then
      properties.name = self:take().text
    end
    return self:parse_suffixes(type)
  end
  local inner_position = self.position + 1 -- the suffixes after the parentheses bind first
  self:skip_parentheses()
  type = self:parse_suffixes(type)
  local end_position = self.position
  self.position = inner_position
  type = self:descend(self.parse_declarator, type, properties)
  self.position = end_position
  return type
end

---Parses a declarator with its trailing attributes. Returns its type and its properties: name, qualifiers and
---attributes.
function Parser:parse_full_declarator(base, shared_properties)
  local properties = {}
  for key, value in pairs(shared_properties) do properties[key] = value end
  local type = self:parse_declarator(base, properties)
  self:parse_attributes(properties)
  if not (properties.ext_vector_type or properties.vector_size) then return type, properties end
  local lane_count = properties.ext_vector_type
    or properties.vector_size // math.max((layout.measure_type(type)), 1)
  local vector = layout.make_builtin((layout.strip_aliases(type).element or "") .. lane_count,
    self.address_size)
  if not vector then
    error(("no built-in vector has %d of %s"):format(lane_count, layout.format_type(type)), 0)
  end
  vector.name = not properties.vector_size and vector.name or nil
  return vector, properties
end

---@return tycho.source.Type
function Parser:parse_type_name() return (self:parse_full_declarator(self:parse_specifiers())) end

function Parser:parse_parenthesized_type()
  self:expect "("
  local type = self:descend(self.parse_type_name)
  self:expect ")"
  return type
end

---Parses a top-level declaration, and records the types that it defines.
function Parser:parse_declaration()
  local base, shared_properties = self:parse_specifiers()
  while shared_properties.typedef and self:peek() ~= END do
    local type, properties = self:parse_full_declarator(base, shared_properties)
    local name = properties.name or self:raise_expected "a name"
    self.typedefs[name] = layout.derive_type { kind = "alias", name = name, target = type,
      align = properties.aligned, line = self.line }
    local canonical = type.kind == "alias" and not type.name and type.target or type
    if canonical.kind == "record" or canonical.kind == "enum" then
      canonical.typedef_name = canonical.typedef_name or name
    end
    if self:peek() ~= END then self:expect "," end
  end
end

---Parses the parameter list of the function `name`.
---@param name string
---@return { name: string, type: tycho.source.Type }[]
function Parser:parse_parameters(name)
  repeat
    if self:peek() == END then self:raise_expected "a parameter list" end
  until self:take().text == name and self:accept "("
  local params = {}
  if self:peek().text == ")" or self:peek().text == "void" and self:peek(1).text == ")" then return params end
  repeat
    local type, properties = self:parse_full_declarator(self:parse_specifiers())
    params[#params + 1] = { name = properties.name or "", type = type }
  until not self:accept ","
  self:expect ")"
  return params
end

return Parser
