-- Runs scripts as the `lua` program does.
local call_user_code = require "tycho.cli.script.call"
local cl = require "tycho"
local options = require "tycho.cli.script.options"

---@param flag string
---@param value string
local function run_step(flag, value)
  if flag == "-e" then return call_user_code(load(value, "=(command line)", "t", _G)) end
  local name, module = value:match "^(.-)=(.*)$"
  return call_user_code(function() _G[name or value] = _G.require(module or value) end)
end

local function run_init()
  local init = os.getenv("LUA_INIT_5_" .. _VERSION:match "%d+$") or os.getenv "LUA_INIT"
  if not init then return true end
  if init:find "^@" then return call_user_code(loadfile(init:sub(2))) end
  return call_user_code(load(init, "=LUA_INIT"))
end

---@param path string? nil for standard input
---@param ... string
local function run_file(path, ...)
  local chunk, error_message = loadfile(path)
  local may_be_command = path and path:find "^%a+$" and (error_message or ""):find "^cannot open"
  if not chunk then
    return call_user_code(nil, may_be_command and error_message .. "\nTry 'tycho --help'." or error_message)
  end
  return call_user_code(chunk, ...)
end

---@param settings tycho.cli.Options
---@param argv string[]
---@param host tycho.cli.Host
---@return boolean is_success
local function run_inputs(settings, argv, host)
  if not (settings.ignore_init or run_init()) then return false end
  for _, step in ipairs(settings.steps) do
    if not run_step(step[1], step[2]) then return false end
  end
  local ok = not (settings.path or settings.reads_stdin)
    or run_file(settings.path, table.unpack(argv, settings.script_index + 1))
  if settings.prompt then ok = require "tycho.cli.prompt"(host) end
  return ok and call_user_code(function() return cl.poll() > 0 and require "tycho.core".drain_watchers() end)
end

---Starts a profile, and returns the function that stops and reports it. os.exit also calls that function.
---@param settings tycho.cli.Options
---@return fun(): boolean
local function start_profile(settings)
  local profile, exit = cl.profile(), os.exit
  local function report_profile()
    return call_user_code(function()
      profile:stop()
      io.stdout:flush()
      if settings.profile then io.stderr:write(tostring(profile), "\n") end
      if settings.trace then profile:save_trace(settings.trace) end
    end)
  end
  rawset(os, "exit", function(status, close) exit(report_profile() and (status == nil or status), close) end)
  return report_profile
end

---Under --watch or --check, this process only supervises a child process with the same arguments.
---@param settings tycho.cli.Options
---@param argv string[]
---@param host tycho.cli.Host
---@return integer? status nil in the process that runs the script
local function supervise(settings, argv, host)
  local modes = {}
  for _, name in ipairs { "watch", "check" } do
    local variable = "TYCHO_UNDER_" .. name:upper()
    if settings[name] then modes[variable] = require("tycho.cli." .. name) end
    if settings[name] and not os.getenv(variable) then
      host.setenv(variable, "1")
      return modes[variable].supervise({ host.get_executable_path(), table.unpack(argv) }, host, settings)
    end
  end
  for variable, mode in pairs(modes) do
    host.setenv(variable, nil)
    mode.prepare_child(host)
  end
end

---@param argv string[]
---@param host tycho.cli.Host
---@return integer status
return function(argv, host)
  local settings, error_message = options.parse(argv, host.is_interactive)
  if not settings then
    io.stderr:write("tycho: ", error_message, "\nTry 'tycho --help'.\n")
    return 1
  end
  if settings.help then return io.stdout:write(options.HELP) and 0 or 1 end
  if settings.trace and not require("tycho.file.overwrite").may_write_trace(settings.trace) then
    io.stderr:write(("tycho: '--trace' would replace '%s', which is not a trace; "):format(settings.trace),
      "the usage is tycho --trace FILE script.lua\n")
    return 1
  end
  if settings.device then host.setenv("TYCHO_DEVICE", settings.device) end
  local status = supervise(settings, argv, host)
  if status then return status end

  _G.arg = table.move(argv, 0, #argv, argv[settings.script_index] and -settings.script_index or 0, {})
  if settings.version then print(("Tycho %s (%s)"):format(cl.version, _VERSION)) end
  if settings.warnings then warn "@on" end
  local report_profile = (settings.profile or settings.trace) and start_profile(settings)
  host.catch_interrupt()
  local ok = run_inputs(settings, argv, host)
  -- A profile report waits for the device, so it is skipped after Ctrl-C.
  if report_profile and (ok or not host.was_interrupted()) then ok = report_profile() and ok end
  return ok and 0 or 1
end
