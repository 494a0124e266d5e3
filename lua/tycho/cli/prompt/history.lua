-- The prompt's history file. Each line is appended immediately, so a crash loses none, and concurrent prompts
-- can share the file.
local core = require "tycho.core"
local paths = require "tycho.file.path"

local MAX_LINE_COUNT = 1000

---@return string? directory
local function get_state_directory()
  return paths.get_user_directory("XDG_STATE_HOME", ".local/state", "state")
end

---Loads the saved lines into `editor`. If the file cannot be read or written, the history is not saved.
---@param editor tycho.cli.Editor
---@return fun(line: string) add_to_history
return function(editor)
  local directory = get_state_directory()
  local path = directory and pcall(core.make_directory, directory) and directory .. "/history"
  local lines = {}
  for line in (path and core.read_file(path) or ""):gmatch "[^\n]+" do
    lines[#lines + 1] = line
  end
  local first_index = math.max(#lines - MAX_LINE_COUNT + 1, 1)
  for i = first_index, #lines do
    editor:add_history(lines[i])
  end
  if first_index > MAX_LINE_COUNT then
    pcall(core.write_file, path, table.concat(lines, "\n", first_index), "\n")
  end
  return function(line)
    editor:add_history(line)
    local file <close> = path and io.open(path, "a") or nil
    if file then file:write(line, "\n") end
  end
end
