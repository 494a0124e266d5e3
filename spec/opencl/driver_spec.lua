-- Tests the calls that the driver receives, and the behaviour on other drivers as spec/support/shim.c
-- simulates them.
local support = require "spec.support"

local PRELUDE = [[
  local cl, shim, assert = require "tycho", require "spec.shim", require "luassert"
  require "spec.support.raises"
  local SOURCE = "kernel void add(global int *x, global const int *y, int n, float f) { *x += *y + n; }"
  local function calls_in(fn)
    local before = shim.get_counts()
    fn()
    local made = {}
    for name, count in pairs(shim.get_counts()) do
      if count ~= (before[name] or 0) then made[name] = count - (before[name] or 0) end
    end
    return made
  end
]]
local WITH_KERNEL = [[
  local ctx = cl.context()
  local program, x, y = ctx:program(SOURCE), ctx:buffer("int", 1), ctx:buffer("int", { 1 })
  local add = program:kernel "add"
]]

local ctx = support.make_context()

local function passes(source, env)
  support.get_output(support.run_script(PRELUDE .. source, { shim = true, env = env }))
end

describe("the driver", function()
  it("gets no event, allocation or repeated argument from a repeated launch", function()
    passes(WITH_KERNEL .. [[
      local function launches(launch)
        launch(0)
        ctx:finish()
        local made = calls_in(function() for n = 1, 100 do launch(n) end end)
        made.clFlush = nil
        return made
      end
      local LAUNCHES_ONLY = { clEnqueueNDRangeKernel = 100 }
      assert.same(LAUNCHES_ONLY, launches(function() add:run(1, x, y, 1, 2) end))
      assert.same(LAUNCHES_ONLY, launches(function() program:kernel("add"):run(1, x, y, 1, 2) end))
      add:set_args(x, y, 1, 2)
      assert.same(LAUNCHES_ONLY, launches(function() add:run(1) end))
      assert.equal(100, launches(function(n) add:run(1, x, y, n, 2) end).clSetKernelArg)

      local task = ctx:record(function() add:run(1) end):times(100)
      task:run()
      local made = calls_in(function() task:run() end)
      assert.same({ 100 }, { made.clEnqueueNDRangeKernel, made.clSetKernelArg })
      assert.is_true((made.events or 0) <= 2)

      collectgarbage "stop"
      local heap = collectgarbage "count"
      for n = 1, 100 do add:run(1, x, y, n, 2) end
      heap = collectgarbage "count" - heap
      assert.equal(0, heap)
    ]])
  end)

  it("gets no more events once a second queue is idle, yet that queue follows later work", function()
    support.require_real_device(ctx)
    passes(WITH_KERNEL .. [[
      local second = ctx:new_queue()
      local function launches(count) for _ = 1, count do add:run(1, x, y, 0, 0) end end
      for round = 1, 2 do
        x:fill(0, { queue = second })
        ctx:finish()
        launches(600)
        if round == 2 then shim.delay_commands(1) end
        assert.is_nil(calls_in(function() launches(20) end).events)
        assert.same({ 620 }, x:read { queue = second })
      end
    ]])
  end)

  it("gets back every reference, with or without a release", function()
    passes [[
      for _, close in ipairs { function(ctx) ctx:release() end, function() end } do
        local function work()
          local ctx = cl.context()
          local x, queue = ctx:buffer("int", 256), ctx:new_queue()
          ctx:program(SOURCE):kernel("add"):set_args(x, x:view(128), 1, 2):run { 1, queue = queue,
            event = true }
          x:copy_to(ctx:image { width = 8, height = 8, format = "rgba32i" })
          x:append(ctx:host("int", 999)):read_async()
          ctx:buffer("int", 1):map()
          ctx:record(function() x:fill(1) end):run()
          x:fill(0, { after = ctx:user_event(), queue = queue })
          ctx:sampler()
          close(ctx)
        end
        work()
        for _ = 1, 4 do collectgarbage() end
        cl.poll()
        for name, count in pairs(shim.get_counts()) do
          if name:find "^live" then assert.equal(0, count, name) end
        end
      end
    ]]
  end)

  it("gets back a released buffer's memory while a view of it is still reachable", function()
    passes(WITH_KERNEL .. [[
      local big = ctx:buffer("int", 1024)
      local view = big:view(128)
      add:run(1, view, y, 0, 0)
      local freed = calls_in(function() return big:release(), ctx:trim() end)["live memory"]
      assert(freed <= -2 and view, freed)
    ]])
  end)

  it("is flushed by every way of polling and waiting", function()
    support.require_real_device(ctx)
    passes(WITH_KERNEL .. [[
      shim.delay_commands(1)
      local first, second, host = ctx:new_queue(), ctx:new_queue(), ctx:host("int", 1)
      for round, wait in ipairs {
        function(event) repeat until event:done() end,
        function(event) repeat until event.status == "complete" end,
        function(event) repeat until not host.busy end,
        function(event) event:on_done(type) repeat until cl.poll() == 0 end,
        function(event) cl.spawn(event.await, event) repeat until cl.poll() == 0 end,
        function(event) assert(cl.wait({ event }, { timeout = 20 })) end,
        function() second:finish() end,
        function() end,
      } do
        add:run({ 1, queue = first }, x, y, 0, 0)
        wait(x:read_async { queue = second, into = host })
        assert.equal(round, host[1])
      end
    ]])
  end)

  it("may run out of memory: garbage and the pool go first, then the error has the numbers", function()
    passes [[
      local ctx, MIB = cl.context(), 1 << 20
      local kept = ctx:buffer("uchar", 4 * MIB)
      kept:fill(7)
      ctx:finish()
      shim.limit_memory(10 * MIB)
      for round = 1, 20 do ctx:buffer("uchar", (5 + round % 4) * MIB):fill(1) end
      assert.raises({ 16 * MIB, 4 * MIB, "ALLOCATION" }, function() ctx:buffer("uchar", 16 * MIB) end)
      assert.raises("ALLOCATION", function() kept:resize(16 * MIB) end)
      assert.same({ 4 * MIB, 7 }, { #kept, kept:read({ offset = #kept - 1 })[1] })
    ]]
  end)

  it("may have no argument info, and the source's declarations serve", function()
    passes("shim.hide_argument_info()" .. WITH_KERNEL .. [[
      assert.same({ name = "y", type = "int*", space = "global", const = true }, add.params[2])
      add:run(1, x, y, 2, 0.5)
      assert.same({ 3 }, x:read())
      assert.raises({ "'n'", "int" }, function() add:run(1, x, y, 0.5, 0) end)
    ]], { TYCHO_CACHE = "off" })
  end)

  it("may send notices from its own thread, which reach Lua in a poll", function()
    passes [[
      local notices = {}
      local ctx = cl.context { on_error = function(notice) notices[#notices + 1] = notice end }
      shim.send_notification "first %s"
      shim.send_notification "second"
      ctx:buffer("int", 1):read()
      assert.same({}, notices)
      cl.poll()
      assert.same({ "first %s", "second" }, notices)
    ]]
  end)

  it("may be missing: the module loads, the lists are empty, and a context says what to install", function()
    support.skip_unless(not os.getenv "LD_PRELOAD", "a preloaded driver cannot be hidden")
    local env = { OCL_ICD_VENDORS = support.make_directory(), OCL_ICD_FILENAMES = false,
      TYCHO_DEVICE = false }
    for _, stock in ipairs { false, true } do
      local result = support.run_script([[
        local cl = require "tycho"
        print(#cl.platforms(), #cl.devices())
        cl.context()
      ]], { env = env, stock = stock })
      assert.same({ 1, "0\t0\n" }, { result.status, result.stdout })
      assert.mentions({ "cl.context", "install", support.is_windows and "Intel" or "pocl" }, result.stderr)
    end
  end)
end)
