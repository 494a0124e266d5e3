-- Replaces each #include with the file's text. The driver evaluates the conditionals, so a file is copied
-- wherever it may be needed, and an error in a possibly dead branch becomes an #error. Macros are evaluated
-- only for computed includes, include cycles and files that are included many times.
local paths = require "tycho.file.path"
local scan = require "tycho.source.preprocessor.scan"

local MAX_DEPTH, MAX_COPIES, MAX_BYTES = 200, 20000, scan.MAX_BYTES
local MAX_PATH_LENGTH, MAX_UNCHECKED_COPIES = 4096, 4
local HAS_INCLUDE = "__has_include(_?n?e?x?t?)%s*%("

local ONCE_OPERATOR = '_Pragma%s*%(%s*"%s*once%s*"%s*%)'

---Rewrites each `_Pragma("once")` that is alone on its line as `#pragma once`.
local function replace_once_operator(text)
  if not text:find("_Pragma", 1, true) then return text end
  local line_pattern = "()%f[^\n\0][ \t]*" .. ONCE_OPERATOR:gsub("%%s", "[ \t]") .. "[ \t;]*%f[\n/]"
  return (text:gsub(line_pattern, function(position)
    return (position < 3 or text:sub(position - 2, position - 2) ~= "\\") and "#pragma once "
  end))
end

local function join_path(directory, name)
  if paths.is_absolute(name) or not directory or directory == "" or directory == "." then return name end
  return directory:gsub("/$", "") .. "/" .. name:gsub("^%./+", "")
end

