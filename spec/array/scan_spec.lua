local fixtures = require "spec.array.fixtures"
local support = require "spec.support"

local list = support.make_list

local function running_sums(values, exclusive, wrap)
  local total = 0
  return list(#values, function(i)
    local before = total
    total = wrap and (total + values[i]) & wrap or total + values[i]
    return exclusive and before or total
  end)
end

fixtures.describe_each_tuning(function(ctx)
  it("scans uints of any length at any offset, in 64 bits unless `into` has 32", function()
    for _, count in ipairs(fixtures.LENGTHS) do
      local values = fixtures.make_random_integers(count, 0, 0xffffffff)
      local view, assert_padding_intact = fixtures.make_unaligned_view(ctx, "uint", values)
      local narrow = ctx:buffer("uint", count)
      assert.elements(running_sums(values), ctx:buffer("uint", values):scan())
      assert.elements(running_sums(values, true), view:scan { exclusive = true })
      assert.elements(running_sums(values, true, 0xffffffff), view:scan { exclusive = true, into = narrow })
      assert.elements(running_sums(values, false, 0xffffffff), view:scan { into = view })
      assert_padding_intact()
    end
  end)

  it("scans floats, and keeps an infinity out of the sums before it", function()
    local values = fixtures.make_random_integers(20011, 0, 9)
    values[20000] = math.huge
    assert.elements(running_sums(values, true), ctx:buffer("float", values):scan { exclusive = true })
  end)

  it("scans into an overlapping view as if through a copy", function()
    local values = fixtures.make_random_integers(4099, 0, 9)
    local a = ctx:buffer("uint", values)
    values[4099] = nil
    assert.elements(running_sums(values), a:view(0, 4098):scan { into = a:view(1) })
  end)

  it("filters in order, whether few, some or all pass", function()
    for _, count in ipairs(fixtures.LENGTHS) do
      local values = fixtures.make_random_integers(count, 1, 100)
      local view = fixtures.make_unaligned_view(ctx, "int", values)
      for _, least in ipairs { 0, 50, 98, 100 } do
        local kept = {}
        for _, value in ipairs(values) do kept[#kept + 1] = value > least and value or nil end
        assert.elements(kept, view:filter(view:gt(least)))
      end
    end
  end)

  it("gathers by offsets from 0, and names the first index outside the source", function()
    local source = fixtures.make_unaligned_view(ctx, "float", list(50, function(i) return i / 2 end))
    for _, count in ipairs(fixtures.LENGTHS) do
      local indices = fixtures.make_random_integers(count, 0, 49)
      assert.elements(list(count, function(i) return (indices[i] + 1) / 2 end),
        source:gather(ctx:buffer("int", indices)))
    end
    local invalid_indices = ctx:buffer("int",
      list(999, function(i) return i == 700 and -4 or i == 900 and 50 or 1 end))
    assert.raises({ "index -4", "offset 699", "50 elements" }, source.gather, source, invalid_indices)
    assert.same({ 1, 0, 1 },
      source:gather(invalid_indices, { check = false }):read { offset = 898, count = 3 })
  end)

  it("counts a histogram whose last bin includes the upper end, and drops the rest", function()
    for _, bins in ipairs { 7, 70000 } do
      for _, count in ipairs { 1, 17, 4099 } do
        local values, counts =
          fixtures.make_random_integers(count, -20, 70), list(bins, function() return 0 end)
        values[count // 2 + 1] = count > 1 and 0 / 0 or 60
        for _, value in ipairs(values) do
          local bin = value >= -10 and value <= 60 and math.min((value + 10) * bins // 70 + 1, bins)
          if bin then counts[bin] = counts[bin] + 1 end
        end
        assert.elements(counts, fixtures.make_unaligned_view(ctx, "float", values):histogram(bins, -10, 60))
      end
    end
  end)
end)

describe("the one-pass scan", function()
  local ctx = fixtures.make_context "gpu"

  it("finishes even if the device runs the last groups first", function()
    local core = require "tycho.core"
    local get_kernel_source = core.get_kernel_source
    finally(function() core.get_kernel_source = get_kernel_source end)
    function core.get_kernel_source(name)
      if name ~= "scan/chained.cl" then return get_kernel_source(name) end
      local source, count = get_kernel_source(name):gsub("#define TILE_INDEX [^\n]*",
        "#define TILE_INDEX (get_num_groups(0) - 1 - get_group_id(0))")
      assert.equal(1, count)
      return source
    end
    local values = fixtures.make_random_integers(20011, 0, 0xffffffff)
    local sums = ctx:buffer("uint", values):scan { into = ctx:buffer("uint", #values) }
    assert.elements(running_sums(values, false, 0xffffffff), sums)
  end)
end)

describe("scan, filter, gather and histogram", function()
  local ctx = support.make_context()

  it("scan a comparison in 32 bits", function()
    local counts = ctx:range("int", 300001):ne(7):scan()
    assert.equal("int", counts.type)
    assert.same({ 7, 7, 8 }, counts:read { offset = 6, count = 3 })
    assert.same({ 300000 }, counts:read { offset = 300000 })
  end)

  it("scan integers in the type of their sum", function()
    local sums = ctx:buffer("int", { 2000000000, 2000000000, -1 }):scan()
    assert.equal("long", sums.type)
    assert.same({ 2000000000, 4000000000, 3999999999 }, sums:read())
    assert.same({ -3, -7, -2 }, ctx:buffer("char", { -3, -4, 5 }):scan { into = sums }:read())
  end)

  it("move whole structs", function()
    local program =
      ctx:program "typedef struct { float life; short tag[3]; } Spark; kernel void k(global Spark *s) {}"
    local sparks = list(40, function(i) return { life = i % 4, tag = { i, -i, 1 } } end)
    local buffer = ctx:buffer(program:type "Spark", sparks)
    local expired = buffer:filter(buffer:field "life":eq(0))
    assert.same(list(10, function(i) return sparks[4 * i] end), expired:read())
    assert.same({ sparks[40], sparks[4] }, expired:gather(ctx:buffer("int", { 9, 0 })):read())
  end)

  it("move vectors", function()
    local points = ctx:buffer("float4", { { 1, 2, 3, 4 }, { 5, 6, 7, 8 } })
    local gathered = points:gather(ctx:buffer("int", { 1, 2 }), { check = false })
    assert.same({ { 5, 6, 7, 8 }, { 0, 0, 0, 0 } }, gathered:read())
  end)

  it("take empty arrays", function()
    local none = ctx:buffer("int", 0)
    assert.same({}, none:scan():read())
    assert.same({}, none:filter(none:gt(0)):read())
    assert.same({}, none:gather(none):read())
    assert.same({ 0, 0 }, none:histogram(2, 0, 1):read())
  end)

  it("reject bins that make no sense", function()
    local a = ctx:buffer("float", 3)
    assert.raises("bins", a.histogram, a, 2.5, 0, 1)
    assert.raises("bins", a.histogram, a, 1 << 40, 0, 1)
    assert.raises({ "low", "high" }, a.histogram, a, 4, 1, 1)
    assert.raises("finite", a.histogram, a, 4, 0, math.huge)
  end)
end)
