-- Splits a program into its top-level declarations. Function bodies, the bulk of a program, are lexed only on
-- request.
local lexer = require "tycho.source.preprocessor.lexer"
local macros = require "tycho.source.preprocessor.macros"
local reader = require "tycho.source.preprocessor.reader"
local scan = require "tycho.source.preprocessor.scan"

local outline = {}

local TYPE_KEYWORDS = lexer.make_set "typedef struct union enum"
local NON_FUNCTION_NAMES = lexer.make_set "__attribute__ __attribute _Alignas sizeof typeof __typeof__"

---A top-level declaration or function definition.
---@class tycho.source.Item
---@field [integer] tycho.source.Token the tokens up to the body or the semicolon
---@field line integer
---@field names string[] the possible names of a function
---@field is_data? boolean the item is a typedef or has an initializer
---@field has_body? boolean
---@field is_redefined? boolean an earlier function has the same name; set by tycho.source.Declarations
---@field body? tycho.source.Token[] with `keeps_bodies`: the expanded body, with its braces and markers
---@field may_define_type? boolean
---@field is_device_dependent? boolean the item depends on the compiler's predefined macros

---@class tycho.source.Outline
---@field items tycho.source.Item[]
---@field is_device_dependent boolean a #pragma pack depends on the compiler's predefined macros
---@field get_stripped_text fun(): string the text without most function bodies

