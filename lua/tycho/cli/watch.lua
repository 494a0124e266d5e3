-- tycho --watch: each run is a new process, which reports the path and content hash of each file that it
-- reads. Comparing contents works with every editor and file system, and detects an edit made during the run.
local child = require "tycho.cli.script.child"
local cl = require "tycho"
local core = require "tycho.core"

local watch = {}

local DESCRIPTOR, POLL_INTERVAL_SECONDS, DEBOUNCE_SECONDS = 200, 0.1, 0.05

---@param contents string|false|nil
local function hash_contents(contents) return contents and core.compute_hash(contents) or "absent" end

---@param files table<string, string> content hashes by path
---@return string? path
local function find_change(files)
  for path, recorded_hash in pairs(files) do
    if hash_contents(core.read_file(path)) ~= recorded_hash then return path end
  end
end

---@param format string
---@param ... any
local function print_status(format, ...) io.stderr:write("[watch] ", format:format(...), "\n") end

---@param command string[]
---@param host tycho.cli.Host
---@param script string
---@return string changed_path
local function run_until_change(command, host, script)
  local files, start_time, next_poll_time = { [script] = hash_contents(core.read_file(script)) }, cl.now(), 0
  local changed_path, previous_change
  local function handle_record(record)
    local recorded_hash, path = record:match "^(%w+) (.*)$"
    if path then files[path] = recorded_hash end
  end
  -- A change must persist for two polls, because a script that writes a kernel file reports the new contents
  -- only when it builds the file.
  local function has_changed()
    if cl.now() < next_poll_time then return false end
    local path = find_change(files)
    changed_path, previous_change, next_poll_time = previous_change
      and path, path, cl.now() + POLL_INTERVAL_SECONDS
    return changed_path ~= nil
  end
  local channel = { descriptor = DESCRIPTOR, terminator = "\0", on_record = handle_record }
  local status, signal = child.run(host, command, channel, has_changed)
  if status then
    local outcome = signal and "crashed (" .. signal .. ")" or status == 0 and "finished" or "failed"
    print_status("%s after %.2f s; waiting for a change (Ctrl-C ends)", outcome, cl.now() - start_time)
  end
  while not changed_path do
    host.sleep(POLL_INTERVAL_SECONDS)
    changed_path = find_change(files)
  end
  return changed_path
end

---@param command string[] the command that runs the script
---@param host tycho.cli.Host
---@param settings tycho.cli.Options
---@return integer status
function watch.supervise(command, host, settings)
  local script = settings.path --[[@as string]]
  local contents, error_message = core.read_file(script)
  if not contents then
    io.stderr:write(("tycho: cannot watch %s: %s\n"):format(script, error_message))
    return 1
  end
  host.catch_interrupt()
  local _, error_value = pcall(function()
    while true do
      print_status("%s changed", run_until_change(command, host, script))
      -- Waits before the restart, because an editor may save a file in several writes.
      host.sleep(DEBOUNCE_SECONDS)
    end
  end)
  if not host.was_interrupted() then error(error_value, 0) end
  return 1
end

---Tracks every path that `require` tries, so that the creation of a missing module is detected.
---@param track_file fun(path: string): boolean
local function watch_modules(track_file)
  table.insert(package.searchers, 2, function(name)
    local file = name:gsub("%.", "/")
    for template in package.path:gmatch "[^;]+" do
      if track_file((template:gsub("%?", function() return file end))) then break end
    end
  end)
end

---Sets up the child process that runs the script under --watch.
function watch.prepare_child()
  local pipe = assert(io.open(os.getenv("TYCHO_PIPE_" .. DESCRIPTOR) or ("/dev/fd/" .. DESCRIPTOR), "wb"))
  local function report_file(path, contents) pipe:write(hash_contents(contents), " ", path, "\0"):flush() end
  local function track_file(path)
    local contents = core.read_file(path)
    report_file(path, contents)
    return contents ~= nil
  end
  require "tycho.file.locate".on_file = report_file
  watch_modules(track_file)
  for _, name in ipairs { "dofile", "loadfile" } do
    local original = _G[name]
    _G[name] = function(path, ...)
      if type(path) == "string" then track_file(path) end
      return original(path, ...)
    end
  end
  -- Line buffering keeps the script's output from being lost in a crash or a restart. Windows has none.
  io.stdout:setvbuf(core.is_windows() and "no" or "line")
end

return watch
