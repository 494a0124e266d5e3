---@meta

---@alias tycho.Access "read"|"write"|"read_write"

---Elements as a table (nested, or flat with one number for each vector component), as the device's bytes, or
---as a host array.
---@alias tycho.Data table|string|tycho.HostArray

---A part of a buffer: either `offset` and `count`, or a box of `origin`, `region` and `pitch`.
---@class tycho.PartOptions: tycho.CommandOptions
---@field offset? integer The first element, from 0.
---@field count? integer By default, up to the end of the buffer; for a write, the length of the data.
---@field origin? integer[] The corner of the box, from 0.
---@field region? integer[] The box's width, height and depth.
---@field pitch? integer|integer[] Elements from one row of the buffer to the next, then from one slice to the next.

---The part of the host array `into` that a read fills, in that array's elements. The rest is unchanged.
---@class tycho.ReadTargetOptions
---@field to_offset? integer The first element, from 0.
---@field to_origin? integer[] The corner of the box, from 0.
---@field to_pitch? integer|integer[] Elements from one row to the next, then from one slice to the next.

---@class tycho.ReadOptions: tycho.PartOptions, tycho.ReadTargetOptions
---@field flat? boolean Return one list of the elements, whatever the shape.
---@field into? tycho.HostArray Receives the data, and is returned instead of a table.

---@class tycho.CopyOptions: tycho.PartOptions
---@field to_offset? integer The offset in a target buffer.
---@field to_origin? integer[] The corner of the box in the target.
---@field to_pitch? integer|integer[] A target buffer's pitch; packed by default.

---Typed device memory; `#buffer` counts its elements. Each `CL_MEM_*` property of OpenCL 1.2 is a field, in lower
---case without the prefix; `CL_MEM_TYPE` is `mem_type`.
---@class tycho.Buffer: tycho.Object, tycho.Array
---@field context tycho.Context
---@field type string
---@field bytes integer
---@field access tycho.Access
---@field capacity integer The number of elements that fit without a reallocation.
---@field [string] any
---@operator len: integer
local Buffer = {}

---Blocks, and returns the elements, nested as the shape; vectors and structs are tables. A part is one list.
---@param options? tycho.ReadOptions
---@return any
function Buffer:read(options) end

---Blocks, and returns the device's bytes.
---@param options? tycho.PartOptions
---@return string
function Buffer:read_bytes(options) end

---Starts a read. The event's result is what `read` would return.
---@param options? tycho.ReadOptions
---@return tycho.Event
function Buffer:read_async(options) end

---Writes the value that `data` has at the time of the call. Nested tables must have the buffer's shape.
---@param data tycho.Data
---@param options? tycho.PartOptions
---@return tycho.Event?
function Buffer:write(data, options) end

---@class tycho.RunOptions: tycho.CommandOptions
---@field offset? integer
---@field count? integer

---Repeats one value, or a pattern of elements whose length divides the range.
---@param pattern tycho.Value|tycho.Data
---@param options? tycho.RunOptions
---@return tycho.Event?
function Buffer:fill(pattern, options) end

---Copies to a buffer of the same type, or to an image of the same stored type. The ranges must not overlap.
---@param target tycho.Buffer|tycho.Image
---@param options? tycho.CopyOptions
---@return tycho.Event?
function Buffer:copy_to(target, options) end

---Returns a view that shares this buffer's memory. The view stays valid when the buffer grows, and is released with
---it.
---@param offset integer|string The first element, or the path of a field, such as `"pos.y"`, to view in every element.
---@param count? integer By default, up to the end of the buffer.
---@return tycho.Buffer
function Buffer:view(offset, count) end

---Returns a view of the same bytes with another element type. Packed triples cannot be cast to a three-component
---vector, which is padded to four components.
---@param type tycho.TypeName
---@return tycho.Buffer
function Buffer:cast(type) end

---Appends one or more elements, in amortised constant time per element. A buffer of several axes takes
---whole rows, and grows along its first axis.
---@param data tycho.Value|tycho.Data
---@return tycho.Buffer self
function Buffer:append(data) end

---Sets the length to `count`. Elements within the new length are preserved, and new elements are zero.
---For a buffer of several axes, `count` is a multiple of the elements in a row, and the first extent changes.
---@param count integer
---@return tycho.Buffer self
function Buffer:resize(count) end

---Grows the capacity to at least `count` elements without changing the length.
---@param count integer
---@return tycho.Buffer self
function Buffer:reserve(count) end

---Sets the length to 0 and keeps the capacity.
---@return tycho.Buffer self
function Buffer:clear() end

---@class tycho.MapOptions: tycho.RunOptions
---@field wait? boolean `false` returns immediately, and the first access to the array blocks instead.

---Blocks, and returns a host array over the buffer's own memory. Until the array is released, any command on the
---buffer is an error, except that several read mappings may coexist.
---@param access? tycho.Access `"read_write"` by default.
---@param options? tycho.MapOptions
---@return tycho.HostArray
function Buffer:map(access, options) end

