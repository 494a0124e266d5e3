-- Parses the options of tycho structs. Command-line flags override the configuration file.
local argparse = require "argparse"
local config = require "tycho.cli.structs.config"
local core = require "tycho.core"
local input = require "tycho.cli.preprocess.input"
local paths = require "tycho.file.path"

---@class tycho.structs.Settings
---@field inputs string[]
---@field include string[]
---@field define string[]
---@field undefine string[]
---@field lang "csharp"|"c"|"lua"
---@field output_directory? string nil for standard output
---@field file_name string the name of the output file, if all types go to one file
---@field single_file boolean
---@field namespace? string
---@field pack? integer
---@field unsafe_vectors? boolean
---@field confirm? boolean
---@field mappings table<string, { cs: string, import: string?, size: integer? }>

local EXTENSIONS = { csharp = ".cs", c = ".h", lua = ".lua" }
local LANGUAGES = { [".cs"] = "csharp", [".h"] = "c", [".hpp"] = "c", [".lua"] = "lua" }

local function make_converter(key)
  local rule = config.rules[key]
  return function(value) return rule[2](value), ("%s must be %s, got '%s'"):format(key, rule[1], value) end
end

local function parse_arguments(argv, program_name)
  local parser = argparse(program_name,
    "Generate C#, C or LuaLS declarations of OpenCL C structs, with the device's sizes and offsets.")
  parser:argument("INPUT", "Short for --input."):args "?"
  parser:argument("FOLDER", "Short for --output."):args "?"
  parser:argument("NAMESPACE", "Short for --namespace."):args "?":convert(make_converter "namespace")
  parser:option("-i --input", "The OpenCL C file, or - for standard input."):argname "FILE"
  parser:option("-o --output", "A .cs, .h or .lua file, or a directory; else standard output."):argname "PATH"
  parser:option("-n --namespace", "The namespace for C#, or the prefix of LuaLS classes."):argname "NS"
    :convert(make_converter "namespace")
  parser:option("--lang", "csharp (the default), c or lua."):argname "NAME":convert(make_converter "lang")
  parser:option("--pack", "The Pack of C# structs; no offset changes."):argname "N"
    :convert(make_converter "pack")
  parser:flag("--unsafe-vectors", "Write a vector as the fields name_x, name_y, ... in C#.")
  parser:option("-c --config", "A YAML or JSON file of settings, which flags override."):argname "FILE"
  parser:flag("--confirm", "Have the default device confirm every size and offset.")
  input.add_options(parser)
  parser:option("-U --undefine", "Undefine a macro, such as one of the compiler's."):argname "NAME":count "*"
  local flags = parser:parse(argv)
  for _, pair in ipairs { { "INPUT", "input" }, { "FOLDER", "output" }, { "NAMESPACE", "namespace" } } do
    if flags[pair[1]] and flags[pair[2]] then
      parser:error(("give %s or --%s, not both"):format(pair[1], pair[2]))
    end
    flags[pair[2]] = flags[pair[2]] or flags[pair[1]]
  end
  if not (flags.input or flags.config) then parser:error "give an input file or --config" end
  return flags
end

---Resolves the paths in `file_settings` against the directory of `path`, unless the first input exists only
---relative to the working directory.
local function resolve_config_paths(file_settings, path)
  local directory, first = paths.get_prefix(path) or "", file_settings.input and file_settings.input[1]
  if first and not core.read_file(directory .. first) and core.read_file(first)
    and not paths.is_absolute(first) then
    return
  end
  local function resolve_path(name)
    return name and (paths.is_absolute(name) and name or directory .. name)
  end
  for _, list in ipairs { file_settings.input or {}, file_settings.include or {} } do
    for i, name in ipairs(list) do list[i] = resolve_path(name) end
  end
  file_settings.output, file_settings["output.folder"] =
    resolve_path(file_settings.output), resolve_path(file_settings["output.folder"])
end

local function append_list(first, second) return table.move(second, 1, #second, #first + 1, first) end

---@param argv string[]
---@param program_name string
---@return tycho.structs.Settings
return function(argv, program_name)
  local flags = parse_arguments(argv, program_name)
  local file_settings = flags.config
    and config.parse(input.read(flags.config), flags.config) or { mappings = {} }
  file_settings["output.folder"] = file_settings["output.folder"] or file_settings["output.file_name"] and "."
  if flags.config then resolve_config_paths(file_settings, flags.config) end
  local inputs = flags.input and { flags.input } or file_settings.input or {}
  if not inputs[1] then error(flags.config .. ":1: there is no 'input', here or on the command line", 0) end
  local output = flags.output or file_settings.output
  local file_lang = output and LANGUAGES[output:match "%.%a+$"]
  output = output or file_settings["output.folder"]
  local lang = flags.lang or file_settings.lang or file_lang or "csharp"
  local directory, file_name = output ~= "-" and output or nil, file_settings["output.file_name"]
  if file_lang then directory, file_name = paths.get_directory(output) or ".", paths.get_name(output) end
  file_name = file_name or paths.get_name(inputs[1]):gsub("%.[^.]*$", ""):gsub("^%-$", "structs")
    .. EXTENSIONS[lang]
  return {
    inputs = inputs, lang = lang, output_directory = directory, file_name = file_name,
    single_file = file_lang ~= nil or not directory or file_settings["output.single_file"] or false,
    include = append_list(flags.include, file_settings.include or {}),
    define = append_list(file_settings.define or {}, flags.define),
    undefine = flags.undefine, namespace = flags.namespace or file_settings.namespace,
    pack = flags.pack or file_settings.pack,
    unsafe_vectors = flags.unsafe_vectors or file_settings.unsafe_vectors, confirm = flags.confirm,
    mappings = file_settings.mappings,
  }
end
