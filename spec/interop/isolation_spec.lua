local embed = require "spec.interop.support"
local support = require "spec.support"
local terminal = require "spec.support.terminal"

describe("the host's floating-point environment", function()
  for _, mode in ipairs { "traps", "upward", "flush" } do
    it("with " .. mode .. " reaches only the host's scripts, and is preserved", function()
      embed.run([[
        local cl = engine.open()
        local inputs = { 1, 0.7, 1e300, 1e-40, 1, 0, 1, 1e-30 }
        local expected_bytes = string.pack("ffff", 1, 0.7, math.huge, 1e-40)
        local subnormal = string.unpack("f", expected_bytes, 13)
        if not engine.set_float_mode(argument) then return end
        local before = engine.describe_float_mode()
        local ctx = cl.default()
        local x = ctx:buffer("float", inputs)
        assert(x:read_bytes { count = 4 } == expected_bytes)
        local host = ctx:host("float", 4)
        for i = 1, 4 do host[i] = inputs[i] end
        assert(host:read_bytes() == expected_bytes)
        assert(string.pack("d", host[4]) == string.pack("d", subnormal))
        local source = "kernel void k(global float *x) { x[4] /= x[5]; x[6] += x[7]; x[0] = 0.7; }"
        ctx:program_async(source):wait():kernel "k":run(1, x)
        local results = x:read()
        assert(results[5] == math.huge and results[7] == 1)
        assert(x:read_bytes { count = 1 } == expected_bytes:sub(5, 8))

        local seen = {}
        local function observe() seen[#seen + 1] = engine.describe_float_mode() end
        ctx:record(observe)
        cl.task(observe):run()
        cl.spawn(function() observe() x:read_async():await() observe() end)
        x:read_async():on_done(observe)
        while engine.poll() > 0 do end
        assert_raises("script.lua:", x.write, x, { "one" })
        observe()
        assert_same(before:rep(6, " "), seen)
        engine.set_float_mode "default"
      ]], { argument = mode })
    end)
  end
end)

describe("in an embedded state", function()
  it("the library works after the host empties _G and the standard libraries", function()
    embed.run([[
      local cl = engine.open()
      local assert, pcall, next, find, globals = assert, pcall, next, string.find, _G
      local strings = getmetatable ""
      for _, library in next, { string, table, math, coroutine, globals } do
        for name in next, library do library[name] = nil end
      end
      strings.__index.shout = function(text) return text .. "!" end
      local ctx = cl.default()
      local x = ctx:buffer("int", { 1, 2 })
      local kernel = ctx:program_async(COUNT_UP):wait():kernel "count_up"
      local task = ctx:record(function() kernel:run(#x, x) assert(("a"):shout() == "a!") end)
      local profile = cl.profile(function() (task + cl.task(function() end)):run() end)
      assert(profile.rows[1] and (x * 2):sum() == 10)
      x:save "x.npy"
      assert(ctx:load_buffer "x.npy":read()[2] == 3)
      local _, message = pcall(function() ctx:program(1) end)
      assert(find(message, "script.lua:16: ctx:program: ", 1, true), message)
      assert(cl.error_info(message).operation == "ctx:program")
      assert(("").find == nil and ("b"):shout() == "b!")
    ]])
  end)

  it("each failure is logged with its traceback, and raised by a poll but not by a wait", function()
    embed.run [[
      local cl = engine.open { log = true }
      local ctx = cl.default()
      local function fail(name) error(name .. " failed") end
      for i = 1, 3 do cl.spawn(function() coroutine.yield() fail("coroutine " .. i) end) end
      ctx.queue:marker():on_done(function() fail "callback" end)
      ctx:finish()
      assert(cl.wait { ctx.queue:marker() })
      local log = engine.take_log()
      local ok, message = engine.poll()
      assert(not ok or ok < 0)
      for _, name in ipairs { "coroutine 1", "coroutine 2", "coroutine 3", "callback" } do
        assert_mentions(log, "error: script.lua:3: " .. name .. " failed\nstack traceback:")
        assert_mentions(message, name .. " failed\nstack traceback:")
      end
      assert_same(4, select(2, log:gsub("script.lua:3: in upvalue 'fail'", "")))
      assert_same("", engine.take_log())
      assert_same(0, engine.poll())
    ]]
  end)

  it("a script that closes cl.default() does not release other scripts' buffers or lent memory", function()
    embed.run [[
      local cl = engine.open()
      local lent = engine.lend(engine.allocate(pack_ints(1, 2)), 2, "int")
      local x = cl.default():buffer("int", { 3, 4 })
      do local _ <close> = cl.default() end
      cl.default():release()
      assert_same("1 2", lent:read())
      assert_same("3 4", x:read())
    ]]
  end)

  it("cl.progress prints nothing, even on a terminal", function()
    local directory = support.make_directory {
      ["script.lua"] = [[
        local cl = (...).open()
        for _ in cl.progress(3, "rounds") do
          local deadline = cl.now() + 0.07
          while cl.now() < deadline do end
        end
        print "finished"
      ]],
    }
    local command = ("os.execute '%s/spec/interop/host script.lua'"):format(support.build_directory)
    local output = terminal({ "-e", command }, { cwd = directory }):expect "finished"
    assert.is_nil(output:find "rounds")
  end)
end)
