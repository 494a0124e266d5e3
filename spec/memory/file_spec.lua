local support = require "spec.support"

local make_sequence, read_file, write_file = support.make_sequence, support.read_file, support.write_file
local ctx = support.make_context()
local directory = support.make_directory()

local function get_path(name) return directory .. "/" .. name end

-- NumPy and Pillow are the oracles. The code runs in the temporary directory.
local function run_python(code) return require "spec.support.python"(directory, code) end

local function read_pixels(name)
  local values = {}
  local output = run_python(("print(np.array(Image.open('%s')).ravel().tolist())"):format(name))
  for digits in output:gmatch "%d+" do
    values[#values + 1] = tonumber(digits)
  end
  return values
end

local function make_npy(dict, data) return "\x93NUMPY\1\0" .. ("<s2"):pack(dict) .. data end

local function make_header(descr, order, shape)
  return ("{'descr': %s, 'fortran_order': %s, 'shape': (%s), }\n"):format(descr, order, shape)
end

describe(".npy files", function()
  local DTYPES = {
    char = "i1",
    uchar = "u1",
    short = "i2",
    ushort = "u2",
    int = "i4",
    uint = "u4",
    long = "i8",
    ulong = "u8",
    half = "f2",
    float = "f4",
    double = "f8",
  }

  it("are read by NumPy, which writes the same bytes back", function()
    for type, code in pairs(DTYPES) do
      ctx:buffer(type, make_sequence(6)):save(get_path(code .. ".npy"), { shape = { 2, 3 } })
    end
    run_python [[
for code in "i1 u1 i2 u2 i4 u4 i8 u8 f2 f4 f8".split():
  a = np.load(code + ".npy")
  assert a.dtype == np.dtype(code) and a.tolist() == [ [1, 2, 3], [4, 5, 6] ], a
  np.save(code + "_again.npy", a)
]]
    for type, code in pairs(DTYPES) do
      assert.equal(read_file(get_path(code .. "_again.npy")), read_file(get_path(code .. ".npy")))
      local buffer, shape = ctx:load_buffer(get_path(code .. "_again.npy"))
      assert.same({ type, make_sequence(6), { 2, 3 } }, { buffer.type, buffer:read(), shape })
    end
  end)

  it("hold vectors and pixels as a last axis, without padding", function()
    ctx:buffer("float3", make_sequence(6)):save(get_path "vectors.npy")
    local buffer, shape = ctx:load_buffer(get_path "vectors.npy")
    assert.same({ make_sequence(6), { 2, 3 } }, { buffer:read(), shape })
    ctx:image { width = 3, height = 2, format = "rgba8", data = make_sequence(24) }:save(get_path "image.npy")
    buffer, shape = ctx:load_buffer(get_path "image.npy")
    assert.same({ make_sequence(24), { 2, 3, 4 } }, { buffer:read(), shape })
  end)

  it("may be empty, a scalar, boolean or of format 2", function()
    run_python [[
np.save("empty.npy", np.zeros((0, 3), "f4")); np.save("scalar.npy", np.int32(7))
np.save("flags.npy", np.array([True, False]))
np.lib.format.write_array(open("v2.npy", "wb"), np.arange(1, 4), version=(2, 0))
]]
    local cases = {
      empty = { {}, { 0, 3 } },
      scalar = { { 7 }, {} },
      flags = { { 1, 0 }, { 2 } },
      v2 = { { 1, 2, 3 }, { 3 } },
    }
    for name, expected in pairs(cases) do
      local buffer, shape = ctx:load_buffer(get_path(name .. ".npy"))
      assert.same(expected, { buffer:read(), shape })
    end
  end)

  it("keep any shape and any bytes", function()
    support.check_property(30, function()
      local shape, count = {}, 1
      for axis = 1, math.random(4) do
        shape[axis] = math.random(0, 5)
        count = count * shape[axis]
      end
      local bytes =
        string.char(table.unpack(support.make_list(count * 2, function() return math.random(0, 255) end)))
      ctx:buffer("half", bytes):save(get_path "any.npy", { shape = shape })
      local buffer, loaded_shape = ctx:load_buffer(get_path "any.npy")
      assert.same({ bytes, shape }, { buffer:read_bytes(), loaded_shape })
    end)
  end)

  it("load completely, or are rejected when truncated, around the size of the first read", function()
    for _, count in ipairs { 65418, 65419, 65420, 300001 } do
      local bytes = ctx:range("uint", count):read_bytes():sub(1, count)
      ctx:buffer("uchar", bytes):save(get_path "large.npy")
      local contents = read_file(get_path "large.npy")
      assert.is_true(bytes == ctx:load_buffer(get_path "large.npy"):read_bytes())
      assert.is_true(bytes == ctx:load_buffer(write_file(get_path "large.npy",
        contents .. "more")):read_bytes())
      assert.raises("truncated", ctx.load_buffer, ctx, write_file(get_path "large.npy", contents:sub(1, -2)))
    end
  end)

  it("are rejected when truncated at any length", function()
    local contents = make_npy(make_header("'<i4'", "False", "2,"), ("<i4i4"):pack(1, 2))
    for length = 6, #contents - 1 do
      assert.raises(
        "truncated",
        function() ctx:load_buffer(write_file(get_path "cut.npy", contents:sub(1, length))) end
      )
    end
  end)

  local function make_loader(contents)
    return function() ctx:load_buffer(write_file(get_path "bad.npy", contents)) end
  end
  local data = ("\0"):rep(16)
  support.it_rejects {
    { "Fortran order", { "bad.npy", "Fortran" },
      make_loader(make_npy(make_header("'<i4'", "True", "2, 2"), data)) },
    { "big-endian data", "big-endian", make_loader(make_npy(make_header("'>i4'", "False", "4,"), data)) },
    { "extended precision", "<c32", make_loader(make_npy(make_header("'<c32'", "False", "1,"), data)) },
    { "records", "structured", make_loader(make_npy(make_header("[('a', '<i4')]", "False", "4,"), data)) },
    {
      "a shape that overflows",
      "truncated",
      make_loader(make_npy(make_header("'<i4'", "False", "4294967296, 4294967296"), data)),
    },
    { "another kind of file", "not a NumPy", make_loader "1, 2, 3" },
    { "a missing file", "nowhere.npy", function() ctx:load_buffer(get_path "nowhere.npy") end },
    {
      "a shape of another size",
      { "2, 2", "6" },
      function() ctx:buffer("int", 6):save(get_path "x.npy", { shape = { 2, 2 } }) end,
    },
    { "an unknown extension", ".npy, .png", function() ctx:buffer("int", 6):save(get_path "x.gif") end },
  }
end)

describe("saving", function()
  it("reports a full disk", function()
    support.require_linux "Wine cannot create symbolic links"
    assert(require("lfs").link("/dev/full", get_path "full.npy", true))
    assert.raises("No space", function() ctx:buffer("int", 4):save(get_path "full.npy") end)
  end)

  it("leaves the old file, and nothing else, when the new one cannot be completed", function()
    local working_directory = support.make_directory { ["kept.npy"] = "old" }
    local script = [[
      local buffer = require "tycho".default():buffer("int", 1 << 20)
      buffer:read_bytes()
      print(pcall(buffer.save, buffer, "kept.npy"))]]
    local output = support.get_output(
      support.run_command(
        { "sh", "-c", [[trap '' XFSZ; ulimit -f 2048; exec "$0" -e "$1"]], support.executable, script },
        { cwd = working_directory }
      )
    )
    assert.matches("^false.*cannot write 'kept.npy'", output)
    assert.equal("old", read_file(working_directory .. "/kept.npy"))
    assert.equal("kept.npy\n", support.get_output(support.run_command { "ls", "-A", working_directory }))
  end)

  it("reports a missing directory", function()
    assert.raises({ "no/such.npy", "No such" },
      function() ctx:buffer("int", 4):save(get_path "no/such.npy") end)
  end)
end)

if not ctx.device.image_support then return pending "image files: the device has no images" end

describe("loading an image file", function()
  local function create_image_files()
    run_python [[
grey = np.array([ [0, 51], [102, 255] ], "u1")
Image.fromarray(grey).save("grey.png")
Image.fromarray(np.arange(1, 13, dtype="u1").reshape(2, 2, 3)).save("rgb é.png")
Image.fromarray(grey.astype("u2") * 257 ^ 1).save("deep.png")
indexed = Image.fromarray(np.array([ [1, 0] ], "u1"), "P"); indexed.putpalette([9, 8, 7, 30, 20, 10])
indexed.save("palette.png")
Image.new("RGB", (16, 8), (200, 100, 50)).save("flat.jpg", quality=98)
Image.fromarray(np.random.default_rng(1).integers(0, 255, (24, 24, 3), "u1")).save("noise.jpg")
]]
  end

  it("gives RGBA at the file's depth, top row first", function()
    create_image_files()
    local cases = {
      ["grey.png"] = { "rgba8", { 0, 0, 0, 255, 51, 51, 51, 255, 102, 102, 102, 255, 255, 255, 255, 255 } },
      ["rgb é.png"] = { "rgba8", { 1, 2, 3, 255, 4, 5, 6, 255, 7, 8, 9, 255, 10, 11, 12, 255 } },
      ["palette.png"] = { "rgba8", { 30, 20, 10, 255, 9, 8, 7, 255 } },
    }
    for name, expected in pairs(cases) do
      local image = ctx:load_image(get_path(name))
      assert.same(expected, { image.format, image:read() })
    end
    local deep = ctx:load_image(get_path "deep.png")
    assert.same(
      { "rgba16", { 13106, 13106, 13106, 65535 } },
      { deep.format, deep:read { origin = { 1, 0 }, region = { 1, 1 } } }
    )
    local jpeg = ctx:load_image(get_path "flat.jpg")
    assert.same({ 16, 8 }, { jpeg.width, jpeg.height })
    for i, value in ipairs { 200, 100, 50, 255 } do
      assert.near(value, jpeg:read()[i], 2)
    end
  end)

  it("scales to the requested format, with no gamma", function()
    create_image_files()
    local floats = ctx:load_image(get_path "grey.png", { format = "r32f" }):read()
    for i, value in ipairs { 0, 0.2, 0.4, 1 } do
      assert.near(value, floats[i], 1e-7)
    end
    assert.same(
      { 3, 2, 1, 255 },
      ctx:load_image(get_path "rgb é.png", { format = "bgra8" }):read { region = { 1, 1 } }
    )
    assert.same({ 0, 51, 102, 255 }, ctx:load_image(get_path "deep.png", { format = "r8" }):read())
  end)

  it("reads Radiance HDR as floats", function()
    local file = "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 2\n\128\64\32\131\128\128\128\128"
    assert.same({ 4, 2, 1, 1, 0.5, 0.5, 0.5, 1 }, ctx:load_image(write_file(get_path "two.hdr", file)):read())
  end)

  it("rejects a file truncated at any length", function()
    create_image_files()
    ctx:image { width = 16, height = 2, data = make_sequence(128) }:save(get_path "wide.hdr")
    for _, name in ipairs { "rgb é.png", "noise.jpg", "wide.hdr" } do
      local contents = read_file(get_path(name))
      for length = 0, #contents - 1, name == "noise.jpg" and 7 or 1 do
        assert.raises(
          "cannot load",
          function() ctx:load_image(write_file(get_path "cut", contents:sub(1, length))) end
        )
      end
    end
  end)

  it("rejects a header that claims more than the file or the device holds", function()
    local function make_hdr_loader(size, padding)
      local file = "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n" .. size .. "\n" .. ("\0"):rep(padding)
      return function() ctx:load_image(write_file(get_path "big.hdr", file)) end
    end
    assert.raises("claims more", make_hdr_loader("-Y 8000 +X 8000", 0))
    assert.raises({ "width", "limit" }, make_hdr_loader("-Y 1 +X 1000000", 70000))
  end)
end)

describe("saving an image file", function()
  it("clamps floats to 0..1", function()
    ctx:image { width = 2, height = 1,
      data = { -1, 0.2, 7, 1, 0 / 0, 0.6, 1, 0.4 } }:save(get_path "clamped.png")
    assert.same({ 0, 51, 255, 255, 0, 153, 255, 102 }, read_pixels "clamped.png")
  end)

  it("puts the channels in order, from an image or a buffer of vectors", function()
    ctx:image { width = 1, height = 1, format = "bgra8", data = { 3, 2, 1, 4 } }:save(get_path "bgra.PNG")
    assert.same({ 1, 2, 3, 4 }, read_pixels "bgra.PNG")
    ctx:buffer("float3", { 1, 0, 0.2, 0, 1, 0 }):save(get_path "vectors.png", { shape = { 2, 1 } })
    assert.same({ 255, 0, 51, 0, 255, 0 }, read_pixels "vectors.png")
    ctx:buffer("uchar4", 64):save(get_path "black.jpg", { shape = { 8, 8 } })
    assert.same(support.make_list(192, function() return 0 end), read_pixels "black.jpg")
  end)

  it("maps one channel to colours, from the minimum to the maximum or over a range", function()
    local buffer = ctx:buffer("float", { 10, 30, 0 / 0, 14 })
    buffer:save(get_path "map.png", { shape = { 2, 2 }, colormap = "grey" })
    assert.same({ 0, 0, 0, 255, 255, 255, 0, 0, 0, 51, 51, 51 }, read_pixels "map.png")
    ctx
      :image { width = 2, height = 1, format = "r32f", data = { -5, 5 } }
      :save(get_path "map.png", { range = { 0, 1 } })
    assert.same({ 0x44, 0x01, 0x54, 0xfd, 0xe7, 0x25 }, read_pixels "map.png")
  end)

  it("keeps bright values in HDR", function()
    local values = { 64, 16, 2, 1, 0.25, 0.5, 0.125, 1 }
    ctx:image { width = 1, height = 2, data = values }:save(get_path "bright.hdr")
    assert.same(values, ctx:load_image(get_path "bright.hdr"):read())
  end)

  support.it_rejects {
    { "a buffer with no shape", "shape", function() ctx:buffer("int", 4):save(get_path "x.png") end },
    { "no pixels", "0 x 0",
      function() ctx:buffer("int", 0):save(get_path "x.png", { shape = { 0, 0 } }) end },
    { "a 3D image", "shape",
      function() ctx:image { width = 2, height = 2, depth = 2 }:save(get_path "x.png") end },
    {
      "an unknown colour map",
      "viridis",
      function() ctx:buffer("int", 4):save(get_path "x.png", { shape = { 2, 2 }, colormap = "jet" }) end,
    },
  }
end)
