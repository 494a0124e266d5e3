-- Compiles inlined source, or loads it from the cache, and declares its kernels to the core.
local background = require "tycho.program.background"
local cache = require "tycho.program.cache"
local cl = require "tycho"
local core = require "tycho.core"

local compile = {}

local MAX_CPU_BINARY_KERNELS = 8

---The description of a compiled program, as plain data. The field names are keys of the archive format.
---@class tycho.program.Compiled
---@field key? string the cache key
---@field devices string the identity of the devices and their driver
---@field flags string
---@field log string
---@field kernels tycho.program.Kernel[]
---@field types table<string, tycho.source.Description> the types that program:type has confirmed
---@field binaries? string[]

---Called after each build while a profile is active.
---@type fun(name: string, seconds: number)?
compile.on_build = nil

---@param ctx tycho.Context
---@return string identity a string that identifies the devices and their driver
---@return boolean is_cpu
function compile.get_device_identity(ctx)
  local private = core.get_private(ctx)
  if not private.identity then
    local platform <close> = ctx.platform
    local parts = { platform.name, platform.version }
    for _, device in ipairs(ctx.devices) do
      parts[#parts + 1] = ("%s (%s, driver %s)"):format(device.name, device.version, device.driver_version)
      private.is_cpu = private.is_cpu or device.type == "cpu"
      private.quirks = private.quirks or core.get_quirks(device)
      device:release()
    end
    private.identity = table.concat(parts, ", ")
  end
  return private.identity, private.is_cpu
end

---@param ctx tycho.Context
---@return tycho.core.Quirks
local function get_quirks(ctx)
  compile.get_device_identity(ctx)
  return core.get_private(ctx).quirks
end

---@param ctx tycho.Context
---@param code string|string[] source, or a binary for each device
---@param flags string
---@param with_binaries? boolean whether the caller will request the build's binaries
---@return tycho.core.Build? build
---@return string? status
---@return string? log
local function try_build_once(ctx, code, flags, with_binaries)
  local build = core.start_build(ctx, code, flags, background.is_current(), with_binaries)
  background.await(build)
  local status, log = build:wait()
  if not status then return build end
  build:release()
  return nil, status, log
end

---@param ctx tycho.Context
---@param log string
---@param code string|string[]
---@return string
local function format_log(ctx, log, code)
  if get_quirks(ctx).logs_build_progress then log = require "tycho.program.progress" (log) end
  log = log:match "^%s*(.-)%s*$"
  if log == "" or type(code) ~= "string" then return log end
  return require "tycho.program.log" (log, code)
end

---@param ctx tycho.Context
---@return string
local function make_build_id(ctx) return core.compute_hash(("%a %p"):format(cl.now(), ctx)) end

---Builds `code` and bypasses the driver's own cache, so that the log has the compiler's warnings. An appended
---typedef makes the text unique even after preprocessing. Without `with_binaries`, only the driver caches the
---program, so equal text and flags then get the same typedef.
---@param ctx tycho.Context
---@param code string|string[]
---@param flags string
---@param with_binaries? boolean
---@return tycho.core.Build? build
---@return string? status
---@return string? log
local function try_build_uncached(ctx, code, flags, with_binaries)
  if type(code) == "string" then
    local id = with_binaries and make_build_id(ctx) or core.compute_hash(flags .. "\0" .. code)
    local build = try_build_once(ctx, ("%s\n\ntypedef int tycho_build_%s;\n"):format(code, id), flags,
      with_binaries)
    if build then return build end
  end
  -- Rebuilds without the typedef, so that an error at the end of the source does not point to it.
  return try_build_once(ctx, code, flags, with_binaries)
end

---@param ctx tycho.Context
---@param code string|string[]
---@param flags string
---@param with_binaries? boolean
---@return tycho.core.Build
function compile.build(ctx, code, flags, with_binaries)
  local quirks = get_quirks(ctx)
  local try_build = quirks.omits_cached_log and try_build_uncached or try_build_once
  -- The driver creates a binary from the program's directory in its own cache, and crashes if another process
  -- or thread writes there concurrently. A unique option gives this build a separate directory.
  if quirks.has_cache_races and with_binaries then
    flags = ("%s -DTYCHO_BUILD=%s"):format(flags, make_build_id(ctx))
  end
  local build, status, log = try_build(ctx, code, flags, with_binaries)
  -- A driver with cache races also occasionally fails valid source without a diagnostic.
  if quirks.has_cache_races and status == "CL_BUILD_PROGRAM_FAILURE" and not (log or ""):find "error" then
    build, status, log = try_build(ctx, code, flags, with_binaries)
  end
  if quirks.fails_empty_argument_info and log and log:find "ptxas[^\n]*Parsing error near '}'" then
    build, status, log = try_build(ctx, code, (flags:gsub("%-cl%-kernel%-arg%-info", "")), with_binaries)
  end
  if build then return build end
  local cause = status == "CL_INVALID_BUILD_OPTIONS"
    and ("the compiler rejected the build options '%s'"):format(flags)
    or log and not log:find "error" and ("the build with the options '%s' failed"):format(flags)
  return core.raise_error(status --[[@as string]], cause or "the build failed",
    log and format_log(ctx, log, code))
end

---@param build tycho.core.Build
---@param kernels tycho.program.Kernel[] not modified: struct types are interned in copies
function compile.declare_kernels(build, kernels)
  local function copy_list(list) return table.move(list, 1, #list, 1, {}) end
  local declared = copy_list(kernels)
  for k, kernel in ipairs(kernels) do
    for i, param in ipairs(kernel) do
      if type(param.element) == "table" then
        if declared[k] == kernel then declared[k] = setmetatable(copy_list(kernel), { __index = kernel }) end
        declared[k][i] = setmetatable(
          { element = require "tycho.program.type".intern(param.element) },
          { __index = param }
        )
      end
    end
  end
  build:declare(declared)
end

---Calls `fn` of the source layer, and converts its plain string errors to Tycho errors with status `code`.
---@param code string
---@param fn function
---@param ... any
---@return any
function compile.call_source_layer(code, fn, ...)
  local ok, result = pcall(fn, ...)
  if ok then return result end
  if
    type(result) ~= "string"
    or result:find "interrupted!$"
    or result == "not enough memory"
    or core.get_raised_error(result)
  then
    error(result, 0)
  end
  return core.raise_error(code, result)
end

---@param ctx tycho.Context
---@param text string
---@param flags string
---@return fun(): tycho.source.Types
function compile.make_types_reader(ctx, text, flags)
  local types
  return function()
    types = types or require "tycho.source.types"(text, require "tycho.program.probe"(ctx, flags))
    return types
  end
end

---@param ctx tycho.Context
---@param compiled tycho.program.Compiled?
---@return tycho.core.Build?
local function build_from_cache(ctx, compiled)
  if not (compiled and compiled.binaries) then return nil end
  local ok, build = pcall(try_build_once, ctx, compiled.binaries, compiled.flags)
  return ok and build or nil
end

---@param ctx tycho.Context
---@return integer? size in bytes; nil if the devices differ
local function get_address_size(ctx)
  local bits
  for _, device in ipairs(ctx.devices) do
    bits = (bits == nil or bits == device.address_bits) and device.address_bits
    device:release()
  end
  return bits and bits // 8 or nil
end

---@param ctx tycho.Context
---@param build tycho.core.Build
---@param text string
---@param flags string
---@param is_generated? boolean
---@return tycho.program.Kernel[]
local function describe_kernels(ctx, build, text, flags, is_generated)
  local read_types = compile.make_types_reader(ctx, text, flags)
  local kernels = require "tycho.program.signature"(build, text, read_types, flags, is_generated)
  local address_size = not is_generated and get_address_size(ctx)
  if address_size then require "tycho.source.bounds"(kernels, read_types(), flags, address_size) end
  return kernels
end

---@param ctx tycho.Context
---@param text string
---@param flags string
---@param name string identifies the program in profiles and warnings
---@param is_generated? boolean the library's own source, whose launches need no bounds check
---@return tycho.core.Build
---@return tycho.program.Compiled
---@return boolean is_cached
function compile.compile_text(ctx, text, flags, name, is_generated)
  local start_time = cl.now()
  local devices, is_cpu = compile.get_device_identity(ctx)
  local key = core.compute_hash(table.concat({ core.fingerprint, devices, flags, text }, "\0"))
  local entry = cache.load(key)
  local cached_build = build_from_cache(ctx, entry)
  -- A CPU driver compiles every kernel, used or not, to produce a binary. Source that is being edited is
  -- built only once, so the binary is stored on the second build. With many kernels it is not stored at all,
  -- because producing it costs more than hundreds of builds from source.
  local is_worth_storing = entry ~= nil and (is_generated or #entry.kernels <= MAX_CPU_BINARY_KERNELS)
  local with_binaries = cache.is_enabled() and (is_worth_storing or not is_cpu)
  local build = cached_build or compile.build(ctx, text, flags, with_binaries)
  local compiled = entry
    or { key = key, devices = devices, flags = flags, types = {},
      log = format_log(ctx, build.build_log, text) }
  compiled.kernels = compiled.kernels
    or compile.call_source_layer("CL_BUILD_PROGRAM_FAILURE", describe_kernels, ctx, build, text, flags,
      is_generated)
  if not cached_build and cache.is_enabled() and (with_binaries or not entry or entry.binaries) then
    background.yield_time_slice()
    compiled.binaries = with_binaries and core.get_binaries(build) or nil
    cache.store(compiled)
  end
  compile.declare_kernels(build, compiled.kernels)
  if compiled.log ~= "" then core.log_warning(name .. ": " .. compiled.log) end
  if compile.on_build then compile.on_build(name, cl.now() - start_time) end
  return build, compiled, cached_build ~= nil
end

return compile
