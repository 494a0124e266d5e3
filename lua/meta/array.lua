---@meta

---A number takes its type from the other operands. An array of one element is broadcast to any length.
---@alias tycho.Operand tycho.Array|number|tycho.Complex|tycho.Bits|tycho.Param

---The members common to buffers and expressions. Lua's arithmetic and bit operators on either build an expression;
---[Arrays](arrays.md) has their meanings and the type rules.
---@class tycho.Array: tycho.Object
---@field context tycho.Context
---@field type string
---@operator len: integer
---@operator add(tycho.Operand): tycho.Expression
---@operator sub(tycho.Operand): tycho.Expression
---@operator mul(tycho.Operand): tycho.Expression
---@operator div(tycho.Operand): tycho.Expression
---@operator idiv(tycho.Operand): tycho.Expression
---@operator mod(tycho.Operand): tycho.Expression
---@operator pow(tycho.Operand): tycho.Expression
---@operator band(tycho.Operand): tycho.Expression
---@operator bor(tycho.Operand): tycho.Expression
---@operator bxor(tycho.Operand): tycho.Expression
---@operator shl(tycho.Operand): tycho.Expression
---@operator shr(tycho.Operand): tycho.Expression
---@operator unm: tycho.Expression
---@operator bnot: tycho.Expression
local Array = {}

---Runs one kernel, which writes the elements to a new buffer.
---@param options? tycho.CommandOptions
---@return tycho.Buffer
---@return tycho.Event?
function Array:eval(options) end

---Converts each element. Floats are truncated towards zero and clamped to an integer type's range, and NaN becomes 0.
---Integers that do not fit wrap around.
---@param type string A scalar type. Vectors keep their width.
---@return tycho.Expression
function Array:to(type) end

---Selects one field of each struct, or one component of each vector.
---@param path string Such as `"life"`, `"x"`, `"s7"` or `"pos.y"`.
---@return tycho.Expression
function Array:field(path) end

---Returns a `bool` expression that is 1 where `self < other`, and 0 elsewhere.
---@param other tycho.Operand
---@return tycho.Expression
function Array:lt(other) end

---Returns a `bool` expression that is 1 where `self <= other`, and 0 elsewhere.
---@param other tycho.Operand
---@return tycho.Expression
function Array:le(other) end

---Returns a `bool` expression that is 1 where `self > other`, and 0 elsewhere.
---@param other tycho.Operand
---@return tycho.Expression
function Array:gt(other) end

---Returns a `bool` expression that is 1 where `self >= other`, and 0 elsewhere.
---@param other tycho.Operand
---@return tycho.Expression
function Array:ge(other) end

---Returns a `bool` expression that is 1 where `self == other`, and 0 elsewhere.
---@param other tycho.Operand
---@return tycho.Expression
function Array:eq(other) end

---Returns a `bool` expression that is 1 where `self ~= other`, and 0 elsewhere.
---@param other tycho.Operand
---@return tycho.Expression
function Array:ne(other) end

---Without these options, a reduction blocks and returns a Lua value, which is a list for vector elements. With `axis` or
---`keepdims` it returns an expression, and with `on_device` or `into` a buffer. It then does not block, and can be recorded.
---@class tycho.ReduceOptions: tycho.CommandOptions
---@field axis? integer|integer[] The axes to reduce, from 0; a negative one counts from the end. The default is all.
---@field keepdims? boolean Keep the reduced axes, with the extent 1, so that the result broadcasts against the array.
---@field on_device? boolean Store the result in a new buffer.
---@field into? tycho.Buffer Store the result in this buffer or view, which has the result's type and shape.

---Returns the sum, which is 0 for an empty array. Integers are summed in 64 bits. A float sum is compensated, and is
---bit-for-bit reproducible on one device.
---@param options? tycho.ReduceOptions
---@return number|table|tycho.Array
---@return tycho.Event?
function Array:sum(options) end

---Returns the product, which is 1 for an empty array. Integers are multiplied in 64 bits.
---@param options? tycho.ReduceOptions
---@return number|table|tycho.Array
---@return tycho.Event?
function Array:prod(options) end

---Returns the mean, which is NaN for an empty array.
---@param options? tycho.ReduceOptions
---@return number|table|tycho.Array
---@return tycho.Event?
function Array:mean(options) end

