---@meta

---@class tycho.Array
local Array = {}

---@class tycho.GatherOptions: tycho.CommandOptions
---@field axis? integer The axis that the indices select along: by default 0, and -1 for `take_along_axis`.
---@field check? boolean With `false`, the call does not block, and an out-of-range index gives zeros.

---Blocks to check `indices`, and returns the elements, or the slices along `axis`, at those indices. The result has
---the array's shape with the shape of `indices` in place of `axis`. The elements may have any type.
---@param indices tycho.Array Integers, from 0, in any shape.
---@param options? tycho.GatherOptions
---@return tycho.Buffer
---@return tycho.Event?
function Array:gather(indices, options) end

---Blocks to check `indices`, and gathers from each line along `axis` with that line's own indices, such as those
---from `argsort`.
---@param indices tycho.Array Integers, from 0, with as many axes as the array. The other axes broadcast.
---@param options? tycho.GatherOptions
---@return tycho.Buffer
---@return tycho.Event?
function Array:take_along_axis(indices, options) end

---@class tycho.ArgsortOptions: tycho.CommandOptions
---@field axis? integer -1 by default.
---@field descending? boolean

---Returns, as `uint`, the indices along `axis` that would sort the array stably. The array is unchanged.
---@param options? tycho.ArgsortOptions
---@return tycho.Buffer
---@return tycho.Event?
function Array:argsort(options) end

---@class tycho.SearchOptions: tycho.CommandOptions
---@field side? "left"|"right" Whether a value goes before the elements that equal it, which is the default, or after them.

---Returns, as `uint`, the index at which each value would be inserted to keep the array sorted. The array has one
---axis and is in ascending order. For a number, the call blocks and returns an integer.
---@param values tycho.Array|number
---@param options? tycho.SearchOptions
---@return tycho.Buffer|integer
---@return tycho.Event?
function Array:searchsorted(values, options) end

---@class tycho.UniqueOptions: tycho.CommandOptions
---@field indices? boolean Also return the flat index of the first occurrence of each value.
---@field inverse? boolean Also return each element's index in the values, in the array's shape.
---@field counts? boolean Also return how often each value occurs.

---Blocks, and returns the distinct values in ascending order. All NaNs count as one value, and so do -0 and +0.
---@param options? tycho.UniqueOptions
---@return tycho.Buffer values
---@return any ... The requested `uint` buffers in the order `indices`, `inverse`, `counts`, and then the event.
function Array:unique(options) end

---Blocks, and returns the indices of the elements that are not 0, in row-major order.
---@param options? tycho.CommandOptions
---@return tycho.Buffer indices The `uint` indices along axis 0.
---@return any ... One buffer for each further axis, and then the event.
function Array:nonzero(options) end

---Blocks, and returns the number of elements that are not 0. It is `array:ne(0):sum(options)`.
---@param options? tycho.ReduceOptions
---@return integer|tycho.Array
---@return tycho.Event?
function Array:count_nonzero(options) end

---How an array continues beyond its edges. For `1 2 3`, the two elements before it are `0 0` for `"constant"`, `1 1` for
---`"edge"`, `2 3` for `"wrap"`, `3 2` for `"reflect"` and `2 1` for `"symmetric"`.
---@alias tycho.BoundaryMode "constant"|"edge"|"wrap"|"reflect"|"symmetric"

---@class tycho.PadOptions: tycho.CommandOptions
---@field mode? tycho.BoundaryMode `"constant"` by default.
---@field value? any The element for the mode `"constant"`; zeros by default.

---Returns the array with elements added before and after each axis. The elements may have any type.
---@param widths integer|integer[]|integer[][] One width, `{ before, after }` for all axes, or one such pair for each axis.
---@param options? tycho.PadOptions
---@return tycho.Buffer
---@return tycho.Event?
function Array:pad(widths, options) end

---@class tycho.ConvolveOptions: tycho.PadOptions
---@field axis? integer The axis for weights that have one axis.

---Returns the convolution with `weights`, in the array's shape and the type of `array * weights`. Along each axis,
---element `i` is the sum of `weights[k] * array[i + (n - 1) // 2 - k]` for the `n` weights. The elements may be vectors.
---@param weights tycho.Array|table Up to 2^20 scalars. With fewer axes than the array, they apply to its last axes.
---@param options? tycho.ConvolveOptions
---@return tycho.Buffer
---@return tycho.Event?
function Array:convolve(weights, options) end

---@class tycho.RollOptions: tycho.CommandOptions
---@field axis? integer|integer[] Without it, the elements move in row-major order.

