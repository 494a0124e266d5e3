---@meta

---@class tycho.ProgramOptions
---@field define? table<string, number|string|boolean> Macros. `true` stands for 1, and `false` leaves the name undefined.
---@field include? string|string[] Directories to search for included files.
---@field fast_math? boolean
---@field indirect? boolean Also build the kernels for launches whose size is a buffer, instead of at the first one.
---@field std? string A language standard, such as `"CL1.2"`.
---@field options? string Further options, which are passed to the compiler unchanged.

---Each `CL_PROGRAM_*` property of OpenCL 1.2 is a field, in lower case without the prefix.
---@class tycho.Program: tycho.Object
---@field context tycho.Context
---@field devices tycho.Device[]
---@field binaries string[] The driver's binary for each device. `ctx:program_binary` needs `binary()` instead.
---@field kernels string[] The kernels' names.
---@field log string The compiler's warnings.
---@field files string[] The files that the program was built from.
---@field cached boolean Whether the program came from the cache.
---@field [string] any
local Program = {}

---Creates a kernel object with no arguments bound. The call is cheap, and the kernel remains valid after the program
---is released.
---@param name string
---@return tycho.Kernel
function Program:kernel(name) end

---Returns a type that the source declares, with its layout verified on the device. Blocks at the first use.
---@param name string
---@return tycho.Type
function Program:type(name) end

---Returns the compiled program, with its kernels' signatures and a checksum, for `ctx:program_binary`. Blocks while a
---CPU driver compiles the kernels.
---@return string
function Program:binary() end

---Rebuilds the program if one of its files has changed. Kernels and recordings switch to the new code, and keep each
---argument whose type is unchanged. If the build fails, or changes the layout of a struct that live memory contains,
---this raises an error and the old code stays in use. Blocks.
---@return boolean rebuilt
function Program:reload() end

---Runs `reload` in the background, while the old code stays in use. The event's result is whether the program was
---rebuilt. While a reload is in progress, this returns its event.
---@return tycho.Event
function Program:reload_async() end

---Returns the OpenCL properties as a table. Properties whose values are objects are available only as fields.
---@return table<string, any>
function Program:info() end

---@class tycho.Type
---@field name string
---@field size integer
---@field align integer
---@field fields? { name: string, type: string, offset: integer }[] For a struct or union.

---A built-in name such as `"float"`, `"uchar4"` or `"half"`, or a program's type.
---@alias tycho.TypeName string|tycho.Type

---@class tycho.Parameter
---@field name string
---@field type string As in the source: `"float*"`, `"uint"`, `"image2d_t"`.
---@field space "global"|"constant"|"local"|"private"
---@field const boolean Whether the pointer is `const` and the source shows no write through it.

---A number or boolean converts to any scalar type, and a table to a vector or struct. A single number sets every
---component of a vector. A vector may also be a table or userdata with the fields `x`, `y`, `z` and `w`, or a
---userdata with elements from index 1.
---@alias tycho.Value number|boolean|table|userdata|tycho.Bits

---@alias tycho.Argument tycho.Value|tycho.Array|tycho.Image|tycho.Sampler|tycho.Scratch|tycho.Null|tycho.Param

---The global size in one to three dimensions, with options. A one-dimensional size may be an array of one `uint`
---or `int`, which the device reads when the launch runs.
---@class tycho.Range: tycho.CommandOptions
---@field [integer] integer|tycho.Array
---@field max? integer The limit of a size that is an array, for which it is required.
---@field group? integer|integer[]|"auto" The work-group size. `"auto"` is for a kernel that works with any size.
---@field offset? integer|integer[] The first global id.
---@field pad? boolean Round the size up to whole groups; the kernel must ignore the extra work-items.

---Each `CL_KERNEL_*` property of OpenCL 1.2 is a field, in lower case without the prefix. Work-group limits
---are those of the context's first device.
---@class tycho.Kernel: tycho.Object
---@field name string
---@field params tycho.Parameter[]
---@field context tycho.Context
---@field program tycho.Program
---@field work_group_size integer
---@field compile_work_group_size integer[]
---@field preferred_work_group_size_multiple integer
---@field local_mem_size integer
---@field private_mem_size integer
---@field [string] any
local Kernel = {}

---Launches exactly the requested work-items. Pass either all arguments, which apply to this launch only, or none, to
---use the bound ones. Raises an error if a work-item is certain to access memory outside a buffer.
---@param size integer|tycho.Range
---@param ... tycho.Argument
---@return tycho.Event?
function Kernel:run(size, ...) end

---Blocks, and times launches on the device after a warm-up. Each launch starts from the same data, and the memory
---that the kernel writes is restored afterwards.
---@param size integer|tycho.BenchRange
---@param ... tycho.Argument
---@return tycho.Timing
function Kernel:bench(size, ...) end

---Binds all arguments. If one is refused, no binding changes.
---@param ... tycho.Argument
---@return tycho.Kernel self
function Kernel:set_args(...) end

---Binds one argument.
---@param key integer|string The parameter's position, from 1, or its name.
---@param value tycho.Argument
---@return tycho.Kernel self
function Kernel:set_arg(key, value) end

---Binds arguments by position or name. If one is refused, no binding changes.
---@param arguments table<integer|string, tycho.Argument>
---@return tycho.Kernel self
function Kernel:bind(arguments) end

---Returns the OpenCL properties as a table. Properties whose values are objects are available only as fields.
---@param device? tycho.Device The device whose work-group limits are returned.
---@return table<string, any>
function Kernel:info(device) end