---@class tycho.VarianceOptions: tycho.ReduceOptions
---@field correction? number Subtracted from the element count in the divisor: 0 by default, 1 for the sample variance.

---Returns the variance: the mean of the squared distances from the mean. It is real for complex elements.
---@param options? tycho.VarianceOptions
---@return number|table|tycho.Array
---@return tycho.Event?
function Array:var(options) end

---Returns the standard deviation, which is the square root of `var`.
---@param options? tycho.VarianceOptions
---@return number|table|tycho.Array
---@return tycho.Event?
function Array:std(options) end

---@class tycho.NormOptions: tycho.ReduceOptions
---@field ord? number The order: 2 by default, `math.huge` for the largest absolute value, or 0 for the nonzero count.

---Returns the Euclidean norm of the elements, taken as one vector whatever their shape.
---@param options? tycho.NormOptions
---@return number|table|tycho.Array
---@return tycho.Event?
function Array:norm(options) end

---Returns the minimum, or NaN if any element is NaN. Reducing no elements is an error.
---@param options? tycho.ReduceOptions
---@return number|table|tycho.Array
---@return tycho.Event?
function Array:min(options) end

---Returns the maximum, or NaN if any element is NaN. Reducing no elements is an error.
---@param options? tycho.ReduceOptions
---@return number|table|tycho.Array
---@return tycho.Event?
function Array:max(options) end

---Returns the index, from 0, of the first minimum, or of the first NaN if there is one. The index counts through the reduced
---axes in row-major order.
---@param options? tycho.ReduceOptions
---@return integer|table|tycho.Array
---@return tycho.Event?
function Array:argmin(options) end

---Works like `argmin`, for the maximum.
---@param options? tycho.ReduceOptions
---@return integer|table|tycho.Array
---@return tycho.Event?
function Array:argmax(options) end

---Returns whether any element is not 0, which is false for an empty array.
---@param options? tycho.ReduceOptions
---@return boolean|table|tycho.Array
---@return tycho.Event?
function Array:any(options) end

---Returns whether no element is 0, which is true for an empty array.
---@param options? tycho.ReduceOptions
---@return boolean|table|tycho.Array
---@return tycho.Event?
function Array:all(options) end

---Returns the sum of the products, like NumPy's `vdot`, or `vecdot` with `axis`. Integers are multiplied in 64 bits, and the
---complex elements of this array are conjugated.
---@param other tycho.Array An array of the same shape or, with `axis`, one that broadcasts.
---@param options? tycho.ReduceOptions
---@return number|table|tycho.Array
---@return tycho.Event?
function Array:dot(other, options) end

---Combines the elements in their own type, in an order that depends on the device.
---@param operation string An associative, commutative OpenCL C expression in `a` and `b`, such as `"a ^ b"`.
---@param initial number|tycho.Bits The initial value, which is used exactly once in each result.
---@param options? tycho.ReduceOptions
---@return number|table|tycho.Array
---@return tycho.Event?
function Array:reduce(operation, initial, options) end

---@class tycho.ScanOptions: tycho.CommandOptions
---@field axis? integer Scan each line along this axis. Without it, the result is flat.
---@field op? "add"|"mul"|"min"|"max" `"add"` by default. Minima and maxima keep the array's type.
---@field exclusive? boolean Exclude each element from its own sum, so that the first sum is 0.
---@field into? tycho.Buffer Receives the sums instead of a new buffer. It may be the input.

---Returns the prefix sums, or the running products, minima or maxima. Float sums are within 2 ulp of the exact values.
---Integers are summed in 64 bits and
---`bool`s in `int`, unless `into` has a narrower type.
---@param options? tycho.ScanOptions
---@return tycho.Buffer
---@return tycho.Event?
function Array:scan(options) end

---With `count`, `filter` does not block and can be recorded. The result then has the length of the array, and
---starts with the selected elements.
---@class tycho.FilterOptions: tycho.CommandOptions
---@field count? tycho.Buffer One `uint`, which receives the number of selected elements. It can be a launch's size.
---@field into? tycho.Buffer With `count`: the result, whose later elements are unchanged instead of zeros. It may be the input.

---Blocks until the result's length is known, and returns the elements at which `mask` is not 0, in order. The
---elements may have any type.
---@param mask tycho.Array Scalars, in the shape of the array or of its leading axes. Those axes become one in the result.
---@param options? tycho.FilterOptions
---@return tycho.Buffer
---@return tycho.Event?
function Array:filter(mask, options) end

