---@meta tycho.core

---The private module between the library's C and its Lua. It is not part of the API.
---@class tycho.core
---@field fingerprint string Changes whenever the library's Lua or kernel files do.
local core = {}

---Raises a library error, with the position and the function name of the script's call.
---@param code string
---@param message string
---@param log? string
---@return any never
function core.raise_error(code, message, log) end

---@class tycho.core.RaisedError
---@field code string An OpenCL status name.
---@field message string
---@field log? string

---Returns the fields with which the library raised `err`, which the caller has just caught. Returns nothing
---for any other error, such as an interrupt or a Lua runtime error.
---@param err any
---@return tycho.core.RaisedError?
function core.get_raised_error(err) end

---Checks the keys and value types of `options`, and returns a plain copy that includes inherited options.
---@param options any A table or `nil`.
---@param types table<string, string> Each valid key with its types, as for `expect_type`.
---@return table
function core.read_options(options, types) end

---@param value any
---@param types string Lua type names, joined by " or ".
---@param what string The name of `value` in the error message.
function core.expect_type(value, types, what) end

---Returns `value` if it is a string without zero bytes, and raises otherwise.
---@param value any
---@param what string
---@return string
function core.expect_string(value, what) end

---Returns `value` as a non-negative integer, or raises.
---@param value any
---@param what string
---@return integer
function core.expect_size(value, what) end

---@param value any
---@return string
function core.describe_value(value) end

---@return string? path
---@return string? shown
---@return integer? line
function core.get_caller() end

---Wraps each function so that its errors name it as `prefix` followed by its key.
---@generic T
---@param prefix string
---@param functions T
---@param can_yield? boolean Functions that yield are not isolated from the host's settings.
---@return T
function core.make_public(prefix, functions, can_yield) end

---Calls the library's `fn` with no debug hook, the default floating-point environment and the original methods
---of strings. It cannot yield.
---@param fn function
---@param ... any
---@return any ...
function core.call_isolated(fn, ...) end

---Returns a plain list with the elements of `list`, or raises an error about `what` for any other key.
---@param list table
---@param what string
---@return any[]
function core.check_list(list, what) end

---Makes `release` do nothing for an object that all scripts share.
---@generic T
---@param object T
---@return T
function core.mark_shared(object) end

---Declares that the state runs one script and owns the process's terminal.
function core.set_standalone() end

---Calls the script's `fn` with the host's settings, so that it cannot yield.
---@param fn function
---@param ... any
---@return any ...
function core.call_script(fn, ...) end

---@param value any
---@return string? kind For one of Tycho's objects.
function core.get_class_name(value) end

---@param object tycho.Object
---@return any
function core.get_private(object) end

---Excludes `object` from `cl.stats().objects` and from its scope, as anything that the library caches must be.
---@generic T
---@param object T
---@return T
function core.mark_internal(object) end

---@param name string A file in kernels/.
---@return string
function core.get_kernel_source(name) end

---@param layout table
---@param public table
---@return tycho.Type
function core.new_type(layout, public) end

---Returns nothing for a name that is not built in.
---@param type tycho.TypeName
---@return integer size
---@return integer align
---@return integer live_memory_count
function core.measure_type(type) end

---Returns nothing unless `name` is a built-in type.
---@param name string
---@return string component_type
---@return integer component_count
---@return boolean is_complex
function core.split_type(name) end

---@class tycho.ScalarTraits
---@field class "signed"|"unsigned"|"floating_point"|"boolean"
---@field size integer The size in bytes.
---@field min? integer The smallest value of an integer type or bool.
---@field max? integer The largest value of an integer type or bool. For ulong this is -1, which has the same bits.

---Returns a new table of the built-in scalar types, by name.
---@return table<string, tycho.ScalarTraits>
function core.get_scalar_types() end

---@return tycho.Platform[]
function core.list_platforms() end

---Raises an error if the OpenCL loader cannot be loaded.
function core.require_opencl() end

---@return boolean
function core.is_windows() end