---@class tycho.SaveOptions
---@field shape? integer[] Replaces the array's shape. An image file needs `{ height, width }`, with any channels last.
---@field colormap? "viridis"|"inferno"|"grey" For one channel. By default `"viridis"`, unless the data is saved as grey values.
---@field range? number[] The values at the two ends of the colour map; the minimum and maximum by default.
---@field bit_depth? integer 8 or 16, for PNG. By default 16 for `ushort` and `short` values, and otherwise 8.

---Blocks, and writes a `.npy`, `.png`, `.jpg` or `.hdr` file. An existing file is replaced only after the new one is
---complete. A `uchar` or `ushort` buffer of one channel is saved as grey values, and other types of one channel go
---through a colour map.
---@param path string
---@param options? tycho.SaveOptions
function Buffer:save(path, options) end

---Returns the OpenCL properties as a table. Properties whose values are objects are available only as fields.
---@return table<string, any>
function Buffer:info() end

---A packed array in host memory, indexed from `h[1]` to `h[#h]`. Accessing an array that a transfer is still using
---blocks until the transfer has finished.
---@class tycho.HostArray: tycho.Object
---@field context tycho.Context
---@field type string
---@field bytes integer
---@field busy boolean Whether writing to the array would block.
---@field [integer] any
---@operator len: integer
local HostArray = {}

---Returns the elements as a table.
---@param options? { offset: integer?, count: integer? }
---@return table
function HostArray:read(options) end

---Returns the elements' bytes.
---@param options? { offset: integer?, count: integer? }
---@return string
function HostArray:read_bytes(options) end

---Overwrites elements with `data`.
---@param data tycho.Data
---@param options? { offset: integer? }
function HostArray:write(data, options) end

---Repeats one value or a pattern of elements, as `buffer:fill` does.
---@param pattern tycho.Value|tycho.Data
---@param options? { offset: integer?, count: integer? }
function HostArray:fill(pattern, options) end

---@alias tycho.ImageKind "1d"|"2d"|"3d"|"1d_array"|"2d_array"

---A part of an image. The layer is the coordinate after the last spatial one.
---@class tycho.RegionOptions: tycho.CommandOptions
---@field origin? integer[] The first pixel, from 0.
---@field region? integer[] The size in pixels; by default, up to the edges of the image.

---@class tycho.ImageReadOptions: tycho.RegionOptions, tycho.ReadTargetOptions
---@field into? tycho.HostArray

---Each `CL_MEM_*` and `CL_IMAGE_*` property of OpenCL 1.2 is a field, in lower case without the prefix.
---@class tycho.Image: tycho.Object
---@field context tycho.Context
---@field kind tycho.ImageKind
---@field width integer
---@field height integer 1 if the image lacks this dimension, as for `depth` and `layers`.
---@field depth integer
---@field layers integer
---@field format string
---@field type string The type of a stored value, such as `"uchar"`.
---@field channels integer The number of stored values in a pixel.
---@field bytes integer
---@field access tycho.Access
---@field [string] any
local Image = {}

---Blocks, and returns a flat table of stored channel values: 0..255 for `"rgba8"`.
---@param options? tycho.ImageReadOptions
---@return any
function Image:read(options) end

---Blocks, and returns the stored bytes.
---@param options? tycho.RegionOptions
---@return string
function Image:read_bytes(options) end

---Starts a read. The event's result is what `read` would return.
---@param options? tycho.ImageReadOptions
---@return tycho.Event
function Image:read_async(options) end

---Writes stored channel values, either flat or as one table per pixel. The data must fill the region exactly.
---@param data tycho.Data
---@param options? tycho.RegionOptions
---@return tycho.Event?
function Image:write(data, options) end

---Fills with a colour as a kernel would write it: red, green, blue and alpha, in 0..1 for `"rgba8"`.
---One number sets all four; missing components are 0, and a missing alpha is 1.
---@param color number|number[]
---@param options? tycho.RegionOptions
---@return tycho.Event?
function Image:fill(color, options) end

---Copies to an image of the same format, or to a buffer of the same stored type with no row padding. The regions must
---not overlap.
---@param target tycho.Image|tycho.Buffer
---@param options? tycho.CopyOptions
---@return tycho.Event?
function Image:copy_to(target, options) end

---Blocks, and writes a `.png`, `.jpg`, `.hdr` or `.npy` file. Float colours are clamped to 0..1 for PNG and JPEG. One
---channel is saved as grey values, unless it has floats, signed or 32-bit integers, or `colormap` or `range` is given. An
---existing file is replaced only after the new one is complete.
---@param path string
---@param options? tycho.SaveOptions
function Image:save(path, options) end

---Returns the OpenCL properties as a table. Properties whose values are objects are available only as fields.
---@return table<string, any>
function Image:info() end

---@class tycho.Sampler: tycho.Object
---@field context tycho.Context
---@field filter string
---@field address string
---@field normalized boolean
