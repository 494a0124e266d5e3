-- Defines a program's private state, and builds a new version of the program from its build inputs.
local check = require "tycho.check"
local compile = require "tycho.program.compile"
local locate = require "tycho.file.locate"

local version = {}

---@class tycho.program.BuildInputs
---@field chunks tycho.source.Chunk[] the chunk of a file has no text until the file is read
---@field settings tycho.program.Settings
---@field is_generated? boolean the source is the library's own
---@field last_read_files? table<string, string|false> the files that the latest build read, even if it failed

---@class tycho.program.State
---@field inputs? tycho.program.BuildInputs
---@field compiled tycho.program.Compiled
---@field contents table<string, string|false> each dependency's contents by path; false if it is missing
---@field read_types? fun(): tycho.source.Types
---@field source string
---@field kernels string[]
---@field files string[]
---@field log string
---@field cached boolean
---@field is_guarded? boolean the program also has a build of tycho.program.guard
---@field reload_event? tycho.Event the event of the latest background reload
---@field failed_reload? { contents: table<string, string|false>, error: any } the latest build failure

---@param compiled tycho.program.Compiled
---@return tycho.program.State
function version.new_state(compiled)
  local names = {}
  for i, kernel in ipairs(compiled.kernels) do
    names[i] = kernel.name
  end
  return {
    compiled = compiled,
    kernels = names,
    log = compiled.log,
    contents = {},
    files = {},
    source = "",
    cached = false,
  }
end

---@param ctx tycho.Context
---@param inputs tycho.program.BuildInputs
---@return tycho.core.Build
---@return tycho.program.State
function version.build(ctx, inputs)
  local files = {}
  inputs.last_read_files = files
  local function read_file(path)
    local contents, error_message = locate.read_dependency(path)
    files[path] = contents or false
    return contents, error_message
  end
  for _, chunk in ipairs(inputs.chunks) do
    if chunk.path then
      local text, error_message = read_file(chunk.path)
      chunk.text = text or check.raise_error("cannot read '%s': %s", chunk.path, error_message)
    end
  end
  local settings = inputs.settings
  local inlined = compile.call_source_layer("CL_BUILD_PROGRAM_FAILURE", require "tycho.source.inline",
    inputs.chunks, { include = settings.include, define = settings.define, read = read_file })
  local build, compiled, cached =
    compile.compile_text(ctx, inlined.text, settings.flags, inputs.chunks[1].name, inputs.is_generated)
  local state = version.new_state(compiled)
  state.inputs, state.contents, state.source, state.cached = inputs, inlined.files, inlined.text, cached
  state.read_types = compile.make_types_reader(ctx, inlined.text, settings.flags)
  for _, path in ipairs(check.get_sorted_keys(inlined.files)) do
    state.files[#state.files + 1] = inlined.files[path] and path or nil
  end
  return build, state
end

return version