---@param platform tycho.Platform
---@param type? string
---@return tycho.Device[]
function core.list_devices(platform, type) end

---src/opencl/quirks.h describes each field. One that does not apply to the device is nil.
---@class tycho.core.Quirks
---@field has_cache_races? true
---@field locks_compiler_on_release? true
---@field compiles_at_launch? true
---@field has_sub_buffer_race? true
---@field fails_empty_argument_info? true
---@field omits_cached_log? true
---@field copies_first_layer_only? true
---@field accepts_inline_ptx? true
---@field skips_late_callbacks? true
---@field logs_build_progress? true
---@field caches_host_memory? true
---@field rejects_null_buffers? true
---@field max_loop_iterations? integer
---@field max_required_group_size? integer

---@param device tycho.Device
---@return tycho.core.Quirks
function core.get_quirks(device) end

---@param devices tycho.Device[]
---@param with_notifications boolean
---@return tycho.Context
function core.new_context(devices, with_notifications) end

---@param ctx tycho.Context
---@return string?
function core.take_notification(ctx) end

---@class tycho.core.SignatureBuilder: tycho.Object
---@field num_args integer
---@field param fun(self: tycho.core.SignatureBuilder, position: integer): table

---@class tycho.core.Build: tycho.Object
---@field kernel_names? string[]
---@field build_log string
---@field done fun(self: tycho.core.Build): boolean
---@field wait fun(self: tycho.core.Build): status: string?, log: string?
---@field new_signature_builder fun(self: tycho.core.Build, symbol: string): tycho.core.SignatureBuilder
---@field declare fun(self: tycho.core.Build, kernels: table[])

---@param ctx tycho.Context
---@param code string|string[] Source, or a binary for each device.
---@param flags string
---@param background boolean
---@param with_binaries? boolean Has the driver prepare them too, as part of the build.
---@return tycho.core.Build
function core.start_build(ctx, code, flags, background, with_binaries) end

---Makes the coroutine yield, from inside the source layer only, once that time has passed.
---@param thread thread
---@param seconds number
function core.limit_time_slice(thread, seconds) end

---Returns the embedder's options. The cache directory is `nil` by default, and `false` if disabled.
---@return { cache_folder: string|false|nil, logs: boolean }
function core.get_settings() end

---Runs a full collection, unless the embedder has set `no_collection`.
function core.collect_garbage() end

---Passes a warning to the embedding program's log, if it has one.
---@param message string
function core.log_warning(message) end

---Wraps the embedder's OpenCL context in a new object, or returns nothing if there is none.
---@return tycho.Context?
function core.new_embedder_context() end

---@param build tycho.core.Build
---@return string[]
function core.get_binaries(build) end

---@param build tycho.core.Build
---@param private table
---@return tycho.Program
function core.new_program(build, private) end

---@param program tycho.Program
---@param build tycho.core.Build
---@param guarded_build? tycho.core.Build|false required once the program has a guarded build
function core.replace_build(program, build, guarded_build) end

---@param program tycho.Program
---@param build tycho.core.Build
function core.set_guarded_build(program, build) end

---Raises where `kernel:set_arg` would, but binds nothing.
---@param kernel tycho.Kernel
---@param key integer|string
---@param value tycho.Argument
function core.check_arg(kernel, key, value) end

---@param metatable table
---@param value tycho.Argument
---@param private table
---@return tycho.Param
function core.new_param(metatable, value, private) end

---Sets the value if one is given. Returns nothing for what is not a param.
---@param param any
---@param value? tycho.Argument
---@return any value
---@return any private
function core.access_param(param, value) end

---Calls `fn`, whose commands are neither recorded nor held back. They must touch only memory of their own.
---@generic T
---@param ctx tycho.Context
---@param fn fun(...): T
---@param ... any The arguments of `fn`.
---@return T
function core.call_bypassing_deferral(ctx, fn, ...) end

---Raises if Ctrl-C was pressed.
function core.check_interrupt() end

