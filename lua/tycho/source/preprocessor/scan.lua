-- Finds the comments, literals and directives of source text without splitting it into tokens.
local scan = {}

local byte, find, match, sub = string.byte, string.find, string.match, string.sub
local MAX_LINE, MAX_NAME_LENGTH = 0x7fffffff, 4096
local NEWLINE, QUOTE, HASH, STAR, SLASH, BACKSLASH = byte('\n"#*/\\', 1, -1)

---@class tycho.source.Directive
---@field keyword string "include", "if", ...
---@field arguments string the text after the keyword, on one line and without comments
---@field from integer position of the #
---@field to integer position of the newline that ends the directive
---@field line integer
---@field next_line integer

scan.MAX_BYTES = 64 << 20

---The change in nesting depth for each conditional directive's keyword.
scan.NESTING_CHANGES = { ["if"] = 1, ifdef = 1, ifndef = 1, elif = 0, elifdef = 0, elifndef = 0, ["else"] = 0,
  endif = -1 }

---Removes a byte order mark, converts line endings to LF, and ensures a final unescaped newline.
---@param text string
---@return string? text
---@return string? message
---@return integer? line the line that `message` refers to
function scan.normalize_text(text)
  if #text > scan.MAX_BYTES then
    return nil, ("the source has more than %d MiB"):format(scan.MAX_BYTES >> 20), 1
  elseif find(text, "^\255\254\0\0") or find(text, "^\0\0\254\255") then
    return nil, "the file is UTF-32; save it as UTF-8", 1
  elseif find(text, "^[\254\255][\254\255]") or find(text, "^.?\0[^\0]\0") then
    return nil, "the file is UTF-16; save it as UTF-8", 1
  elseif find(text, "\0", 1, true) then
    local line = scan.count_newlines(text, 1, find(text, "\0", 1, true) --[[@as integer]]) + 1
    return nil, "the file has a NUL byte, so it is not text", line
  end
  text = sub(text, find(text, "^\239\187\191") and 4 or 1, byte(text, -1) == 26 and -2 or -1)
  if find(text, "\r", 1, true) then text = text:gsub("\r\n?", "\n") end
  if byte(text, -1) ~= NEWLINE then text = text .. "\n" end
  if find(text, "\\ ", 1, true) or find(text, "\\\t", 1, true) then text = text:gsub("\\[ \t]+\n", "\\\n") end
  return byte(text, -2) == BACKSLASH and text .. "\n" or text
end

local function propagate_fatal_error(ok, first, ...)
  local is_fatal = not ok and type(first) == "string"
    and (find(first, "interrupted!$") or first == "not enough memory")
  if is_fatal then error(first, 0) end
  return ok, first, ...
end

---Like pcall, for errors in the source. An interrupt or an out-of-memory error propagates, so that no caller
---caches a result for it.
---@param fn function
---@param ... any
---@return boolean ok
---@return any ...
function scan.try(fn, ...) return propagate_fatal_error(pcall(fn, ...)) end

---@param text string
---@return string literal a C string literal
function scan.quote_string(text)
  return '"' .. text:gsub('[\\"?]', "\\%0"):gsub("[\0-\31]", function(c)
    return ("\\%03o"):format(byte(c))
  end) .. '"'
end

---@param text string
---@return string? header_name the `"name"` or `<name>` at the start of `text`
function scan.match_header_name(text) return text:match '^"[^"]+"' or text:match "^<[^>]+>" end

---Parses the line number and file name of a #line directive; nil unless the number is a literal.
---@param directive tycho.source.Directive
---@return integer? line
---@return string? name
function scan.parse_line_marker(directive)
  local keyword, arguments = directive.keyword, directive.arguments
  local line = tonumber(match(keyword == "line" and arguments or keyword, "^%d+") or "")
  if not line or line > MAX_LINE then return nil end
  local name = match(arguments, '"(.*)"')
  return line --[[@as integer]],
    name and sub(name, 1, MAX_NAME_LENGTH):gsub("\\(.)([0-7]?[0-7]?)", function(first, digits)
      local code = tonumber(first .. digits, 8)
      return code and string.char(code & 255) or first .. digits
    end)
end

---Returns the position after the comment, literal or single slash at `position`; nil for an unterminated
---comment.
---@param text string
---@param position integer
---@return integer? next_position
---@return boolean? is_comment
local function skip_comment_or_literal(text, position)
  local first, second = byte(text, position, position + 1)
  if first == 194 then -- a UTF-8 no-break space, common in pasted text, counts as a comment
    return second == 160 and position + 2 or position + 1, second == 160
  elseif first ~= SLASH then
    local terminator_pattern = first == QUOTE and '["\\\n]' or "['\\\n]"
    while true do
      position = find(text, terminator_pattern, position + 1) or #text + 1
      if byte(text, position) ~= BACKSLASH then
        return byte(text, position) == first and position + 1 or position
      end
      position = position + 1
    end
  elseif second == STAR then
    local end_position = find(text, "*/", position + 2, true)
    return end_position and end_position + 2, true
  elseif second == SLASH then
    repeat
      position = find(text, "\n", position + 1, true) or #text + 1
    until byte(text, position - 1) ~= BACKSLASH or position > #text
    return position, true
  end
  return position + 1
end
scan.skip_comment_or_literal = skip_comment_or_literal