---Counts the values in bins of equal width, as `uint`. The last bin includes `high`. NaNs and values outside the
---range are not counted.
---@param bins integer Up to 2^24.
---@param low number
---@param high number
---@param options? tycho.CommandOptions
---@return tycho.Buffer
---@return tycho.Event?
function Array:histogram(bins, low, high, options) end

---A computation on arrays that has not run yet; `#expression` is its element count. Later writes to its inputs do not
---affect it, whether or not it has been evaluated.
---@class tycho.Expression: tycho.Array
---@operator len: integer
---@operator add(tycho.Operand): tycho.Expression
---@operator sub(tycho.Operand): tycho.Expression
---@operator mul(tycho.Operand): tycho.Expression
---@operator div(tycho.Operand): tycho.Expression
---@operator idiv(tycho.Operand): tycho.Expression
---@operator mod(tycho.Operand): tycho.Expression
---@operator pow(tycho.Operand): tycho.Expression
---@operator band(tycho.Operand): tycho.Expression
---@operator bor(tycho.Operand): tycho.Expression
---@operator bxor(tycho.Operand): tycho.Expression
---@operator shl(tycho.Operand): tycho.Expression
---@operator shr(tycho.Operand): tycho.Expression
---@operator unm: tycho.Expression
---@operator bnot: tycho.Expression
local Expression = {}

---Blocks, and returns the elements, as `buffer:read` does.
---@param options? tycho.ReadOptions
---@return any
function Expression:read(options) end

---Blocks, and returns the elements' bytes.
---@param options? tycho.PartOptions
---@return string
function Expression:read_bytes(options) end

---Evaluates the expression and starts a read. The event's result is what `read` would return.
---@param options? tycho.ReadOptions
---@return tycho.Event
function Expression:read_async(options) end

---Blocks, and writes a file, as `buffer:save` does.
---@param path string
---@param options? tycho.SaveOptions
function Expression:save(path, options) end

---Always raises an error, because a sort works in place. Use `expression:eval():sort()`.
function Expression:sort() end

---Always raises an error, because a scatter works in place. Use `expression:eval():scatter(indices, values)`.
function Expression:scatter() end

---@class tycho.Buffer
---@operator add(tycho.Operand): tycho.Expression
---@operator sub(tycho.Operand): tycho.Expression
---@operator mul(tycho.Operand): tycho.Expression
---@operator div(tycho.Operand): tycho.Expression
---@operator idiv(tycho.Operand): tycho.Expression
---@operator mod(tycho.Operand): tycho.Expression
---@operator pow(tycho.Operand): tycho.Expression
---@operator band(tycho.Operand): tycho.Expression
---@operator bor(tycho.Operand): tycho.Expression
---@operator bxor(tycho.Operand): tycho.Expression
---@operator shl(tycho.Operand): tycho.Expression
---@operator shr(tycho.Operand): tycho.Expression
---@operator unm: tycho.Expression
---@operator bnot: tycho.Expression
local Buffer = {}

---@class tycho.AssignOptions: tycho.CommandOptions
---@field field? string Write only this field of each element; a path as for `array:field`.

---Writes `value` to the buffer with one kernel. `value` may read this buffer, at any offset. Floats need an explicit
---`to` before they are assigned to integers.
---@param value tycho.Operand
---@param options? tycho.AssignOptions
---@return tycho.Buffer self
---@return tycho.Event?
function Buffer:assign(value, options) end

---@class tycho.SortOptions: tycho.CommandOptions
---@field axis? integer Each line along this axis is sorted; -1 by default.
---@field values? tycho.Buffer Elements of any type, in the shape of the keys, which move with their keys.
---@field descending? boolean

---Sorts scalars of any type, in place and stably. -0 equals +0, and NaNs come last.
---@param options? tycho.SortOptions
---@return tycho.Buffer self
---@return tycho.Event?
function Buffer:sort(options) end

---@class tycho.RandomOptions: tycho.CommandOptions
---@field seed? integer|tycho.Buffer A number, or one `ulong` on the device. By default it differs in each call and replay.
---@field distribution? "uniform"|"normal" By default uniform floats lie in [0, 1), and integers span their type.
---@field low? number The smallest uniform number: 0 if `high` is given.
---@field high? number Uniform numbers are less than this.
---@field stream? integer Selects one of a seed's independent sequences; 0 by default.
---@field block? integer The starting position in the sequence, in blocks of 16 bytes.

