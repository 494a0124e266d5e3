local cl = require "tycho"
local support = require "spec.support"
local values = require "spec.support.values"

local ctx = support.make_context()

describe("elements", function()
  for _, scalar in ipairs(values.scalars) do
    it("of " .. scalar.name .. " and its vectors survive a round trip through tables, bytes and host arrays",
      function()
      support.check_property(18, function(round)
        local width = values.widths[round % 6 + 1]
        local name, count = values.get_type_name(scalar, width), math.random(20)
        local nested, flat = values.make_random(scalar, width, count)
        local buffer, host = ctx:buffer(name, nested), ctx:host(name, count)
        for index, value in ipairs(nested) do host[index] = value end
        assert.same({ name, count }, { buffer.type, #buffer })
        assert.equal(count * scalar.size * (width == 3 and 4 or width), buffer.bytes)
        assert.same(nested[count], host[count])
        for _, data in ipairs { flat, buffer:read_bytes(), host } do
          assert.same(nested, ctx:buffer(name, data):read())
          assert.same(nested, ctx:host(name, data):read())
        end
        if scalar.format then assert.equal(values.pack_bytes(scalar, width, flat), buffer:read_bytes()) end
      end)
    end)

    if scalar.min and scalar.size < 8 then
      it("of " .. scalar.name .. " must be integers and in range", function()
        for _, invalid_value in ipairs { scalar.min - 1, scalar.max + 1, scalar.max + 1.0, 0.5, math.huge } do
          assert.raises({ "[2]", scalar.name }, function() ctx:buffer(scalar.name, { 0, invalid_value }) end)
        end
      end)
    end
  end

  it("are read as Lua integers or floats, by their type", function()
    assert.equal("integer", math.type(ctx:buffer("int", { 1.0 }):read()[1]))
    assert.equal("float", math.type(ctx:buffer("float", { 1 }):read()[1]))
  end)

  it("of 64 bits accept integral floats in range, and a ulong any integer's bits", function()
    assert.same({ math.mininteger, -1 }, ctx:buffer("ulong", { 2.0 ^ 63, -1 }):read())
    assert.same({ math.mininteger }, ctx:buffer("long", { -2.0 ^ 63 }):read())
    assert.raises("long", function() ctx:buffer("long", { 2.0 ^ 63 }) end)
    assert.raises("ulong", function() ctx:buffer("ulong", { 2.0 ^ 64 }) end)
  end)

  it("take booleans and bit patterns", function()
    assert.same({ 1, 0, 0x94949494 - (1 << 32) },
      ctx:buffer("int", { true, false, cl.bits(0x94949494) }):read())
  end)

  it("of half round to nearest, ties to even", function()
    local cases = { 1, 0x3c00, -2, 0xc000, 65504, 0x7bff, 65519, 0x7bff, 65520, 0x7c00, 2049, 0x6800, 2051,
      0x6802,
      2049.0000001, 0x6801, 2 ^ -24, 1, 2 ^ -25, 0, 1.5 * 2 ^ -24, 2, 2 ^ -14, 0x400,
      -0.0, 0x8000, -1 / 0, 0xfc00 }
    for index = 1, #cases, 2 do
      assert.same({ cases[index + 1] }, ctx:buffer("half", { cases[index] }):cast("ushort"):read(),
        cases[index])
    end
  end)

  it("of half keep each of the 65,536 patterns that is a number", function()
    local bits = ctx:buffer("ushort", support.make_list(65536, function(i) return i - 1 end))
    local numbers = bits:cast("half"):read()
    local round_trip_bits = ctx:buffer("half", numbers):cast("ushort"):read()
    for index, number in ipairs(numbers) do
      local is_nan = (index - 1) & 0x7fff > 0x7c00
      if is_nan ~= (number ~= number) or not is_nan and round_trip_bits[index] ~= index - 1 then
        error(index - 1)
      end
    end
  end)

  support.it_rejects {
    { "an unknown type", { "flaot", "float" }, function() ctx:buffer("flaot", 1) end },
    { "an unknown width", "int5", function() ctx:buffer("int5", 1) end },
    { "a string among numbers", { "[2]", "float" }, function() ctx:buffer("float", { 1, "2" }) end },
    { "a hole", { { "[2]", "none at index 2" } }, function() ctx:buffer("float", { 1, nil, 3 }) end },
    { "a proxy whose elements are missing", "element 1 is nil",
      function() ctx:buffer("float", setmetatable({}, { __len = function() return 1 end })) end },
    { "a table with only names", "table", function() ctx:buffer("float", { x = 1 }) end },
    { "a flat table that ends inside a vector", { "float3", "4" },
      function() ctx:buffer("float3", { 1, 2, 3, 4 }) end },
    { "a vector of the wrong length", { "[2]", "int2" },
      function() ctx:buffer("int2", { { 1, 2 }, { 3 } }) end },
    { "bytes that end inside an element", { "5", "4" }, function() ctx:buffer("int", "12345") end },
    { "a host array of another type", { "int", "float" },
      function() ctx:buffer("int", ctx:host("float", 1)) end },
  }
end)