---Counts the newlines in `text` from position `from` up to, but not including, `to`.
---@param text string
---@param from integer
---@param to integer
---@return integer
local function count_newlines(text, from, to)
  local part = sub(text, from, to - 1)
  local count, position = 0, find(part, "\n", 1, true)
  while position do count, position = count + 1, find(part, "\n", position + 1, true) end
  return count
end
scan.count_newlines = count_newlines

---Joins continued lines and replaces each comment with a space. The following lines keep their line numbers.
---@param text string
---@return string? text nil if a comment is unterminated
function scan.remove_comments(text)
  if find(text, "\\\n", 1, true) then
    text = text:gsub("\\\n", "\r"):gsub("\r[^\n]*", function(tail)
      local joined, count = tail:gsub("\r", "")
      return joined .. ("\n"):rep(count)
    end)
  end
  if not find(text, "/", 1, true) and not find(text, "\194", 1, true) then return text end
  local parts, from, position = {}, 1, match(text, "^[^/\"'\194]*()")
  while position <= #text do
    local next_position, is_comment = skip_comment_or_literal(text, position)
    if not next_position then return nil end
    if is_comment then
      parts[#parts + 1] = sub(text, from, position - 1) .. " "
        .. ("\n"):rep(count_newlines(text, position, next_position))
      from = next_position
    end
    position = match(text, "^[^/\"'\194]*()", next_position)
  end
  return table.concat(parts) .. sub(text, from)
end

---Finds a directive that starts with a digraph or trigraph, which `find_directives` would miss.
---@param text string
---@return integer? line
---@return string? message
function scan.find_digraph_directive(text)
  for _, spelling in ipairs { "%:", "??=" } do
    local code = find(text, spelling, 1, true) and scan.remove_comments(text)
    local position = code and find(code, "%f[^\n\0][ \t]*" .. spelling:gsub("%p", "%%%0"))
    if code and position then
      return count_newlines(code, 1, position) + 1, ("write '#' in place of '%s'"):format(spelling)
    end
  end
end

local function is_at_line_start(text, position, after_leading_comment)
  local previous_byte
  repeat
    if position == after_leading_comment then return true end
    position = position - 1
    previous_byte = position > 0 and byte(text, position) or NEWLINE
  until previous_byte > 32 or previous_byte == NEWLINE
  return previous_byte == NEWLINE and (position < 2 or byte(text, position - 1) ~= BACKSLASH)
end

local function new_directive(text, from, to, line)
  local raw_text = sub(text, from + 1, to - 1)
  local newline_count = count_newlines(raw_text, 1, to)
  raw_text = scan.remove_comments(raw_text) or raw_text
  local keyword, arguments = match(newline_count > 0 and raw_text:gsub("\n", "")
    or raw_text, "^%s*([%w_]*)%s*(.*)")
  return { keyword = keyword, arguments = match(arguments, "^.*%S") or "", from = from, to = to, line = line,
    next_line = line + newline_count + 1 }
end

---Lists the directives of normalized `text`, in order.
---@param text string
---@return tycho.source.Directive[] directives
---@return integer? open_comment_line the line of an unterminated comment
function scan.find_directives(text)
  local directives, position, line, counted_position = {}, 1, 1, 1
  local from, after_leading_comment
  while true do
    position = match(text, from and "^[^/\"'\194\n]*()" or "^[^/\"'\194#]*()", position)
    local char = byte(text, position)
    if from and (not char or char == NEWLINE and byte(text, position - 1) ~= BACKSLASH) then
      local directive = new_directive(text, from, position,
        line + count_newlines(text, counted_position, from))
      directives[#directives + 1] = directive
      line, counted_position, from = directive.next_line, position + 1, nil
    elseif not char then
      return directives
    elseif char == HASH or char == NEWLINE then
      from = from or is_at_line_start(text, position, after_leading_comment) and position
      position = position + 1
    else
      local next_position, is_comment = skip_comment_or_literal(text, position)
      if not next_position then return directives, line + count_newlines(text, counted_position, position) end
      if is_comment and is_at_line_start(text, position, after_leading_comment) then
        after_leading_comment = next_position
      end
      position = next_position
    end
  end
end

---Finds the first unmatched or misplaced conditional directive, and returns it with an error message.
---@param directives tycho.source.Directive[]
---@return tycho.source.Directive? directive
---@return string? message
function scan.find_unbalanced_conditional(directives)
  local open_conditionals, has_else = {}, {}
  for _, directive in ipairs(directives) do
    local nesting_change = scan.NESTING_CHANGES[directive.keyword]
    if nesting_change == 1 then
      open_conditionals[#open_conditionals + 1] = directive
    elseif nesting_change and #open_conditionals == 0 then
      return directive, "#" .. directive.keyword .. " without #if"
    elseif nesting_change == 0 then
      if has_else[open_conditionals[#open_conditionals]] then
        return directive, "#" .. directive.keyword .. " after #else"
      end
      has_else[open_conditionals[#open_conditionals]] = directive.keyword == "else"
    elseif nesting_change then
      open_conditionals[#open_conditionals] = nil
    end
  end
  return open_conditionals[#open_conditionals], open_conditionals[1] and "unterminated #"
    .. open_conditionals[#open_conditionals].keyword
end

return scan
