local cl = require "tycho"
local support = require "spec.support"
local values = require "spec.support.values"

local make_sequence = support.make_sequence
local ctx = support.make_context()

describe("a buffer", function()
  it("starts zeroed, and reports its properties", function()
    local buffer = ctx:buffer("short2", 2, { access = "write" })
    assert.same({ { 0, 0 }, { 0, 0 } }, buffer:read())
    assert.same({ 2, 8, "short2", "write" }, { #buffer, buffer.bytes, buffer.type, buffer.access })
    assert.equal("read_write", ctx:buffer("int", 3, { zero = false }).access)
    assert.mentions({ "short2", "2" }, tostring(buffer))
  end)

  it("allows transfers in every access mode", function()
    for _, access in ipairs { "read", "write" } do
      local buffer = ctx:buffer("int", { 1, 2 }, { access = access })
      buffer:fill(3, { offset = 1 })
      assert.same({ 1, 3 }, buffer:read())
    end
  end)

  it("is read, written, filled and copied in any range", function()
    support.check_property(60, function()
      local size = math.random(0, 40)
      local list, target_list = make_sequence(size), make_sequence(size)
      local buffer, target = ctx:buffer("short", list), ctx:buffer("short", target_list)
      local count = math.random(0, size)
      local function pick_offset() return math.random(0, size - count) end
      local write_offset, fill_offset, source_offset, target_offset =
        pick_offset(), pick_offset(), pick_offset(), pick_offset()
      local data = support.make_list(count, function() return -math.random(999) end)
      buffer:fill(0, { offset = fill_offset, count = count })
      values.set_slice(list, fill_offset, support.make_list(count, function() return 0 end))
      buffer:write(data, { offset = write_offset })
      values.set_slice(list, write_offset, data)
      buffer:copy_to(target, { offset = source_offset, count = count, to_offset = target_offset })
      values.set_slice(target_list, target_offset, values.get_slice(list, source_offset, count))
      assert.same(target_list, target:read())
      assert.same(values.get_slice(list, source_offset, count),
        buffer:read { offset = source_offset, count = count })
      assert.same(values.get_slice(list, target_offset, size - target_offset),
        buffer:read { offset = target_offset })
    end)
  end)

  it("is filled with a pattern of any length that divides the range", function()
    support.check_property(40, function(round)
      local scalar = support.pick_random { values.scalars[1], values.scalars[5], values.scalars[7] }
      local width, offset = support.pick_random { 1, 1, 3, 16 }, math.random(0, 5)
      local pattern, count = values.make_random(scalar, width, round), round * math.random(9)
      local buffer = ctx:buffer(values.get_type_name(scalar, width), offset + count + 1)
      local expected = buffer:read()
      for index = 0, count - 1 do expected[offset + index + 1] = pattern[index % round + 1] end
      buffer:fill(pattern, { offset = offset, count = count })
      assert.same(expected, buffer:read())
    end)
  end)

  it("is filled with one vector, or one number for all components", function()
    local buffer = ctx:buffer("float3", 2)
    buffer:fill { 1, 2, 3 }
    buffer:fill(9, { offset = 1 })
    assert.same({ { 1, 2, 3 }, { 9, 9, 9 } }, buffer:read())
  end)

  it("transfers large strings and tables intact", function()
    local bytes = ("0123456789abcdefg"):rep(1234567)
    local buffer = ctx:buffer("uchar", #bytes + 3)
    buffer:write(bytes, { offset = 3 })
    assert.is_true(bytes == buffer:read_bytes { offset = 3 })
    assert.elements(make_sequence(300001), ctx:buffer("int", make_sequence(300001)))
  end)

  it("works, and does nothing, when it is empty", function()
    local empty = ctx:buffer("int", {})
    empty:write {}
    empty:fill(1)
    empty:copy_to(ctx:buffer("int", ""))
    assert.same({ {}, "", {} }, { empty:read(), empty:read_bytes(), empty:read_async():wait() })
    assert.same({ 0, 0, 0 }, { #empty:view(0), #empty:cast "char", #ctx:host("int", 0) })
    local mapping <close> = empty:map()
    assert.equal(0, #mapping)
  end)

  it("is counted in device_bytes until it is released", function()
    local initial_bytes = cl.stats().device_bytes
    local buffer = ctx:buffer("float", 1 << 16)
    assert.equal(4 << 16, cl.stats().device_bytes - initial_bytes)
    buffer:release()
    assert.equal(initial_bytes, cl.stats().device_bytes)
  end)

  local buffer = ctx:buffer("int", make_sequence(6))
  support.it_rejects({
    { "a negative count", { "buffer", "-1" }, function() ctx:buffer("int", -1) end },
    { "a fractional count", "1.5", function() ctx:buffer("int", 1.5) end },
    { "a count of NaN", "nan", function() ctx:buffer("int", 0 / 0) end },
    { "a count whose bytes overflow", "buffer", function() ctx:buffer("int", 1 << 62) end },
    { "a size past the device's limit", ctx.device.max_mem_alloc_size,
      function() ctx:buffer("int", 1 << 45) end },
    { "no contents", "buffer", function() ctx:buffer "int" end },
    { "an unknown access", { "rw", "read_write" }, function() ctx:buffer("int", 1, { access = "rw" }) end },
    { "a read past the end", { "buffer:read", "6" }, function() buffer:read { offset = 4, count = 3 } end },
    { "an offset past the end", { "7", "6" }, function() buffer:read { offset = 7 } end },
    { "a range that wraps around", "6", function() buffer:read { offset = 2, count = math.maxinteger } end },
    { "a negative offset", { "offset", "-1" }, function() buffer:read { offset = -1 } end },
    { "a write past the end", { "buffer:write", "6" },
      function() buffer:write({ 0, 0 }, { offset = 5 }) end },
    { "a count beyond the data", { "3", "2" }, function() buffer:write({ 0, 0 }, { count = 3 }) end },
    { "a write whose last value is bad", "[3]", function() buffer:write { 0, 0, 0.5 } end },
    { "a pattern that does not divide", { "buffer:fill", "4", "6" },
      function() buffer:fill { 0, 0, 0, 0 } end },
    { "an empty pattern", "buffer:fill", function() buffer:fill {} end },
    { "a copy to a smaller buffer", { "copy_to", "6", "5" },
      function() buffer:copy_to(ctx:buffer("int", 5)) end },
    { "a copy to another type", { "int", "float" }, function() buffer:copy_to(ctx:buffer("float", 6)) end },
    { "an overlapping copy", "overlap", function() buffer:copy_to(buffer, { count = 3, to_offset = 2 }) end },
    { "an overlapping copy between views", "overlap",
      function() buffer:view(0, 3):copy_to(buffer:view(2)) end },
  }, function() assert.same(make_sequence(6), buffer:read()) end)
end)

describe("a rectangular region of a buffer", function()
  it("is read, written and copied with any pitches, also through a view", function()
    support.check_property(80, function(round)
      local extents = support.make_list(round % 2 + 2, function() return math.random(6) end)
      local row_pitch = extents[1] + math.random(0, 2)
      local slice_pitch = row_pitch * (extents[2] + math.random(0, 2))
      local list, view_offset = make_sequence(slice_pitch * (extents[3] or 1)), math.random(0, 3)
      local buffer = ctx:buffer("int", view_offset + #list):view(view_offset)
      buffer:write(list)
      local origin, region = values.make_random_box(extents)
      local pitch = extents[3] and { row_pitch, slice_pitch } or row_pitch
      local indices = values.get_box_indices(origin, region, row_pitch, slice_pitch)
      local options = { origin = origin, region = region, pitch = pitch }
      assert.same(indices, buffer:read(options))

      local packed, strided = ctx:buffer("int", #indices), ctx:buffer("int", 8 * 8 * 8)
      buffer:copy_to(packed, options)
      assert.same(indices, packed:read())
      local to_origin, expected = { 1, 2, extents[3] and 1 }, strided:read()
      for index, position in ipairs(values.get_box_indices(to_origin, region, 8, 64)) do
        expected[position] = indices[index]
      end
      buffer:copy_to(strided,
        { origin = origin, region = region, pitch = pitch, to_origin = to_origin, to_pitch = { 8, 64 } })
      assert.same(expected, strided:read())

      for _, position in ipairs(indices) do list[position] = -position end
      buffer:write(support.make_list(#indices, function(i) return -indices[i] end), options)
      assert.same(list, buffer:read())
    end)
  end)

  it("is copied within one buffer, where the rows interleave but do not overlap", function()
    local buffer = ctx:buffer("int", make_sequence(8))
    buffer:copy_to(buffer, { region = { 2, 2 }, pitch = 4, to_origin = { 2, 0 }, to_pitch = 4 })
    assert.same({ 1, 2, 1, 2, 5, 6, 5, 6 }, buffer:read())
    assert.same({}, buffer:read { region = { 0, 2 }, pitch = 4 })
  end)

  local grid = ctx:buffer("int", make_sequence(12))
  local function make_reader(options) return function() grid:read(options) end end
  support.it_rejects({
    { "rows past the end", "12", make_reader { origin = { 0, 2 }, region = { 2, 2 }, pitch = 4 } },
    { "a row wider than the pitch", "pitch", make_reader { region = { 5, 2 }, pitch = 4 } },
    { "slices that overlap", "pitch", make_reader { region = { 2, 2, 2 }, pitch = { 4, 4 } } },
    { "a pitch that overflows", "buffer:read", make_reader { region = { 1, 5 }, pitch = 1 << 62 } },
    { "a count together with a region", { "count", "region" },
      make_reader { count = 1, region = { 1, 1 }, pitch = 4 } },
    { "data of the wrong length", { "3", "4" },
      function() grid:write({ 0, 0, 0 }, { region = { 2, 2 }, pitch = 4 }) end },
    { "regions that overlap", "overlap",
      function() grid:copy_to(grid, { region = { 2, 2 }, pitch = 4, to_origin = { 1, 1 },
        to_pitch = 4 }) end },
  }, function() assert.same(make_sequence(12), grid:read()) end)
end)
