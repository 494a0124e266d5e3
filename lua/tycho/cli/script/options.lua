-- The options for running a script. They follow the `lua` program's rules, which argparse cannot express:
-- they end at the script's name, and -e and -l keep their order.

local options = {}

options.HELP = [=[
Usage: tycho [options] [script.lua [arguments]]
       tycho [--device SPEC] COMMAND [--help]

Run a Lua script that uses OpenCL. With no script, start a prompt with cl and ctx ready.

Options:
  --device SPEC   Use this device by default: gpu, cpu, a number from 'tycho devices' or part of a name.
  --watch         Run again whenever the script, a module or a kernel file changes.
  --check         Run under Oclgrind, and report out-of-bounds accesses and data races.
  --profile       Print the device time of each kernel and transfer.
  --trace FILE    Write a timeline in the Chrome trace format.
  -e CODE         Run CODE.
  -l [NAME=]MOD   Require MOD into a global.
  -i              Start the prompt after the script.
  -E              Ignore LUA_INIT.
  -W              Turn Lua's warnings on.
  -               Run standard input.
  --              End the options.
  -v, --version   Print the version.
  -h, --help      Print this help.

Commands:
  devices         List the OpenCL devices.
  build           Compile kernel files, and print the log and each kernel's signature.
  preprocess      Write a kernel file and its includes as one file.
  structs         Write a kernel file's structs in C, C# or Lua.
]=]

local FLAGS = {
  ["-E"] = "ignore_init",
  ["-W"] = "warnings",
  ["-i"] = "prompt",
  ["-v"] = "version",
  ["--version"] = "version",
  ["-h"] = "help",
  ["--help"] = "help",
  ["--profile"] = "profile",
  ["--watch"] = "watch",
  ["--check"] = "check",
}
local VALUE_OPTIONS = { ["--device"] = "device", ["--trace"] = "trace", ["-e"] = "steps", ["-l"] = "steps" }

---@class tycho.cli.Options
---@field steps string[][] each -e and -l, with its value
---@field script_index integer the index of the script's name in argv, even if there is none
---@field path? string the script's file
---@field reads_stdin boolean whether the script comes from standard input
---@field [string] any the flags and values

---@param argument string
---@return string flag
---@return string? value
local function split_option(argument)
  local flag, value = argument:match "^(%-[el])(.+)$"
  if not flag then
    flag, value = argument:match "^(%-%-[^=]+)=(.*)$"
  end
  return flag or argument, value
end

---@param settings tycho.cli.Options
---@param argv string[]
---@param is_interactive boolean
local function choose_input(settings, argv, is_interactive)
  local name = argv[settings.script_index]
  local has_no_action = not (name or settings.steps[1] or settings.version or settings.prompt)
  settings.reads_stdin = name == "-" and argv[settings.script_index - 1] ~= "--" or has_no_action
    and not is_interactive
  settings.path = not settings.reads_stdin and name or nil
  settings.prompt = settings.prompt or has_no_action and is_interactive
end

---@param argv string[]
---@param is_interactive boolean whether standard input is a terminal
---@return tycho.cli.Options?
---@return string? error_message
function options.parse(argv, is_interactive)
  local settings = { steps = {} } ---@type table<string, any>
  local i = 1
  while argv[i] and argv[i]:find "^%-." and argv[i] ~= "--" do
    local flag, value = split_option(argv[i])
    if FLAGS[flag] and not value then
      settings[FLAGS[flag]] = true
    elseif VALUE_OPTIONS[flag] then
      if not value then
        i, value = i + 1, argv[i + 1]
      end
      local is_step = VALUE_OPTIONS[flag] == "steps"
      if not value or value == "" and not is_step then return nil, ("'%s' needs an argument"):format(flag) end
      if is_step then
        table.insert(settings.steps, { flag, value })
      else
        settings[VALUE_OPTIONS[flag]] = value
      end
    else
      return nil, ("unrecognized option '%s'"):format(argv[i])
    end
    i = i + 1
  end
  settings.script_index = argv[i] == "--" and i + 1 or i
  choose_input(settings, argv, is_interactive)
  if settings.watch and not settings.help and (settings.prompt or not settings.path) then
    return nil, "'--watch' needs a script file, and no prompt"
  end
  return settings
end

return options
