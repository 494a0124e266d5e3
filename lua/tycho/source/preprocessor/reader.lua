-- Preprocesses inlined source lazily: yields its expanded tokens, and can skip a block without lexing it.
local lexer = require "tycho.source.preprocessor.lexer"
local macros = require "tycho.source.preprocessor.macros"
local scan = require "tycho.source.preprocessor.scan"

local byte, match, sub = string.byte, string.match, string.sub
local NEWLINE, OPEN_BRACE, CLOSE_BRACE = byte("\n{}", 1, 3)

local reader = {}

---A translation unit: inlined source with an index of its directives.
---@class tycho.source.Unit
---@field text string
---@field directives tycho.source.Directive[]
---@field locate_line fun(line: integer): string, integer maps a line of `text` to the user's file and line
---@field raise_error fun(line: integer, message: string) raises an error with the user's file and line
---@field get_code fun(index: integer): string, integer the text before a directive, and its line

---Indexes inlined source. Raises an error for an unterminated comment or an unbalanced conditional.
---@param text string
---@return tycho.source.Unit
function reader.new_unit(text)
  local directives, open_comment_line = scan.find_directives(text)
  local markers = { { text_line = 1, name = "<source>", line = 1 } }
  for _, directive in ipairs(directives) do
    local line, name = scan.parse_line_marker(directive)
    if line then
      markers[#markers + 1] = { text_line = directive.next_line, name = name or markers[#markers].name,
        line = line }
    end
  end
  local unit = { text = text, directives = directives }
  function unit.locate_line(line)
    local low, high = 1, #markers
    while low < high do
      local middle = (low + high + 1) // 2
      if markers[middle].text_line <= line then low = middle else high = middle - 1 end
    end
    return markers[low].name, markers[low].line + line - markers[low].text_line
  end
  function unit.raise_error(line, message)
    local name, file_line = unit.locate_line(line)
    error(("%s:%d: %s"):format(name, file_line, message), 0)
  end
  function unit.get_code(index)
    local previous, next_directive = directives[index - 1], directives[index]
    local code = sub(text, previous and previous.to + 1 or 1, next_directive and next_directive.from - 1)
    return code, previous and previous.next_line or 1
  end
  if open_comment_line then unit.raise_error(open_comment_line, "unterminated comment") end
  local unbalanced, message = scan.find_unbalanced_conditional(directives)
  if unbalanced then unit.raise_error(unbalanced.line, message --[[@as string]]) end
  return unit
end

---Returns the position of the brace that closes `depth` blocks, or the end of `code`, and the depth there.
local function find_block_end(code, position, depth)
  while true do
    position = match(code, "^[^{}\"']*()", position)
    local char = byte(code, position)
    if not char or char == CLOSE_BRACE and depth == 1 then return position, depth end
    depth = depth + (char == OPEN_BRACE and 1 or char == CLOSE_BRACE and -1 or 0)
    position = char >= OPEN_BRACE and position + 1 or scan.skip_comment_or_literal(code, position)
  end
end

local function add_computed_macros(definitions, get_location)
  local counter = -1
  for name, compute in pairs {
    __FILE__ = function() return scan.quote_string((get_location())) end,
    __LINE__ = function() return tostring(select(2, get_location())) end,
    __COUNTER__ = function()
      counter = counter + 1
      return tostring(counter)
    end,
  } do
    definitions[name] = { name = name, compute = compute }
  end
end

---@class tycho.source.Reader
---@field next fun(): tycho.source.Token? errors have no file and line; see `get_line`
---@field get_line fun(): integer the current line of the unit's text
---@field skip_block fun(depth: integer, strip_mode?: "skipped"|"since directive"): string?, integer
---skips to the last of `depth` closing braces or to the next directive, and returns the skipped text and the
---new depth; nil if skipping is unsafe here
---@field get_stripped_text fun(): string the text read so far, without the parts that `skip_block` stripped

---@param unit tycho.source.Unit
---@param state tycho.source.State
---@return tycho.source.Reader
function reader.open(unit, state)
  local index, code, position, line, retained_from, retained_parts = 0, "", 1, 1, 1, {}
  local interned_tokens, read_token = lexer.interned_tokens, lexer.read_token
  local reported_line ---@type integer? the last line that a token carried

  local function load_next_code()
    index = index + 1
    code, line = unit.get_code(index)
    code, retained_from = state.live and scan.remove_comments(code) or code, 1
    position = state.live and 1 or #code + 1
  end

  local function apply_directive(directive)
    local pragma = directive.keyword == "pragma" and directive.arguments
    -- A loop pragma is removed from the stripped text, since the loop after it may be removed too.
    local is_loop_pragma = pragma and (match(pragma, "unroll") or match(pragma, "loop"))
    retained_parts[#retained_parts + 1] = sub(code, retained_from)
    retained_parts[#retained_parts + 1] = is_loop_pragma and "\n"
      or sub(unit.text, directive.from, directive.to)
    line = directive.line
    local token = state:apply(directive)
    if pragma and state.live then token = { text = "", pragma = pragma, line = line } end
    load_next_code()
    return token
  end

  local function read_source_token()
    local has_leading_space = position == 1
    while true do
      local char = byte(code, position)
      if not char then
        if not unit.directives[index] then return nil end
        local token = apply_directive(unit.directives[index])
        if token then return token end
      elseif char > 32 then
        local token_text = read_token(code, position)
        local token, is_line_reported = interned_tokens[has_leading_space][token_text], reported_line == line
        -- A macro invocation may consume the token that carried the line, so the line is repeated after ")".
        position, reported_line = position + #token_text, token_text ~= ")" and line or nil
        return is_line_reported and token or { text = token_text, is_identifier = token.is_identifier,
          has_leading_space = has_leading_space, line = line }
      else
        position, line = position + 1, char == NEWLINE and line + 1 or line
      end
      has_leading_space = true
    end
  end

  local expander = macros.new_expander(state.macros, read_source_token)
  add_computed_macros(state.macros, function() return unit.locate_line(line) end)

  local function next_token()
    local token = expander.next()
    if not token or token.text ~= "_Pragma" then return token end
    local _, literal, close_token = expander.next(), expander.next(), expander.next()
    local text = close_token and close_token.text == ")" and literal and match(literal.text, '^"(.*)"$')
    if not text then error("_Pragma needs one string", 0) end
    return { text = "", pragma = text:gsub('\\([\\"])', "%1"), line = token.line or line }
  end

  local function skip_block(depth, strip_mode)
    if state.has_unbalanced_macro or not expander.is_idle() then return nil, depth end
    local from = position
    position, depth = find_block_end(code, position, depth)
    local skipped_text = sub(code, from, position - 1)
    line = line + scan.count_newlines(skipped_text, 1, position)
    if strip_mode then
      from = strip_mode == "skipped" and from or retained_from
      retained_parts[#retained_parts + 1] = sub(code, retained_from, from - 1)
        .. ("\n"):rep(scan.count_newlines(code, from, position))
      retained_from = position
    end
    return skipped_text, depth
  end

  load_next_code()
  return { next = next_token, skip_block = skip_block, get_line = function() return line end,
    get_stripped_text = function() return table.concat(retained_parts) .. sub(code, retained_from) end }
end

return reader
