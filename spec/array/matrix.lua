-- Every operation on every type, with the default tuning. It compiles some 400 kernels, so `make test`
-- leaves it out: make test SPEC=spec/array/matrix.lua
local cl = require "tycho"
local fixtures = require "spec.array.fixtures"
local support = require "spec.support"

local list, exp, log, sqrt, pi = support.make_list, math.exp, math.log, math.sqrt, math.pi
local COUNT = 70001
local TYPES =
  { "char", "uchar", "short", "ushort", "int", "uint", "long", "ulong", "half", "float", "double" }
local IS_FLOATING_POINT = { half = true, float = true, double = true }

local ctx = support.make_context()

local function fold(values, operation, total)
  for _, value in ipairs(values) do
    total = operation(total, value)
  end
  return total
end

for _, type in ipairs(TYPES) do
  describe("#" .. type, function()
    local low = type:find "^u" and 0 or -100
    math.randomseed(1)
    local values = fixtures.make_random_integers(COUNT, low, 100)
    local a = fixtures.make_unaligned_view(ctx, type, values)
    local function map(fn)
      return list(COUNT, function(i) return fn(values[i], i) end)
    end

    it("reduces", function()
      local sum = fold(values, function(total, x) return total + x end, 0)
      local offsets = {}
      for i = COUNT, 1, -1 do
        offsets[values[i]] = i - 1
      end
      assert.same({ sum, low, 100 }, { a:sum(), a:min(), a:max() })
      assert.same({ offsets[low], offsets[100] }, { a:argmin(), a:argmax() })
      assert.equal(100, a:reduce("a > b ? a : b", 7))
      assert.near(sum / COUNT, a:mean { on_device = true }:read()[1], 1e-5)
      local squares = fold(values, function(total, x) return total + x * x end, 0)
      assert.near(squares, a:dot(a), IS_FLOATING_POINT[type] and squares * 1e-6 or 0)
    end)

    it("computes, and converts to each type", function()
      local function compute_polynomial(x) return (x * x + 3) // 7 % 11 + (x + 100) % 3 end
      assert.elements(map(compute_polynomial), compute_polynomial(a):eval())
      for _, other in ipairs(TYPES) do
        assert.elements(map(math.abs), cl.math.abs(a):to(type):to(other):eval())
      end
    end)

    it("scans, filters, gathers and counts", function()
      local total, kept, counts = 0, {}, list(10, function() return 0 end)
      local sums = map(function(x)
        total, kept[#kept + 1] = total + x, x > 50 and x or nil
        local bin = math.min(x // 10, 9) + 1
        if x >= 0 then counts[bin] = counts[bin] + 1 end
        return total
      end)
      assert.elements(sums, a:scan())
      assert.elements(kept, a:filter(a:gt(50)))
      assert.elements(counts, a:histogram(10, 0, 100))
      local reversed = ctx:range("int", COUNT, { start = COUNT - 1, step = -1 })
      assert.elements(map(function(_, i) return values[COUNT + 1 - i] end), a:gather(reversed))
    end)

    if a.bytes // COUNT < 4 then return end
    it("sorts, alone and with values of each size", function()
      local order = support.make_sequence(COUNT)
      table.sort(order, function(i, j) return values[i] < values[j] or values[i] == values[j] and i < j end)
      local sorted = list(COUNT, function(i) return values[order[i]] end)
      assert.elements(sorted, a:eval():sort())
      for _, carried in ipairs { "int", "long", "int4", "long4" } do
        local positions = ctx:buffer(carried, COUNT):assign(ctx:range("int", COUNT, { start = 1 }))
        assert.elements(sorted, a:eval():sort { values = positions })
        assert.elements(order, carried:find "4" and positions:field "w":eval() or positions)
      end
    end)
  end)
end

local function sinh(x) return (exp(x) - exp(-x)) / 2 end
local function cosh(x) return (exp(x) + exp(-x)) / 2 end
local function round(x) return (x + 0.5) // 1 end
local function to_integer(condition) return condition and 1 or 0 end

local function erf(x)
  local sum, term = 0, x
  for k = 0, 30 do
    sum, term = sum + term / (2 * k + 1), -term * x * x / (k + 1)
  end
  return 2 / sqrt(pi) * sum
end

-- The operands. Γ(1/4) is 3.6256...
local X, Y, Z, GAMMA_X = 0.25, 1.75, 0.625, 3.6256099082219083

-- Each function's expected result, followed by its operands unless X is the only one.
local FUNCTIONS = {
  acos = { math.acos(X) }, acosh = { log(Y + sqrt(Y * Y - 1)), Y }, acospi = { math.acos(X) / pi },
  asin = { math.asin(X) }, asinh = { log(X + sqrt(X * X + 1)) }, asinpi = { math.asin(X) / pi },
  atan = { math.atan(X) }, atanh = { log((1 + X) / (1 - X)) / 2 }, atanpi = { math.atan(X) / pi },
  cos = { math.cos(X) }, cosh = { cosh(X) }, cospi = { math.cos(pi * X) },
  sin = { math.sin(X) }, sinh = { sinh(X) }, sinpi = { math.sin(pi * X) },
  tan = { math.tan(X) }, tanh = { sinh(X) / cosh(X) }, tanpi = { 1 },
  exp = { exp(X) }, exp2 = { 2 ^ X }, exp10 = { 10 ^ X }, expm1 = { exp(X) - 1 },
  log = { log(X) }, log2 = { -2 }, log10 = { log(X, 10) }, log1p = { log(1 + X) }, logb = { -2 },
  sqrt = { 0.5 }, rsqrt = { 2 }, cbrt = { X ^ (1 / 3) }, erf = { erf(X) }, erfc = { 1 - erf(X) },
  tgamma = { GAMMA_X }, lgamma = { log(GAMMA_X) }, degrees = { math.deg(X) }, radians = { math.rad(X) },
  ceil = { 1 }, floor = { -1, -X }, trunc = { -1, -Y }, rint = { 2, 2.5 }, round = { round(2.5), 2.5 },
  abs = { X, -X }, fabs = { X, -X }, sign = { -1, -X }, copysign = { -X, X, -Y }, step = { 1, X, Y },
  atan2 = { math.atan(X, Y), X, Y }, atan2pi = { math.atan(X, Y) / pi, X, Y }, fdim = { Y - X, Y, X },
  min = { X, X, Y }, max = { Y, X, Y }, fmin = { X, X, Y }, fmax = { Y, X, Y },
  minmag = { X, X, -Y }, maxmag = { -Y, X, -Y }, hypot = { sqrt(X * X + Y * Y), X, Y },
  fmod = { math.fmod(-Y, Z), -Y, Z }, remainder = { Y - round(Y / Z) * Z, Y, Z }, nextafter = { X, X, Y },
  pow = { X ^ Y, X, Y }, powr = { X ^ Y, X, Y }, clamp = { Z, Y, X, Z }, where = { Y, X, Y, Z },
  fma = { X * Y + Z, X, Y, Z }, mad = { X * Y + Z, X, Y, Z }, mix = { X + (Y - X) * Z, X, Y, Z },
  logaddexp = { math.log(math.exp(X) + math.exp(Y)), X, Y },
  smoothstep = { X * X * (3 - 2 * X), X, Y, Z },
  isfinite = { to_integer(true) }, isinf = { to_integer(true), math.huge }, isnan = { to_integer(false) },
  isnormal = { to_integer(false), 0 }, signbit = { to_integer(true), -0.0 },
}

-- The integer functions, tested on uchar operands.
local INTEGER_FUNCTIONS = {
  clz = { 5, 7 }, popcount = { 3, 7 }, add_sat = { 255, 200, 100 }, sub_sat = { 0, 100, 200 },
  hadd = { 150, 201, 100 }, rhadd = { 151, 201, 100 }, mul_hi = { 78, 200, 100 }, rotate = { 3, 129, 1 },
  mad_hi = { 79, 200, 100, 1 }, mad_sat = { 255, 200, 100, 1 },
}

for type, cases in pairs { float = FUNCTIONS, double = FUNCTIONS, uchar = INTEGER_FUNCTIONS } do
  describe("#math_" .. type, function()
    for name, case in pairs(cases) do
      it(name, function()
        local operands = list(math.max(#case - 1, 1), function(i)
          return ctx:buffer(type, { case[i + 1] or X })
        end)
        local tolerance = math.abs(case[1]) * (type == "double" and 1e-14 or 2e-6)
        assert.near(case[1], cl.math[name](table.unpack(operands)):read()[1], tolerance)
      end)
    end
  end)
end

it("#names leaves out no function of cl.math", function()
  for name in pairs(cl.math) do
    assert.is_table(FUNCTIONS[name] or INTEGER_FUNCTIONS[name], name)
  end
end)