---Returns the macro of an include guard (#ifndef, #define, #endif) that encloses all of `text`.
local function find_guard(text, directives)
  local first, second, last = directives[1], directives[2], directives[#directives]
  local name = second and second.keyword == "define" and second.arguments:match "^([%w_]+)%s*1?$"
  if not name or name:find "^cl_" then return nil end
  local condition = first.keyword .. first.arguments:gsub("[%s()]", "")
  if condition ~= "ifndef" .. name and condition ~= "if!defined" .. name then return nil end
  local depth = 0
  for _, directive in ipairs(directives) do
    local nesting_change = scan.NESTING_CHANGES[directive.keyword]
    depth = depth + (nesting_change or 0)
    if depth == 0 and directive ~= last or depth == 1 and nesting_change == 0 then return nil end
  end
  local outside_text = scan.remove_comments(text:sub(1, first.from - 1) .. text:sub(last.to + 1))
  return outside_text and not outside_text:find "%S" and name or nil
end

---@class tycho.source.Inliner
---@field branch table the innermost branch that may be dead; `is_closed` is set at its end
---@field pending_directives table[] the directives not yet applied to the preprocessor state
---@field undefined_names table<string, boolean> names in an #undef, which are no longer include guards
---@field externally_set_names table<string, boolean> names set outside the file that they guard
---@field [string] any
local Inliner = {}
Inliner.__index = Inliner

function Inliner:read_file(path)
  if self.files[path] == nil then
    local content, message = self.options.read(path)
    self.files[path] = content or false
    self.read_errors[path] = message and not message:find "No such" and path .. ": " .. message or nil
  end
  return self.files[path]
end

---Returns one record for all the paths to a file. Two files are the same if their text is equal, and so is
---the text of the files that they include.
function Inliner:intern_file(text, directory)
  text = replace_once_operator(text)
  if text:find("_Pragma", 1, true) and (scan.remove_comments(text) or ""):find(ONCE_OPERATOR) then
    self.has_unresolved_once = true
  end
  local same_text_files = self.files_by_text[text] or {}
  self.files_by_text[text] = same_text_files
  for _, file in ipairs(same_text_files) do
    local is_same_file = true
    for name in (file.directory == directory and "" or text):gmatch 'include%s*"(.-)"' do
      is_same_file = is_same_file
        and self:read_file(join_path(directory, name)) == self:read_file(join_path(file.directory, name))
    end
    if is_same_file then return file end
  end
  local directives, open_comment_line = scan.find_directives(text)
  same_text_files[#same_text_files + 1] = { text = text, directory = directory, directives = directives,
    open_comment_line = open_comment_line, guard = find_guard(text, directives), copy_count = 0,
    active_count = 0 }
  return same_text_files[#same_text_files]
end

---Returns the record of the included file at `path`, or a table with `error_message` and `error_line`.
function Inliner:open_file(path, directory)
  local text, message, line = scan.normalize_text(self.files[path])
  local file = text and self:intern_file(text, directory)
  if file then
    local unbalanced, unbalanced_message = scan.find_unbalanced_conditional(file.directives)
    line = file.open_comment_line or unbalanced and unbalanced.line
    message = file.open_comment_line and "unterminated comment" or unbalanced_message
    if not message then line, message = scan.find_digraph_directive(file.text) end
  end
  self.files_by_path[path] = message and { error_message = message, error_line = line } or file
  return self.files_by_path[path]
end

---Resolves `header`, a `"name"` or `<name>` included from `location`. Returns its path and the index of its
---include directory, or nil and an error message.
function Inliner:resolve_header(header, location, is_include_next)
  local name, directories, tried_paths = header:sub(2, -2), self.options.include or {}, {}
  local first_index = is_include_next and location.directory_index + 1 or header:find '^"' and 0 or 1
  for index = first_index, math.max(#directories, 1) do
    if directories[index] or index == 0 or paths.is_absolute(name) then
      local path = join_path(directories[index] or location.directory, name)
      if self:read_file(path) then return path, index end
      tried_paths[#tried_paths + 1] = self.read_errors[path] or path
      if paths.is_absolute(name) then break end
    end
  end
  return nil, ("include %s not found (%s)%s"):format(header,
    tried_paths[1] and "tried " .. table.concat(tried_paths, ", ")
      or "there is no include directory to search",
    name:find "\\" and "; write / between directories" or "")
end

function Inliner:emit(text)
  self.output[#self.output + 1], self.byte_count = text, self.byte_count + #text
end

function Inliner:emit_line_marker(location, line)
  self.marker_count = self.marker_count + 1
  self:emit(("#line %d %s\n"):format(line + location.line_offset, scan.quote_string(location.name)))
end

---Returns the preprocessor state at the current position, after applying the pending directives.
function Inliner:get_state()
  self.state = self.state or require "tycho.source.preprocessor.state".new()
  -- The driver reports invalid directives, so errors are ignored here.
  for _, directive in ipairs(self.pending_directives) do scan.try(self.state.apply, self.state, directive) end
  self.pending_directives = {}
  return self.state
end

---Tracks the nesting of conditionals. Returns true if a #line marker must follow `directive`. An include
---guard opens no branch, since the guarded text is read only once.
function Inliner:track_directive(directive, is_guard)
  local nesting_change, frames = scan.NESTING_CHANGES[directive.keyword], self.frames
  self.pending_directives[#self.pending_directives + 1] = directive
  if nesting_change == 1 then
    frames[#frames + 1] = { outer_branch = self.branch, marker_count = self.marker_count }
    self.branch = is_guard and self.branch or {}
  elseif nesting_change then
    local frame = frames[#frames]
    self.branch.is_closed = self.branch ~= frame.outer_branch
    self.branch = nesting_change == 0 and {} or table.remove(frames).outer_branch
    return frame.marker_count ~= self.marker_count -- the driver may have skipped a #line marker
  end
end

function Inliner:emit_directive(keyword, arguments, is_guard)
  self:emit("#" .. keyword .. " " .. arguments .. "\n")
  self:track_directive({ keyword = keyword, arguments = arguments }, is_guard)
end

local function raise_error(location, line, message)
  error(("%s:%d: %s"):format(location.name, line + location.line_offset, message), 0)
end

function Inliner:report_error(location, line, message)
  local is_live = self.branch == self.root_branch
  if self.state then is_live = self:get_state().live == true end
  if is_live then raise_error(location, line, message) end
  self:emit_line_marker(location, line)
  self:emit("#error " .. message:gsub("%c", " "):gsub("/%*", "/ *") .. ".\n")
end

function Inliner:inline_include(directive, location)
  local header, line = scan.match_header_name(directive.arguments), directive.line
  if not header then
    local ok, result = scan.try(self:get_state().expand_header_name, self.state, directive.arguments)
    if not ok then return self:report_error(location, line, result) end
    header = result
  end
  if #header > MAX_PATH_LENGTH then
    return self:report_error(location, line,
      ("an include's name has more than %d characters"):format(MAX_PATH_LENGTH))
  end
  local path, index = self:resolve_header(header, location, directive.keyword == "include_next")
  if not path then return self:report_error(location, line, index) end
  local included_location = { name = path, directory = paths.get_prefix(path), line_offset = 0,
    directory_index = index, depth = location.depth + 1 }
  local file = self.files_by_path[path] or self:open_file(path, included_location.directory)
  if file.error_message then
    return self:report_error(included_location, file.error_line, file.error_message)
  end
  local is_included = file.included_in_branch and not file.included_in_branch.is_closed
  if is_included and not self.undefined_names[file.guard] then return end
  local is_repeated = file.active_count > 0 or file.copy_count >= MAX_UNCHECKED_COPIES
  if is_repeated and self:get_state().live == false then
    return self:report_error(location, line,
      "include " .. header .. " was not inlined, because its branch was assumed to be dead")
  elseif self.has_unresolved_once and file.copy_count > 0 and not file.guard and not file.once_macro then
    return self:report_error(location, line, "include " .. header
      .. ' is repeated, and a _Pragma("once") in a macro or beside other code may apply; write #pragma once')
  elseif included_location.depth > MAX_DEPTH then
    return self:report_error(location, line, ("includes nest more than %d deep"):format(MAX_DEPTH))
  elseif self.copy_count >= MAX_COPIES or self.byte_count + #file.text > MAX_BYTES then
    raise_error(location, line,
      ("includes total more than %d files or %d MiB"):format(MAX_COPIES, MAX_BYTES >> 20))
  end
  local once_macro = file.once_macro
  if once_macro then self:emit_directive("ifndef", once_macro, file.directives[1].arguments == "once") end
  self:copy_file(file, included_location)
  if once_macro then self:emit_directive("endif", "") end
end

---In a branch that the driver may skip, defines a macro that tells later copies of `file` whether this copy
---was compiled.
function Inliner:apply_pragma_once(file)
  file.included_in_branch = self.branch
  if self.branch == self.root_branch then return end
  file.once_macro = file.once_macro or ("TYCHO_ONCE_%d_%d"):format(#file.text, self.copy_count)
  self:emit_directive("define", file.once_macro)
end

---Replaces each __has_include with 1 or 0. The driver would search other directories, whose files the cache
---does not track, so a form that cannot be resolved here is turned into a compile error.
function Inliner:resolve_has_include(directive, location)
  local is_define = directive.keyword == "define"
  -- A definition of __has_include itself is a fallback for older compilers, and is kept.
  if is_define and directive.arguments:find "^__has_include" then return directive.arguments end
  local literal_pattern = HAS_INCLUDE .. '%s*(["<][^"<>]*[">])%s*%)'
  local arguments = directive.arguments:gsub(literal_pattern, function(suffix, header)
    return self:resolve_header(header, location, suffix == "_next") and "1" or "0"
  end)
  arguments = arguments:gsub(HAS_INCLUDE .. "([%w_%s]*)%)", function(suffix, macro)
    if is_define then return nil end
    local ok, header = scan.try(self:get_state().expand_header_name, self.state, macro)
    return ok and (self:resolve_header(header, location, suffix == "_next") and "1" or "0")
  end)
  return (arguments:gsub(HAS_INCLUDE, "__has_include_needs_a_plain_name("))
end

---Rewrites a directive that must not reach the driver unchanged. Returns false for any other directive.
function Inliner:replace_directive(directive, file, location)
  local keyword, arguments = directive.keyword, directive.arguments
  if keyword == "include" or keyword == "include_next" then
    self:inline_include(directive, location)
  elseif keyword == "import" then
    self:report_error(location, directive.line, "#import is not OpenCL C; use #include")
  elseif keyword == "pragma" and arguments == "once" then
    self:apply_pragma_once(file)
  elseif (keyword == "if" or keyword == "elif" or keyword == "define") and arguments:find(HAS_INCLUDE) then
    self:emit_directive(keyword, self:resolve_has_include(directive, location))
  else
    return false
  end
  return true
end

---Tracks include guards and #line markers for a directive that is copied unchanged. Returns true if a #line
---marker must follow `directive`.
function Inliner:track_retained_directive(directive, file, location)
  local keyword, guard = directive.keyword, file.guard
  local is_guard = guard and directive == file.directives[1]
  if is_guard then
    file.included_in_branch = self.branch
  elseif keyword == "define" or keyword == "undef" then
    local name = directive.arguments:match "^[%w_]*"
    self.undefined_names[name] = self.undefined_names[name] or keyword == "undef"
    self.externally_set_names[name] = self.externally_set_names[name] or name ~= guard or keyword == "undef"
  elseif self.branch == location.branch then
    local line, name = scan.parse_line_marker(directive)
    if line then location.line_offset, location.name = line - directive.next_line, name or location.name end
  end
  return self:track_directive(directive, is_guard and not self.externally_set_names[guard])
end

---Copies `file` to the output. A guarded file is not copied again until the branch that included it ends.
function Inliner:copy_file(file, location)
  local text, from = file.text, 1
  self.copy_count = self.copy_count + 1
  file.copy_count, file.active_count = file.copy_count + 1, file.active_count + 1
  location.branch = self.branch
  self:emit_line_marker(location, 1)
  for _, directive in ipairs(file.directives) do
    self:emit(text:sub(from, directive.from - 1))
    from = directive.to + 1
    local needs_marker = self:replace_directive(directive, file, location)
    if not needs_marker then
      self:emit(text:sub(directive.from, directive.to))
      needs_marker = self:track_retained_directive(directive, file, location)
    end
    if needs_marker then self:emit_line_marker(location, directive.next_line) end
  end
  self:emit(text:sub(from))
  file.active_count = file.active_count - 1
end

---@param sources tycho.source.Chunk[] with normalized text
---@param options tycho.source.InlineOptions
---@param files table<string, string|false> receives every path that was tried
---@return string
return function(sources, options, files)
  local root_branch = {}
  local inliner = setmetatable({ options = options, files = files, output = {}, byte_count = 0,
    copy_count = 0, marker_count = 0, files_by_text = {}, read_errors = {}, pending_directives = {},
    frames = {}, root_branch = root_branch, branch = root_branch, undefined_names = {},
    externally_set_names = {}, files_by_path = {} }, Inliner)
  local locations, directives, directive_locations = {}, {}, {} -- a conditional may span chunks
  for i, source in ipairs(sources) do
    local file = inliner:intern_file(source.text, source.directory)
    locations[i] = { name = source.name, directory = source.directory, line_offset = source.line - 1,
      directory_index = 0, depth = 0, file = file }
    if file.open_comment_line then
      raise_error(locations[i], file.open_comment_line, "unterminated comment")
    end
    for _, directive in ipairs(file.directives) do
      directives[#directives + 1], directive_locations[directive] = directive, locations[i]
    end
  end
  local unbalanced, message = scan.find_unbalanced_conditional(directives)
  if unbalanced then raise_error(directive_locations[unbalanced], unbalanced.line, message) end
  for _, location in ipairs(locations) do inliner:copy_file(location.file, location) end
  return table.concat(inliner.output)
end