---Lists the names that the typedef `item` declares, without parsing it.
---@param item tycho.source.Item
---@return string[]
function outline.list_typedef_names(item)
  local names, depth = {}, 0
  for i, token in ipairs(item[1] and item[1].text == "typedef" and item or {}) do
    local next_text = item[i + 1] and item[i + 1].text or ","
    depth = depth + (token.text == "{" and 1 or token.text == "}" and -1 or 0)
    if depth == 0 and token.is_identifier and (next_text:find "^[,[)]" or next_text == "__attribute__") then
      if not TYPE_KEYWORDS[token.text] and item[i - 1].text ~= "(" then names[#names + 1] = token.text end
    end
  end
  return names
end

---Applies `text` if it is a `#pragma pack`, and returns whether it was. The last entry of `pack_stack` is the
---current value; 0 means no packing.
local function apply_pragma_pack(pack_stack, text, state)
  local arguments = text:match "^%s*pack%s*(%b())"
  if not arguments then return false end
  arguments = lexer.join_tokens(macros.expand(state.macros, arguments))
  local size = math.tointeger(tonumber(arguments:match " (%d+) "))
  if size and (size > 16 or size & size - 1 ~= 0) then return false end -- compilers ignore an invalid size
  if arguments:find "^%( push" then
    pack_stack[#pack_stack + 1] = size or pack_stack[#pack_stack]
  elseif arguments:find "^%( pop" then
    if #pack_stack > 1 then pack_stack[#pack_stack] = nil end
    pack_stack[#pack_stack] = size or pack_stack[#pack_stack]
  else
    pack_stack[#pack_stack] = size or 0
  end
  return true
end

---Adds the identifier before a parameter list, or each of its alternatives, to `item.names`.
local function add_function_names(item)
  local depth, last = 0, #item
  if last > 3 and item[last].text == ")" and item[last - 1].is_identifier and item[last - 2].text == "(" then
    if item[last - 3].text == item.names[#item.names] then item.names[#item.names] = nil end
    item.names[#item.names + 1] = item[last - 1].text -- as in `int (name)(void)`
    return
  end
  for i = #item, 1, -1 do
    local token = item[i]
    depth = depth + (token == lexer.CLOSE and 1 or token == lexer.OPEN and -1 or 0)
    if token.is_identifier and not NON_FUNCTION_NAMES[token.text] then
      item.names[#item.names + 1] = token.text
    end
    if depth <= 0 and (i == 1 or item[i - 1].text ~= lexer.UNKNOWN) then break end
  end
end

---@param unit tycho.source.Unit
---@param state tycho.source.State
---@param on_body? fun(item: tycho.source.Item, text: string) receives each segment of a function body
---@param keeps_bodies? boolean lexes and expands each body, into its item's `body`
---@return tycho.source.Outline
function outline.read(unit, state, on_body, keeps_bodies)
  local input = reader.open(unit, state)
  local result = { items = {}, is_device_dependent = false, get_stripped_text = input.get_stripped_text }
  local pack_stack, open_alternatives, pending_tokens = { 0 }, {}, {}
  local item, is_in_body
  local depth = 0 -- counts braces in a function body, and both braces and parentheses elsewhere

  local function flush_body(skipped_text)
    if on_body then on_body(item, lexer.join_tokens(pending_tokens) .. " " .. skipped_text) end
    pending_tokens = {}
  end

  ---Each alternative starts from the nesting depth at its OPEN marker.
  local function apply_marker(token)
    if is_in_body and item.body then item.body[#item.body + 1] = token end
    if is_in_body then
      flush_body ""
    elseif item then
      item[#item + 1], item.is_device_dependent = token, true
    end
    if token == lexer.OPEN then
      open_alternatives[#open_alternatives + 1] = { item = item, depth = depth, is_in_body = is_in_body }
    elseif token == lexer.CLOSE then
      open_alternatives[#open_alternatives] = nil
    elseif open_alternatives[1] then
      item, depth, is_in_body = open_alternatives[#open_alternatives].item or item,
        open_alternatives[#open_alternatives].depth, open_alternatives[#open_alternatives].is_in_body
    end
  end

  local function add_body_token(token, is_first)
    if keeps_bodies then item.body = item.body or {} end
    table.insert(item.body or pending_tokens, token)
    depth = depth + (token.text == "{" and 1 or token.text == "}" and -1 or 0)
    if depth == 0 then
      flush_body ""
      item, is_in_body = nil, false
      return
    end
    if item.body then return end
    local skipped_text
    skipped_text, depth = input.skip_block(depth, is_first and "skipped" or "since directive")
    if skipped_text then flush_body(skipped_text) end
  end

  local function add_declaration_token(token)
    local text = token.text
    if not item then
      item = { line = input.get_line(), names = {} }
      result.items[#result.items + 1] = item
    end
    item.is_device_dependent = item.is_device_dependent or open_alternatives[1] ~= nil
    item.may_define_type = item.may_define_type or TYPE_KEYWORDS[text]
    if depth == 0 then
      if text == ";" then
        item = nil
        return
      elseif text == "{" and item.names[1] and not item.is_data then
        is_in_body, item.has_body = true, true
        return add_body_token(token, true)
      elseif text == "(" then
        add_function_names(item)
      elseif text == "=" or text == "typedef" then
        item.is_data = true
      end
    end
    if text == "{" then token = { text = text, line = token.line, pack = pack_stack[#pack_stack] } end
    item[#item + 1] = token
    depth = depth + ((text == "(" or text == "{") and 1 or (text == ")" or text == "}") and -1 or 0)
    if depth < 0 then error(("unmatched '%s'"):format(text), 0) end
    if text == "{" and depth == 1 and #item > 1 and item[#item - 1].text == "=" then
      depth = select(2, input.skip_block(depth)) -- skips the initializer, which can be huge
    end
  end

  local ok, message = scan.try(function()
    for token in input.next do
      if token.is_marker then
        apply_marker(token)
      elseif token.pragma then
        result.is_device_dependent = apply_pragma_pack(pack_stack, token.pragma, state)
          and open_alternatives[1] ~= nil
          or result.is_device_dependent
      elseif is_in_body then
        add_body_token(token)
      else
        add_declaration_token(token)
      end
    end
  end)
  if not ok then unit.raise_error(input.get_line(), message --[[@as string]]) end
  if depth > 0 then unit.raise_error(item.line, "unterminated declaration") end
  return result
end

return outline
