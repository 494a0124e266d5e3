local cl = require "tycho"
local fixtures = require "spec.array.fixtures"
local support = require "spec.support"

local list, m = support.make_list, cl.math
local VALUES = { 2000000001, 123456789, -16777217 }

local function map(values, transform) return list(#values, function(i) return transform(values[i]) end) end

describe("integer arithmetic keeps its precision", function()
  local ctx = support.make_context()
  local ints = ctx:buffer("int", VALUES)

  it("in a remainder by a whole Lua float", function()
    local remainders = ints % 2 ^ 8
    assert.equal("float", remainders.type)
    assert.same({ 1, 21, 255 }, remainders:eval():read())
    assert.same(map(VALUES, function(x) return x // 16 end), (ints // 2 ^ 4):to "int":read())
  end)

  it("in floor, ceil, round, rint and trunc", function()
    local rounded = m.floor(m.ceil(m.round(m.rint(m.trunc(ints)))))
    assert.equal("int", rounded.type)
    assert.same(VALUES, rounded:read())
  end)

  it("in min, max, clamp and where with a whole Lua float", function()
    local clamped = m.where(ints:gt(0), m.clamp(ints, 0.0, 2 ^ 30), 5.0):to "int"
    assert.same({ 1 << 30, 123456789, 5 }, clamped:read())
    assert.same({ 2000000001, 123456789, 0 }, m.max(ints, 0.0):to "int":read())
  end)

  it("in bit operators, which take a whole Lua float as Lua does", function()
    assert.same(map(VALUES, function(x) return (x & 255) << 2 end), ((ints & 2 ^ 8 - 1) << 2.0):read())
  end)
end)

describe("an expression of integers and Lua floats", function()
  local ctx = support.make_context()
  local ints = ctx:buffer("int", VALUES)
  before_each(function() support.require_extension(ctx, "cl_khr_fp64") end)

  it("is computed in double for a double buffer", function()
    local angles = ctx:buffer("double", 64):assign(ctx:range("int", 64) * (math.pi / 32))
    assert.same(list(64, function(i) return (i - 1) * (math.pi / 32) end), angles:read())
  end)

  it("is computed in double beside a double array", function()
    assert.same(map(VALUES, function(x) return x / 3 + 0.1 end),
      (ints / 3 + ctx:buffer("double", { 0.1 })):read())
  end)

  it("is computed in double for Lua numbers", function()
    local halves = ints / 2
    assert.same(map(VALUES, function(x) return x / 2 end), halves:read())
    assert.same(map(VALUES, function(x) return x / 2 end), halves:read_async():wait())
    assert.same({ 1053339786.5, 1000000000.5, 1053339786.5 / 3 },
      { halves:sum(), halves:max(), halves:mean() })
    assert.equal(1, (ctx:buffer("int", { 1 << 30, (1 << 30) + 1 }) / 2):argmax())
  end)

  it("is computed in double for integers", function()
    local exponents = ctx:range("int", 16)
    assert.same(list(16, function(i) return tonumber("1" .. ("0"):rep(i - 1)) end),
      (10 ^ exponents):to "long":read())
    local bytes = ctx:buffer("uchar", { 255, 129 })
    assert.same({ 0xff0000ff, 0x81000081 }, (bytes * 2 ^ 24 + bytes):to "uint":read())
  end)

  it("is counted by a histogram between its own min and max", function()
    local halves = ctx:buffer("int", { 1 << 30, (1 << 30) + 1, (1 << 30) + 3 }) / 2
    assert.same({ 2, 1 }, halves:histogram(2, halves:min(), halves:max()):read())
  end)

  it("is computed in double for a comparison", function()
    assert.same({ 1, 0, 0 }, (ints / 2):gt(1e9):read())
  end)

  it("is computed in float for a float buffer, and beside a float array", function()
    local to_float = fixtures.round_to_float
    local expected = map(VALUES, function(x) return to_float(to_float(x) * to_float(0.1)) end)
    assert.same(expected, (ints * 0.1):eval():read())
    assert.same(expected, (ints * 0.1 * ctx:buffer("float", { 1 })):read())
    assert.same(expected, (ints * 0.1):to "float":to "double":read())
    assert.equal("float", (ints * 0.1):sum { on_device = true }.type)
  end)

  it("subtracts and rounds in double even for a float buffer", function()
    assert.same({ 0.5 }, (ints:view(0, 1) - 2000000000.5):eval():read())
    assert.same({ 199 }, m.floor(ctx:buffer("int", { 199999999 }) / 1000000):eval():read())
  end)

  it("is computed in float for 8 or 16 bits only if its inputs are as narrow", function()
    assert.same({ 199 }, (ctx:buffer("int", { 199999999 }) / 1000000):to "uchar":read())
    assert.same({ 200 }, (ctx:buffer("uchar", { 200 }) * (1 - 1e-9)):to "uchar":read())
  end)

  it("has both precisions in one kernel", function()
    local half = ints:view(1, 1) / 2
    local difference = half - half:to "float":to "double"
    assert.same({ 61728394.5 - 61728396 }, difference:read())
  end)

  it("keeps its precision when it is split, or an input is overwritten", function()
    local input = ctx:buffer("int", VALUES)
    local sum = input / 2
    input:fill(0)
    for _ = 1, 70 do sum = sum + 1 end
    assert.equal("float", sum.type)
    assert.same(map(VALUES, function(x) return x / 2 + 70 end), sum:read())
  end)

  it("keeps its precision in a component", function()
    local component = (ctx:buffer("int2", { { 1, 123456789 } }) / 2):field "y"
    assert.equal("float", component.type)
    assert.same({ 61728394.5 }, component:read())
  end)

  it("takes a cl.param in the precision of each destination", function()
    local scale, doubles, floats = cl.param(0.5), ctx:buffer("double", 3), ctx:buffer("float", 3)
    local task <close> = ctx:record(function()
      doubles:assign(ints * scale)
      floats:assign(ints * scale)
    end)
    scale:set(0.1)
    task:run()
    assert.same(map(VALUES, function(x) return x * 0.1 end), doubles:read())
    assert.elements(doubles, floats, { ulp = 2 })
  end)

  it("divides 64-bit integers by a whole Lua float exactly", function()
    local longs = ctx:buffer("long", { (1 << 62) + 5, -(1 << 62) - 1 })
    assert.same({ 5, 255 }, (longs % 2 ^ 8):read())
    assert.same({ (1 << 61) + 2, -(1 << 61) - 1 }, (longs // 2.0):to "long":read())
  end)

  it("gives the mean of integers to a double buffer", function()
    assert.same({ 2106679573 / 3 }, ints:mean { into = ctx:buffer("double", 1) }:read())
  end)

  it("is rounded to half once", function()
    local doubles = ctx:buffer("double", { 2049 + 2 ^ -30, 2051 - 2 ^ -30, 2049, -1e300, 1e-300 })
    assert.same({ 2050, 2050, 2048, -math.huge, 0 }, doubles:to "half":read())
  end)
end)

fixtures.describe_each_tuning(function(ctx)
  local function encode_arrays(a, b) return a:lt(b) + 2 * a:eq(b) + 4 * b:le(a) end
  local function encode_numbers(x, y)
    return (x < y and 1 or 0) + (x == y and 2 or 0) + (y <= x and 4 or 0)
  end

  -- Compares all pairs. Lua compares an integer with a float exactly, so it is the default oracle.
  local function check_pairs(left_type, lefts, right_type, rights, encode)
    local a, b, expected = {}, {}, {}
    for _, x in ipairs(lefts) do
      for _, y in ipairs(rights) do
        a[#a + 1], b[#b + 1], expected[#expected + 1] = x, y, (encode or encode_numbers)(x, y)
      end
    end
    assert.same(expected, encode_arrays(ctx:buffer(left_type, a), ctx:buffer(right_type, b)):read())
  end

  it("compares long with float exactly", function()
    check_pairs("long", { 0, -1, (1 << 53) + 1, 1 << 53, (1 << 53) - 1, math.maxinteger, math.mininteger },
      "float", { 0.5, -1, 2 ^ 53, 2 ^ 63, -2 ^ 63, math.huge, -math.huge, 0 / 0 })
  end)

  it("compares ulong with a signed type exactly", function()
    check_pairs("ulong", { 0, 1, math.maxinteger, math.mininteger, -1 }, "long",
      { 0, 1, -1, math.maxinteger, math.mininteger },
      function(x, y) return x < 0 and encode_numbers(1, 0) or encode_numbers(x, y) end)
  end)
end)

describe("a comparison with a number", function()
  local ctx = support.make_context()
  local uints = ctx:buffer("uint", { 0, 0xffffffff })

  it("gives the mathematical answer outside the array's range", function()
    assert.same({ 1, 1 }, uints:gt(-1):read())
    assert.same({ 0, 0 }, uints:gt(1 << 40):read())
    assert.same({ 0, 0 }, ctx:buffer("int", { -1, 1 }):eq(0xffffffff):read())
    assert.same({ 0, 1 }, uints:eq(cl.bits(-1)):read())
  end)

  it("follows a cl.param outside the array's range", function()
    local limit, out = cl.param(1), ctx:buffer("bool", 2)
    local task <close> = ctx:record(function() out:assign(uints:gt(limit)) end)
    limit:set(-1)
    task:run()
    assert.same({ 1, 1 }, out:read())
  end)

  it("takes a negative Lua integer as the bits of a ulong, and a Lua float as its value", function()
    local ulongs = ctx:buffer("ulong", { 0, -1 })
    assert.same({ 0, 1 }, ulongs:eq(ulongs:max()):read())
    assert.same({ 1, 1 }, (ulongs:gt(-1.0) & ulongs:lt(2 ^ 64)):read())
  end)

  it("does not round the number to an infinity, to 0 or to another integer", function()
    support.require_extension(ctx, "cl_khr_fp64")
    local floats = ctx:buffer("float", { 0, math.huge })
    assert.same({ 0, 2 }, (floats:ge(1e-60) + floats:gt(1e300)):read())
    assert.same({ 1 }, ctx:buffer("double", { 2 ^ 53 }):lt((1 << 53) + 1):read())
  end)
end)

describe("a device without doubles", function()
  it("keeps integers exact in remainders, quotients, limits and comparisons", function()
    support.get_output(support.run_script([[
      local cl, assert = require "tycho", require "luassert"
      local ctx = cl.context()
      assert.is_false(ctx.device:has "cl_khr_fp64")
      local ints = ctx:buffer("int", { 2000000001, 123456789 })
      assert.same({ 1, 21 }, (ints % 2 ^ 8):read())
      assert.same({ 1000000000, 61728394 }, (cl.math.max(ints, 0.0):to "int" // 2.0):to "int":read())
      assert.same({ 3, 0 }, (ints:gt(ctx:buffer("float", { 2e9 })) + 2 * ints:gt(123456789.0)):read())
      assert.same({ 1e9, 61728396 }, (ints / 2):read())
    ]], { shim = true, env = { TYCHO_MOCK = "no_double" } }))
  end)
end)
