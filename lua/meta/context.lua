---@meta

---An OpenCL driver. Each `CL_PLATFORM_*` property is a field, in lower case without the prefix.
---@class tycho.Platform: tycho.Object
---@field name string
---@field vendor string
---@field version string
---@field profile string
---@field extensions string[]
local Platform = {}

---Lists the platform's devices.
---@param filter? tycho.DeviceFilter
---@return tycho.Device[]
function Platform:devices(filter) end

---Returns whether `extension` is supported.
---@param extension string
---@return boolean
function Platform:has(extension) end

---Returns the OpenCL properties as a table. Properties whose values are objects are available only as fields.
---@return table<string, any>
function Platform:info() end

---Lets the driver free its compiler until the next build.
function Platform:unload_compiler() end

---Each `CL_DEVICE_*` property of OpenCL 1.2 is a field, in lower case without the prefix. Enums are lower-case
---strings, and bit fields and extensions are lists of strings. Two objects for the same device compare equal.
---@class tycho.Device: tycho.Object
---@field name string
---@field type "gpu"|"cpu"|"accelerator"|"custom"
---@field vendor string
---@field version string
---@field driver_version string
---@field platform tycho.Platform
---@field extensions string[]
---@field max_compute_units integer
---@field max_work_group_size integer
---@field max_work_item_sizes integer[]
---@field global_mem_size integer
---@field local_mem_size integer
---@field max_mem_alloc_size integer
---@field image_support boolean
---@field [string] any
local Device = {}

---Returns whether `extension` is supported.
---@param extension string
---@return boolean
function Device:has(extension) end

---Returns the OpenCL properties as a table. Properties whose values are objects are available only as fields.
---@return table<string, any>
function Device:info() end

---A context owns programs and memory. `release` blocks until its commands have finished, then releases all of its
---objects.
---@class tycho.Context: tycho.Object
---@field context tycho.Context The context itself.
---@field device tycho.Device The first device.
---@field devices tycho.Device[]
---@field platform tycho.Platform
---@field queue tycho.Queue The default queue, which is in-order and on the first device.
---@field num_devices integer
---@field reference_count integer
---@field properties table<string, any>
local Context = {}

---Returns the OpenCL properties as a table. Properties whose values are objects are available only as fields.
---@return table<string, any>
function Context:info() end

---@class tycho.QueueOptions
---@field device? tycho.Device
---@field profile? boolean Record the times of each command.
---@field out_of_order? boolean Let independent commands overlap, if the device supports that.

---Creates a command queue.
---@param options? tycho.QueueOptions
---@return tycho.Queue
function Context:new_queue(options) end

---Blocks until all queues are empty, then runs the callbacks that are ready.
function Context:finish() end

---Returns the pool's memory to the driver.
---@return integer bytes The number of bytes freed.
function Context:trim() end

---Builds a program. Blocks. A failed build raises an error that contains the compiler's log.
---@param source string|string[]
---@param options? tycho.ProgramOptions
---@return tycho.Program
function Context:program(source, options) end

---Builds a file, which is looked for in the calling script's directory and then in the working directory. Blocks.
---@param path string
---@param options? tycho.ProgramOptions
---@return tycho.Program
function Context:program_file(path, options) end

---Starts a background build, which `cl.poll()` and waits advance. The event's result is the program.
---@param source string|string[]
---@param options? tycho.ProgramOptions
---@return tycho.Event
function Context:program_async(source, options) end

---Runs `program_file` in the background. The event's result is the program.
---@param path string
---@param options? tycho.ProgramOptions
---@return tycho.Event
function Context:program_file_async(path, options) end

---Loads what `program:binary()` returned on the same device and driver. Blocks.
---@param binary string
---@return tycho.Program
function Context:program_binary(binary) end

---@class tycho.BufferOptions
---@field access? tycho.Access What kernels may do; `"read_write"` by default.
---@field zero? boolean `false` leaves the contents undefined.
---@field shape? tycho.Shape Has as many elements as `contents`, which may then be `nil`.
---@field share? boolean Use the memory of the host array in `contents`, so that each sees the other's changes.

---Creates a buffer.
---@param type tycho.TypeName
---@param contents? integer|tycho.Data A count of zeroed elements, or the elements.
---@param options? tycho.BufferOptions
---@return tycho.Buffer
function Context:buffer(type, contents, options) end

