-- Concatenates the defines and source chunks, with their includes inlined, into the text that the driver
-- compiles.
local scan = require "tycho.source.preprocessor.scan"

---@class tycho.source.Chunk
---@field text string
---@field name string the file name in error messages
---@field line? integer the line number of the chunk's first line
---@field directory? string the first directory searched for quoted includes
---@field path? string set if the chunk is a file

---@class tycho.source.InlineOptions
---@field include? string[]
---@field define? string[][] pairs of name and value
---@field read fun(path: string): string?, string?

-- Patterns for text that may be an include-related directive, even one split over two lines. Each key is a
-- plain substring that is searched for first, which is faster.
local INCLUDE_PATTERNS = { include = "", import = "import%f[%W]", once = "pragma%s+once",
  ["\\\n"] = "%l\\\n[%l\\]" }

local function format_define(name, value)
  if not (name:find "^[%a_][%w_]*$" or name:find "^[%a_][%w_]*%([%w_,. ]*%)$") then
    error(("<define>:1: %s is not a macro name"):format(scan.quote_string(name)), 0)
  end
  if value:find "[%c/\\]" then
    local normalized, message = scan.normalize_text(value)
    value = normalized and scan.remove_comments(normalized:sub(1, -2))
    if not value then error(("<define>:1: in %s: %s"):format(name, message or "unterminated comment"), 0) end
    value = value:gsub("\n", " "):gsub("\\%s*$", "\\/**/")
  end
  return "#define " .. name .. " " .. value .. "\n"
end

---@param chunks tycho.source.Chunk[]
---@param options tycho.source.InlineOptions
---@return { text: string, files: table<string, string|false> }
return function(chunks, options)
  local sources, files, has_includes = {}, {}, false
  if options.define and options.define[1] then
    local lines = {}
    for i, pair in ipairs(options.define) do lines[i] = format_define(pair[1], pair[2]) end
    sources[1] = { text = table.concat(lines), name = "<define>", line = 1 }
  end
  for _, chunk in ipairs(chunks) do
    local text, message, line = scan.normalize_text(chunk.text)
    if text then line, message = scan.find_digraph_directive(text) end
    if message or not text then
      error(("%s:%d: %s"):format(chunk.name, (chunk.line or 1) + line - 1, message), 0)
    end
    if chunk.path then files[chunk.path] = chunk.text end
    sources[#sources + 1] = { text = text, name = chunk.name, line = chunk.line
      or 1, directory = chunk.directory,
      path = chunk.path }
    for substring, pattern in pairs(INCLUDE_PATTERNS) do
      has_includes = has_includes or text:find(substring, 1, true) ~= nil and text:find(pattern) ~= nil
    end
    -- An unterminated comment would hide the next chunk's #line marker. In the last chunk, the driver reports
    -- it.
    has_includes = has_includes or chunk ~= chunks[#chunks] and text:find("/*", 1, true) ~= nil
  end
  if has_includes then
    return { text = require "tycho.source.preprocessor.includes" (sources, options, files), files = files }
  end
  local parts = {}
  for i, source in ipairs(sources) do
    parts[i] = ("#line %d %s\n"):format(source.line, scan.quote_string(source.name)) .. source.text
  end
  return { text = table.concat(parts), files = files }
end