---Fills a buffer of any built-in type but `half` from the Philox4x32-10 generator. Uniform numbers
---are the same for a seed on every device.
---@param options? tycho.RandomOptions
---@return tycho.Buffer self
---@return tycho.Event?
function Buffer:randomize(options) end

---@class tycho.Context
local Context = {}

---Returns a new buffer, filled as by `buffer:randomize`.
---@param type string
---@param shape tycho.Shape
---@param options? tycho.RandomOptions
---@return tycho.Buffer
---@return tycho.Event?
function Context:random(type, shape, options) end

---@class tycho.RangeOptions: tycho.CommandOptions
---@field start? number 0 by default.
---@field step? number 1 by default.

---Returns a new buffer of `start + i * step`, for `i` from 0. An integer that the type cannot hold is an error.
---@param type string A scalar type.
---@param count integer
---@param options? tycho.RangeOptions
---@return tycho.Buffer
---@return tycho.Event?
function Context:range(type, count, options) end

---@class tycho
---@field math tycho.Math

---A function of `cl.math` with one operand.
---@alias tycho.Unary fun(x: tycho.Array): tycho.Expression

---A function of `cl.math` with two operands, of which at least one is an array.
---@alias tycho.Binary fun(x: tycho.Operand, y: tycho.Operand): tycho.Expression

---A function of `cl.math` with three operands, of which at least one is an array.
---@alias tycho.Ternary fun(x: tycho.Operand, y: tycho.Operand, z: tycho.Operand): tycho.Expression

