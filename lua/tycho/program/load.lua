-- Creates programs from strings, files and binaries.
local background = require "tycho.program.background"
local check = require "tycho.check"
local core = require "tycho.core"
local locate = require "tycho.file.locate"
local parse_options = require "tycho.program.options"
local version = require "tycho.program.version"

local load = {}

---Returns the line of `script` where `text` starts: its last occurrence before `call_line`, else its first.
---@param script string
---@param text string
---@param call_line integer
---@return integer?
local function find_line(script, text, call_line)
  local line, counted_position, found_line = 1, 1, nil
  local position = text ~= "" and script:find(text, 1, true)
  while position do
    line = line + select(2, script:sub(counted_position, position - 1):gsub("\n", ""))
    counted_position = position
    if found_line and line > call_line then break end
    found_line, position = line, script:find(text, position + #text, true)
  end
  return found_line
end

---Parses `options`. A relative include directory is searched under `directory`, then under the working
---directory.
---@param options any
---@param directory string
local function resolve_settings(options, directory)
  local settings, directories = parse_options(options), {}
  for _, path in ipairs(settings.include) do
    directories[#directories + 1] = locate.resolve_path(directory,
      check.expect_string(path, "each of 'include'"))
    directories[#directories + 1] = directories[#directories] ~= path and path or nil
  end
  settings.include = directories
  return settings
end

---@param ctx tycho.Context
---@param inputs tycho.program.BuildInputs
---@return tycho.Program
local function create_program(ctx, inputs)
  if core.is_precompiling() then return require "tycho.program.precompile".find_program(ctx, inputs) end
  local build <close>, state = version.build(ctx, inputs)
  local program = core.new_program(build, state)
  if inputs.settings.is_indirect then require "tycho.program.guard".attach(program) end
  return program
end

---@param ctx tycho.Context
---@param source string|string[]
---@param options? tycho.ProgramOptions
---@return fun(): tycho.Program
local function prepare_from_strings(ctx, source, options)
  check.expect_object(ctx, "context")
  local texts = check.expect_string_list(source, "the source")
  if not texts[1] then check.raise_error "the source is an empty list" end
  local path, display_name, call_line = core.get_caller()
  local script = (path and core.read_file(path) or ""):gsub("\r\n", "\n")
  local chunks = {}
  for i, text in ipairs(texts) do
    local line = find_line(script, text, call_line or 0)
    local name = line and path
      or ("%s:%d: source%s"):format(display_name or "?", call_line or 0, texts[2] and " " .. i or "")
    chunks[i] = { text = text, name = name, line = line or 1, directory = locate.get_directory(path) }
  end
  local inputs = { chunks = chunks, settings = resolve_settings(options, locate.get_directory(path)) }
  return function() return create_program(ctx, inputs) end
end

---@param ctx tycho.Context
---@param path string
---@param options? tycho.ProgramOptions
---@return fun(): tycho.Program
local function prepare_from_file(ctx, path, options)
  check.expect_object(ctx, "context")
  local directory = locate.get_directory((core.get_caller()))
  local _, resolved_path = locate.read(path, true)
  local chunk = { path = resolved_path, name = resolved_path,
    directory = locate.get_directory(resolved_path) }
  local inputs = { chunks = { chunk }, settings = resolve_settings(options, directory) }
  return function() return create_program(ctx, inputs) end
end

---Builds source that the library generated, and that therefore has no location in a script. The context
---caches the program, so it belongs to no scope.
---@param ctx tycho.Context
---@param name string
---@param text string
---@param flags string
---@return tycho.Program
function load.build_generated(ctx, name, text, flags)
  local chunk = { text = text, name = name, line = 1, directory = "." }
  return core.mark_internal(create_program(ctx,
    { chunks = { chunk }, settings = parse_options { options = flags }, is_generated = true }))
end

function load.program(ctx, source, options) return prepare_from_strings(ctx, source, options)() end

function load.program_file(ctx, path, options) return prepare_from_file(ctx, path, options)() end

function load.program_async(ctx, source, options)
  return background.start("ctx:", "program_async", prepare_from_strings(ctx, source, options))
end

function load.program_file_async(ctx, path, options)
  return background.start("ctx:", "program_file_async", prepare_from_file(ctx, path, options))
end

---@param ctx tycho.Context
---@param binary string
---@return tycho.Program
function load.program_binary(ctx, binary)
  check.expect_object(ctx, "context")
  check.expect_type(binary, "string", "the binary")
  local compile = require "tycho.program.compile"
  local compiled, error_message = require "tycho.program.archive".unpack(binary)
  if not (compiled and compiled.binaries) then
    return core.raise_error("CL_INVALID_BINARY", error_message or "the binary contains no machine code")
  end
  local devices = compile.get_device_identity(ctx)
  if compiled.devices ~= devices then
    core.raise_error(
      "CL_INVALID_BINARY",
      ("the binary is for another device or driver: %s, not %s"):format(compiled.devices, devices)
    )
  end
  local build <close> = compile.build(ctx, compiled.binaries, compiled.flags)
  compile.declare_kernels(build, compiled.kernels)
  return core.new_program(build, version.new_state(compiled))
end

return load
