local lfs = require "lfs"
local support = require "spec.support"

local make_sequence, read_file, write_file = support.make_sequence, support.read_file, support.write_file
local ctx = support.make_context()
local directory = support.make_directory()

local function get_path(name) return directory .. "/" .. name end

local function run_python(code) return require "spec.support.python"(directory, code) end

local function list_directory(path) return support.get_output(support.run_command { "ls", "-A", path }) end

describe("saving", function()
  it("follows a chain of symbolic links to a missing or an existing file", function()
    support.require_linux "Wine cannot create symbolic links"
    local root = support.make_directory { ["data/other"] = "" }
    assert(lfs.link("data/inner.npy", root .. "/outer.npy", true))
    assert(lfs.link("target.npy", root .. "/data/inner.npy", true))
    for count = 1, 2 do
      ctx:buffer("int", make_sequence(count)):save(root .. "/outer.npy")
      assert.same(make_sequence(count), ctx:load_buffer(root .. "/data/target.npy"):read())
    end
    assert.equal("link", lfs.symlinkattributes(root .. "/outer.npy", "mode"))
    assert.equal("inner.npy\nother\ntarget.npy\n", list_directory(root .. "/data"))
  end)

  it("rejects a cycle of symbolic links", function()
    support.require_linux "Wine cannot create symbolic links"
    assert(lfs.link("cycle.npy", get_path "cycle.npy", true))
    assert.raises("symbolic links", function() ctx:buffer("int", 1):save(get_path "cycle.npy") end)
  end)

  it("keeps the permissions of the file that it replaces", function()
    support.require_linux "files have no permission bits"
    support.get_output(support.run_command { "chmod", "600", write_file(get_path "private.npy", "old") })
    ctx:buffer("int", 1):save(get_path "private.npy")
    assert.equal("rw-------", lfs.attributes(get_path "private.npy", "permissions"))
  end)

  for signal, number in pairs { TERM = 15, KILL = 9 } do
    it(("leaves only the old file after SIG%s"):format(signal), function()
      local root = support.make_directory { ["kept.npy"] = "old" }
      local result = support.run_script([[
        local buffer = require "tycho".default():buffer("int", 1 << 16)
        require "spec.shim".kill_during_write(tonumber(arg[1]))
        buffer:save "kept.npy"]], { cwd = root, args = { number }, shim = true })
      assert.same({ 128 + number, "kept.npy\n", "old" },
        { result.status, list_directory(root), read_file(root .. "/kept.npy") })
    end)
  end

  it("does not replace a file that is not a trace with a trace", function()
    local profile = require("tycho").profile()
    local path = write_file(get_path "settings.json", "{}")
    assert.raises({ "settings.json", "not a trace" }, profile.save_trace, profile, path)
    assert.equal("{}", read_file(path))
    for _ = 1, 2 do profile:save_trace(get_path "trace.json") end
  end)
end)

