local cl = require "tycho"
local fixtures = require "spec.array.fixtures"
local support = require "spec.support"

local where, list = cl.math.where, support.make_list
local NAN, INF = 0 / 0, math.huge

-- Checks many operations on all pairs of values in one kernel, since each kernel costs a compilation. A case
-- is { function on arrays, function on numbers }; the second defaults to the first.
local function check_all(ctx, type, values, cases, tolerance)
  local lefts, rights, choices, expected = {}, {}, {}, {}
  for choice, case in ipairs(cases) do
    for _, x in ipairs(values) do
      for _, y in ipairs(values) do
        local at = #expected + 1
        lefts[at], rights[at], choices[at], expected[at] = x, y, choice, (case[2] or case[1])(x, y)
      end
    end
  end
  local a, b, chosen = ctx:buffer(type, lefts), ctx:buffer(type, rights), ctx:buffer("int", choices)
  local all = cases[1][1](a, b)
  for choice = 2, #cases do all = where(chosen:eq(choice), cases[choice][1](a, b), all) end
  assert.equal(type, all.type)
  assert.elements(expected, all:eval(), tolerance)
end

local function to_integer(condition) return condition and 1 or 0 end

local comparisons = {
  function(a, b) return a:lt(b) + 2 * a:le(b) + 4 * a:gt(b) + 8 * a:ge(b) + 16 * a:eq(b) + 32 * a:ne(b) end,
  function(x, y)
    return to_integer(x < y) + 2 * to_integer(x <= y) + 4 * to_integer(x > y) + 8 * to_integer(x >= y)
      + 16 * to_integer(x == y) + 32 * to_integer(x ~= y)
  end,
}

