---@meta

---The extents of an array's axes, outermost first: at most 8. One number is a one-dimensional shape.
---@alias tycho.Shape integer|integer[]

---An index, a range `{ start, stop, step }` in which each may be `nil`, or Python's notation, such as `"1:-1, ::2"`.
---@alias tycho.SliceItem integer|integer[]|string

---@class tycho.Array
---@field shape integer[] A new list of the extents. The elements are in row-major order.
---@field ndim integer The number of axes.
---@field is_contiguous boolean Whether this is a buffer, or a view whose elements are adjacent and in order.
---@field global_size integer[] The shape reversed, which is the size of a launch with a work-item for each element.
---@field T tycho.Buffer The array with its axes reversed.
local Array = {}

---Selects a part of the array, with Python's rules: indices count from 0, negative ones count from the end, and
---a range excludes its stop. `a["1:-1, ::2"]` is `a:slice "1:-1, ::2"`, and `a["..."] = value` assigns to a slice.
---@param ... tycho.SliceItem An index removes its axis, `"None"` adds one, and `"..."` stands for all others.
---@return tycho.Buffer view A view of a buffer, or an expression of an expression, as from each of these methods.
function Array:slice(...) end

---Returns the same elements in another shape. If no strides describe that, the result is an expression.
---@param shape tycho.Shape One extent may be -1, and is then inferred.
---@return tycho.Buffer
function Array:reshape(shape) end

---Permutes the axes.
---@param axes? integer[] For each axis of the result, the array's axis. By default, the axes are reversed.
---@return tycho.Buffer
function Array:transpose(axes) end

---Reverses the order of the elements along `axes`.
---@param axes? integer|integer[] All axes by default.
---@return tycho.Buffer
function Array:flip(axes) end

---Repeats the array along new leading axes, and along axes whose extent is 1. A view that repeats is read-only.
---@param shape tycho.Shape
---@return tycho.Buffer
function Array:broadcast_to(shape) end

---Blocks, and returns the element of an array that has exactly one.
---@param options? { queue: tycho.Queue?, after: tycho.Event|tycho.Event[]? }
---@return any
function Array:item(options) end

---Returns a new, contiguous buffer with the array's shape and elements.
---@param options? tycho.CommandOptions
---@return tycho.Buffer
---@return tycho.Event?
function Array:copy(options) end

---@class tycho.ToImageOptions: tycho.CommandOptions
---@field format? string By default, the format that stores the array's type and channels, such as `"rgba8"` for `uchar`.
---@field access? tycho.Access

---Returns a new image of an array whose shape is `{ height, width }` or `{ depth, height, width }`. The channels are the
---components of vector elements, or a further last axis of at most 4. An RGBA format also takes one or three channels, and
---gets an opaque alpha. Integers are stored values and floats are colours, 0..1 for `"rgba8"`; both are clamped.
---@param options? tycho.ToImageOptions
---@return tycho.Image
---@return tycho.Event?
function Array:to_image(options) end

---@class tycho.Image
local Image = {}

---Returns a new buffer of the stored values, with the shape `{ height, width }`. The depth or the layers come first, and
---several channels form a last axis.
---@param options? tycho.CommandOptions
---@return tycho.Buffer
---@return tycho.Event?
function Image:to_array(options) end

---@class tycho.Context
local Context = {}

---@class tycho.ArrayOptions
---@field access? tycho.Access What kernels may do; `"read_write"` by default.
---@field shape? tycho.Shape Replaces the shape of the data, and has as many elements.

---Returns a new buffer with the shape of the nested tables in `data`. Lists of unequal length are an error.
---@param type tycho.TypeName
---@param data tycho.Data
---@param options? tycho.ArrayOptions
---@return tycho.Buffer
function Context:array(type, data, options) end

---Returns a new buffer of zeros.
---@param type tycho.TypeName
---@param shape tycho.Shape
---@param options? { access: tycho.Access? }
---@return tycho.Buffer
function Context:zeros(type, shape, options) end

---Returns a new buffer of ones.
---@param type tycho.TypeName
---@param shape tycho.Shape
---@param options? tycho.CommandOptions
---@return tycho.Buffer
---@return tycho.Event?
function Context:ones(type, shape, options) end

---Returns a new buffer in which every element is `value`.
---@param type tycho.TypeName
---@param shape tycho.Shape
---@param value tycho.Value
---@param options? tycho.CommandOptions
---@return tycho.Buffer
---@return tycho.Event?
function Context:full(type, shape, value, options) end

---@class tycho.LinspaceOptions: tycho.CommandOptions
---@field endpoint? boolean `false` leaves out `stop`.

---Returns a new buffer of `count` evenly spaced values from `start` to `stop`. An integer type rounds them down.
---@param type string A scalar type.
---@param start number
---@param stop number
---@param count integer
---@param options? tycho.LinspaceOptions
---@return tycho.Buffer
---@return tycho.Event?
function Context:linspace(type, start, stop, count, options) end

---@class tycho.EyeOptions: tycho.CommandOptions
---@field k? integer The diagonal: 0 by default, and positive above the main one.

---Returns a new matrix of zeros, with ones on a diagonal.
---@param type string
---@param shape integer|integer[] The size of a square matrix, or `{ rows, columns }`.
---@param options? tycho.EyeOptions
---@return tycho.Buffer
---@return tycho.Event?
function Context:eye(type, shape, options) end
