local embed = require "spec.interop.support"
local support = require "spec.support"

local device_context = support.make_context()

local OPEN = "local cl = engine.open() "
local USE_ENGINE_CONTEXT = OPEN .. [[
  local first = cl.default()
  local context = engine.new_context(engine.to_context(first))
  local queue = engine.new_queue()
]]

-- Waits long enough for a driver to run any command that has no pending dependency.
local DEFINE_DELAY = [[
  local function delay()
    local deadline = cl.now() + 0.03
    repeat cl.poll() until cl.now() > deadline
  end
]]

describe("the engine's handles", function()
  it("become cl.default(), with buffers and images over the engine's memory", function()
    embed.run(USE_ENGINE_CONTEXT .. [[
      assert(engine.use_context(context, queue))
      local ctx = cl.default()
      assert_same(context, engine.to_context(ctx))
      assert_same(queue, engine.to_queue(ctx.queue))
      local memory = engine.new_buffer(pack_ints(1, 2, 3))
      local x = assert(engine.push_buffer(memory, "int"))
      assert_same(memory, engine.to_mem(x))
      ctx:program(COUNT_UP):kernel "count_up":run(#x, x)
      assert_same(pack_ints(2, 3, 4), engine.read(queue, memory, 12))
      assert_raises("engine", x.resize, x, 1000)

      local image = assert(engine.push_image(engine.new_image("\1\2\3\4\5\6\7\8", 2, 1)))
      assert_same("2 1 rgba8", { image.width, image.height, image.format })
      assert_same("1 2 3 4 5 6 7 8", image:read())
      assert_same(0, cl.stats().device_bytes)

      x:release()
      ctx:buffer("int", { 9, 9, 9 })
      ctx:release()
      assert_same(pack_ints(2, 3, 4), engine.read(queue, memory, 12))
      assert_same(context, engine.to_context(cl.default()))
    ]])
  end)

  it("take a program's struct type, and a queue that Tycho creates", function()
    embed.run(USE_ENGINE_CONTEXT .. [[
      assert(engine.use_context(context, nil))
      assert(engine.to_queue(cl.default()) ~= queue)
      local Pair = cl.default():program "typedef struct { int a, b; } Pair; kernel void k() {}":type "Pair"
      assert_same(4, engine.push_buffer(engine.new_buffer(pack_ints(1, 2, 3, 4)), Pair):read()[2].b)
      assert_same(6, engine.lend(engine.allocate(pack_ints(5, 6)), 1, Pair)[1].b)
    ]])
  end)

  it("are rejected, with the cause, when they are incompatible", function()
    embed.run(USE_ENGINE_CONTEXT .. [[
      local memory, image = engine.new_buffer(pack_ints(1, 2, 3)), engine.new_image("\0\0\0\0", 1, 1)
      assert_fails("call tycho_use_context first", engine.push_buffer(memory, "int"))
      assert_fails("not a valid cl_context", engine.use_context(nil, nil))
      assert_fails("another context", engine.use_context(context, engine.to_queue(first)))
      local ok, unordered = pcall(engine.new_queue, true)
      if ok then assert_fails("must run in order", engine.use_context(context, unordered)) end
      assert_same(first, cl.default())
      assert(engine.use_context(context, queue))
      assert_fails("not a valid cl_mem", engine.push_buffer(nil, "int"))
      assert_fails("the memory has 12 bytes, expected a multiple of the size of int2 (8)",
        engine.push_buffer(memory, "int2"))
      assert_fails("integer", engine.push_buffer(memory, "integer"))
      assert_fails("use tycho_push_image", engine.push_buffer(image, "int"))
      assert_fails("use tycho_push_buffer", engine.push_image(memory))
      assert_fails("another context", engine.begin_access(first:buffer("int", 1), queue))
    ]])
  end)
end)

describe("a script's handles", function()
  it("are returned after deferred work is enqueued, and stay out of the pool once retained", function()
    embed.run(OPEN .. [[
      local ctx = cl.default()
      local queue = engine.to_queue(ctx)
      ctx:buffer("int", { 9, 9, 9 }):release()
      local x = ctx:buffer("int", 2):append(5)
      local memory, bytes = engine.to_mem(x)
      assert_same(pack_ints(0, 0, 5), engine.read(queue, memory, bytes))
      assert_same(engine.to_context(ctx), engine.to_context(x))
      engine.retain(memory)
      x:release()
      for count = 1, 16 do ctx:buffer("int", count):fill(7) end
      assert_same(pack_ints(0, 0, 5), engine.read(queue, memory, bytes))

      local long = ctx:range("int", 256)
      assert_same(pack_ints(128, 129), engine.read(queue, engine.to_mem(long:view(128, 2))))
    ]])
  end)

  it("stay the buffer's when an assignment preserves its old values for an expression", function()
    embed.run(OPEN .. [[
      local ctx = cl.default()
      local x = ctx:buffer("int", { 1, 2 })
      local memory, doubled = engine.to_mem(x), x * 2
      x:assign(doubled)
      assert_same(pack_ints(2, 4), engine.read(engine.to_queue(ctx), memory, 8))
      assert_same("2 4", doubled:read())
    ]])
  end)

  it("are rejected for other values", function()
    embed.run(OPEN .. [[
      local ctx = cl.default()
      assert_fails("tycho_to_mem: the value must be a buffer or an image, got a context", engine.to_mem(ctx))
      assert_fails("a queue or a context, got 7", engine.to_queue(7))
      assert_fails("a context, or an object made from one", engine.to_context(ctx.device))
      local empty = ctx:buffer("int", 0)
      assert_fails("empty", engine.to_mem(empty))
      empty:release()
      assert_fails("released", engine.to_mem(empty))
    ]])
  end)
end)

describe("access from an engine's queue", function()
  local TWO_QUEUES = USE_ENGINE_CONTEXT .. DEFINE_DELAY .. [[
    assert(engine.use_context(context, nil))
    local ctx = cl.default()
    local x = ctx:buffer("int", { 1, 1 })
    local memory = engine.to_mem(x)
    ctx:finish()
  ]]

  it("comes after the script's earlier commands", function()
    support.require_real_device(device_context)
    embed.run(TWO_QUEUES .. [[
      local side = ctx:new_queue()
      engine.stall(engine.to_queue(side))
      x:fill(2, { queue = side })
      assert(engine.begin_access(x, queue))
      engine.fill(queue, memory, 4, 3)
      delay()
      engine.resume()
      ctx:finish()
      assert_same(pack_ints(3, 2), engine.read(queue, memory, 8))
    ]])
  end)

  it("comes before the script's later ones, and is hidden from its earlier expressions", function()
    support.require_real_device(device_context)
    embed.run(TWO_QUEUES .. [[
      local doubled = x * 2
      assert(engine.begin_access(x, queue))
      engine.stall(queue)
      engine.fill(queue, memory, 8, 4)
      assert(engine.end_access(x, queue))
      local read = x:read_async()
      delay()
      assert(not read:done())
      engine.resume()
      assert_same("4 4", read:wait())
      assert_same("2 2", doubled:read())
    ]])
  end)
end)

describe("lent memory", function()
  local LEND = OPEN .. [[
    local ctx, data = cl.default(), engine.allocate(pack_ints(1, 2, 3))
    local h = assert(engine.lend(data, 3, "int"))
  ]]

  it("is available to the script without a copy, until it is taken back", function()
    embed.run(LEND .. [[
      assert_same("int 3 2", { h.type, #h, h[2] })
      h[2] = 20
      assert_same(pack_ints(1, 20, 3), engine.read_memory(data, 12))
      engine.write_memory(data, pack_ints(10))
      local x = ctx:buffer("int", h)
      ctx:program(COUNT_UP):kernel "count_up":run(#x, x)
      local recorded = ctx:record(function() x:read_async { into = h } end)
      recorded:start()
      assert(engine.take_back(data))
      assert_same(pack_ints(11, 21, 4), engine.read_memory(data, 12))
      engine.free(data)
      assert_raises("released", function() return h[1] end)
      assert_raises("released", x.write, x, h)
      assert_raises("released", recorded.run, recorded)
      assert_fails("nothing is lent", engine.take_back(data))
    ]])
  end)

  it("is busy during a transfer, even after the script has dropped it", function()
    support.require_real_device(device_context)
    embed.run(LEND .. [[
      local x = ctx:buffer("int", { 4, 5, 6 })
      assert_same(false, engine.is_busy(data))
      engine.stall(engine.to_queue(ctx))
      x:read_async { into = h }
      h:release()
      assert_same(true, engine.is_busy(data))
      engine.resume()
      assert(engine.take_back(data))
      assert_same(pack_ints(4, 5, 6), engine.read_memory(data, 12))
    ]])
  end)

  it("is not accessed by deferred commands after it is taken back", function()
    embed.run(LEND .. [[
      local user_event, x, y = ctx:user_event(), ctx:buffer("int", 3), ctx:buffer("int", { 7, 7, 7 })
      x:write(h, { after = user_event })
      y:read_async { into = h, after = user_event }
      assert(engine.take_back(data))
      engine.write_memory(data, pack_ints(0, 0, 0))
      user_event:complete()
      ctx:finish()
      assert_same("1 2 3", x:read())
      assert_same(pack_ints(0, 0, 0), engine.read_memory(data, 12))
    ]])
  end)

  it("can be taken back after its context's release, or left to lua_close", function()
    embed.run(LEND .. [[
      ctx:buffer("int", { 4, 5, 6 }):read_async { into = h }
      ctx:release()
      assert(engine.take_back(data))
      assert_same(pack_ints(4, 5, 6), engine.read_memory(data, 12))
      cl.default():buffer("int", 3):read_async { into = engine.lend(data, 3, "int") }
    ]])
  end)

  it("rejects each kind of write when it is read-only", function()
    embed.run(OPEN .. [[
      local ctx, data = cl.default(), engine.allocate(pack_ints(1, 2))
      local h = assert(engine.lend_read_only(data, 2, "int"))
      local x = ctx:buffer("int", h)
      assert_same("1 2", x:read())
      x:fill(5)
      assert_raises("read", function() h[1] = 5 end)
      assert_raises("read", h.fill, h, 5)
      assert_raises("read", h.write, h, { 5 })
      assert_raises("read", x.read, x, { into = h })
      assert_raises("cannot be shared", ctx.buffer, ctx, "int", h, { share = true })
      assert_same(pack_ints(1, 2), engine.read_memory(data, 8))
    ]])
  end)

  it("must have an address, a type and a valid size, and must not be lent already", function()
    embed.run(LEND .. [[
      assert_fails("tycho_lend: the address is NULL", engine.lend(nil, 1, "int"))
      assert_fails("already lent", engine.lend(engine.offset_address(data, 8), 1, "int"))
      assert_fails("too large", engine.lend(engine.offset_address(data, 12), -1, "int"))
      assert_fails("number", engine.lend(engine.offset_address(data, 12), 1, "number"))
      assert_same(3, h[3])
    ]])
  end)
end)

describe("tycho_poll", function()
  it("returns while the queue is stalled, and runs the callback after it resumes", function()
    support.require_real_device(device_context)
    embed.run(OPEN .. [[
      assert_same(0, engine.poll())
      local ctx, result = cl.default(), nil
      local x = ctx:buffer("int", { 1, 2 })
      engine.stall(engine.to_queue(ctx))
      cl.spawn(function() result = x:read_async():await() end)
      for _ = 1, 100 do assert_same(1, engine.poll()) end
      engine.resume()
      repeat until engine.poll() == 0
      assert_same("1 2", result)
    ]])
  end)

  it("reports a script's error of any type, and still runs the other callbacks", function()
    embed.run(OPEN .. [[
      local has_run = false
      local error_object = setmetatable({}, { __tostring = function() return "an object" end })
      cl.spawn(function() coroutine.yield() error(error_object) end)
      cl.spawn(function() coroutine.yield() has_run = true end)
      assert_fails("an object", engine.poll())
      assert(has_run)
      assert_same(0, engine.poll())
    ]])
  end)
end)
