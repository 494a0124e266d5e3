---@meta

---A complex number in Lua: the list `{ real, imaginary }`, with arithmetic operators. As an operand of an array
---operation, it takes its precision from the arrays.
---@class tycho.Complex
---@field real number
---@field imag number
---@field conj fun(self: tycho.Complex): tycho.Complex Returns the complex conjugate.
---@operator add(tycho.Complex|number): tycho.Complex
---@operator sub(tycho.Complex|number): tycho.Complex
---@operator mul(tycho.Complex|number): tycho.Complex
---@operator mul(tycho.Array): tycho.Expression
---@operator div(tycho.Complex|number): tycho.Complex
---@operator pow(tycho.Complex|number): tycho.Complex
---@operator unm: tycho.Complex

---@class tycho.Array
---@field real tycho.Buffer The real parts of complex elements: a writable view of a buffer, or an expression.
---@field imag tycho.Buffer The imaginary parts, in the same way. For real elements, an expression of zeros.
local Array = {}

---Returns the complex conjugates. Real elements are unchanged.
---@return tycho.Expression
function Array:conj() end

---@class tycho
local cl = {}

---Combines real and imaginary parts. Two numbers give a complex number, and otherwise the result is an expression of
---`complex64`, or of `complex128` where real arithmetic on the parts would give `double`.
---@param real tycho.Operand
---@param imaginary? tycho.Operand 0 by default.
---@return tycho.Complex|tycho.Expression
function cl.complex(real, imaginary) end
