local fixtures = require "spec.array.fixtures"
local support = require "spec.support"

local list, NAN, INF = support.make_list, 0 / 0, math.huge

local function fold(values, operation, total)
  for _, value in ipairs(values) do total = operation(total, value) end
  return total
end

local function add(a, b) return a + b end

fixtures.describe_each_tuning(function(ctx)
  local function floats(values) return ctx:buffer("float", values) end

  it("sums floats of any length at any offset", function()
    for _, count in ipairs(fixtures.LENGTHS) do
      local values = fixtures.make_random_integers(count, -100, 100)
      assert.equal(fold(values, add, 0), floats(values):sum())
      assert.equal(fold(values, add, 0) / count, fixtures.make_unaligned_view(ctx, "float", values):mean())
    end
  end)

  it("does not lose small floats beside a large one", function()
    local values = list(20011, function(i) return i == 1 and 2 ^ 24 or 0.25 end)
    assert.near(2 ^ 24 + 20010 / 4, floats(values):sum(), 2)
  end)

  it("carries infinities and NaN through a sum", function()
    assert.equal(INF, floats { 1, INF, 2 }:sum())
    assert.equal(-INF, floats(list(999, function() return -3e38 end)):sum())
    assert.elements({ NAN, NAN }, { floats { INF, 1, -INF }:sum(), floats { 1, NAN }:sum() })
  end)

  it("sums integers in 64 bits", function()
    for _, count in ipairs(fixtures.LENGTHS) do
      local values = fixtures.make_random_integers(count, 1 << 30, (1 << 31) - 1)
      assert.equal(fold(values, add, 0), fixtures.make_unaligned_view(ctx, "int", values):sum())
    end
  end)

  it("finds the least value and the first offset of the greatest", function()
    for _, count in ipairs(fixtures.LENGTHS) do
      local values = fixtures.make_random_integers(count, -count // 8 - 9, -9)
      local view, maximum = fixtures.make_unaligned_view(ctx, "float", values), fold(values, math.max, -INF)
      local first = 0
      while values[first + 1] ~= maximum do first = first + 1 end
      assert.equal(fold(values, math.min, INF), view:min())
      assert.equal(first, view:argmax())
    end
  end)

  it("lets the first NaN win, and takes infinities as values", function()
    local values = list(5000, function(i) return (i == 1234 or i == 1240 or i == 4000) and NAN or i end)
    assert.elements({ NAN, 1233 }, { floats(values):min(), floats(values):argmax() })
    assert.equal(INF, floats { INF, INF }:min())
    assert.equal(0, floats(list(999, function() return -INF end)):argmax())
  end)

  it("applies a custom operation, with the initial value exactly once", function()
    for _, count in ipairs(fixtures.LENGTHS) do
      local values = fixtures.make_random_integers(count, 0, 0xffffffff)
      assert.equal(fold(values, function(a, b) return a ~ b end, 5),
        ctx:buffer("uint", values):reduce("a ^ b", 5))
    end
    assert.equal(5, ctx:buffer("uint", 0):reduce("a ^ b", 5))
  end)
end)

describe("a reduction", function()
  local ctx = support.make_context()

  it("of 2^26 floats is within 1e-6 of the exact sum, and repeats bit for bit", function()
    support.skip_unless(ctx.device.max_mem_alloc_size >= 4 << 26, "the device has no buffers of 256 MiB")
    local pattern = list(64, function(i) return fixtures.round_to_float(0.1 + i % 3 / 7) end)
    local values <close> = ctx:buffer("float", 1 << 26, { zero = false })
    values:fill(pattern)
    local exact, sum = fold(pattern, add, 0) * (1 << 20), values:sum()
    assert.near(exact, sum, exact * 1e-6)
    assert.equal(sum, values:sum())
  end)

  it("finds the greatest and the least of 64-bit and small integers", function()
    assert.equal(math.mininteger + 1, ctx:buffer("long", { math.mininteger, math.mininteger + 1 }):max())
    assert.equal(1, ctx:buffer("uchar", { 200, 3, 255, 3 }):argmin())
  end)

  it("multiplies integers in 64 bits for a dot product", function()
    local a = ctx:buffer("int", { 100000, -3, 1 << 30 })
    assert.equal(10000000000 + 9 + (1 << 60), a:dot(a))
  end)

  it("of nothing is 0 for a sum, NaN for a mean, and an error where it needs an element", function()
    local none = ctx:buffer("float", 0)
    assert.elements({ 0, NAN }, { none:sum(), none:mean() })
    for _, name in ipairs { "min", "max", "argmin", "argmax" } do assert.raises("empty", none[name], none) end
  end)

  it("can leave its result on the device, and so be recorded", function()
    local a, totals = ctx:buffer("float", { 1, 2, 6 }), ctx:buffer("float", 3)
    local task <close> = ctx:record(function()
      a:sum { into = totals:view(1, 1) }
      a:mean { into = totals:view(2, 1) }
    end)
    a:write { 4, 5, 6 }
    task:run()
    assert.same({ 0, 15, 5 }, totals:read())
    assert.raises({ "float", "int" }, a.sum, a, { into = ctx:buffer("int", 1) })
    assert.raises({ "length", "3" }, a.sum, a, { into = totals })
  end)

  it("reports a custom operation that does not compile, or is more than an expression", function()
    local a = ctx:buffer("uint", { 1, 2 })
    assert.raises({ "undeclared", "'c'" }, a.reduce, a, "a + c", 0)
    assert.raises("one expression", a.reduce, a, "a; } kernel void other() {", 0)
    assert.raises({ "initial", "nil" }, a.reduce, a, "a ^ b")
  end)
end)
