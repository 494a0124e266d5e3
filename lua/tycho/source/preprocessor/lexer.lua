-- Splits text that has no comments into preprocessing tokens, and joins tokens back into text.
local scan = require "tycho.source.preprocessor.scan"

local lexer = {}

local byte, find, match, sub = string.byte, string.find, string.match, string.sub

---A preprocessing token. Tokens are interned, and therefore immutable.
---@class tycho.source.Token
---@field text string
---@field is_identifier? boolean
---@field has_leading_space? boolean
---@field line? integer nil if equal to the previous token's line
---@field is_expansion_disabled? boolean the token named a macro during that macro's own expansion
---@field macro? tycho.source.Macro overrides the current definition of the token's name
---@field is_marker? boolean the token is one of OPEN, OR and CLOSE
---@field pragma? string the text of a pragma
---@field pack? integer the value of #pragma pack at an opening brace

-- Marker tokens. Text that depends on the compiler's predefined macros yields every alternative, in the form
-- OPEN a OR b CLOSE.
lexer.OPEN = { text = "", is_marker = true }
lexer.OR = { text = "", is_marker = true }
lexer.CLOSE = { text = "", is_marker = true }
---The placeholder for a token whose text is unknown, such as one pasted from alternatives.
lexer.UNKNOWN = "__tycho_unknown"

---@param words string
---@return table<string, true>
function lexer.make_set(words)
  local set = {}
  for word in words:gmatch "%S+" do set[word] = true end
  return set
end

local OPERATORS = lexer.make_set "<<= >>= ... ## -> ++ -- << >> <= >= == != && || += -= *= /= %= &= |= ^="
local KINDS, CHARACTERS = {}, {}
for code = 0, 255 do
  local char = string.char(code)
  CHARACTERS[code] = char
  KINDS[code] = find(char, "[A-Za-z_$\128-\255]") and "name" or find(char, "[0-9.]") and "number"
    or find(char, "[\"']") and "literal" or find(char, "[-+*/%%&|^<>=!#]") and "operator"
end

local function find_number_end(text, position)
  repeat position = match(text, "^[%w_.]*()", position + 1) until not find(text, "^[eEpP][-+]", position - 1)
  return position
end

---Returns the text of the token that starts at `position`.
---@param text string
---@param position integer
---@return string
function lexer.read_token(text, position)
  local code = byte(text, position)
  local kind = KINDS[code]
  if kind == "name" then
    return match(text, "^[a-z%w_$\128-\255]*", position)
  elseif kind == "number" and find(text, "^%.?%d", position) then
    return sub(text, position, find_number_end(text, position) - 1)
  elseif kind == "literal" then
    return sub(text, position, scan.skip_comment_or_literal(text, position) - 1)
  elseif kind then
    local three_chars, two_chars = sub(text, position, position + 2), sub(text, position, position + 1)
    return OPERATORS[three_chars] and three_chars or OPERATORS[two_chars] and two_chars or CHARACTERS[code]
  end
  return CHARACTERS[code]
end

local function new_intern_table(has_leading_space)
  return setmetatable({}, { __mode = "v", __index = function(interned, text)
    local token = { text = text, is_identifier = KINDS[byte(text)] == "name",
      has_leading_space = has_leading_space }
    interned[text] = token
    return token
  end })
end

---The tokens with no other fields, indexed by `has_leading_space` and then by text. Interning avoids an
---allocation for each token.
---@type table<boolean, table<string, tycho.source.Token>>
lexer.interned_tokens = { [false] = new_intern_table(false), [true] = new_intern_table(true) }

---@param text string
---@return tycho.source.Token[]
function lexer.tokenize(text)
  local tokens, count, position, has_leading_space = {}, 0, 1, false
  local interned_tokens, read_token = lexer.interned_tokens, lexer.read_token
  while position <= #text do
    if byte(text, position) > 32 then
      local word = read_token(text, position)
      count, position = count + 1, position + #word
      tokens[count], has_leading_space = interned_tokens[has_leading_space][word], false
    else
      position, has_leading_space = position + 1, count > 0
    end
  end
  return tokens
end

---Whether `left` and `right` would lex as different tokens if no space separated them.
---@param left string
---@param right string
---@return boolean
function lexer.would_merge(left, right)
  return left == "/" and find(right, "^[/*]") ~= nil or left == "." and right == "."
    or left ~= "" and lexer.read_token(left .. right, 1) ~= left
end

---Concatenates the text of `tokens`, separated by spaces.
---@param tokens tycho.source.Token[]
---@return string
function lexer.join_tokens(tokens)
  local texts = {}
  for i = 1, #tokens do texts[i] = tokens[i].text end
  return table.concat(texts, " ")
end

---Concatenates the text of `tokens`, with a space only where the source had white space.
---@param tokens tycho.source.Token[]
---@param should_escape? boolean escapes quotes and backslashes, for the # operator
---@return string
function lexer.spell_tokens(tokens, should_escape)
  local texts = {}
  for i, token in ipairs(tokens) do
    local text = should_escape and find(token.text, "^[\"']") and token.text:gsub('[\\"]', "\\%0")
      or token.text
    texts[i] = i > 1 and token.has_leading_space and " " .. text or text
  end
  return table.concat(texts)
end

return lexer
