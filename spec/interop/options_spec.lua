local embed = require "spec.interop.support"
local lfs = require "lfs"
local support = require "spec.support"

local function list_files(directory)
  local names = {}
  for name in lfs.dir(directory) do names[#names + 1] = not name:find "^%.%.?$" and name or nil end
  table.sort(names)
  return names
end

local ON_DISK = { ["disk.cl"] = support.COUNT_UP_SOURCE, ["disk.h"] = "", ["disk.npy"] = "",
  ["disk.png"] = "" }
local DISK_LISTING = { "disk.cl", "disk.h", "disk.npy", "disk.png", "script.lua" }

describe("an engine's file system", function()
  it("serves kernels, includes, image files and arrays, and receives saves and traces", function()
    local home = support.make_directory()
    local directory = embed.run([[
      local cl = engine.open { reader = true, writer = true }
      local ctx = cl.default()
      engine.file("fx/set.cl", '#include "n.h"\n#include <m.h>\nkernel void set(global int *x) { *x = N+M; }')
      engine.file("fx/n.h", "#define N 40")
      engine.file("lib/m.h", "#define M 2")
      local program, x = ctx:program_file("fx/set.cl", { include = "lib" }), ctx:buffer("int", 2)
      cl.profile(function() program:kernel "set":run(1, x) end):save_trace "trace.json"
      assert_mentions(engine.file "trace.json", "traceEvents", '"set"')
      x:save "x.npy"
      assert_same("42 0", ctx:load_buffer "x.npy":read())
      ctx:image { width = 1, height = 1, format = "rgba8", data = { 1, 2, 3, 4 } }:save "dot.png"
      assert_same("1 2 3 4", ctx:load_image "dot.png":read())

      engine.file("fx/n.h", "#define N 50")
      assert(program:reload_async():wait())
      program:kernel "set":run(1, x)
      assert_same("52 0", x:read())

      assert_raises("cannot read 'disk.cl': No such file", ctx.program_file, ctx, "disk.cl")
      assert_raises("not found (tried disk.h)", ctx.program, ctx, '#include "disk.h"')
      assert_raises("cannot read 'disk.npy'", ctx.load_buffer, ctx, "disk.npy")
      assert_raises("cannot read 'disk.png'", ctx.load_image, ctx, "disk.png")
      assert_raises("cannot write 'read-only.npy'", x.save, x, "read-only.npy")
    ]], { files = ON_DISK, env = { TYCHO_CACHE = home } })
    assert.same(DISK_LISTING, list_files(directory))
    assert.same({}, list_files(home))
  end)

  it("shares no file with the cache, even in the cache's directory", function()
    local directory = embed.run [[
      local ctx = engine.open { reader = true, cache_folder = "assets" }.default()
      engine.file("assets/up.cl", COUNT_UP)
      ctx:program_file "assets/up.cl"
      local x = ctx:buffer("int", 1)
      assert_raises("write no files", x.save, x, "assets/x.npy")
    ]]
    assert.matches("^%x+%.program$", table.concat(list_files(directory .. "/assets")))
  end)
end)

describe("with no file access, Tycho", function()
  it("reads, saves, traces and caches nothing, regardless of the other options", function()
    local home = support.make_directory()
    local directory = embed.run([[
      local cl = engine.open { no_files = true, reader = true, writer = true, cache_folder = "cache" }
      local ctx = cl.default()
      engine.file("disk.cl", COUNT_UP)
      assert_raises("read no files", ctx.program_file, ctx, "disk.cl")
      assert_raises("disk.h: this program lets scripts read no files", ctx.program, ctx, '#include "disk.h"')
      assert_raises("read no files", ctx.load_buffer, ctx, "disk.npy")
      assert_raises("read no files", ctx.load_image, ctx, "disk.png")
      local x, image = ctx:buffer("int", 1), ctx:image { width = 1, height = 1, format = "rgba8" }
      local profile = cl.profile(function() ctx:program(COUNT_UP):kernel "count_up":run(1, x) end)
      assert_same("1", x:read())
      assert_raises("write no files", x.save, x, "x.npy")
      assert_raises("write no files", image.save, image, "x.png")
      assert_raises("write no files", profile.save_trace, profile, "trace.json")
      assert_raises("has chosen the cache", cl.cache, { folder = "mine" })
      assert_same(false, cl.cache().folder)
      assert_same(nil, engine.file "x.npy")
    ]], { files = ON_DISK, env = { TYCHO_CACHE = home } })
    assert.same(DISK_LISTING, list_files(directory))
    assert.same({}, list_files(home))
  end)
end)

describe("the cache", function()
  local function count_cache_entries(options)
    local home = support.make_directory()
    local directory = embed.run(("engine.open(%s).default():program(COUNT_UP)"):format(options),
      { env = { TYCHO_CACHE = home } })
    local chosen_count = lfs.attributes(directory .. "/a") and #list_files(directory .. "/a/b")
    return { user = #list_files(home), chosen = chosen_count }
  end

  it("is in the user's directory, in the engine's directory, or disabled", function()
    assert.same({ user = 1 }, count_cache_entries "")
    assert.same({ user = 0, chosen = 1 }, count_cache_entries "{ cache_folder = 'a/b' }")
    assert.same({ user = 0 }, count_cache_entries "{ cache_folder = 'a/b', no_cache = true }")
  end)
end)

describe("the log", function()
  it("receives the compiler's warnings, and the errors of calls from C", function()
    embed.run([[
      local cl = engine.open { log = true }
      cl.default():program "#warning mind the gap\nkernel void k() {}"
      assert_mentions(engine.take_log(), "warning: ", "mind the gap")
      cl.spawn(function() coroutine.yield() error "late" end)
      assert_fails("late", engine.poll())
      assert_mentions(engine.take_log(), "error: script.lua:4: late")
      assert_same("", engine.take_log())
    ]], { allows_stderr = true })
  end)

  it("receives the driver's notifications in a poll", function()
    embed.run([[
      engine.open { log = true }.default()
      require "spec.shim".send_notification "the device is hot"
      assert_same("", engine.take_log())
      engine.poll()
      assert_same("warning: the device is hot\n", engine.take_log())
    ]], { env = { LD_PRELOAD = support.build_directory .. "/spec/shim.so",
      [support.CPATH_VARIABLE] = support.build_directory .. "/?.so" } })
  end)
end)

describe("a device-memory quota", function()
  it("applies to buffers, growth, images and the pool, over all of a state's contexts", function()
    embed.run [[
      local MIB = 1 << 20
      local cl = engine.open { device_quota = 4 * MIB }
      local ctx, other = cl.default(), cl.context()
      local allocated = ctx:buffer("uchar", 3 * MIB)
      assert_raises("quota", other.buffer, other, "uchar", 2 * MIB)
      assert_raises("quota", ctx.image, ctx, { width = 1024, height = 512, format = "rgba8" })
      assert_raises("quota", allocated.resize, allocated, 5 * MIB)
      allocated:release()
      for size = 1, 20 do
        (size % 2 == 0 and ctx or other):buffer("uchar", MIB + size * 100000):fill(1)
        assert(cl.stats().device_bytes + cl.stats().pool_bytes <= 4 * MIB)
      end
    ]]
  end)
end)

describe("the collector", function()
  local DROP_BUFFERS = [[
    local ctx, finalized = cl.default(), false
    collectgarbage("incremental", 1000)
    collectgarbage()
    setmetatable({}, { __gc = function() finalized = true end })
    local function drop_buffers() for _ = 1, 8 do ctx:buffer("uchar", 64 << 20) end end
  ]]

  it("is driven by device memory, and keeps its mode", function()
    embed.run("local cl = engine.open()" .. DROP_BUFFERS .. [[
      drop_buffers()
      assert(finalized and cl.stats().collections > 0)
      assert_same("incremental", collectgarbage "generational")
      drop_buffers()
      assert_same("generational", collectgarbage "incremental")
    ]], { timeout = 300 }) -- Oclgrind's race checker takes seconds for each of these buffers
  end)

  it("is not needed for expressions to keep their values", function()
    embed.run [[
      local cl = engine.open { no_collection = true }
      local v = cl.default():buffer("float", 1 << 16)
      local first = v + 1
      for _ = 1, 5 do v:assign(v + 1) end
      assert_same("1.0 5.0 0", { first:read()[9], v:read()[9], cl.stats().collections })
    ]]
  end)

  it("is run before a snapshot would exceed the quota", function()
    embed.run [[
      local v = engine.open { device_quota = 6000 }.default():buffer("float", 1024)
      local function update() v:assign(v + 1) end
      for _ = 1, 5 do update() end
      assert_same(5, v:read()[9])
    ]]
  end)

  it("is never run with no_collection, even at the quota", function()
    local open = "local cl = engine.open { no_collection = true, device_quota = 100 << 20 }"
    embed.run(open .. DROP_BUFFERS .. [[
      assert_raises("quota", drop_buffers)
      assert(not finalized and cl.stats().collections == 0)
    ]])
  end)
end)

describe("tycho_options.size", function()
  it("makes Tycho ignore the fields that a shorter struct lacks", function()
    embed.run [[
      local cl = engine.open { size = string.packsize "T", no_files = true }
      cl.default():buffer("int", 1):save "x.npy"
    ]]
  end)

  it("enables every option when it is zero", function()
    embed.run "assert_same(false, engine.open { size = 0, no_cache = true }.cache().folder)"
  end)

  it("may be larger, with a warning only if an unknown option is set", function()
    embed.run "engine.open { log = true } assert_same('', engine.take_log())"
    embed.run [[
      engine.open { log = true, newer = 1 }
      assert_mentions(engine.take_log(), "warning", "newer than")
    ]]
  end)
end)