---@class tycho.core.Recording: tycho.Object
---@field context tycho.Context
---@field stop fun(self: tycho.core.Recording): commands: integer
---@field run fun(self: tycho.core.Recording, queue: tycho.Queue, times: integer, read?: tycho.Event): tycho.Event?

---@param ctx tycho.Context
---@return tycho.core.Recording
function core.begin_recording(ctx) end

---Returns an event for work that Lua code performs.
---@return tycho.Event
function core.new_task_event() end

---@param event tycho.Event
---@param ok boolean
---@param outcome any The results, from table.pack, or the error.
function core.resolve_task_event(event, ok, outcome) end

---Schedules `action(argument)` for the first poll or explicit wait after `work` completes.
---@param work any An event or a build; anything else is due at the next poll.
---@param action function
---@param argument? any If it is a coroutine, closing the current scope closes it.
---@return integer slot
---@return integer serial
function core.add_watcher(work, action, argument) end

---@param slot integer
---@param serial integer
---@return boolean waiting
function core.has_watcher(slot, serial) end

---@return tycho.Scope? scope The current scope.
function core.get_scope() end

---@param scope? tycho.Scope `nil` for no scope.
---@param fn function
---@param ... any
---@return any ...
function core.call_in_scope(scope, fn, ...) end

---@class tycho.core.DriverStart
---@field done fun(self: tycho.core.DriverStart): boolean

---Lists the devices on another thread.
---@return tycho.core.DriverStart
function core.start_driver() end

---Calls `fn` in protected mode. Meanwhile commands are dropped, and no watcher runs.
---@param fn function
---@return boolean ok
---@return any failure
function core.call_without_commands(fn) end

---@return boolean is_precompiling Whether `core.call_without_commands` is running.
function core.is_precompiling() end

---At a normal exit: runs the watchers that are due, and those that the device's remaining work makes due.
function core.drain_watchers() end

---Waits for `event` and returns its results, without running callbacks.
---@param event tycho.Event
---@return any ...
function core.get_event_result(event) end

function core.start_profile() end

function core.stop_profile() end

function core.abandon_profile() end

---Waits for the queues.
---@return integer
function core.count_samples() end

---@param position integer
---@return string? name
---@return boolean is_kernel
---@return integer bytes
---@return integer queue
---@return number issued
---@return integer queued
---@return integer started
---@return integer ended
---@return integer device
---@return integer? submitted
---@return integer? variant
function core.get_sample(position) end

---@param path string
---@param most? integer bytes to read from the disk; an engine's reader gives whole files
---@return string? contents
---@return string? problem
---@return integer? size of the file, if `most` was reached
function core.read_file(path, most) end

---A host array whose contents are undefined.
---@param ctx tycho.Context
---@param type string
---@param count integer
---@return tycho.HostArray
function core.new_chunk(ctx, type, count) end

---Fills `buffer` with the scalars that follow `header` in a file on the disk.
---@param buffer tycho.Buffer
---@param chunk tycho.HostArray Staging memory of the buffer's type.
---@param file_type string The scalar type in the file.
---@param path string
---@param header string
function core.read_elements(buffer, chunk, file_type, path, header) end

---Writes `header` and then each chunk's elements, as `write_file` does.
---@param path string
---@param header string
---@param read_next tycho.file.ChunkIterator
function core.write_elements(path, header, read_next) end

---Returns nothing for a directory, a device, a pipe, or a path that the embedding program handles.
---@param path string
---@return string? identity Equal for all paths of one file, even if it does not exist.
---@return integer? size The bytes that a write would replace; `nil` if the file does not exist.
function core.identify_file(path) end

---Replaces the file only once it is complete.
---@param path string
---@param ... string
function core.write_file(path, ...) end

---@param path string
function core.make_directory(path) end

---@param path string
---@return { name: string, size: integer, modified: number }[]?
function core.list_directory(path) end

---@param path string
function core.remove_file(path) end

---@param path string
function core.touch_file(path) end