---Creates a packed array in pinned host memory, which is the fastest source and target of transfers.
---@param type tycho.TypeName
---@param contents integer|tycho.Data A count of zeroed elements, or the elements.
---@return tycho.HostArray
function Context:host(type, contents) end

---@class tycho.LoadBufferOptions
---@field type? string A scalar type, or a vector type for the last axis. Only floating-point types convert values.

---Loads a NumPy `.npy` file as a flat buffer. Fortran order, big-endian and structured files are refused.
---A relative path is looked for in the working directory, then in the calling script's directory.
---@param path string
---@param options? tycho.LoadBufferOptions
---@return tycho.Buffer
---@return integer[] shape Outermost axis first, as in NumPy.
function Context:load_buffer(path, options) end

---@class tycho.ImageOptions
---@field width integer
---@field height? integer Omitted for a 1D image.
---@field depth? integer More than 1 for a 3D image.
---@field layers? integer The layer count, for an array of 1D or 2D images.
---@field format? string Channels, then storage: `"rgba8"`, `"r16f"`, `"rg32ui"`, `"r8_snorm"`; `"rgba32f"` by default.
---@field data? tycho.Data Stored channel values; zeros by default.
---@field access? tycho.Access

---Creates an image.
---@param options tycho.ImageOptions
---@return tycho.Image
function Context:image(options) end

---Lists the image formats that the context's devices support.
---@param kind? tycho.ImageKind `"2d"` by default.
---@return string[]
function Context:image_formats(kind) end

---@class tycho.LoadImageOptions
---@field format? string By default RGBA at the file's bit depth: `"rgba8"`, `"rgba16"` or `"rgba32f"`.
---@field access? tycho.Access

---Loads a PNG, JPEG or HDR file, top row first and with its EXIF orientation applied. Float formats receive values in
---0..1 with no gamma conversion, and a one-channel format receives the luminance. The path is resolved as for
---`load_buffer`.
---@param path string
---@param options? tycho.LoadImageOptions
---@return tycho.Image
function Context:load_image(path, options) end

---@class tycho.SamplerOptions
---@field filter? "nearest"|"linear" `"nearest"` by default.
---@field address? "none"|"clamp"|"clamp_to_edge"|"repeat"|"mirrored_repeat" `"clamp_to_edge"` by default.
---@field normalized? boolean Coordinates run from 0 to 1. On by default only for the repeating modes, which require it.

---Creates a sampler.
---@param options? tycho.SamplerOptions
---@return tycho.Sampler
function Context:sampler(options) end

---Creates an event that the script completes. Commands that depend on it are deferred until then, and a blocking call
---that could never return raises an error instead. Releasing a pending user event fails it.
---@return tycho.Event
function Context:user_event() end

---Calls `fn` once and captures its commands on this context without running them. The task's result is the result of
---its last `read_async`, or else the value that `fn` returned. Running the task has the same effect as calling `fn`,
---or raises an error.
---@param fn function
---@return tycho.Task
function Context:record(fn) end

---@class tycho.CommandOptions
---@field queue? tycho.Queue `ctx.queue` by default.
---@field after? tycho.Event|tycho.Event[] Events to wait for, in addition to earlier commands on the same memory.
---@field event? boolean Return an event. A call that returns data returns the event as its second result.

---@class tycho.Queue: tycho.Object
---@field context tycho.Context
---@field device tycho.Device
---@field profile boolean
---@field out_of_order boolean
---@field properties string[]
---@field reference_count integer
local Queue = {}

---Returns the OpenCL properties as a table. Properties whose values are objects are available only as fields.
---@return table<string, any>
function Queue:info() end

---Submits the queued commands to the device.
function Queue:flush() end

---Blocks until the queue is empty, then runs the callbacks that are ready.
function Queue:finish() end

---Returns an event that completes after all earlier commands of the queue and the events in `after`.
---@param options? { after: tycho.Event|tycho.Event[] }
---@return tycho.Event
function Queue:marker(options) end

---Enqueues a marker that later commands wait for, even on an out-of-order queue.
---@param options? { after: tycho.Event|tycho.Event[] }
---@return tycho.Event
function Queue:barrier(options) end
