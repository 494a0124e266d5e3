-- Writes and recognizes make rules that list the files which a kernel includes.
local depfile = {}

-- make has no escape for these path patterns, or none that ninja also reads.
local UNSUPPORTED_PATTERNS = {
  { "%c", "a control character" },
  { ";", "';'" },
  { "=", "'='" },
  { "\\", "a backslash" },
  { "^~", "a leading '~'" },
  { "%(.*%)$", "a final ')', which denotes an archive member" },
  { "[& ]$", "a final '&' or space" },
  { "%%.*[*?[]", "both '%' and a wildcard" },
  { "[*?[].*%%", "both '%' and a wildcard" },
}

---make unescapes '%' only in a target, and '|' only in a prerequisite.
---@param path string
---@param is_target boolean
---@return string
local function escape_path(path, is_target)
  for _, rule in ipairs(UNSUPPORTED_PATTERNS) do
    if path:find(rule[1]) then error(("make cannot name the file %q: it has %s"):format(path, rule[2]), 0) end
  end
  return (path:gsub(is_target and "[ #:*?[%%]" or "[ #:*?[|]", "\\%0"):gsub("%$", "$$"))
end

---Each include also gets an empty rule, so that deleting one does not stop make.
---@param target string
---@param input_path string
---@param files table<string, string|false> the contents of each file searched for; false if missing
---@return string
function depfile.format(target, input_path, files)
  local includes = {}
  for path, contents in pairs(files) do
    if contents and path ~= input_path then includes[#includes + 1] = path end
  end
  table.sort(includes)
  local first_prerequisite = files[input_path] and " " .. escape_path(input_path, false) or ""
  local lines, empty_rules = { escape_path(target, true) .. ":" .. first_prerequisite }, {}
  for i, path in ipairs(includes) do
    lines[i + 1], empty_rules[i] = escape_path(path, false), escape_path(path, true) .. ":\n"
  end
  return table.concat(lines, " \\\n  ") .. "\n" .. table.concat(empty_rules)
end

---@param text string
---@return string? target nil unless the text has exactly the layout that depfile.format writes
---@return string? input_path
local function parse_rule(text)
  local lines = {}
  for line in text:gmatch "([^\n]*)\n?" do lines[#lines + 1] = line:gsub(" \\$", ""):gsub("\\.", "_") end
  local include_count = #lines // 2
  if #lines % 2 == 0 then return nil end
  for i = 2, include_count + 1 do
    if not (lines[i]:find "^  %S+$" and lines[i + include_count]:find "^%S+:$") then return nil end
  end
  return lines[1]:match "^(%S+): ?(%S*)$"
end

---A depfile has no banner, so it is recognized by its layout and by its target or input.
---@param contents string the contents of an existing file
---@param rule string a rule that depfile.format returned
---@return boolean
function depfile.is_version_of(contents, rule)
  local old_target, old_input = parse_rule(contents)
  local target, input_path = parse_rule(rule)
  return old_target ~= nil and (old_target == target or old_input == input_path)
end

return depfile
