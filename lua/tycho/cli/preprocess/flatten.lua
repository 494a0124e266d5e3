-- Formats inlined source as one file, either portable to every device or expanded for one.
local State = require "tycho.source.preprocessor.state"
local lexer = require "tycho.source.preprocessor.lexer"
local macros = require "tycho.source.preprocessor.macros"
local reader = require "tycho.source.preprocessor.reader"
local scan = require "tycho.source.preprocessor.scan"

local flatten = {}

---Returns a writer of whole lines. `with_markers` adds a #line marker wherever lines are not consecutive.
local function new_writer(unit, with_markers)
  local writer, parts, next_name, next_line = {}, {}, nil, nil
  function writer.write(text, line)
    local name, number = unit.locate_line(line)
    if with_markers then
      local gap = name == next_name and number - next_line or -1
      parts[#parts + 1] = gap >= 0 and gap < 4 and ("\n"):rep(gap)
        or ("#line %d %s\n"):format(number, scan.quote_string(name))
    end
    parts[#parts + 1], next_name, next_line = text, name, number + scan.count_newlines(text, 1, #text + 1)
  end
  function writer.reset_location() next_name = nil end
  function writer.get_text() return table.concat(parts) end
  return writer
end

local function write_code(writer, code, line, strip_comments)
  if not strip_comments then
    if not code:find "%S" and not code:find "\n" then return end
    code = code:match "^(.*\n)[ \t]*$" or code .. "\n"
    return writer.write(code, line)
  end
  local follows_blank_line = false
  for raw_text in (scan.remove_comments(code) .. "\n"):gmatch "(.-)\n" do
    local text = raw_text:match "^.*%S"
    if text then
      writer.write((follows_blank_line and "\n" or "") .. text .. "\n",
        follows_blank_line and line - 1 or line)
    end
    line, follows_blank_line = line + 1, not text
  end
end

---Returns the keyword that `directive` has in the output, or nil if the directive is omitted.
local function get_output_keyword(directive, marker, state)
  local keyword = directive.keyword
  if marker == lexer.OPEN then return (keyword:gsub("^el", "")) end
  if marker == lexer.OR and state.frames[#state.frames].is_taken then return "else" end
  if marker or state.live and not scan.NESTING_CHANGES[keyword] and not scan.parse_line_marker(directive) then
    return keyword
  end
end

---Returns the source with every conditional that depends only on the source's own macros resolved, and the
---dead branches removed.
---@param unit tycho.source.Unit
---@param options { strip_comments: boolean?, keep_line_directives: boolean? }
---@return string
function flatten.to_portable(unit, options)
  local needs_markers = unit.text:find("__LINE__", 1, true) or unit.text:find("__FILE__", 1, true)
  local writer, state = new_writer(unit, options.keep_line_directives or needs_markers), State.new()
  for index = 1, #unit.directives + 1 do
    local code, line = unit.get_code(index)
    if state.live then write_code(writer, code, line, options.strip_comments) end
    local directive = unit.directives[index]
    if not directive then break end
    local ok, marker = pcall(state.apply, state, directive)
    if not ok then unit.raise_error(directive.line, marker --[[@as string]]) end
    local keyword = get_output_keyword(directive, marker, state)
    local directive_text = unit.text:sub(directive.from, directive.to)
    if keyword and (keyword ~= directive.keyword or options.strip_comments
      and directive_text:find "/[/*]") then
      directive_text = ("#%s %s"):format(keyword,
        keyword == "else" and "" or directive.arguments):match "^.*%S" .. "\n"
    end
    if keyword then writer.write(directive_text, directive.line) end
    -- The compiler may skip a #line marker in the branch that ends here.
    if marker and marker ~= lexer.OPEN then writer.reset_location() end
  end
  return writer.get_text()
end

local function format_pragma(text, state)
  local keyword, arguments = text:match "^%s*([%w_]*)(.*)"
  if keyword == "push_macro" or keyword == "pop_macro" then return "" end
  if keyword ~= "OPENCL" and keyword ~= "STDC" and arguments:find "%S" then
    arguments = " " .. lexer.spell_tokens(macros.expand(state.macros, arguments))
  end
  return "#pragma " .. keyword .. arguments .. "\n"
end

local function write_tokens(writer, input, state)
  local pieces, line, depth = {}, 0, 0
  local function end_line()
    if pieces[1] then writer.write(table.concat(pieces) .. "\n", line) end
    pieces = {}
  end
  for token in input.next do
    local text, previous = token.text, pieces[#pieces] or false
    if token.pragma or (token.line or 0) > line then
      end_line()
      line, previous = token.line or line, false
    end
    depth = depth - (text == "}" and 1 or 0)
    if token.pragma then
      writer.write(format_pragma(token.pragma, state), line)
    else
      pieces[#pieces + 1] = not previous and ("  "):rep(math.min(depth, 16))
        or (token.has_leading_space or lexer.would_merge(previous or "", text)) and " " or ""
      pieces[#pieces + 1] = text
    end
    depth = depth + (text == "{" and 1 or 0)
  end
  end_line()
end

---Returns the source with every conditional evaluated and every macro expanded.
---@param unit tycho.source.Unit
---@param state tycho.source.State the macros of a device
---@param options { keep_line_directives: boolean? }
---@return string
function flatten.to_expanded(unit, state, options)
  local writer, input = new_writer(unit, options.keep_line_directives), reader.open(unit, state)
  local ok, error_message = pcall(write_tokens, writer, input, state)
  if not ok then unit.raise_error(input.get_line(), error_message --[[@as string]]) end
  return writer.get_text()
end

return flatten
