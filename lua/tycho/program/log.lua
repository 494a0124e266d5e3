-- Corrects build logs. Some compilers ignore #line, and report lines of the inlined text under a placeholder
-- name.
local scan = require "tycho.source.preprocessor.scan"

local PLACEHOLDER_FILE_NAMES = { "input.cl", "<kernel>" }

---@param text string
---@return table<integer, string> locations "file:line" for each line of the text
---@return table<string, true> files
local function map_line_locations(text)
  local locations, files, line_index, line, file = {}, {}, 0, 1, nil
  for content in (text .. "\n"):gmatch "(.-)\n" do
    line_index = line_index + 1
    locations[line_index], line = file and file .. ":" .. line, line + 1
    local arguments = content:match "^%s*#%s*line%s+(%d.*)"
    if arguments then
      ---@diagnostic disable-next-line: missing-fields
      local number, name = scan.parse_line_marker { keyword = "line", arguments = arguments }
      line, file = number or line, name or file
      files[file or ""] = true
    end
  end
  return locations, files
end

---Returns `log` with its locations translated to the user's files and lines.
---@param log string
---@param text string the source that the compiler received
---@return string
return function(log, text)
  for _, name in ipairs(PLACEHOLDER_FILE_NAMES) do
    if log:find(name, 1, true) then
      local locations, files = map_line_locations(text)
      if not files[name] then
        log = log:gsub("%f[^%s\0]" .. name:gsub("%p", "%%%0") .. ":(%d+)", function(line)
          return locations[tonumber(line)]
        end)
      end
    end
  end
  return log
end
