-- The types and kernel parameters that a program declares, parsed from its source but not confirmed by a
-- device.
local Parser = require "tycho.source.frontend.parser"
local lexer = require "tycho.source.preprocessor.lexer"
local macros = require "tycho.source.preprocessor.macros"
local outline = require "tycho.source.frontend.outline"
local scan = require "tycho.source.preprocessor.scan"

---@class tycho.source.Declarations
---@field unit tycho.source.Unit
---@field state tycho.source.State the state at the end of the source
---@field parser tycho.source.Parser
---@field items tycho.source.Item[]
---@field functions table<string, tycho.source.Item>
---@field error_message? string for the first struct, union or enum that could not be parsed
---@field is_device_dependent boolean some type depends on the compiler's predefined macros
---@field get_stripped_text fun(): string the text without most function bodies
local Declarations = {}
Declarations.__index = Declarations

---Adds the file and line to a parser's error message, unless it already has them.
---@param message string|string[]
---@param line? integer
---@return string
function Declarations:format_error(message, line)
  if type(message) == "table" then return message[1] end
  local name, file_line = self.unit.locate_line(line or self.parser.line)
  return ("%s:%d: %s"):format(name, file_line, message)
end

---Stores `message` in each type that `item` would have defined, so that a later use of the type reports it.
local function record_parse_error(self, item, message)
  local parser = self.parser
  for _, name in ipairs(outline.list_typedef_names(item)) do
    parser.typedefs[name] = parser.typedefs[name] or { kind = "record", name = name, error_message = message }
  end
  for i = 2, #item do
    local tagged_type = item[i].text == "{" and parser.tags[item[i - 1].text]
    if item[i].text == "{" then self.error_message = self.error_message or message end
    if tagged_type and not tagged_type.size then tagged_type.error_message = message end
  end
end

---@param unit tycho.source.Unit
---@param state tycho.source.State
---@param address_size integer
---@param with_bodies? boolean gives each function its `body`
---@return tycho.source.Declarations
function Declarations.read(unit, state, address_size, with_bodies)
  local program_outline = outline.read(unit, state, nil, with_bodies)
  local parser = Parser.new(address_size)
  local self = setmetatable({ unit = unit, state = state, parser = parser, functions = {},
    items = program_outline.items, is_device_dependent = program_outline.is_device_dependent,
    get_stripped_text = program_outline.get_stripped_text }, Declarations)
  for _, item in ipairs(program_outline.items) do
    if item.may_define_type and item.is_device_dependent then self.is_device_dependent = true end
    for _, name in ipairs(item.has_body and item.names or {}) do
      item.is_redefined, self.functions[name] = self.functions[name] ~= nil, item
    end
    if item.may_define_type and not item.has_body then
      local ok, message = scan.try(parser.parse_declaration, parser:start(item, item.line))
      if not ok then record_parse_error(self, item, self:format_error(message --[[@as string]])) end
    end
  end
  if parser.uses_compiler_macro then self.is_device_dependent = true end
  return self
end

---@param name string the kernel's name
---@return { name: string, type: tycho.source.Type }[]? params
---@return string? message
function Declarations:parse_parameters(name)
  local item = self.functions[name]
  if not item then return nil, ("the source does not show the declaration of kernel '%s'"):format(name) end
  local ok, result = scan.try(self.parser.parse_parameters, self.parser:start(item, item.line), name)
  if ok then return result end
  return nil, self:format_error(result)
end

---@param name string a typedef, a tag with or without its keyword, or a macro for one of these
---@return tycho.source.Type?
function Declarations:find_type(name)
  local parser = self.parser
  if parser.typedefs[name] or parser.tags[name] then return parser.typedefs[name] or parser.tags[name] end
  local ok, tokens = scan.try(macros.expand, self.state.macros, name)
  if not ok or lexer.join_tokens(tokens):find "[{;]" then return nil end
  local is_parsed, type = scan.try(parser.parse_type_name, parser:start(tokens, 1))
  local is_new_tag = is_parsed and type.kind ~= "alias" and type.line and not type.size
    and not type.error_message
  return is_parsed and parser.position > #tokens and not is_new_tag and type or nil
end

---@return string[] names of the typedefs and tags, sorted
function Declarations:list_type_names()
  local names = {}
  for name in pairs(self.parser.typedefs) do names[#names + 1] = name end
  for _, type in pairs(self.parser.tags) do
    names[#names + 1] = type.size and not type.typedef_name and type.name or nil
  end
  table.sort(names)
  return names
end

return Declarations
