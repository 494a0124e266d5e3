local support = require "spec.support"

local ctx = support.make_context()

describe("a read into part of a host array", function()
  local function make_target(count)
    return ctx:host("int", support.make_list(count, function() return -1 end))
  end
  local source = ctx:buffer("int", support.make_sequence(64))

  it("starts at 'to_offset'", function()
    local host = make_target(5)
    source:read { offset = 10, count = 2, into = host, to_offset = 2 }
    assert.same({ -1, -1, 11, 12, -1 }, host:read())
  end)

  it("puts each row and slice of a region at the target's pitch", function()
    support.check_property(20, function()
      local region = { math.random(3), math.random(3), math.random(3) }
      local origin = { math.random(0, 2), math.random(0, 2), math.random(0, 1) }
      local host, expected = make_target(200), make_target(200):read()
      source:read_async { region = region, pitch = { 4, 16 }, into = host, to_offset = 3, to_origin = origin,
        to_pitch = { 6, 36 } }:wait()
      for z = 0, region[3] - 1 do
        for y = 0, region[2] - 1 do
          for x = 0, region[1] - 1 do
            expected[4 + origin[1] + x + 6 * (origin[2] + y) + 36 * (origin[3] + z)] = 1 + x + 4 * y + 16 * z
          end
        end
      end
      assert.same(expected, host:read())
    end)
  end)

  it("spreads packed rows", function()
    local host = make_target(7)
    source:read { region = { 2, 2 }, into = host, to_pitch = 5 }
    assert.same({ 1, 2, -1, -1, -1, 3, 4 }, host:read())
  end)

  for kind, shape in pairs { ["2d"] = { height = 2 }, ["1d_array"] = { layers = 2 } } do
    it("counts the target's elements for a " .. kind .. " image", function()
      local image = ctx:image { width = 1, height = shape.height, layers = shape.layers, format = "rgba32i",
        data = support.make_sequence(8) }
      local host = make_target(11)
      image:read { into = host, to_offset = 1, to_pitch = 6 }
      assert.same({ -1, 1, 2, 3, 4, -1, -1, 5, 6, 7, 8 }, host:read())
    end)
  end

  it("puts the slices of a 3d image at the slice pitch", function()
    local image = ctx:image { width = 1, height = 1, depth = 2, format = "rgba32i",
      data = support.make_sequence(8) }
    local host = make_target(14)
    image:read { into = host, to_pitch = { 5, 10 } }
    assert.same({ 1, 2, 3, 4, -1, -1, -1, -1, -1, -1, 5, 6, 7, 8 }, host:read())
  end)

  local host = make_target(6)
  local function read(options) return function() source:read(options) end end
  support.it_rejects({
    { "rows past the end", "host array of 6", read { region = { 2, 2 }, into = host, to_pitch = 5 } },
    { "a range past the end", "host array of 6", read { count = 2, into = host, to_offset = 5 } },
    { "rows that overlap", "pitch", read { region = { 2, 2 }, into = host, to_pitch = 1 } },
    { "a location without a target", "'into'", read { count = 2, to_offset = 1 } },
  }, function() assert.same(make_target(6):read(), host:read()) end)
end)
