-- The methods of a program that are written in Lua.
local archive = require "tycho.program.archive"
local background = require "tycho.program.background"
local cache = require "tycho.program.cache"
local check = require "tycho.check"
local compile = require "tycho.program.compile"
local core = require "tycho.core"
local types = require "tycho.program.type"
local version = require "tycho.program.version"

local methods = {}

---@param state tycho.program.State
---@param name string
---@return tycho.source.Description
local function describe_type(state, name)
  local compiled = state.compiled
  local description = compiled.types[name] or types.collect_structs(compiled)[name]
    or types.is_opencl_type(name) and name
  if description then return description end
  if not state.read_types then
    check.raise_error("the binary has no type '%s'; call program:type for it before program:binary()", name)
  end
  compiled.types[name] = compile.call_source_layer(
    "CL_INVALID_VALUE",
    function() return state.read_types():describe(name) end
  )
  cache.store(compiled)
  return compiled.types[name]
end

---@param program tycho.Program
---@param name string
---@return tycho.Type
function methods.type(program, name)
  return types.intern(describe_type(check.expect_object(program, "program"),
    check.expect_string(name, "the name")))
end

---@param program tycho.Program
---@return string
function methods.binary(program)
  local state = check.expect_object(program, "program")
  local compiled = state.compiled
  if not compiled.binaries then
    local build <close> = compile.build(program.context, state.source, compiled.flags, true)
    compiled.binaries = core.get_binaries(build)
    cache.store(compiled)
  end
  return archive.pack {
    devices = compiled.devices,
    flags = compiled.flags,
    log = compiled.log,
    kernels = compiled.kernels,
    types = compiled.types,
    binaries = compiled.binaries,
  }
end

---@param state { contents: table<string, string|false> }
local function have_files_changed(state)
  for path, contents in pairs(state.contents) do
    if (core.read_file(path) or false) ~= contents then return true end
  end
  return false
end

---@param type tycho.Type
local function is_type_in_use(type) return select(3, core.measure_type(type)) > 0 end

---@param old_state tycho.program.State
---@param new_state tycho.program.State
local function check_layouts(old_state, new_state)
  for name, description in pairs(types.collect_structs(old_state.compiled)) do
    local previous = types.intern(description)
    local is_found, new_description = false, nil
    if is_type_in_use(previous) then
      is_found, new_description = pcall(describe_type, new_state, name)
    end
    if is_found and new_description and types.intern(new_description) ~= previous then
      core.collect_garbage()
      if is_type_in_use(previous) then
        core.raise_error(
          "CL_INVALID_OPERATION",
          ("the layout of %s has changed, but live buffers hold the old one; release them first"):format(
            name
          )
        )
      end
    end
  end
end

---Builds the program's inputs again. A game may reload in every frame, so a background reload of unchanged
---files that failed to compile raises the stored error instead.
---@param ctx tycho.Context
---@param state tycho.program.State
---@return tycho.core.Build
---@return tycho.program.State
local function rebuild(ctx, state)
  if not background.is_current() then return version.build(ctx, state.inputs) end
  if state.failed_reload and not have_files_changed(state.failed_reload) then
    error(state.failed_reload.error, 0)
  end
  local ok, build, new_state = pcall(version.build, ctx, state.inputs)
  local failure = not ok and core.get_raised_error(build)
  local is_permanent = failure and failure.code == "CL_BUILD_PROGRAM_FAILURE"
  state.failed_reload = is_permanent and { contents = state.inputs.last_read_files, error = build } or nil
  if not ok then error(build, 0) end
  return build, new_state
end

---@param program tycho.Program
---@return boolean
function methods.reload(program)
  local state = check.expect_object(program, "program") ---@type tycho.program.State
  if not have_files_changed(state) then return false end
  local previous = state.compiled
  local build <close>, new_state = rebuild(program.context, state)
  check_layouts(state, new_state)
  local guarded_build <close> = state.is_guarded
    and require "tycho.program.guard".build(program.context, new_state)
  -- A blocking reload may have replaced the build while this background reload was suspended.
  if state.compiled ~= previous then return methods.reload(program) end
  core.replace_build(program, build, guarded_build)
  for key, value in pairs(new_state) do
    state[key] = value
  end
  return true
end

---@param program tycho.Program
---@return tycho.Event
function methods.reload_async(program)
  local state = check.expect_object(program, "program") ---@type tycho.program.State
  background.resume()
  local pending_reload = state.reload_event
  if pending_reload and not pending_reload.released and not pending_reload:done() then
    return pending_reload
  end
  local event = background.start("program:", "reload_async", function()
    local _ <close> = setmetatable({}, { __close = function() state.reload_event = nil end })
    return methods.reload(program)
  end)
  state.reload_event = not event:done() and event or nil
  return event
end

return methods