describe("a large .npy file", function()
  it("is saved and loaded with the memory of the buffer and one chunk", function()
    support.require_real_device(ctx)
    support.skip_unless(not support.is_sanitized, "the sanitizer keeps freed memory")
    local output = support.get_output(support.run_script([[
      local function get_peak_mib()
        local file <close> = io.open "/proc/self/status"
        return file:read "a":match "VmHWM:%s*(%d+)" // 1024
      end
      local ctx = require "tycho".default()
      local buffer = ctx:buffer("int", 24 << 20)
      buffer:fill(7)
      ctx:finish()
      -- Resets the peak memory usage, since a fill on Intel's driver allocates a 64 MiB temporary.
      assert(assert(io.open("/proc/self/clear_refs", "w")):write "5"):close()
      local baseline = get_peak_mib()
      buffer:save "large.npy"
      local save_growth = get_peak_mib() - baseline
      ctx:load_buffer "large.npy":read { count = 1 }
      print(save_growth, get_peak_mib() - baseline)]], { cwd = support.make_directory() }))
    local save_growth, total_growth = output:match "(%S+)%s+(%S+)"
    assert.is_true(tonumber(save_growth) < 32 and tonumber(total_growth) < 96 + 32, output)
  end)

  it("keeps padded vectors and converted scalars across chunks", function()
    run_python [[np.save("points.npy", np.arange(3 * 300001, dtype="f8").reshape(-1, 3))]]
    local points, shape = ctx:load_buffer(get_path "points.npy", { type = "float3" })
    assert.same({ { 300001 }, { { 900000, 900001, 900002 } } }, { shape, points:read { offset = 300000 } })
    points:save(get_path "again.npy")
    run_python [[assert (np.load("again.npy") == np.load("points.npy")).all()]]
  end)

  it("keeps every kind of image across chunks", function()
    support.skip_unless(ctx.device.image_support, "the device has no images")
    for _, options in ipairs {
      { width = 700, height = 500 },
      { width = 700, layers = 500 },
      { width = 600, height = 500, layers = 2 },
      { width = 100, height = 100, depth = 30 },
      { width = 9 },
    } do
      options.format = "rgba32ui"
      local image <close> = ctx:image(options)
      local values <close> = ctx:range("uint", image.bytes // 4)
      image:write(values:read_bytes())
      image:save(get_path "image.npy")
      local loaded <close> = ctx:load_buffer(get_path "image.npy")
      assert.is_true(values:read_bytes() == loaded:read_bytes())
    end
  end)
end)

describe("load_buffer's type", function()
  local function save_values(type, count, shape)
    ctx:buffer(type, make_sequence(count)):save(get_path "typed.npy", { shape = shape })
    return get_path "typed.npy"
  end

  it("restores a saved buffer of vectors and its shape", function()
    for type, width in pairs { float3 = 3, uchar3 = 3, int2 = 2, half4 = 4 } do
      local expected = ctx:buffer(type, make_sequence(6 * width))
      expected:save(get_path "vectors.npy", { shape = { 2, 3 } })
      local buffer, shape = ctx:load_buffer(get_path "vectors.npy", { type = type })
      assert.same({ type, expected:read(), { 2, 3 } }, { buffer.type, buffer:read(), shape })
    end
  end)

  it("groups a flat file, and converts to a floating-point type", function()
    local buffer, shape = ctx:load_buffer(save_values("long", 6), { type = "float3" })
    assert.same({ { { 1, 2, 3 }, { 4, 5, 6 } }, { 2 } }, { buffer:read(), shape })
  end)

  local function load_as(type, ...)
    local arguments = { ... }
    return function() ctx:load_buffer(save_values(table.unpack(arguments)), { type = type }) end
  end
  support.it_rejects {
    { "another last axis", { "{3, 2}", "must be 3" }, load_as("float3", "float", 6, { 3, 2 }) },
    { "a partial vector", "must be 3", load_as("float3", "float", 7) },
    { "a conversion to integers", { "as int", "holds float" }, load_as("int", "float", 6) },
    { "an unknown type", "built-in", load_as("real", "float", 6) },
    { "an unknown option", "dtype", function() ctx:load_buffer("x.npy", { dtype = "float" }) end },
  }
end)

if not ctx.device.image_support then return pending "image files: the device has no images" end

describe("an image file", function()
  local function describe_with_pillow(name)
    return run_python(("i = Image.open('%s'); print(i.mode[0], np.array(i).ravel().tolist())"):format(name))
  end

  it("keeps grey values", function()
    local values = { 100, 110, 120 }
    for _, memory in ipairs {
      ctx:image { width = 3, height = 1, format = "r8", data = values },
      ctx:image { width = 3, height = 1, format = "r8ui", data = values },
      ctx:buffer("uchar", values),
    } do
      memory:save(get_path "grey.png", { shape = { 1, 3 } })
      assert.same(values, ctx:load_image(get_path "grey.png", { format = "r8" }):read())
    end
    assert.equal("L [100, 110, 120]\n", describe_with_pillow "grey.png")
  end)

  it("maps a one-channel floating-point image over its range, as it does a buffer", function()
    ctx:buffer("float", { 0, 5, 10 }):save(get_path "buffer.png", { shape = { 1, 3 } })
    for _, format in ipairs { "r32f", "r16f" } do
      local image = ctx:image { width = 3, height = 1, format = format, data = { 0, 5, 10 } }
      image:save(get_path "field.png")
      assert.equal(support.read_file(get_path "buffer.png"), support.read_file(get_path "field.png"))
      image:save(get_path "field.png", { colormap = "grey", range = { 0, 255 } })
      assert.same({ 0, 5, 10 }, ctx:load_image(get_path "field.png", { format = "r8" }):read())
    end
  end)

  it("keeps 16 bits", function()
    ctx:buffer("ushort", { 1, 258, 65535, 40000 }):save(get_path "deep.png", { shape = { 2, 2 } })
    assert.equal("I [1, 258, 65535, 40000]\n", describe_with_pillow "deep.png")
    support.check_property(12, function()
      local width, height = math.random(40), math.random(9)
      local format, channel_count =
        table.unpack(support.pick_random { { "r16", 1 }, { "rgba16", 4 }, { "rgba16ui", 4 } })
      local values = support.make_list(width * height * channel_count, function()
        return math.random(0, 65535)
      end)
      ctx:image { width = width, height = height, format = format, data = values }:save(get_path "deep.png")
      assert.same(values, ctx:load_image(get_path "deep.png", { format = format }):read())
    end)
  end)

  it("has the requested bit depth", function()
    ctx:image { width = 2, height = 1, format = "rgba32f", data = { 0.2, 0.2, 0.2, 1, 1, 1, 1, 1 } }
      :save(get_path "deep.png", { bit_depth = 16 })
    local image = ctx:load_image(get_path "deep.png", { format = "r16" })
    assert.same({ 13107, 65535 }, image:read())
    assert.raises({ "r8ui", "65535" }, ctx.load_image, ctx, get_path "deep.png", { format = "r8ui" })
    image:save(get_path "shallow.png", { bit_depth = 8 })
    assert.equal("L [51, 255]\n", describe_with_pillow "shallow.png")
    assert.raises("bit_depth", image.save, image, get_path "deep.jpg", { bit_depth = 16 })
  end)

  it("is not written from integers that it cannot hold", function()
    local image = ctx:image { width = 2, height = 1, format = "r16ui", data = { 3, 900 } }
    assert.raises({ "3 to 900", "0 to 255" }, image.save, image, get_path "wide.jpg")
  end)

  it("clamps the values that HDR cannot hold", function()
    local buffer = ctx:buffer("float3", { -0.5, 1, 0 / 0, math.huge, 0, 0 })
    buffer:save(get_path "signed.hdr", { shape = { 1, 2 } })
    assert.same({ 0, 1, 0, 1, 0x1.fep126, 0, 0, 1 }, ctx:load_image(get_path "signed.hdr"):read())
  end)

  it("is loaded upright for each EXIF orientation, in both byte orders", function()
    run_python [[
from PIL import ImageOps
blocks = np.kron(np.array([ [0, 50, 100], [150, 200, 250] ], "u1"), np.ones((8, 8), "u1"))
for orientation in range(10):
  for extension, order in ("jpg", "<"), ("jpeg", ">"), ("png", ">"):
    exif = Image.Exif(); exif.endian = order; exif[0x10f] = "camera"; exif[0x112] = orientation
    name = f"{orientation}.{extension}"
    Image.fromarray(blocks).save(name, exif=exif, quality=100)
    np.save(name + ".npy", np.array(ImageOps.exif_transpose(Image.open(name))))
]]
    for orientation = 0, 9 do
      for _, extension in ipairs { ".jpg", ".jpeg", ".png" } do
        local path = get_path(orientation .. extension)
        local image = ctx:load_image(path, { format = "r8" })
        local expected, shape = ctx:load_buffer(path .. ".npy")
        assert.same({ shape, expected:read() }, { { image.height, image.width }, image:read() }, path)
      end
    end
  end)

  it("is loaded as stored when its EXIF data is damaged", function()
    ctx:image { width = 16, height = 8, format = "r8" }:save(get_path "plain.jpg")
    local file, exif = read_file(get_path "plain.jpg"), "Exif\0\0MM\0\42\0\0\0\8\0\9\1"
    write_file(get_path "damaged.jpg", "\xff\xd8\xff\xe1" .. (">I2"):pack(#exif + 2) .. exif .. file:sub(3))
    assert.equal(16, ctx:load_image(get_path "damaged.jpg").width)
  end)

  it("is rejected when its data inflates far past the size in its header", function()
    run_python [[
import struct, zlib
def write_png(name, side, interlace, size):
  def chunk(body): return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))
  header = struct.pack(">IIBBBBB", side, side, 16, 6, 0, 0, interlace)
  open(name, "wb").write(b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR" + header)
    + chunk(b"IDAT" + zlib.compress(bytes(size))) + chunk(b"IEND"))
write_png("bomb.png", 4, 0, 8 << 20)
write_png("interlaced.png", 256, 1, 256 * 256 * 8 + 480)
]]
    assert.raises({ "bomb.png", "inflates past" }, ctx.load_image, ctx, get_path "bomb.png")
    assert.equal(256, ctx:load_image(get_path "interlaced.png").width)
  end)
end)

describe("the static library", function()
  it("neither defines nor needs a symbol of stb or xxHash", function()
    support.require_linux "the package has no static library"
    support.require_program "nm"
    local symbols = support.get_output(support.run_command { "nm", "--extern-only",
      support.build_directory .. "/libtycho.a" })
    assert.mentions("ty_decode_image", symbols)
    assert.is_nil(symbols:match " stbi%S*" or symbols:match " XXH%S*")
  end)
end)