---@param name string
---@return string?
function core.getenv(name) end

---@param bytes string
---@return string digits
function core.compute_hash(bytes) end

---Turns off the pool and spare capacity.
function core.allocate_exactly() end

---@param kernel tycho.Kernel
---@param position integer
---@return tycho.Buffer|tycho.Image|nil memory A further handle on a bound argument.
function core.get_bound_memory(kernel, position) end

---Waits for every queue that can finish, but runs no callback and raises no failure.
function core.finish_queues() end

---@return integer? columns `nil` unless standard error is a terminal.
function core.get_terminal_width() end

---Replaces the terminal's last line.
---@param text string
function core.show_status(text) end

---Raises unless it is a PNG, JPEG or HDR picture.
---@param file string
---@param path string For messages.
---@return integer width
---@return integer height
---@return "uchar"|"ushort"|"float" type
function core.get_image_file_shape(file, path) end

---@param image tycho.Image
---@return string? channels A letter for each channel, in stored order; nil for a packed format.
---@return integer? full_scale The stored value that represents 1.0; nil for an unnormalized integer format.
function core.get_image_layout(image) end

---@param file string
---@param path string
---@param channels integer
---@param orientation integer As in EXIF, 1 to 8.
---@return string values
function core.decode_image_file(file, path, channels, orientation) end

---@param bytes string
---@return integer
function core.compute_crc32(bytes) end

---@param values string Floats for HDR, ushorts for a 16-bit PNG, else bytes.
---@param kind "png"|"jpg"|"hdr"|"16-bit png" The last gives only the data of the IDAT chunk.
---@param width integer
---@param height integer
---@param channels integer
---@return string file
function core.encode_image_file(values, kind, width, height, channels) end

---Scales and reorders the channels of each pixel, rounding and clamping for an integer type.
---@param values string
---@param from string A scalar type.
---@param stride integer Values in a source pixel.
---@param to string
---@param scale number
---@param picks integer[] For each target channel, a source channel from 1, or 0 for zero.
---@return string
function core.convert_pixels(values, from, stride, to, scale, picks) end

---The least and greatest finite value; 0 and 0 if there is none.
---@param values string
---@param type string
---@return number least
---@return number greatest
function core.get_value_range(values, type) end

---@param values string
---@param type string
---@param low number
---@param high number
---@param palette string 256 RGB triples.
---@return string
function core.apply_palette(values, type, low, high, palette) end

---@class tycho.core.array
core.array = {}

---Returns an expression that loads a buffer. An expression is returned unchanged.
---@param array tycho.Array
---@return tycho.Expression
function core.array.to_expression(array) end

---Works like `to_expression`, but the load of a buffer sees later writes, so those need no snapshot. The result is
---an argument for launches, and must never become part of an expression that a script receives.
---@param array tycho.Array
---@return tycho.Expression
function core.array.to_alias(array) end

---Converts an expression of flexible precision to doubles. Any other array is returned unchanged.
---@param array tycho.Array
---@return tycho.Array
function core.array.to_full_precision(array) end

---@param value any
---@return boolean
function core.array.is_array(value) end

---@param value any
---@return boolean
function core.array.is_complex_number(value) end

---Returns the function that applies an operation of src/array/operation.c, which may be an internal one.
---@param name string
---@return fun(...: any): tycho.Expression
function core.array.get_operation(name) end

---@param array tycho.Array An array of the context.
---@param value any A number or a `cl.param`.
---@param type string
---@return tycho.Expression
function core.array.new_constant(array, value, type) end

---@param array tycho.Array Its elements are vectors or complex numbers.
---@param index integer From 0.
---@return tycho.Expression
function core.array.select_component(array, index) end

---Assembles elements of a vector or complex `type` from two or three arrays of scalars.
---@param type string
---@param ... tycho.Array
---@return tycho.Expression
function core.array.pack(type, ...) end

---@param array tycho.Array
---@return tycho.Context
function core.array.get_context(array) end

