---@meta tycho

---The module that `require "tycho"` returns.
---@class tycho
---@field version string
---@field null tycho.Null A null pointer, as a kernel argument.
local cl = {}

---@class tycho.Null

---The members that every object has. An object can also be a `<close>` variable, and is freed by the garbage
---collector if it is never released.
---@class tycho.Object
---@field released boolean Whether the object has been released. No other field is readable afterwards.
local Object = {}

---Frees the object immediately. A second `release` does nothing, and any other later use is an error. Queued commands
---keep the resources that they use alive.
function Object:release() end

---Lists the OpenCL platforms. The list is empty if no driver is installed.
---@return tycho.Platform[]
function cl.platforms() end

---@alias tycho.DeviceType "gpu"|"cpu"|"accelerator"|"custom"|"default"

---@class tycho.DeviceFilter
---@field type? tycho.DeviceType|tycho.DeviceType[] A list gives the types in order of preference.
---@field name? string Part of the device's, vendor's or platform's name, ignoring case.

---Lists the devices of all platforms.
---@param filter? tycho.DeviceFilter
---@return tycho.Device[]
function cl.devices(filter) end

---@class tycho.ContextOptions: tycho.DeviceFilter
---@field devices? tycho.Device[] Devices of one platform, instead of a filter.
---@field on_error? fun(message: string) Receives the driver's notifications, in `cl.poll` or an explicit wait.

---Creates a context. Without `choice`, it uses the device that `TYCHO_DEVICE` names by type, by index in
---`cl.devices()` or by part of its name. If that is not set, it prefers the most powerful GPU of any platform, then a
---CPU, then any other device.
---@param choice? tycho.Device|tycho.ContextOptions
---@return tycho.Context
function cl.context(choice) end

---Returns this Lua state's shared context, which is created on first use. Releasing it does nothing, because other
---scripts may be using it.
---@return tycho.Context
function cl.default() end

---Loads and starts the OpenCL drivers on another thread. The event's result is `cl.default()`.
---@return tycho.Event
function cl.default_async() end

---Builds, in the background, the programs that `fn` needs, such as those of its array operations. Later polls call
---`fn` once, and again after each program that it turns out to need. Its commands do not run, its reads give zeros,
---and the objects that it makes are released after each call. Its other Lua code does run.
---@param fn function
---@param ... any Arguments for `fn`.
---@return tycho.Event
function cl.precompile_async(fn, ...) end

---Returns the time of a monotonic clock, in seconds.
---@return number
function cl.now() end

---@class tycho.Stats
---@field objects integer Objects that are neither released nor collected.
---@field device_bytes integer Memory of live buffers and images.
---@field host_bytes integer Memory of live host arrays and of transfers in flight.
---@field pool_bytes integer Freed memory kept for reuse.
---@field collections integer Full garbage collections that Tycho has run because of device memory use.
---@field builds integer Programs compiled from source.

---Returns the object and memory counts of this Lua state.
---@return tycho.Stats
function cl.stats() end

---@class tycho.ErrorInfo
---@field operation string The call that failed, such as `"kernel:run"`.
---@field code string An OpenCL status name, such as `"CL_INVALID_ARG_VALUE"`.
---@field message string
---@field log? string The compiler's output.

---Parses one of Tycho's error strings, which have the form `file:line: operation: message [CODE]`, followed by any
---build log.
---@param err any
---@return tycho.ErrorInfo? info `nil` for any other value.
function cl.error_info(err) end

---@class tycho.Bits

---Wraps a bit pattern, so that it is stored unchanged in any scalar type that is wide enough.
---@param pattern integer
---@return tycho.Bits
function cl.bits(pattern) end

---@class tycho.Scratch

---Returns a kernel argument that allocates `count` elements of local memory.
---@param type tycho.TypeName
---@param count integer
---@return tycho.Scratch
function cl.scratch(type, count) end

---@class tycho.CacheOptions
---@field folder? string|false The cache directory, or `false` to disable the cache.
---@field limit? integer The maximum size of the cache in bytes; 256 MiB by default.

---Moves, limits or disables the program cache. The default directory is the first that is set of `TYCHO_CACHE` (`off`
---disables the cache), `$XDG_CACHE_HOME/tycho` and `~/.cache/tycho`.
---@param options? tycho.CacheOptions
---@return tycho.CacheOptions settings The current settings.
function cl.cache(options) end

---@class tycho.PollOptions
---@field budget? number The seconds after which the poll starts no further callback. The next poll begins with the rest.

---Runs the callbacks that are ready, and resumes spawned coroutines and background tasks. Never blocks. If callbacks
---fail, the others still run, and then one error is raised that contains each message with its traceback. In a
---scope, it raises only the errors of that scope.
---@param options? tycho.PollOptions
---@return integer pending The number of callbacks and coroutines that are still waiting.
function cl.poll(options) end

---@class tycho.WaitOptions
---@field timeout? number The maximum time to wait, in seconds.

---Blocks until all the events are done, then runs the callbacks that are ready. Raises the first failure.
---@param events tycho.Event[]
---@param options? tycho.WaitOptions
---@return boolean done `false` if the timeout expired.
function cl.wait(events, options) end

---Runs `fn` as a coroutine until it first yields or awaits. `cl.poll` and explicit waits resume it, and the call that
---resumes it raises any error in it. In an embedded state, only a poll raises that error.
---@param fn function
---@param ... any Arguments for `fn`.
---@return thread
function cl.spawn(fn, ...) end

---Creates a scope, with which an engine limits and unloads one of many scripts. It is nested in the running scope.
---@param options? tycho.ScopeOptions
---@return tycho.Scope
function cl.new_scope(options) end

---Creates a task that calls `fn` on the host. `fn` receives the result of the previous step, or one value for each
---branch after `a * b`.
---@param fn function
---@return tycho.Task
function cl.task(fn) end

---Creates a kernel argument whose value can be changed after it has been recorded.
---@param value tycho.Argument
---@return tycho.Param
function cl.param(value) end

---Times each kernel, transfer and build while `fn` runs. Without `fn`, it does so until `profile:stop()`. Blocks at
---the start and at the end until queued commands have finished.
---@param fn? function
---@return tycho.Profile
function cl.profile(fn) end

---Blocks, and times a kernel with each combination of define values and work-group size. A variant that fails to
---build or launch, or gives a different result, is skipped. Buffers and images keep their contents.
---@param kernel tycho.Kernel The variants are built from the source and options of its program.
---@param options tycho.TuneOptions
---@return tycho.Variant best
---@return tycho.Variant[] all Fastest first, then the skipped ones. `tostring` formats them as a table.
function cl.tune(kernel, options) end

---Returns an iterator over a count or a list, which yields the index and the item. If standard error is a terminal,
---it shows a progress bar with the remaining time. Blocks about ten times a second in that case, so that the bar
---follows the device. In an embedded state it shows nothing.
---@param rounds integer|table
---@param label? string
---@return fun(): integer, any
function cl.progress(rounds, label) end

return cl