-- Returns cases for Lua's integer operators. `wrap` wraps a result to the type's range, and `unsigned`
-- converts an operand to the unsigned value that is shifted.
local function integer_cases(wrap, unsigned)
  local function wrapped(operation) return { operation, function(x, y) return wrap(operation(x, y)) end } end
  local function guard_zero_divisor(operation)
    return { operation, function(x, y) return y == 0 and 0 or wrap(operation(x, y)) end }
  end
  local function shift(operation)
    return { operation, function(x, y) return wrap(operation(unsigned(x), y)) end }
  end
  return {
    wrapped(function(a, b) return a + b end),
    wrapped(function(a, b) return a - b end),
    wrapped(function(a, b) return a * -b end),
    wrapped(function(a, b) return (a & b) ~ ~(a | 5) end),
    guard_zero_divisor(function(a, b) return a // b end),
    guard_zero_divisor(function(a, b) return a % b end),
    shift(function(a, b) return a << b end),
    shift(function(a, b) return a >> b end),
  }
end

fixtures.describe_each_tuning(function(ctx, kind)
  it("gives int operators their meaning in Lua, with 0 for a division by zero", function()
    local cases = integer_cases(function(x) return (x + (1 << 31)) % (1 << 32) - (1 << 31) end,
      function(x) return x & 0xffffffff end)
    cases[#cases + 1] = comparisons
    check_all(ctx, "int", { 0, 1, -1, 2, 7, -7, 31, 32, -32, 33, 1000003, (1 << 31) - 1, -(1 << 31) }, cases)
  end)

  it("gives float operators their meaning in Lua", function()
    local function single(x) return fixtures.round_to_float(x) end
    local values = { 0.0, -0.0, 1.0, 2.0, -1.0, 0.5, 5.5, -5.5, 3.0, -7.0, 100.25, INF, -INF, NAN }
    check_all(ctx, "float", values, {
      { function(a, b) return a + b * 2 - -a end },
      { function(a, b) return a / b end },
      { function(a, b) return a // b end, function(x, y) return single(x / y) // 1 end },
      { function(a, b) return a % b end },
      { function(a, b) return a ^ b end },
      comparisons,
    }, { ulp = 16 })
  end)

  it("evaluates any length at any offset, and touches nothing else", function()
    for _, count in ipairs(fixtures.LENGTHS) do
      local a = fixtures.make_unaligned_view(ctx, "float", list(count, function(i) return i end))
      local b = ctx:buffer("float", list(count, function(i) return i % 7 end))
      local out, assert_padding_intact =
        fixtures.make_unaligned_view(ctx, "float", list(count, function() return 0 end))
      local expected = list(count, function(i) return 2 * i + i % 7 end)
      if count > 1 then
        assert.elements(expected, out:assign(2 * a + b))
        assert.elements(expected, (2 * out:assign(a) + b):eval())
        assert.elements(list(count, function(i) return 3 * (i % 7) end), (2 * b + b:eval()):eval())
      end
      assert_padding_intact()
    end
  end)

  it("works on vectors component by component, and spreads a scalar array over them", function()
    local points = ctx:buffer("float3", list(9, function(i) return { i, 2 * i, 3 * i } end))
    local weights = ctx:buffer("float", list(9, function(i) return 10 - i end))
    local moved = points * weights + points:field "z"
    assert.equal("float3", moved.type)
    assert.same(list(9, function(i) return { i * (13 - i), i * (23 - 2 * i), i * (33 - 3 * i) } end),
      moved:read())
  end)

  it("wraps uint, and divides it without a sign", function()
    local function wrap(x) return x & 0xffffffff end
    check_all(ctx, "uint", { 0, 1, 2, 7, 31, 32, 1 << 31, 0xffffffff }, integer_cases(wrap, wrap))
  end)

  it("matches Lua's own integers with long", function()
    local function same(x) return x end
    check_all(ctx, "long", { 0, 1, -1, 7, -7, 63, 64, -64, 1 << 40, math.maxinteger, math.mininteger },
      integer_cases(same, same))
    -- A CPU divides integers below 2^53 as doubles.
    check_all(ctx, "long", { 0, 1, -1, 3, -7, (1 << 53) - 1, 2 - (1 << 53), (1 << 52) + 1 },
      integer_cases(same, same))
  end)

  -- The remaining specs test arithmetic that is specific to the CPU tuning, or kernel source that both
  -- tunings share.
  if kind == "gpu" and ctx.device.type ~= "gpu" then return end

  it("takes the exact remainder of floats of any size", function()
    local function random_float(bits)
      return fixtures.round_to_float((math.random() - 0.5) * 2 ^ math.random(bits))
    end
    support.check_property(4, function(round)
      local a = list(500, function() return random_float(round * 12) end)
      local b = list(500, function() return round % 2 == 0 and 0.375 or random_float(3) end)
      assert.elements(list(500, function(i) return a[i] % b[i] end),
        (ctx:buffer("float", a) % ctx:buffer("float", b)):eval())
    end)
  end)

  it("takes the exact remainder of doubles", function()
    support.require_extension(ctx, "cl_khr_fp64")
    local a = list(4000, function(i) return math.random(0, 200) * (i > 2000 and 10.0 ^ (i // 200) or 1) end)
    local b = list(4000, function(i) return i % 2 == 0 and 3.0 or -0.1 end)
    assert.elements(list(4000, function(i) return a[i] % b[i] end),
      (ctx:buffer("double", a) % ctx:buffer("double", b)):eval())
  end)

  it("raises doubles to a power, whatever their neighbours hold", function()
    support.require_extension(ctx, "cl_khr_fp64")
    check_all(ctx, "double", { 179.0, -0.4936, 2.0, -3.0, 0.0, 1e300, -7e11, 1e-310, INF, NAN },
      { { function(a, b) return a ^ b end } }, { ulp = 16 })
  end)

  it("has OpenCL's functions in cl.math", function()
    local m = cl.math
    check_all(ctx, "float", { 2 ^ -10, 0.25, 1.0, 2.5, 9.0 }, {
      { function(a) return m.sqrt(a) end, math.sqrt },
      { function(_, b) return m.sin(b * 64) end, function(_, y) return math.sin(y * 64) end },
      { function(a, b) return m.sin(a) * m.exp(b) end, function(x, y) return math.sin(x) * math.exp(y) end },
      { function(a, b) return m.atan2(a, -b) end, function(x, y) return math.atan(x, -y) end },
      { function(a, b) return m.abs(m.floor(a - b)) end, function(x, y) return math.abs((x - y) // 1) end },
      { function(a, b) return m.clamp(a, 1, m.max(b, 2)) end,
        function(x, y) return math.min(math.max(x, 1), math.max(y, 2)) end },
      { function(a, b) return m.mix(a, b, 0.25) end, function(x, y) return x + (y - x) / 4 end },
      { function(a, b) return m.isnan(m.sqrt(a - b)) end, function(x, y) return to_integer(x < y) end },
    }, { ulp = 16 })
  end)

  it("converts floats to integers towards zero, within range, and NaN to 0", function()
    local x = ctx:buffer("float", { 2.9, -2.9, 3e9, -3e9, NAN, INF, 300.5, 2 ^ 31 })
    local int_max, int_min = (1 << 31) - 1, -(1 << 31)
    local ints = { 2, -2, int_max, int_min, 0, int_max, 300, int_max }
    local bytes = { 2, 0, 255, 0, 0, 255, 255, 255 }
    assert.same(list(8, function(i) return ints[i] * 1000 + bytes[i] end),
      (x:to "int":to "long" * 1000 + x:to "uchar"):read())
  end)

  it("reads and writes half, and computes in float", function()
    local h = ctx:buffer("half", { 1.5, 2048, -0.25 })
    assert.equal("float", (h + 1).type)
    assert.same({ 2.5, 2048.0, 0.75 }, h:assign(h + 1):read())
  end)

  it("compares an int with a float exactly", function()
    support.require_extension(ctx, "cl_khr_fp64")
    assert.same({ 0, 1 }, ctx:buffer("int", { 1 << 24, (1 << 24) + 1 }):gt(2 ^ 24):read())
  end)

  it("keeps &, | and ~ logical on comparisons", function()
    local a = ctx:buffer("int", { 1, 2, 3, 4, 5 })
    assert.same({ 1, 0, 0, 1, 1 }, (~(a:gt(1) & a:lt(5)) | a:eq(4)):read())
  end)
end)