---OpenCL's built-in functions, applied element by element. Each builds an expression. Integers are first converted to
---floats, except by `abs`, `min`, `max`, `clamp`, the rounding functions and the integer functions.
---@class tycho.Math
---@field abs tycho.Unary The magnitude.
---@field min tycho.Binary The minimum. If one operand is NaN, the other operand.
---@field max tycho.Binary The maximum. If one operand is NaN, the other operand.
---@field clamp tycho.Ternary `min(max(x, y), z)`.
---@field acos tycho.Unary The arc cosine.
---@field acosh tycho.Unary The inverse hyperbolic cosine.
---@field acospi tycho.Unary `acos(x) / π`.
---@field asin tycho.Unary The arc sine.
---@field asinh tycho.Unary The inverse hyperbolic sine.
---@field asinpi tycho.Unary `asin(x) / π`.
---@field atan tycho.Unary The arc tangent.
---@field atan2 tycho.Binary The angle of the point (`y`, `x`), as `math.atan(x, y)`.
---@field atan2pi tycho.Binary `atan2(x, y) / π`.
---@field atanh tycho.Unary The inverse hyperbolic tangent.
---@field atanpi tycho.Unary `atan(x) / π`.
---@field cbrt tycho.Unary The cube root.
---@field ceil tycho.Unary Rounds up.
---@field copysign tycho.Binary `x` with the sign of `y`.
---@field cos tycho.Unary The cosine.
---@field cosh tycho.Unary The hyperbolic cosine.
---@field cospi tycho.Unary `cos(π * x)`.
---@field degrees tycho.Unary Converts radians to degrees.
---@field erf tycho.Unary The error function.
---@field erfc tycho.Unary `1 - erf(x)`.
---@field exp tycho.Unary `e ^ x`.
---@field exp2 tycho.Unary `2 ^ x`.
---@field exp10 tycho.Unary `10 ^ x`.
---@field expm1 tycho.Unary `exp(x) - 1`, accurate near 0.
---@field fabs tycho.Unary The magnitude, as a float.
---@field fdim tycho.Binary `max(x - y, 0)`.
---@field floor tycho.Unary Rounds down.
---@field fma tycho.Ternary `x * y + z`, rounded once.
---@field fmax tycho.Binary `max`, as a float.
---@field fmin tycho.Binary `min`, as a float.
---@field fmod tycho.Binary The remainder with the sign of `x`.
---@field hypot tycho.Binary `sqrt(x * x + y * y)`, without overflow.
---@field lgamma tycho.Unary The logarithm of the gamma function's magnitude.
---@field log tycho.Unary The natural logarithm.
---@field log2 tycho.Unary The logarithm to base 2.
---@field log10 tycho.Unary The logarithm to base 10.
---@field log1p tycho.Unary `log(1 + x)`, accurate near 0.
---@field logb tycho.Unary The binary exponent.
---@field mad tycho.Ternary `x * y + z`, with device-dependent accuracy.
---@field maxmag tycho.Binary The operand of greater magnitude.
---@field minmag tycho.Binary The operand of smaller magnitude.
---@field mix tycho.Ternary `x + (y - x) * z`.
---@field nextafter tycho.Binary The float next to `x`, towards `y`.
---@field pow tycho.Binary `x ^ y`.
---@field powr tycho.Binary `x ^ y`, for `x` of at least 0.
---@field radians tycho.Unary Converts degrees to radians.
---@field remainder tycho.Binary `x` minus the nearest multiple of `y`.
---@field rint tycho.Unary Rounds halves to even.
---@field round tycho.Unary Rounds halves away from 0.
---@field rsqrt tycho.Unary `1 / sqrt(x)`.
---@field sign tycho.Unary -1, 0 or 1; 0 for NaN.
---@field sin tycho.Unary The sine.
---@field sinh tycho.Unary The hyperbolic sine.
---@field sinpi tycho.Unary `sin(π * x)`.
---@field smoothstep tycho.Ternary Rises smoothly from 0 to 1 as `z` goes from `x` to `y`.
---@field sqrt tycho.Unary The square root.
---@field step tycho.Binary 0 where `y < x`, and 1 elsewhere.
---@field tan tycho.Unary The tangent.
---@field tanh tycho.Unary The hyperbolic tangent.
---@field tanpi tycho.Unary `tan(π * x)`.
---@field tgamma tycho.Unary The gamma function.
---@field trunc tycho.Unary Rounds towards 0.
---@field isfinite tycho.Unary A `bool` that is 1 where finite.
---@field isinf tycho.Unary 1 where infinite.
---@field isnan tycho.Unary 1 where NaN.
---@field isnormal tycho.Unary 1 where finite, and neither 0 nor subnormal.
---@field signbit tycho.Unary 1 where the sign bit is set.
---@field add_sat tycho.Binary For integers: `x + y`, clamped to the type's range.
---@field clz tycho.Unary For integers: the number of leading zero bits.
---@field hadd tycho.Binary For integers: `(x + y) // 2`, without overflow.
---@field mad_hi tycho.Ternary For integers: `mul_hi(x, y) + z`.
---@field mad_sat tycho.Ternary For integers: `x * y + z`, clamped to the type's range.
---@field mul_hi tycho.Binary For integers: the high half of the product.
---@field popcount tycho.Unary For integers: the number of set bits.
---@field rhadd tycho.Binary For integers: `(x + y + 1) // 2`, without overflow.
---@field rotate tycho.Binary For integers: `x` rotated left by `y` bits.
---@field sub_sat tycho.Binary For integers: `x - y`, clamped to the type's range.
local Math = {}

---Selects `x` where `condition` is not 0, and `y` elsewhere. Both are evaluated for every element.
---@param condition tycho.Array
---@param x tycho.Operand
---@param y tycho.Operand
---@return tycho.Expression
function Math.where(condition, x, y) end

---Returns the angle of each complex or real number from the positive real axis, from -π to π.
---@param z tycho.Array
---@return tycho.Expression
function Math.angle(z) end

---Returns the Euclidean length of each vector element.
---@param vectors tycho.Array
---@return tycho.Expression
function Math.length(vectors) end

---Returns the length of `a - b` for each pair of vector elements.
---@param a tycho.Array
---@param b tycho.Array
---@return tycho.Expression
function Math.distance(a, b) end

---Returns the dot product of each pair of vector elements. The method `dot` sums over whole arrays instead.
---@param a tycho.Array
---@param b tycho.Array
---@return tycho.Expression
function Math.dot(a, b) end

---Returns the cross product of each pair of vectors with three components, or with four, of which the last gives 0.
---@param a tycho.Array
---@param b tycho.Array
---@return tycho.Expression
function Math.cross(a, b) end

---Divides each vector element by its length, and leaves a zero vector unchanged.
---@param vectors tycho.Array
---@return tycho.Expression
function Math.normalize(vectors) end
