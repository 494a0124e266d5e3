local support = require "spec.support"
local values = require "spec.support.values"

local make_sequence = support.make_sequence
local ctx = support.make_context()
if not ctx.device.image_support then return pending "images: the device has none" end

local program = ctx:program [[
  constant sampler_t edge = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
  kernel void blur(read_only image2d_t in, write_only image2d_t out) {
    int2 coord = (int2)(get_global_id(0), get_global_id(1)), step = (int2)(1, 0);
    write_imagef(out, coord, (read_imagef(in, edge, coord - step) + read_imagef(in, edge, coord + step)) / 2);
  }
  kernel void voxel(read_only image3d_t in, int4 coord,
    global float *out) { *out = read_imagef(in, edge, coord).x; }
  kernel void sample(read_only image2d_t in, sampler_t sampler, float2 coord, global float *out) {
    *out = read_imagef(in, sampler, coord).x;
  }
]]

-- Returns RGBA pixels whose four channels each equal the corresponding value of `list`.
local function make_grey_pixels(list)
  return support.make_list(#list * 4, function(i) return list[(i + 3) // 4] end)
end

local KINDS = {
  { "1d", { "width" } },
  { "2d", { "width", "height" } },
  { "3d", { "width", "height", "depth" } },
  { "1d_array", { "width", "layers" } },
  { "2d_array", { "width", "height", "layers" } },
}

describe("an image", function()
  it("starts zeroed, and reports its properties", function()
    local image = ctx:image { width = 3, height = 2, format = "rgba8", access = "read" }
    assert.same({ "2d", 3, 2, 1, 1 }, { image.kind, image.width, image.height, image.depth, image.layers })
    assert.same({ "rgba8", "uchar", 4, 24, "read" },
      { image.format, image.type, image.channels, image.bytes, image.access })
    assert.equal(("\0"):rep(24), image:read_bytes())
  end)

  it("reuses a released image's memory only for the same shape and format, and zeroes it", function()
    local old_image = ctx:image { width = 4, height = 2, format = "rgba8" }
    old_image:fill(1)
    old_image:release()
    local pooled_bytes = require("tycho").stats().pool_bytes
    ctx:image { width = 2, height = 4, format = "rgba8" }
    ctx:image { width = 4, height = 2, format = "r32f" }
    assert.equal(pooled_bytes, require("tycho").stats().pool_bytes)
    local new_image = ctx:image { width = 4, height = 2, format = "rgba8" }
    assert.equal(pooled_bytes - 32, require("tycho").stats().pool_bytes)
    assert.equal(("\0"):rep(32), new_image:read_bytes())
  end)

  for _, kind in ipairs(KINDS) do
    it("of kind " .. kind[1] .. " is read, written, filled and copied in any region", function()
      support.check_property(15, function()
        local options, extents = { format = "rgba32i" }, {}
        for axis, name in ipairs(kind[2]) do
          extents[axis] = math.random(2, 5)
          options[name] = extents[axis]
        end
        local row_pitch, slice_pitch = extents[1], extents[1] * (extents[2] or 1)
        local list, target = make_sequence(slice_pitch * (extents[3] or 1)), ctx:image(options)
        options.data = make_grey_pixels(list)
        local image, origin, region = ctx:image(options), values.make_random_box(extents)
        local selection, indices =
          { origin = origin, region = region }, values.get_box_indices(origin, region,
          row_pitch, slice_pitch)
        assert.equal(kind[1], image.kind)
        assert.same(make_grey_pixels(indices), image:read(selection))

        local packed = ctx:buffer("int", #indices * 4 + 1)
        local zero_origin = { 0, extents[2] and 0, extents[3] and 0 }
        image:copy_to(packed, { origin = origin, region = region, to_offset = 1 })
        assert.same(make_grey_pixels(indices), packed:read { offset = 1 })
        image:copy_to(target, { origin = origin, region = region, to_origin = zero_origin })
        assert.same(make_grey_pixels(indices), target:read_async({ region = region }):wait())

        image:fill(-1, selection)
        for _, position in ipairs(indices) do list[position] = -1 end
        assert.same(make_grey_pixels(list), image:read())
        packed:copy_to(image, { offset = 1, to_origin = origin, region = region })
        assert.same(options.data, image:read())
        image:write(support.make_list(#indices, function() return { -1, -1, -1, -1 } end), selection)
        assert.same(make_grey_pixels(list), image:read())
      end)
    end)
  end

  it("keeps its bytes in every format that the device lists", function()
    for _, kind in ipairs(KINDS) do
      local formats = ctx:image_formats(kind[1])
      assert.mentions({ "rgba8", "rgba32f" }, table.concat(formats, " "))
      for _, format in ipairs(formats) do
        local options = { format = format }
        for _, name in ipairs(kind[2]) do options[name] = 2 end
        local image <close> = ctx:image(options)
        local bytes = string.char(table.unpack(support.make_list(image.bytes, function(i)
          return i % 100
        end)))
        image:write(bytes)
        assert.equal(image.channels << #kind[2], #image:read(), format)
        image:write(image:read())
        assert.equal(bytes, image:read_bytes(), format)
      end
    end
  end)

  for _, case in ipairs {
    { "rgba8", { 1, 0.2, 0 }, { 255, 51, 0, 255 } },
    { "bgra8", { 1, 0.2, 0, 0 }, { 0, 51, 255, 0 } },
    { "rgba16", 1, { 65535, 65535, 65535, 65535 } },
    { "rgba16f", { 0.5, -2 }, { 0.5, -2, 0, 1 } },
    { "rgba8i", { -5, 6, 7, 8 }, { -5, 6, 7, 8 } },
    { "rgba32ui", { 4000000000 }, { 4000000000, 0, 0, 1 } },
  } do
    it("in " .. case[1] .. " is filled with a colour as a kernel would write it", function()
      local image = ctx:image { width = 1, height = 1, format = case[1] }
      image:fill(case[2])
      assert.same(case[3], image:read())
    end)
  end

  it("in 2D ignores a third extent of 0 or 1, and reads to the end by default", function()
    for depth = 0, 1 do
      local image = ctx:image { width = 2, height = 2, depth = depth, data = make_grey_pixels { 1, 2, 3, 4 } }
      assert.equal("2d", image.kind)
      assert.same(make_grey_pixels { 3 }, image:read { origin = { 0, 1, 0 }, region = { 1, 1, depth } })
      assert.same(make_grey_pixels { 2, 4 }, image:read { origin = { 1, 0 } })
      assert.same({}, image:read { region = { 0, 2 } })
    end
  end)

  it("is transferred to and from host arrays", function()
    local image = ctx:image { width = 2, height = 1, data = ctx:host("float", make_sequence(8)) }
    assert.same(make_sequence(8), image:read({ into = ctx:host("float", 8) }):read())
  end)

  it("is read and written by kernels, in 2D and 3D", function()
    local out = ctx:image { width = 3, height = 2, access = "write" }
    local source = ctx:image { width = 3, height = 2, data = make_grey_pixels { 0, 2, 8, 4, 4, 6 } }
    program:kernel("blur"):run({ 3, 2 }, source, out)
    assert.elements(make_grey_pixels { 1, 4, 5, 4, 5, 5 }, out)
    local volume = ctx:image { width = 2, height = 2, depth = 3, data = make_grey_pixels(make_sequence(12)) }
    local value = ctx:buffer("float", 1)
    program:kernel("voxel"):run(1, volume, { 1, 0, 2, 0 }, value)
    assert.same({ 10 }, value:read())
  end)

  local image = ctx:image { width = 2, height = 2, format = "rgba8", data = make_sequence(16) }
  local blur = program:kernel "blur"
  local function make_constructor(options) return function() ctx:image(options) end end
  support.it_rejects({
    { "no width", "width", make_constructor { height = 2 } },
    { "a negative height", { "height", "-2" }, make_constructor { width = 2, height = -2 } },
    { "a width past the limit", ctx.device.image2d_max_width,
      make_constructor { width = 1 << 30, height = 2 } },
    { "an unknown format", { "rgba9", "rgba8" },
      make_constructor { width = 1, height = 1, format = "rgba9" } },
    { "an unsupported format, suggesting the nearest", { "rgb8", "rgba8" },
      make_constructor { width = 1, format = "rgb8" } },
    { "layers in a 3D image", "layers", make_constructor { width = 2, height = 2, depth = 2, layers = 2 } },
    { "data of the wrong length", { "3", "4" },
      make_constructor { width = 1, height = 1, data = { 1, 2, 3 } } },
    { "a region outside it", { "image:read", "2" },
      function() image:read { origin = { 1, 1 }, region = { 2, 1 } } end },
    { "a third coordinate in 2D", "image:read",
      function() image:read { origin = { 0, 0, 1 }, region = { 1, 1 } } end },
    { "a write of the wrong length", { "image:write", "16" }, function() image:write { 0, 0, 0, 0 } end },
    { "a stored value out of range", "256",
      function() image:write({ 0, 0, 0, 256 }, { region = { 1, 1 } }) end },
    { "five components", "image:fill", function() image:fill { 0, 0, 0, 0, 0 } end },
    { "a copy to another format", { "rgba8", "rgba32f" },
      function() image:copy_to(ctx:image { width = 2, height = 2 }) end },
    { "a copy to a small buffer", "15", function() image:copy_to(ctx:buffer("uchar", 15)) end },
    { "a copy from a small buffer", "15", function() ctx:buffer("uchar", 15):copy_to(image) end },
    { "a copy to a buffer of another type", { "uchar", "float" },
      function() image:copy_to(ctx:buffer("float", 16)) end },
    { "an overlapping copy", "overlap", function() image:copy_to(image) end },
    { "a buffer as that argument", { "'in'", "image2d_t" },
      function() blur:run(1, ctx:buffer("float", 4), image) end },
    { "another kind as that argument", { "'in'", "image2d_t", "1d" },
      function() blur:run(1, ctx:image { width = 2 }, image) end },
    { "a kernel's write to a read-only image", { "'out'", "read" },
      function() blur:run(1, image, ctx:image { width = 2, height = 2, access = "read" }) end },
  }, function() assert.same(make_sequence(16), image:read()) end)
end)

describe("a sampler", function()
  local ramp = ctx:image { width = 4, height = 1, data = make_grey_pixels { 10, 20, 30, 40 } }
  local sample, out = program:kernel "sample", ctx:buffer("float", 1)

  for _, case in ipairs {
    { {}, 9, 40 },
    { { address = "none" }, 1.5, 20 },
    { { address = "clamp" }, -2, 0 },
    { { address = "clamp_to_edge", normalized = true }, 0.6, 30 },
    { { address = "repeat" }, 1.1, 10 },
    { { address = "mirrored_repeat" }, 1.1, 40 },
    { { filter = "linear" }, 2, 25 },
  } do
    local filter, address = case[1].filter or "nearest", case[1].address or "clamp_to_edge"
    it(("with %s and %s returns %s at %s"):format(filter, address, case[3], case[2]), function()
      local sampler = ctx:sampler(case[1])
      assert.same({ filter, address }, { sampler.filter, sampler.address })
      sample:run(1, ramp, sampler, { case[2], 0.5 }, out)
      assert.elements({ case[3] }, out, { absolute = 0.1 })
    end)
  end

  support.it_rejects {
    { "an unknown filter", { "cubic", "linear" }, function() ctx:sampler { filter = "cubic" } end },
    { "repeating without normalized coordinates", "normalized",
      function() ctx:sampler { address = "repeat", normalized = false } end },
    { "a number as that argument", { "'sampler'", "sampler" },
      function() sample:run(1, ramp, 0, 0, out) end },
  }
end)

describe("a numeric string as an image's data", function()
  it("is rejected by the constructor, and taken as bytes by write", function()
    assert.raises("tonumber", ctx.image, ctx, { width = 4, height = 1, format = "r8", data = "1024" })
    local image = ctx:image { width = 4, height = 1, format = "r8" }
    image:write "1024"
    assert.equal("1024", image:read_bytes())
  end)
end)
