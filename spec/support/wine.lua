-- Lets the specs use Linux paths and shell commands while they run in a Windows interpreter under Wine.
-- scripts/windows/run_busted.sh runs the commands.
local lfs = require "lfs"

local relay_directory = assert(os.getenv "TYCHO_RELAY", "use 'make test-windows'")
local requests = assert(io.open(relay_directory .. "/request", "r+b"))
local replies = assert(io.open(relay_directory .. "/reply", "rb"))
replies:setvbuf "no"

local get_windows_directory = lfs.currentdir

-- Wine's drive Z: is the root directory.
function lfs.currentdir() return (get_windows_directory():gsub("^Z:", ""):gsub("\\", "/")) end

local function execute(command)
  do
    local file <close> = assert(io.open(relay_directory .. "/command", "wb"))
    assert(file:write("cd '", lfs.currentdir(), "' || exit\n", command))
  end
  assert(requests:write "\n"):flush()
  local status = tonumber(replies:read(3))
  return status == 0 or nil, "exit", status
end

local function open_output(command)
  execute(("{ %s\n} >%s/output"):format(command, relay_directory))
  return io.open(relay_directory .. "/output", "rb")
end

os.execute, io.popen = execute, open_output -- luacheck: ignore 122
