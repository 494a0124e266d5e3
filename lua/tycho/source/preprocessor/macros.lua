-- Parses macro definitions and expands macros in a token stream. The caller adds file and line to errors.
local lexer = require "tycho.source.preprocessor.lexer"

local macros = {}

local MAX_TOKENS, MAX_TOTAL_TOKENS, MAX_NESTING, MAX_PASTED_LENGTH = 1000000, 5000000, 200, 4096
local TOKEN_BYTES, PASTE_COST = 32, 8 -- for the token limit, a long or pasted token counts as several
local BUDGET_KEY = {} -- the key under which a macro table stores its expansion budget
local PLACEMARKER = { text = "" } -- an empty argument that is an operand of ##

---@class tycho.source.Macro
---@field name string
---@field text? string the body
---@field params? table<string, integer> the position of each parameter of a function-like macro
---@field param_count? integer
---@field is_variadic? boolean
---@field body? tycho.source.Token[] lexed on first use
---@field is_verbatim? boolean the macro has no parameters and no ## operator
---@field compute? fun(): string computes the body of a macro such as __LINE__
---@field alternatives? (tycho.source.Macro|false)[] the possible definitions; false is "undefined"
---@field is_always_defined? boolean with `alternatives`: the macro is defined on every device

---@return any nothing this function always raises an error
local function raise_error(format, ...) error(format:format(...), 0) end

---Adds `token_count` to the expansion work of the whole source. Many small expansions can exceed this limit
---although none exceeds MAX_TOKENS.
---@param definitions table<any, any>
---@param token_count integer
function macros.charge_budget(definitions, token_count)
  local budget = definitions[BUDGET_KEY] or { used_count = 0 }
  definitions[BUDGET_KEY], budget.used_count = budget, budget.used_count + token_count
  if budget.used_count > MAX_TOTAL_TOKENS then
    raise_error("the source's macros expand to a total of more than %d tokens", MAX_TOTAL_TOKENS)
  end
end

---@param text string
---@return string? name the macro name at the start of `text`
function macros.match_name(text) return text:match "^[%a_$\128-\255][%w_$\128-\255]*" end

