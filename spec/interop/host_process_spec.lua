-- Every spec here also tests three guarantees implicitly: host.c opens only six standard libraries and checks
-- its allocator for leaks, and embed.run checks that nothing is printed.
local embed = require "spec.interop.support"
local support = require "spec.support"

local device_context = support.make_context()

-- Defines a function that uses each of the library's Lua subsystems.
local USE_ALL_SUBSYSTEMS = [[
  local function use_all_subsystems(cl)
    local ctx = cl.default()
    local program = ctx:program_async([=[
      #include "pair.h"
      kernel void scale(global Pair *p) { p->b = p->a * SCALE; }
    ]=], { define = { SCALE = 1.5 } }):wait()
    local pairs = ctx:buffer(program:type "Pair", { { a = 2, b = 0 } })
    local task = ctx:record(function() program:kernel "scale":run(1, pairs) end)
      + cl.task(function() return pairs:read()[1].b end)
    local profile = cl.profile(function() assert_same(3.0, task:run()) end)
    assert_mentions(profile, "scale")
    profile:save_trace "trace.json"
    local x = ctx:buffer("float", { 1, 2 })
    assert_same(4.5, (x * 1.5):sum())
    x:save "x.npy"
    x:save("x.png", { shape = { 1, 2 } })
    assert_same(2, #ctx:load_buffer "x.npy")
    assert_same(2, ctx:load_image "x.png".width)
    assert_same("buffer:write", cl.error_info(select(2, pcall(x.write, x, { "one" }))).operation)
  end
]]
local LOCALES = support.build_directory .. "/spec/interop/locale"
local FILES = { ["pair.h"] = "typedef struct { float a, b; } Pair;" }

describe("inside a host process, Tycho", function()
  it("loads no driver until a script asks for a device", function()
    support.require_real_device(device_context)
    embed.run [[
      local libraries = engine.count_libraries()
      local cl = engine.open()
      assert_same(0, engine.poll() + cl.stats().objects)
      assert_same(libraries, engine.count_libraries())
      cl.devices()
      assert(engine.count_libraries() > libraries)
    ]]
  end)

  it("needs six standard libraries, no module path and no globals, and prints nothing", function()
    embed.run(USE_ALL_SUBSYSTEMS .. [[
      assert(not (io or os or debug or utf8))
      package.path, package.cpath = "", ""
      local function count_globals()
        local count = 0
        for _, library in ipairs { _G, string, table, math, coroutine, getmetatable "" } do
          for _ in pairs(library) do count = count + 1 end
        end
        return count
      end
      local before = count_globals()
      local function raise_error(_, name) error("the global " .. name .. " was used") end
      setmetatable(_G, { __index = raise_error, __newindex = raise_error })
      use_all_subsystems(engine.open())
      assert_same(before, count_globals())
    ]], { files = FILES })
  end)

  it("preserves the signal handlers, mask and stack, and a decimal-comma locale", function()
    support.skip_unless(require "lfs".attributes(LOCALES .. "/de_DE/LC_NUMERIC"),
      "the locale has not been built")
    local directory = embed.run(USE_ALL_SUBSYSTEMS .. [[
      assert(engine.set_locale "de_DE")
      assert_same("1,5", ("%.1f"):format(1.5))
      engine.handle_signals()
      local before = engine.describe_process()
      use_all_subsystems(engine.open())
      require "tycho".default():program("kernel void k() {} //" .. argument)
      assert_same(before, engine.describe_process())
    ]], { files = FILES, argument = support.make_directory(), env = { LOCPATH = LOCALES } })
    assert.matches('"dur":[%d.]+,"', support.read_file(directory .. "/trace.json"))
  end)

  it("survives a kernel's division by zero, and passes the engine's own division to its handler", function()
    embed.run [[
      engine.handle_signals()
      local baseline = engine.divide(7, 0)
      local ctx = engine.open().default()
      local program = ctx:program "kernel void divide(global int *x) { x[0] /= x[1]; x[2] = 1; }"
      for _ = 1, 2 do
        local x = ctx:buffer("int", { 7, 0, 0 })
        program:kernel "divide":run(1, x)
        assert_same(1, x:read()[3])
        assert_same(baseline, engine.divide(7, 0))
      end
    ]]
  end)

  it("closes cleanly with launches, reads, callbacks, tasks and builds in flight", function()
    support.require_real_device(device_context)
    for round = 1, 3 do
      embed.run([[
        local cl = engine.open()
        local ctx = cl.default()
        local source = "kernel void spin(global uint *x) { for (int i = 0; i < %d; i++) *x = *x * 3 + 1; }"
        local spin, x = ctx:program(source:format(argument)):kernel "spin", ctx:buffer("uint", 1)
        local is_closing
        local function assert_not_closing() return is_closing and print "ran during lua_close" end
        for _ = 1, 20 do spin:run(1, x) end
        local lent = engine.lend(engine.allocate(pack_ints(0)), 1, "uint")
        x:read_async { into = lent }:on_done(assert_not_closing)
        cl.spawn(function() x:read_async():await() assert_not_closing() end)
        local task = ctx:record(function() spin:run(1, x) end) + cl.task(assert_not_closing)
        task:start()
        x:fill(0, { after = ctx:user_event(), queue = ctx:new_queue() })
        ctx:program_async(source:format(argument + 1)):on_done(assert_not_closing)
        ctx:program_async(source:format(argument + 2))
        last = setmetatable({}, { __gc = function() pcall(ctx.buffer, ctx, "int", 1) end })
        is_closing = true
      ]], { argument = 100000 + os.time() % 10000 * 10 + round * 3 })
    end
  end)

  it("reports each failure of the engine's allocator, and works afterwards", function()
    embed.run [[
      local function fail_each_allocation(step, fn, ...)
        for count = 0, 1e6, step do
          local ok, result, problem = engine.call_with_allocation_limit(count, fn, ...)
          if ok and result then return assert(count > 0) and result end
          assert_mentions(ok and problem or result, "not enough memory")
        end
      end
      local cl = fail_each_allocation(7, engine.open)
      local ctx = fail_each_allocation(5, cl.default)
      local data = engine.allocate(pack_ints(1, 2))
      local h = fail_each_allocation(1, engine.lend, data, 2, "int")
      local count_up = ctx:program(COUNT_UP):kernel "count_up"
      assert_same("2 3", fail_each_allocation(1, function()
        local x <close> = ctx:buffer("int", h)
        count_up:run({ 2 }, x)
        return x:read_async():wait()
      end))
      assert(engine.take_back(data))
      count_up:release()
      collectgarbage()
      collectgarbage()
      assert_same(0, cl.stats().device_bytes)
    ]]
  end)

  it("works in C++, on a Lua built as C++", function()
    support.skip_unless(_VERSION == "Lua 5.4", "only Lua 5.4 is packaged as a C++ build")
    local directory = support.make_directory {
      ["script.lua"] = [[
        local numbers, check_unwinding, throw = ...
        local cl = require "tycho"
        local ctx = cl.default()
        assert(check_unwinding(function() ctx:buffer("int", { 1.5 }) end))
        assert(not pcall(ctx.record, ctx, throw))
        cl.spawn(function()
          local x = ctx:buffer("int", numbers)
          ctx:program_async "]] .. support.COUNT_UP_SOURCE .. [[":await():kernel "count_up":run(#x, x)
          x:read_async { into = numbers }:await()
          x:view(9)
        end)
      ]],
    }
    local result = embed.execute({ support.build_directory .. "/spec/interop/cpp_host", "script.lua" },
      { cwd = directory })
    assert.matches("^poll: script.lua:10: buffer:view: .*\n2 3 4\n$", support.get_output(result))
  end)
end)
