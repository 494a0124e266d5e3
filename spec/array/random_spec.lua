local fixtures = require "spec.array.fixtures"
local support = require "spec.support"

local list = support.make_list

local function philox(counter, key)
  local a, b, c, d = table.unpack(counter)
  for round = 0, 9 do
    local first, second = a * 0xD2511F53, c * 0xCD9E8D57
    a, b = (second >> 32 ~ b ~ key[1] + round * 0x9E3779B9) & 0xffffffff, second & 0xffffffff
    c, d = (first >> 32 ~ d ~ key[2] + round * 0xBB67AE85) & 0xffffffff, first & 0xffffffff
  end
  return { a, b, c, d }
end

local function word(seed, index) return philox({ index // 4, 0, 0, 0 }, { seed, 0 })[index % 4 + 1] end

fixtures.describe_each_tuning(function(ctx)
  it("gives Random123's known answers for Philox4x32-10", function()
    local function block(options) return ctx:random("uint", 4, options):read() end
    assert.same({ 0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8 }, block { seed = 0 })
    assert.same({ 0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd },
      block { seed = -1, stream = -1, block = -1 })
    assert.same({ 0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1 },
      block { seed = 0x299f31d0a4093822, stream = 0x0370734413198a2e, block = 0x85a308d3243f6a88 })
  end)

  it("makes floats from the top 24 bits of each word, at any length and offset", function()
    for _, count in ipairs { 1, 3, 31, 33, 4099 } do
      local expected = list(count, function(i) return (word(7, i - 1) >> 8) / 2 ^ 24 end)
      local view, assert_padding_intact = fixtures.make_unaligned_view(ctx, "float", expected)
      view:fill(0)
      assert.elements(expected, ctx:random("float", count, { seed = 7 }))
      assert.elements(expected, view:randomize { seed = 7 })
      assert_padding_intact()
    end
  end)

  it("makes normal numbers from pairs of uniform ones", function()
    for type, tolerance in pairs { float = 2e-6, double = ctx.device:has "cl_khr_fp64" and 1e-14 or nil } do
      local uniform = ctx:random(type, 1002, { seed = 7 }):read()
      for i, x in ipairs(ctx:random(type, 1001, { seed = 7, distribution = "normal" }):read()) do
        local first = i - (i + 1) % 2
        local radius, angle = math.sqrt(-2 * math.log(1 - uniform[first])), 2 * math.pi * uniform[first + 1]
        assert.near(radius * (i == first and math.cos(angle) or math.sin(angle)), x, tolerance)
      end
    end
  end)

  it("makes integers in a range without bias, by redrawing the words that would cause it", function()
    local function draw(index, range)
      for attempt = 0, math.huge do
        local key = 7 + attempt * 0x9e3779b97f4a7c15
        local product =
          philox({ index // 4, 0, 0, 0 }, { key & 0xffffffff, key >> 32 })[index % 4 + 1] * range
        if product & 0xffffffff >= (1 << 32) % range then return product >> 32 end
      end
    end
    for _, case in ipairs { { "int", -5, 6 }, { "int", -1 << 31, 1 << 30 }, { "uint", 9, 10 },
      { "char", -128, 128 }, { "bool", 0, 2 } } do
      local type, low, high = table.unpack(case)
      assert.same(list(203, function(i) return low + draw(i - 1, high - low) end),
        ctx:random(type, 203, { seed = 7, low = low, high = high }):read())
    end
  end)

  it("makes doubles from the top 53 bits of two words", function()
    support.require_extension(ctx, "cl_khr_fp64")
    local function expected(i) return ((word(7, 2 * i - 1) << 32 | word(7, 2 * i - 2)) >> 11) / 2 ^ 53 end
    assert.elements(list(77, expected), ctx:random("double", 77, { seed = 7 }))
  end)
end)

describe("ctx:random and ctx:range", function()
  local ctx = support.make_context()

  it("draws normal numbers with the right moments and tails", function()
    local count, sum, squares, tail_count = 100001, 0, 0, 0
    for _, x in ipairs(ctx:random("float", count, { seed = 3, distribution = "normal" }):read()) do
      sum, squares, tail_count = sum + x, squares + x * x, tail_count + (math.abs(x) > 2 and 1 or 0)
    end
    assert.near(0, sum / count, 0.01)
    assert.near(1, squares / count, 0.015)
    assert.near(0.0455, tail_count / count, 0.002)
  end)

  it("spreads 64-bit integers evenly over a range that does not divide 2^64", function()
    -- Without rejection, half of the values would be multiples of 3.
    local multiple_count = 0
    for _, x in ipairs(ctx:random("long", 6000, { seed = 1, low = -3 << 61, high = 3 << 61 }):read()) do
      assert(x >= -3 << 61 and x < 3 << 61)
      multiple_count = multiple_count + (x % 3 == 0 and 1 or 0)
    end
    assert.near(2000, multiple_count, 150)
  end)

  it("takes a missing bound from the type, or 0 for low", function()
    local function get_extremes(type, options)
      local values = ctx:random(type, 5000, options):read()
      table.sort(values)
      return { values[1], values[#values] }
    end
    assert.same({ -128, 127 }, get_extremes("char", { seed = 1 }))
    assert.same({ 0, 1 }, get_extremes("bool", { seed = 1 }))
    assert.same({ 0, 5 }, get_extremes("int", { seed = 1, high = 6 }))
    assert.same({ 250, 255 }, get_extremes("uchar", { seed = 1, low = 250 }))
    assert.same({ -3, -1 }, get_extremes("ulong", { seed = 1, low = -3 }))
    assert.same({ 2 ^ 24, 2 ^ 24 + 2 }, get_extremes("float", { seed = 1, low = 2 ^ 24, high = 2 ^ 24 + 4 }))
  end)

  it("gives new numbers at each call without a seed", function()
    assert.not_same(ctx:random("uint", 4):read(), ctx:random("uint", 4):read())
  end)

  it("gives new numbers at each replay of a recording without a seed", function()
    local a = ctx:buffer("uint", 4)
    local draw <close> = ctx:record(function() a:randomize() end)
    draw:run()
    local first = a:read()
    draw:run()
    assert.not_same(first, a:read())
  end)

  it("takes its seed from a buffer", function()
    local seed = ctx:buffer("ulong", { 5, 7 }):view(1)
    assert.same(list(6, function(i) return word(7, i - 1) end), ctx:random("uint", 6, { seed = seed }):read())
    assert.raises({ "one ulong", "int" }, ctx.random, ctx, "uint", 4, { seed = ctx:buffer("int", 1) })
  end)

  it("counts from 0, or from a start by a step", function()
    assert.same({ 0, 1, 2 }, ctx:range("int", 3):read())
    assert.same({ 10, 7, 4 }, ctx:range("int", 3, { start = 10, step = -3 }):read())
    assert.same({ 1, 1.25, 1.5 }, ctx:range("float", 3, { start = 1, step = 0.25 }):read())
    assert.same({}, ctx:range("int", 0):read())
  end)

  it("rejects what it cannot make", function()
    assert.raises({ "uniform", "normal" }, ctx.random, ctx, "float", 4, { distribution = "cauchy" })
    assert.raises({ "normal", "int" }, ctx.random, ctx, "int", 4, { distribution = "normal" })
    assert.raises({ "half" }, ctx.random, ctx, "half", 4)
    assert.raises({ "low", "high", "3" }, ctx.random, ctx, "int", 4, { low = 3, high = 3 })
    assert.raises({ "low", "high" }, ctx.random, ctx, "float", 4, { low = 1, high = 1 + 1e-12 })
    assert.raises({ "uchar", "256" }, ctx.random, ctx, "uchar", 4, { high = 257 })
    assert.raises({ "low", "integer" }, ctx.random, ctx, "int", 4, { low = 0.5 })
    assert.raises({ "normal", "low" }, ctx.random, ctx, "float", 4, { low = -1, distribution = "normal" })
    assert.raises({ "seed", "integer" }, ctx.random, ctx, "float", 4, { seed = 0.5 })
    assert.raises({ "uchar", "299" }, ctx.range, ctx, "uchar", 300)
    assert.raises({ "last value" }, ctx.range, ctx, "long", 3, { start = math.maxinteger - 1 })
    assert.raises({ "count" }, ctx.range, ctx, "int", -1)
  end)
end)
