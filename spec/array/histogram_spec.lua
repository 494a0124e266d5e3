local fixtures = require "spec.array.fixtures"
local support = require "spec.support"

local list, to_float = support.make_list, fixtures.round_to_float

local function identity(x) return x end

-- Computes the expected histogram by comparing each value with each edge. `round` rounds an edge to the
-- precision of the values.
local function count_by_comparison(values, bins, low, high, round)
  local counts = list(bins, function() return 0 end)
  for _, value in ipairs(values) do
    local bin = 0
    while bin < bins and value >= round(low + (high - low) * bin / bins) do bin = bin + 1 end
    if bin > 0 and value <= round(high) then counts[bin] = counts[bin] + 1 end
  end
  return counts
end

local function define_specs(ctx)
  it("counts floats clamped to a bound, as a comparison does", function()
    local a = ctx:buffer("float", { 0, 0.02, 0.1, 0.1 })
    assert.same({ 2, 2 }, a:histogram(2, 0, 0.1):read())
    assert.same({ 1, 0 }, ctx:buffer("float", { 0.7 }):histogram(2, 0.7, 1):read())
    local tenths = ctx:buffer("float", list(10, function(i) return (i - 1) / 10 end))
    assert.same(list(10, function() return 1 end), tenths:histogram(10, 0, 1):read())
  end)

  for type, round in pairs { float = to_float, double = identity } do
    it("compares " .. type .. "s at and beside each edge in their own precision", function()
      if type == "double" then support.require_extension(ctx, "cl_khr_fp64") end
      local epsilon = type == "float" and 2 ^ -23 or 2 ^ -52
      support.check_property(40, function(round_number)
        local bins, low, values = math.random(40), math.random(-99, 99) / 10, {}
        local width = round_number % 4 == 0 and 100 * epsilon or math.random(99) / 10
        for k = 0, bins do
          for ulps = -1, 1 do values[#values + 1] = round((low + width * k / bins) * (1 + ulps * epsilon)) end
        end
        assert.same(count_by_comparison(values, bins, low, low + width, round),
          ctx:buffer(type, values):histogram(bins, low, low + width):read())
      end)
    end)
  end

  it("places integers exactly", function()
    local values = list(301, function(i) return i - 151 end)
    local a = ctx:buffer("int", values)
    support.check_property(40, function()
      local bins, low, high = math.random(70), math.random(-160, -1), math.random(0, 160)
      assert.same(count_by_comparison(values, bins, low, high, identity), a:histogram(bins, low, high):read())
    end)
    assert.same({ 2, 3 }, a:histogram(2, -0.5, 4):read())
  end)

  it("tells apart 64-bit integers that one double stands for", function()
    local base = 1 << 60
    local a = ctx:buffer("long", list(8, function(i) return base + i - 2 end))
    assert.same({ 2, 2, 2 }, a:histogram(3, base, base + 5):read())
    local extremes = ctx:buffer("long", { math.mininteger, -1, 0, math.maxinteger })
    assert.same({ 2, 2 }, extremes:histogram(2, math.mininteger, math.maxinteger):read())
    assert.same({ 0, 2 }, ctx:buffer("ulong", { 0, base, base + 1 }):histogram(2, -base, base):read())
  end)

  it("drops infinities when a bound is past the largest float", function()
    local a = ctx:buffer("float", { -math.huge, -3e38, 3e38, math.huge, 0 / 0 })
    assert.same({ 0, 1, 1, 0 }, a:histogram(4, -1e39, 1e39):read())
    assert.same({ 0 }, a:histogram(1, 1e39, 1e40):read())
  end)
end

fixtures.describe_each_tuning(define_specs)

describe("without doubles", function() define_specs(fixtures.make_context("gpu", { real = "float" })) end)
