local cl = require "tycho"
local fixtures = require "spec.array.fixtures"
local support = require "spec.support"

local m, complex, list = cl.math, cl.complex, support.make_list
local I = complex(0, 1)

local function exp(z) return math.exp(z.real) * complex(math.cos(z.imag), math.sin(z.imag)) end
local function abs(z) return math.sqrt(z.real ^ 2 + z.imag ^ 2) end
local function log(z) return complex(math.log(abs(z)), math.atan(z.imag, z.real)) end
local function sqrt(z) return exp(log(z) / 2) end

local function map(values, transform) return list(#values, function(i) return transform(values[i], i) end) end

local VALUES = list(37, function(i) return complex(i % 7 / 2 - 1.75, i % 5 / 4 - 0.625) end)

fixtures.describe_each_tuning(function(ctx)
  it("computes with complex arrays, real arrays and numbers in one kernel, also in place", function()
    local z, w = ctx:buffer("complex64", VALUES), ctx:buffer("complex64", VALUES):flip(0)
    local function compute(a, b, k) return (a * b:conj() - I * k + 2) / b - 1 / a + -a * 0.5 end
    local expression = compute(z, w, ctx:range("int", #VALUES))
    local expected = map(VALUES, function(a, i) return compute(a, VALUES[#VALUES + 1 - i], i - 1) end)
    assert.equal("complex64", expression.type)
    assert.equal(1, #cl.profile(function() expression:eval() end).rows)
    assert.elements(expected, z:assign(expression), { absolute = 1e-4 })
  end)
end)

describe("complex expressions", function()
  local ctx = support.make_context()

  local FUNCTIONS = {
    exp = exp,
    log = log,
    sqrt = sqrt,
    sin = function(z) return (exp(I * z) - exp(-I * z)) / (2 * I) end,
    tanh = function(z) return (exp(2 * z) - 1) / (exp(2 * z) + 1) end,
    acos = function(z) return -I * log(z + I * sqrt(1 - z * z)) end,
  }
  if os.getenv "ROUNDS" then -- Each function takes pocl about a second to compile.
    function FUNCTIONS.expm1(z) return exp(z) - 1 end
    function FUNCTIONS.log1p(z) return log(1 + z) end
    function FUNCTIONS.log2(z) return log(z) / math.log(2) end
    function FUNCTIONS.log10(z) return log(z) / math.log(10) end
    function FUNCTIONS.sign(z) return z / abs(z) end
    function FUNCTIONS.cos(z) return (exp(I * z) + exp(-I * z)) / 2 end
    function FUNCTIONS.tan(z) return -I * FUNCTIONS.tanh(I * z) end
    function FUNCTIONS.sinh(z) return (exp(z) - exp(-z)) / 2 end
    function FUNCTIONS.cosh(z) return (exp(z) + exp(-z)) / 2 end
    function FUNCTIONS.asin(z) return math.pi / 2 - FUNCTIONS.acos(z) end
    function FUNCTIONS.atan(z) return -I * FUNCTIONS.atanh(I * z) end
    function FUNCTIONS.asinh(z) return log(z + sqrt(z * z + 1)) end
    function FUNCTIONS.acosh(z) return log(z + sqrt(z + 1) * sqrt(z - 1)) end
    function FUNCTIONS.atanh(z) return (log(1 + z) - log(1 - z)) / 2 end
  end

  it("have the elementary functions", function()
    local z, sum, expected = ctx:buffer("complex64", VALUES), 0, map(VALUES, function() return 0 end)
    for _, name in ipairs { "exp", "sqrt" } do
      sum = sum + m[name](z)
      expected = map(VALUES, function(a, i) return expected[i] + FUNCTIONS[name](a) end)
    end
    assert.elements(expected, sum, { absolute = 1e-5 })
    for name, reference in pairs(os.getenv "ROUNDS" and FUNCTIONS or {}) do
      assert.elements(map(VALUES, reference), m[name](z), { absolute = 1e-5 })
    end
  end)

  it("give real arrays from complex ones", function()
    local z = ctx:buffer("complex64", VALUES)
    local square = z * z
    local expected =
      map(VALUES, function(a) return abs(a) + 2 * log(a).imag + (a * a).real - (a * a).imag end)
    assert.elements(expected, m.abs(z) + 2 * m.angle(z) + square.real - square.imag, { absolute = 1e-5 })
  end)

  it("are exact for small integer powers", function()
    local z = ctx:buffer("complex64", { { 1, 1 }, { 0, -2 }, 0 })
    assert.same({ { -2, 2 }, { 0, 8 }, { 0, 0 } }, (z ^ 3):read())
    assert.same({ { 1, 0 }, { 1, 0 }, { 1, 0 } }, (z ^ 0):read())
    assert.same({ { 0, -0.5 }, { -0.25, 0 } }, (z:view(0, 2) ^ -2):read())
    assert.elements({ sqrt(complex(1, 1)), { 1, -1 }, { 0, 0 } }, z ^ 0.5, { absolute = 1e-6 })
  end)

  it("promote as real arrays do", function()
    local single, ints = ctx:buffer("complex64", 1), ctx:buffer("int", 1)
    local types = { complex(ints, 0.5), complex(ctx:buffer("long", 1)), ints * I, single * 0.1,
      single + ctx:buffer("double", 1), single:to "complex128", ints:to "complex64", single:to "float2",
      m.abs(single), single:eq(I), m.isnan(single), m.where(ints, I, 1), ints:conj(), ints.imag }
    assert.equal("complex64 complex128 complex64 complex64 complex128 complex128 complex64 float2 float bool "
      .. "bool complex64 int int", table.concat(map(types, function(array) return array.type end), " "))
  end)

  it("compare, select and classify", function()
    local z = ctx:buffer("complex64", { { 1, 2 }, 1, { 0, 0 / 0 }, { 1 / 0, 0 } })
    local flags = z:eq(complex(1, 2)) + 2 * z:ne(1) + 4 * m.isnan(z) + 8 * m.isinf(z) + 16 * m.isfinite(z)
    assert.same({ 19, 16, 6, 10 }, flags:read())
    assert.same({ { 1, 2 }, { 1, 0 }, { 7, 0 }, { 7, 0 } }, m.where(m.isfinite(z), z, 7):read())
  end)

  it("assign numbers, and write the parts of a buffer through real and imag", function()
    local z = ctx:buffer("complex64", 2)
    assert.same({ { 3, 4 }, { 3, 4 } }, z:assign(complex(3, 4)):read())
    assert.same({ { 5, 0 }, { 5, 0 } }, z:assign(5):read())
    z.imag:assign(z.real)
    assert.same({ { 5, 5 }, { 5, 5 } }, z:read())
  end)

  it("iterate past the size of one kernel", function()
    local c = ctx:buffer("complex64", { { -0.5, 0.25 } })
    local z, expected = c, complex(-0.5, 0.25)
    for _ = 1, os.getenv "ROUNDS" and 200 or 20 do
      z, expected = z * z + c, expected * expected + complex(-0.5, 0.25)
    end
    assert.elements({ expected }, z, { absolute = 1e-5 })
  end)

  local function make_array() return ctx:buffer("complex64", 2) end
  support.it_rejects {
    { "ordering", { "lt", "complex" }, function() return make_array():lt(0) end },
    { "a function of real numbers", { "floor", "complex" }, function() return m.floor(make_array()) end },
    { "dropping the imaginary part", { "complex64", "real" }, function() return make_array():to "float" end },
    { "a real target", { "complex64", "float" }, function() ctx:buffer("float", 2):assign(make_array()) end },
    { "vectors as operands", { "float2" }, function() return make_array() * ctx:buffer("float2", 2) end },
    { "a complex part", { "parts", "real" }, function() return complex(make_array(), 1) end },
    { "a string as a part", { "part", "number" }, function() return complex("1", 1) end },
    { "shapes that differ", { "2", "3" }, function() return make_array() + ctx:buffer("complex64", 3) end },
  }
end)