---@param ctx tycho.Context
---@return boolean
function core.array.is_recording(ctx) end

---@param array tycho.Array
---@return integer bytes
function core.array.get_element_size(array) end

---Returns an uninitialized buffer. Releasing a temporary buffer only drops the handle's reference, so that a
---recording can keep the buffer.
---@param ctx tycho.Context
---@param prototype tycho.TypeName|tycho.Array
---@param count integer|integer[]|tycho.Array The number of elements, the shape, or an array of that shape.
---@param is_temporary? boolean
---@return tycho.Buffer
function core.array.new_buffer(ctx, prototype, count, is_temporary) end

---Returns the expression 0, 1, 2, ..., `count` - 1.
---@param ctx tycho.Context
---@param type string
---@param count integer
---@return tycho.Expression
function core.array.new_index(ctx, type, count) end

---@param array tycho.Array
---@param target tycho.Buffer
---@return boolean reads Whether the array reads any of the target's memory.
---@return boolean? has_conflict Whether an expression reads it other than element for element.
function core.array.find_overlap(array, target) end

---Returns whether reading `expression` in row-major order would transpose one of its inputs.
---@param expression tycho.Expression
---@return boolean
function core.array.is_transposed(expression) end

---Returns a reduction that runs as a loop in the kernel that consumes it. Its layout must prefer a loop.
---@param values tycho.Expression
---@param axis integer|integer[]
---@param keepdims? boolean
---@param kind "sum"|"min"|"max"
---@return tycho.Expression
function core.array.new_loop_reduction(values, axis, keepdims, kind) end

---Chooses the order of the axes and the kernel for a reduction of `values`.
---@param values tycho.Expression
---@param axis? integer|integer[] All axes by default.
---@param keepdims? boolean
---@param needs_index_order? boolean Whether the reduced axes must stay in order.
---@param vector_width integer
---@return tycho.ReductionLayout
function core.array.plan_reduction(values, axis, keepdims, needs_index_order, vector_width) end

---Returns a temporary view of the bytes from the lowest address of `view` to its highest.
---@param view tycho.Buffer
---@return tycho.Buffer
function core.array.get_spanned_bytes(view) end

---Returns a temporary view like `view`, in `bytes`, which is a copy of its spanned bytes.
---@param view tycho.Buffer
---@param bytes tycho.Buffer
---@return tycho.Buffer
function core.array.relocate_view(view, bytes) end

---Copies `source`, broadcast to the shape of `target`. Both are buffers or strided views, and do not overlap.
---@param target tycho.Array
---@param source tycho.Array
---@param options? tycho.CommandOptions Without `event`.
function core.array.copy_view(target, source, options) end

---Encodes a table of elements of the type of `view`.
---@param view tycho.Buffer
---@param data table
---@return string bytes
---@return integer[] shape Empty for a single element.
function core.array.pack_data(view, data) end

---@param view any A buffer or a strided view.
---@return boolean is_broadcast Whether several indices address one element.
function core.array.is_broadcast(view) end

---Whether a blocking read would not be recorded, wait for a user event or report an earlier command's failure.
---@param array tycho.Array
---@return boolean
function core.array.can_read_silently(array) end

---Returns the group size of a specialization that takes no expression.
---@param ctx tycho.Context
---@param options? tycho.CommandOptions
---@param specialization tycho.Specialization
---@return integer
function core.array.get_group_size(ctx, options, specialization) end

---Launches a kernel of the program that tycho.array.specialization builds, and consumes `expression`. A
---buffer passes its root, and a local pointer takes a size in bytes.
---@param ctx tycho.Context
---@param options? tycho.CommandOptions
---@param specialization tycho.Specialization
---@param kernel string
---@param group_count integer
---@param expression? tycho.Expression Its inputs are the kernel's last arguments.
---@param ranks? integer[] The number of its axes in each index group. By default there is one group.
---@param ... any
function core.array.launch(ctx, options, specialization, kernel, group_count, expression, ranks, ...) end

return core
