-- The executable's entry point: selects a command by program name or first argument, or else runs a script.
local paths = require "tycho.file.path"

local COMMAND_BY_PROGRAM_NAME = { preprocess_cl = "preprocess", convert_cl_structs = "structs" }
local COMMANDS = { build = true, devices = true, preprocess = true, structs = true }

---Parses a leading `--device SPEC`, which applies to every command.
---@param argv string[]
---@return integer first_index the index of the next argument
---@return string? device
local function parse_device_option(argv)
  if argv[1] == "--device" then return 3, argv[2] end
  local device = (argv[1] or ""):match "^%-%-device=(.*)$"
  return device and 2 or 1, device
end

---@param argv string[] with the program name at index 0
---@param host tycho.cli.Host
---@return integer status
return function(argv, host)
  require "tycho.core".set_standalone()
  local program_name = paths.get_name(argv[0]):gsub("%.exe$", "")
  local command, first_index, device = COMMAND_BY_PROGRAM_NAME[program_name], parse_device_option(argv)
  if not command and COMMANDS[argv[first_index]] then
    command, program_name, first_index = argv[first_index], "tycho " .. argv[first_index], first_index + 1
  end
  if not command then return require "tycho.cli.script"(argv, host) end
  if device then host.setenv("TYCHO_DEVICE", device) end
  local arguments = table.move(argv, first_index, #argv, 1, {})
  local ok, status = pcall(function() return require("tycho.cli." .. command)(arguments, program_name) end)
  if ok then return status or 0 end
  io.stderr:write(program_name, ": ", tostring(status), "\n")
  return 1
end
