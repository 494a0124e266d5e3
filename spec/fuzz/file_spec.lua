local archive = require "tycho.program.archive"
local cache = require "tycho.program.cache"
local core = require "tycho.core"
local fuzz = require "spec.fuzz.support"
local support = require "spec.support"

local pick_random, random = support.pick_random, math.random
local ctx, directory = support.make_context(), support.make_directory()

-- Overwriting a file would make some file systems wait for the disk.
local function replace_file(name, bytes)
  os.remove(directory .. "/" .. name)
  return support.write_file(directory .. "/" .. name, bytes)
end

local function save_to_bytes(object, name, options)
  object:save(directory .. "/" .. name, options)
  object:release()
  return support.read_file(directory .. "/" .. name)
end

describe("a corrupted .npy file", function()
  local WORDS = { "0", "1", ",", " ", "L", "-1", "(", ")", "'", "True", "<", ">", "|b1", "f8", "'shape': (",
    "4294967296", "9223372036854775807", ("9"):rep(400) }

  it("gives as many elements as its shape has, or an error", function()
    local intact = save_to_bytes(ctx:buffer("short", support.make_sequence(6)), "whole.npy",
      { shape = { 2, 3 } })
    local header_dict, data_position = ("<s2"):unpack(intact, 9)
    fuzz.check_property(500, function()
      local bytes = random(2) == 1 and fuzz.mutate(intact)
        or intact:sub(1, 8) .. ("<s2"):pack(fuzz.mutate_words(header_dict:match "^.*}", WORDS))
        .. intact:sub(data_position)
      local path, count = replace_file("damaged.npy", bytes), 1
      fuzz.try_with_error_info(function()
        local buffer <close>, shape = ctx:load_buffer(path)
        for _, extent in ipairs(shape) do count = count * assert(math.tointeger(extent)) end
        assert(#buffer == count)
      end)
    end)
  end)
end)

describe("a corrupted image file", function()
  local function make_sample(name, format)
    math.randomseed(1)
    local data = support.make_list(20 * 9 * 4, function(i) return i % 40 < 20 and 7 or random(0, 255) end)
    return save_to_bytes(ctx:image { width = 20, height = 9, format = format, data = data }, name)
  end

  local function try_load(bytes)
    local path = replace_file("damaged", bytes)
    return fuzz.try_with_error_info(function()
      local image <close> = ctx:load_image(path)
      return image:read_bytes()
    end)
  end

  -- Corrupts one chunk but keeps its length and checksum valid, so that the corruption reaches the decoder.
  local function corrupt_chunk(png)
    local chunks, position = {}, 9
    while position < #png do
      local size = (">I4"):unpack(png, position)
      chunks[#chunks + 1], position = png:sub(position + 4, position + 7 + size), position + 12 + size
    end
    local index = random(#chunks - 1)
    chunks[index] = chunks[index]:sub(1, 4) .. fuzz.mutate(chunks[index]:sub(5))
    for i, chunk in ipairs(chunks) do
      chunks[i] = (">I4"):pack(#chunk - 4) .. chunk .. (">I4"):pack(core.compute_crc32(chunk))
    end
    return png:sub(1, 8) .. table.concat(chunks)
  end

  it("gives the right pixels or an error, if it is a PNG", function()
    local png = make_sample("whole.png", "rgba8")
    local pixels = assert(try_load(png))
    fuzz.check_property(200, function()
      assert((try_load(fuzz.mutate(png)) or pixels) == pixels)
      try_load(corrupt_chunk(png))
    end)
  end)

  for name, format in pairs { jpg = "rgba8", hdr = "rgba32f" } do
    it("gives pixels or an error, if it is " .. name, function()
      local intact = make_sample("whole." .. name, format)
      assert(try_load(intact))
      fuzz.check_property(300, function() try_load(fuzz.mutate(intact)) end)
    end)
  end

  it("is rejected before anything is allocated for a size that it cannot hold", function()
    local jpeg = make_sample("whole.jpg", "rgba8"):gsub("(\xff\xc0...)....", "%1\x1f\0\x1f\0")
      .. ("\0"):rep(9000)
    assert.mentions("claims more pixels", select(2, try_load(jpeg)))
    local png = make_sample("whole.png", "rgba8"):gsub("....IDAT", "\x7f\0\0\0IDAT")
    assert.mentions("truncated", select(2, try_load(png)))
  end)

  it("is rejected if a JPEG's tables would overrun the decoder's, or are missing", function()
    local jpeg = make_sample("whole.jpg", "rgba8")
    assert.mentions("bad Huffman table", select(2, try_load((jpeg:gsub("(\xff\xc4...)..", "%1\xff\xff")))))
    -- A JPEG whose invalid Huffman table is parsed together with the header.
    local early_table_jpeg = "\xff\xd8\xff\xc4\0\19\0" .. ("\xff"):rep(16) .. jpeg:sub(3)
    assert.mentions("bad Huffman table", select(2, try_load(early_table_jpeg)))
    assert.mentions("table is missing", select(2, try_load((jpeg:gsub("\xff\xc4", "\xff\xfe")))))
    assert.mentions("no scan", select(2, try_load((jpeg:gsub("\xff\xda.*", "\xff\xd9")))))
  end)
end)

describe("a compiled program", function()
  local program = ctx:program [[
    typedef struct { int n[2]; union { float f; uchar4 b; }; } Box;
    kernel void fill(global Box *out, Box box, local int *spare) { *out = box; }]]
  local binary = program:binary()

  local function load_binary(bytes)
    return fuzz.try_with_error_info(function()
      local loaded <close> = ctx:program_binary(bytes)
      for _, name in ipairs(loaded.kernels) do loaded:kernel(name):release() end
      return loaded:type "Box"
    end)
  end

  it("is rejected as a binary after any corruption", function()
    assert(load_binary(binary))
    fuzz.check_property(200, function()
      local corrupted = fuzz.mutate(binary)
      assert(corrupted == binary or not load_binary(corrupted))
    end)
  end)

  -- The driver's binary stays intact: drivers do not validate it, and only the checksum protects it.
  it("gives a program or an error if its description is wrong and its checksum right", function()
    fuzz.check_property(50, function()
      local compiled, locations = assert(archive.unpack(binary)), {}
      local function visit(parent, path)
        for key, value in pairs(parent) do
          locations[#locations + 1] = { parent, key, path .. "." .. key }
          if type(value) == "table" and key ~= "binaries" then visit(value, path .. "." .. key) end
        end
      end
      visit(compiled, "")
      table.sort(locations, function(a, b) return a[3] < b[3] end)
      local location = pick_random(locations)
      local values = { 0, -1, 3, 1 << 62, "", "x\0", "int", "buffer", true, {}, { 1 }, { {} } }
      location[1][location[2]] = values[random(#values + 1)]
      load_binary(archive.pack(compiled))
    end)
  end)

  it("is a miss in the cache, or well formed, whatever the entry's bytes", function()
    local previous_directory, key = cache.cache().folder, ("a"):rep(32)
    finally(function() cache.cache { folder = previous_directory } end)
    cache.cache { folder = directory }
    local compiled = assert(archive.unpack(binary))
    compiled.key, compiled.binaries = key, { "code" }
    local entry = archive.pack(compiled)
    local header, body = entry:match "^(.-\n)", entry:gsub("^.-\n" .. ("."):rep(32), "")
    local function try_load(bytes)
      replace_file(key .. ".program", bytes)
      return cache.load(key)
    end
    assert.same(compiled, try_load(entry))
    assert.is_nil(try_load(header .. core.compute_hash(("t"):rep(1000000)) .. ("t"):rep(1000000)))
    fuzz.check_property(500, function()
      local corrupted = fuzz.mutate(body)
      assert(corrupted == body or not try_load(header .. core.compute_hash(body) .. corrupted))
      local loaded = try_load(header .. core.compute_hash(corrupted) .. corrupted)
      if loaded then require "tycho.program.type".collect_structs(loaded) end
    end)
  end)
end)