---Returns the array with its elements moved `shift` indices up, wrapping around at the end.
---@param shift integer|integer[] One shift, or one for each axis in `axis`.
---@param options? tycho.RollOptions
---@return tycho.Buffer
---@return tycho.Event?
function Array:roll(shift, options) end

---Returns copies of the array, side by side along each axis.
---@param counts integer|integer[] The numbers of copies along the last axes. A longer list adds leading axes.
---@param options? tycho.CommandOptions
---@return tycho.Buffer
---@return tycho.Event?
function Array:tile(counts, options) end

---@class tycho.AxisOptions: tycho.CommandOptions
---@field axis? integer

---Returns the array with each slice along `axis` repeated, as NumPy's `repeat` does. Without `axis`, the result is flat.
---@param counts integer|tycho.Array One count, or an array with one for each slice. With an array, the call blocks.
---@param options? tycho.AxisOptions
---@return tycho.Buffer
---@return tycho.Event?
function Array:repeat_elements(counts, options) end

---Returns a view without some axes of extent 1.
---@param axes? integer|integer[] By default, all such axes.
---@return tycho.Array
function Array:squeeze(axes) end

---Returns a view with a new axis of extent 1.
---@param axis? integer Its position in the result; 0 by default.
---@return tycho.Array
function Array:expand_dims(axis) end

---Returns a view with some axes moved. The others keep their order.
---@param sources integer|integer[]
---@param destinations integer|integer[]
---@return tycho.Array
function Array:moveaxis(sources, destinations) end

---@class tycho.UnstackOptions
---@field axis? integer 0 by default.

---Returns a list with a view for each index of `axis`.
---@param options? tycho.UnstackOptions
---@return tycho.Array[]
function Array:unstack(options) end

---@class tycho.DiffOptions
---@field axis? integer -1 by default.
---@field n? integer How many times to take differences; 1 by default.

---Returns the differences of adjacent elements along `axis`. For `bool`, it returns whether they differ.
---@param options? tycho.DiffOptions
---@return tycho.Expression
function Array:diff(options) end

---Returns the array with zeros above a diagonal of its last two axes.
---@param diagonal? integer 0 by default. Positive diagonals lie above the main one.
---@return tycho.Expression
function Array:tril(diagonal) end

---Returns the array with zeros below a diagonal of its last two axes.
---@param diagonal? integer 0 by default. Positive diagonals lie above the main one.
---@return tycho.Expression
function Array:triu(diagonal) end

---@class tycho.Buffer
local Buffer = {}

---@class tycho.ScatterOptions: tycho.CommandOptions
---@field op? "set"|"add"|"min"|"max" How a value is combined with the target; `"set"` by default.
---@field axis? integer 0 by default.
---@field check? boolean With `false`, the call does not block, and skips out-of-range indices.

---Blocks to check `indices`, and combines `values` into the elements, or the slices along `axis`, at those indices. An
---index may occur many times; with `"set"`, its last value is kept. The result is bit-for-bit reproducible on one device.
---@param indices tycho.Array Integers, from 0, in any shape.
---@param values tycho.Operand|table Broadcast to the shape that `gather` would return, and converted as by `assign`.
---@param options? tycho.ScatterOptions
---@return tycho.Buffer self
---@return tycho.Event?
function Buffer:scatter(indices, values, options) end

---@class tycho.Math
---@field logaddexp tycho.Binary `log(exp(x) + exp(y))`, without overflow.

---@class tycho
local cl = {}

---Joins arrays along `axis`, which is 0 by default. Arrays of different types give the type of their sum.
---@param arrays tycho.Array[] Their shapes may differ only along `axis`.
---@param options? tycho.AxisOptions
---@return tycho.Buffer
---@return tycho.Event?
function cl.concat(arrays, options) end

---Joins arrays of one shape along a new `axis`, which is 0 by default.
---@param arrays tycho.Array[]
---@param options? tycho.AxisOptions
---@return tycho.Buffer
---@return tycho.Event?
function cl.stack(arrays, options) end

---Returns a read-only view of each array in the shape that they all broadcast to.
---@param arrays tycho.Array[]
---@return tycho.Array ...
function cl.broadcast_arrays(arrays) end

---@class tycho.MeshgridOptions
---@field indexing? "xy"|"ij" With `"xy"`, the default, the first array runs along axis 1 and the second along axis 0.

---Returns a read-only grid of coordinates for each array. The grids use no memory of their own.
---@param arrays tycho.Array[]
---@param options? tycho.MeshgridOptions
---@return tycho.Array ...
function cl.meshgrid(arrays, options) end
