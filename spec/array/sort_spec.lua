local fixtures = require "spec.array.fixtures"
local support = require "spec.support"

local list, NAN, INF = support.make_list, 0 / 0, math.huge

-- Returns the one-based indices of `keys` in stable sorted order, with NaNs last.
local function stable_order(keys, descending)
  local order = list(#keys, function(i) return i end)
  table.sort(order, function(i, j)
    local x, y = keys[i], keys[j]
    if (x ~= x) ~= (y ~= y) then return y ~= y end
    if x == y or x ~= x then return i < j end
    return (x < y) ~= descending
  end)
  return order
end

local function check_with_values(ctx, type, keys, descending)
  local order = stable_order(keys, descending)
  local sorted, check_keys = fixtures.make_unaligned_view(ctx, type, keys)
  local values, check_values = fixtures.make_unaligned_view(ctx, "int", list(#keys, function(i) return i end))
  local expected = ctx:buffer(type, list(#keys, function(i) return keys[order[i]] end))
  sorted:sort { values = values, descending = descending }
  assert.elements(order, values)
  assert.is_true(expected:read_bytes() == sorted:read_bytes())
  check_keys()
  check_values()
end

fixtures.describe_each_tuning(function(ctx, kind)
  it("sorts ints of any length, and the same bits as uints", function()
    for _, count in ipairs(fixtures.LENGTHS) do
      local keys = fixtures.make_random_integers(count, -(1 << 31), (1 << 31) - 1)
      keys[1] = (1 << 31) - 1
      local buffer = ctx:buffer("int", keys)
      table.sort(keys)
      assert.elements(keys, buffer:sort())
      keys = list(count, function(i) return keys[i] & 0xffffffff end)
      table.sort(keys, function(x, y) return x > y end)
      assert.elements(keys, buffer:cast "uint":sort { descending = true })
    end
  end)

  it("sorts floats stably in either direction, with NaNs last and both zeros equal", function()
    local special = { 0.0, -0.0, INF, -INF, NAN, -NAN, 1e-42, -1e-42, 1.0 }
    support.check_property(6, function(round)
      check_with_values(ctx, "float", list(({ 9, 700, 9001 })[round % 3 + 1], function()
        return special[math.random(3 * #special)] or fixtures.round_to_float(math.random() * 8 - 4)
      end), round > 3)
    end)
  end)

  -- Each key size is a kernel of its own, which pocl is slow to compile with the GPU tuning.
  local ranges = { char = { -128, 127 }, uchar = { 0, 255 } }
  if kind == "cpu" then ranges.short, ranges.ushort = { -32768, 32767 }, { 0, 65535 } end
  for type, range in pairs(ranges) do
    it("sorts " .. type .. " keys stably in either direction", function()
      for _, count in ipairs { 9, 257, 5003 } do
        check_with_values(ctx, type, fixtures.make_random_integers(count, table.unpack(range)), count == 257)
      end
    end)
  end

  it("sorts half keys, with NaNs last and both zeros equal", function()
    local special = { 0.0, -0.0, INF, -INF, NAN, 2 ^ -24, -65504.0 }
    support.check_property(2, function(round)
      check_with_values(ctx, "half", list(3001, function()
        return special[math.random(3 * #special)] or math.random(-999, 999) / 8
      end), round == 2)
    end)
  end)

  it("sorts narrow keys whose count of descents is a multiple of 256", function()
    local keys = list(600, function(i) return i <= 512 and i % 2 or 2 end)
    check_with_values(ctx, "uchar", keys, false)
  end)

  for name, key_at in pairs {
    constant = function() return 42 end,
    sorted = function(i) return i end,
    ["sorted but for one"] = function(i) return i == 2049 and 0 or i end,
    reversed = function(i) return -i end,
    ["reversed, in equal pairs"] = function(i) return -i // 2 end,
    ["few and far apart"] = function() return math.random(-2, 2) << 61 end,
    ["clustered at many scales"] = function()
      return math.random(0, 3) << math.random(0, 62) ~ math.random(0, 3)
    end,
    ["close but for strays"] = function(i) return i % 1500 == 0 and math.random(0) or math.random(100) end,
    random = function() return math.random(0) end,
  } do
    it("sorts 64-bit keys that are " .. name, function()
      check_with_values(ctx, "long", list(5003, key_at), false)
    end)
  end
end)

describe("sort", function()
  local ctx = support.make_context()

  it("orders a million keys as the device's default tuning does", function()
    local count = 1000003
    local keys = ((ctx:range("long", count) * 7919) % count):to "int":eval()
    assert.is_true(keys:sort():read_bytes() == ctx:range("int", count):read_bytes())
  end)

  it("orders doubles, and moves values of any size", function()
    support.require_extension(ctx, "cl_khr_fp64")
    local keys = ctx:buffer("double", { 1 + 2 ^ -50, NAN, -1e300, 1 })
    local values = ctx:buffer("uchar2", { { 1, 2 }, { 3, 4 }, { 5, 6 }, { 7, 8 } })
    assert.elements({ -1e300, 1, 1 + 2 ^ -50, NAN }, keys:sort { values = values })
    assert.same({ { 5, 6 }, { 7, 8 }, { 1, 2 }, { 3, 4 } }, values:read())
  end)

  it("orders bool keys stably", function()
    local keys, values = ctx:buffer("int", { 5, 0, 7, 0 }):gt(0):eval(), ctx:buffer("int", { 1, 2, 3, 4 })
    assert.same({ 0, 0, 1, 1 }, keys:sort { values = values }:read())
    assert.same({ 2, 4, 1, 3 }, values:read())
  end)

  it("leaves an empty array alone", function() assert.same({}, ctx:buffer("int", 0):sort():read()) end)

  it("rejects values that overlap the keys, and an expression", function()
    local a = ctx:buffer("int", 8)
    assert.raises("overlap", function() a:view(0, 4):sort { values = a:view(3, 4) } end)
    assert.raises("eval()", function() (a + 1):sort() end)
  end)
end)