---@param definition string the text after #define
---@return tycho.source.Macro
function macros.parse(definition)
  local name = macros.match_name(definition) or raise_error "#define needs a macro name"
  if definition:sub(#name + 1, #name + 1) ~= "(" then
    return { name = name, text = definition:match("^%s*(.*)", #name + 1) }
  end
  local param_list, text = definition:match("^([^)]*)%)%s*(.*)", #name + 2)
  if not param_list then raise_error("the parameter list of macro '%s' lacks its ')'", name) end
  local macro = { name = name, text = text, params = {}, param_count = 0 }
  for item in (param_list:find "%S" and param_list .. "," or ""):gmatch "([^,]*)," do
    local param, ellipsis, trailing_text = item:match "^%s*([%w_$\128-\255]*)%s*(%.*)%s*(.*)"
    local is_valid = trailing_text == "" and (ellipsis == "..." or ellipsis == "" and param ~= "")
    if macro.is_variadic or not is_valid then
      raise_error("macro '%s' has a bad parameter list", name)
    end
    macro.param_count, macro.is_variadic = macro.param_count + 1, ellipsis == "..."
    macro.params[param == "" and "__VA_ARGS__" or param] = macro.param_count
  end
  return macro
end

local function copy_token(token, has_leading_space, line)
  if token.is_marker or token.pragma then return token end
  if not (line or token.is_expansion_disabled or token.macro) then
    return lexer.interned_tokens[has_leading_space == true][token.text]
  end
  return { text = token.text, is_identifier = token.is_identifier, has_leading_space = has_leading_space,
    line = line, is_expansion_disabled = token.is_expansion_disabled, macro = token.macro }
end

local function disable_expansion(token)
  return { text = token.text, is_identifier = true, has_leading_space = token.has_leading_space,
    line = token.line, is_expansion_disabled = true }
end

local function paste_tokens(left, right)
  if left == PLACEMARKER then return right elseif right == PLACEMARKER then return left end
  local text = left.text .. right.text
  if #text > MAX_PASTED_LENGTH then
    raise_error("pasting gives a token of more than %d characters", MAX_PASTED_LENGTH)
  end
  if text == "" or lexer.read_token(text, 1) ~= text then
    raise_error("pasting '%s' and '%s' does not give a token", left.text, right.text)
  end
  return lexer.interned_tokens[left.has_leading_space == true][text]
end

---Appends `tokens` to `output`. If `is_pasted`, the first of `tokens` is pasted to the last token of
---`output`.
local function append_tokens(output, tokens, has_leading_space, is_pasted)
  local first, last = tokens[1], output[#output]
  if not first then return end
  if not (is_pasted and last) then
    output[#output + 1] = (first == PLACEMARKER or first.has_leading_space == has_leading_space) and first
      or copy_token(first, has_leading_space)
  elseif first.is_marker or last.is_marker then
    table.move({ { text = lexer.UNKNOWN, is_identifier = true }, first }, 1, 2, #output + 1, output)
  else
    output[#output] = paste_tokens(last, first)
  end
  if tokens[2] then table.move(tokens, 2, #tokens, #output + 1, output) end
end

---Returns the index of the parenthesis that closes the one at index `position`.
local function find_closing_parenthesis(tokens, position)
  local depth = 0
  for i = position, #tokens do
    depth = depth + (tokens[i].text == "(" and 1 or tokens[i].text == ")" and -1 or 0)
    if tokens[i].text == "__VA_OPT__" then raise_error "__VA_OPT__ cannot be nested" end
    if depth == 0 then return i end
  end
  raise_error "__VA_OPT__ lacks its ')'"
end

---Returns `body` with `args` substituted for the parameters, and the # and ## operators applied.
local function substitute_arguments(macro, body, args, get_expanded_argument, charge_budget)
  local output, params, i, is_pasted = {}, macro.params or {}, 1, false
  while body[i] do
    local token = body[i]
    local text, index, tokens = token.text, params[token.text], nil
    if text == "#" and body[i + 1] and params[body[i + 1].text] then
      i = i + 1
      local arg = args[params[body[i].text]]
      for j = 1, #arg do charge_budget(1 + #arg[j].text // TOKEN_BYTES) end
      tokens = { { text = '"' .. lexer.spell_tokens(arg, true) .. '"' } }
    elseif text == "__VA_OPT__" and macro.is_variadic then
      local close_index = find_closing_parenthesis(body, i + 1)
      local inner = get_expanded_argument(macro.param_count)[1]
        and table.move(body, i + 2, close_index - 1, 1, {}) or {}
      tokens, i = substitute_arguments(macro, inner, args, get_expanded_argument, charge_budget), close_index
    elseif index and is_pasted and macro.is_variadic and index == macro.param_count
      and body[i - 2].text == "," then
      tokens, is_pasted = args[index], false -- GNU: `, ## __VA_ARGS__` drops the comma if nothing follows
      if not tokens[1] then output[#output] = nil end
    elseif index then
      tokens = (is_pasted or body[i + 1] and body[i + 1].text == "##") and args[index]
        or get_expanded_argument(index)
    elseif is_pasted then
      tokens = { token }
    else
      output[#output + 1] = token
    end
    local pastes_next = body[i + 1] and body[i + 1].text == "##"
    if is_pasted then charge_budget(PASTE_COST) end
    if tokens then
      append_tokens(output, pastes_next and not tokens[1] and { PLACEMARKER }
        or tokens, token.has_leading_space, is_pasted)
    end
    if not pastes_next and output[#output] == PLACEMARKER then output[#output] = nil end
    if #output > MAX_TOKENS then break end
    i, is_pasted = i + (pastes_next and 2 or 1), pastes_next
  end
  return output
end

---@class tycho.source.Expander
---@field next fun(): tycho.source.Token? the next token, expanded
---@field next_unexpanded fun(): tycho.source.Token? the next token, unexpanded
---@field is_idle fun(): boolean whether the next token comes from the source, not from an expansion

---@param definitions table<string, tycho.source.Macro|false>
---@param read_source_token fun(): tycho.source.Token?
---@return tycho.source.Expander
function macros.new_expander(definitions, read_source_token)
  local frame, outermost_name, next_token -- `frame` is the innermost token list being read
  local is_expanding, used_count, nesting_depth = {}, 0, 0

  local function charge_budget(token_count)
    used_count = used_count + token_count
    macros.charge_budget(definitions, token_count)
    if used_count > MAX_TOKENS then
      raise_error("macro '%s' expands to more than %d tokens", outermost_name, MAX_TOKENS)
    end
  end

  local function push_frame(tokens, name, is_argument, min_cost)
    charge_budget(math.max(#tokens, min_cost or 0) + 1)
    frame = { tokens = tokens, position = 1, parent = frame, name = name, is_argument = is_argument }
    if name then is_expanding[name] = true end
  end

  local function is_idle()
    while frame and not frame.tokens[frame.position] and not frame.is_argument do
      if frame.name then is_expanding[frame.name] = nil end
      frame = frame.parent
    end
    return not frame
  end

  local function next_unexpanded()
    if not frame or not frame.tokens[frame.position] and is_idle() then return read_source_token() end
    local token = frame.tokens[frame.position]
    if not token then return nil end
    frame.position = frame.position + 1
    local text = token.text
    if #text > TOKEN_BYTES then charge_budget(#text // TOKEN_BYTES) end
    return is_expanding[text] and disable_expansion(token) or token
  end

  ---Reads the arguments of a macro invocation into at most `max_count` token lists; nil if no "(" follows.
  local function read_arguments(name, max_count)
    local token = next_unexpanded()
    if not token or token.text ~= "(" then
      if token then push_frame { token } end
      return nil
    end
    local args, depth = { {} }, 0
    while true do
      token = next_unexpanded() or raise_error("the argument list of macro '%s' is unterminated", name)
      local text, arg = token.text, args[#args]
      if depth == 0 and text == ")" then return args end
      depth = depth + (text == "(" and 1 or text == ")" and -1 or 0)
      if depth == 0 and text == "," and #args < max_count then
        args[#args + 1] = {}
      else
        arg[#arg + 1] = token
      end
    end
  end

  local function has_macro(tokens)
    for i = 1, #tokens do
      local text = tokens[i].text
      if definitions[text] or tokens[i].macro then return true end
    end
  end

  local function expand_argument(tokens)
    if #tokens < 4 and not has_macro(tokens) then return tokens end
    nesting_depth = nesting_depth + 1
    if nesting_depth > MAX_NESTING then raise_error("macro calls nest more than %d deep", MAX_NESTING) end
    push_frame(tokens, nil, true)
    -- a generic `for` would count against Lua's limit on nested C calls
    local output, token = {}, next_token()
    while token do output[#output + 1], token = token, next_token() end
    frame, nesting_depth = frame.parent, nesting_depth - 1
    return output
  end

  ---Pushes each possible definition of a device-dependent macro, followed by a copy of its arguments.
  local function push_alternatives(token, alternatives)
    local output, call = {}, nil
    for _, alternative in ipairs(alternatives) do
      call = call or alternative and alternative.params and read_arguments(token.text, 1)
    end
    for i, alternative in ipairs(alternatives) do
      output[#output + 1] = i == 1 and lexer.OPEN or lexer.OR
      output[#output + 1] = { text = token.text, is_identifier = true, macro = alternative
        or nil, is_expansion_disabled = not alternative }
      if call then
        charge_budget(#call[1])
        output[#output + 1] = { text = "(" }
        table.move(call[1], 1, #call[1], #output + 1, output)
        output[#output + 1] = { text = ")" }
      end
    end
    output[#output + 1] = lexer.CLOSE
    push_frame(output)
  end

  ---Pushes the expansion of `token`. Returns false for a function-like macro that has no argument list.
  local function push_expansion(token, macro)
    if macro.alternatives then
      push_alternatives(token, macro.alternatives)
      return true
    end
    macro.body = macro.compute and lexer.tokenize(macro.compute()) or macro.body or lexer.tokenize(macro.text)
    if macro.is_verbatim == nil then
      macro.is_verbatim = not macro.params and not (macro.text or ""):find("##", 1, true)
    end
    if macro.is_verbatim then
      push_frame(macro.body, macro.name)
      return true
    end
    local args, expanded_args = nil, {}
    if macro.params then
      args = read_arguments(macro.name, macro.is_variadic and macro.param_count or math.huge)
      if not args then return false end
      if macro.is_variadic and #args == macro.param_count - 1 then args[macro.param_count] = {} end
      if #args ~= macro.param_count and (macro.param_count > 0 or #args > 1 or args[1][1]) then
        raise_error("macro '%s' takes %d arguments, got %d", macro.name, macro.param_count, #args)
      end
    end
    local function get_expanded_argument(index)
      expanded_args[index] = expanded_args[index] or expand_argument(args and args[index])
      return expanded_args[index]
    end
    push_frame(substitute_arguments(macro, macro.body, args, get_expanded_argument, charge_budget),
      macro.name, false, #macro.body)
    return true
  end

  function next_token()
    local first, has_leading_space -- an expansion inherits the line and leading space of the macro's name
    while true do
      local token = next_unexpanded()
      local macro = token and token.is_identifier and not token.is_expansion_disabled
        and (token.macro or definitions[token.text])
      if macro and not frame then used_count, outermost_name = 0, macro.name end
      if not (token and macro and push_expansion(token, macro)) then
        return token and first and copy_token(token, has_leading_space or token.has_leading_space, first.line)
          or token
      end
      first, has_leading_space = first or token, has_leading_space or token.has_leading_space
    end
  end

  return { next = next_token, next_unexpanded = next_unexpanded, is_idle = is_idle }
end

---Creates an expander over `text`, which must have no comments.
---@param definitions table<string, tycho.source.Macro|false>
---@param text string
---@return tycho.source.Expander
function macros.new_text_expander(definitions, text)
  local tokens, position = lexer.tokenize(text), 0
  return macros.new_expander(definitions, function()
    position = position + 1
    return tokens[position]
  end)
end

---@param definitions table<string, tycho.source.Macro|false>
---@param text string
---@return tycho.source.Token[]
function macros.expand(definitions, text)
  local output = {}
  for token in macros.new_text_expander(definitions, text).next do output[#output + 1] = token end
  return output
end

return macros
