local cl = require "tycho"
local support = require "spec.support"

local ctx = support.make_context()
local count_up = ctx:program(support.COUNT_UP_SOURCE):kernel "count_up"

local function poll_until_idle()
  local deadline = cl.now() + 20
  while cl.poll() > 0 do assert(cl.now() < deadline, "cl.poll still reports pending work at the deadline") end
end

describe("an event", function()
  it("is returned by each command with event = true", function()
    local buffer, image = ctx:buffer("float", 4), ctx:image { width = 1, height = 1 }
    local options = { event = true, queue = ctx:new_queue() }
    local events = {
      buffer:write({ 1 }, options), buffer:fill(2, options), buffer:copy_to(image, options),
      image:fill(3, options), image:write({ 1, 2, 3, 4 }, options), image:copy_to(buffer, options),
      (select(2, buffer:read(options))), ctx.queue:marker(), ctx.queue:barrier(),
    }
    assert.equal(9, #events)
    assert.is_true(cl.wait(events))
    for _, event in ipairs(events) do assert.same({ true, "complete" }, { event:done(), event.status }) end
  end)

  it("gives a read's result as it was at the call, at every wait", function()
    local buffer = ctx:buffer("int2", { 1, 2, 3, 4 })
    local event = buffer:read_async { offset = 1 }
    buffer:fill(0)
    buffer:release()
    assert.same({ { 3, 4 } }, event:wait())
    assert.same({ { 3, 4 } }, event:await())
  end)

  it("has times on a profiling queue, and otherwise raises an error that mentions profiling", function()
    local buffer = ctx:buffer("int", 1)
    local event = count_up:run({ 1, event = true, queue = ctx:new_queue { profile = true } }, buffer)
    local seconds, times = event:duration(), event.times
    assert.is_true(times.queued <= times.submitted and times.submitted <= times.started and seconds >= 0)
    assert.near(times.ended - times.started, seconds, 1e-6)
    assert.raises("profil", function() count_up:run({ 1, event = true }, buffer):duration() end)
  end)

  it("yields itself at each resume of a coroutine that awaits it", function()
    local user_event = ctx:user_event()
    local event = ctx:buffer("int", { 5 }):read_async { after = user_event }
    local resume = coroutine.wrap(function() return event:await() end)
    for _ = 1, 3 do assert.equal(event, resume()) end
    user_event:complete()
    cl.wait { event }
    assert.same({ 5 }, resume())
  end)

  it("is waited for with a timeout, across contexts", function()
    local other <close> = cl.context()
    local user_event = ctx:user_event()
    local events = { other.queue:marker(), user_event }
    assert.is_false(cl.wait(events, { timeout = 0.01 }))
    user_event:complete()
    assert.is_true(cl.wait(events, { timeout = 20 }))
    assert.is_true(cl.wait {})
  end)

  support.it_rejects {
    { "completing a command's event", "user event", function() ctx.queue:marker():complete() end },
    { "a callback that is not a function", "function", function() ctx.queue:marker():on_done(1) end },
    { "waiting for a value that is not an event", { "cl.wait", "event" }, function() cl.wait { 1 } end },
    { "a negative timeout", "timeout", function() cl.wait({}, { timeout = -1 }) end },
  }
end)

describe("callbacks", function()
  it("run once, in order, only in a poll or an explicit wait, and may read buffers", function()
    local buffer = ctx:buffer("int", { 5 })
    for _, wait in ipairs {
      poll_until_idle,
      function(event) event:wait() end,
      function(event) cl.wait { event } end,
      function() ctx.queue:finish() end,
      function() ctx:finish() end,
    } do
      local results, event = {}, buffer:read_async()
      event:on_done(function(result) results[#results + 1] = result[1] end)
      event:on_done(function() results[#results + 1] = buffer:read()[1] + 1 end)
      buffer:read()
      event:done()
      assert.same({}, results)
      wait(event)
      assert.same({ 5, 6 }, results)
      assert.equal(0, cl.poll())
      assert.equal(2, #results)
    end
  end)

  it("run though the event and its buffer are unreachable", function()
    local results
    ctx:buffer("int", { 5 }):read_async():on_done(function(result) results = result end)
    collectgarbage()
    poll_until_idle()
    assert.same({ 5 }, results)
  end)

  it("all run when some fail, and the first error is raised", function()
    local user_event, run_count = ctx:user_event(), 0
    for index = 1, 4 do
      user_event:on_done(function()
        run_count = run_count + 1
        if index % 2 == 0 then error("failure " .. index) end
      end)
    end
    assert.is_true(cl.poll() > 0)
    user_event:complete()
    assert.raises("failure 2", cl.poll)
    assert.same({ 4, 0 }, { run_count, cl.poll() })
  end)

  it("may wait, poll, add callbacks and release the context", function()
    local context, depth = cl.context(), 0
    local function reschedule()
      depth = depth + 1
      cl.poll()
      context:finish()
      if depth < 5 then context.queue:marker():on_done(reschedule) else context:release() end
    end
    context.queue:marker():on_done(reschedule)
    poll_until_idle()
    assert.equal(5, depth)
  end)

  it("that add themselves again cannot prolong one poll indefinitely", function()
    local user_event, call_count = ctx:user_event(), 0
    local function reschedule()
      call_count = call_count + 1
      if call_count < 100 then user_event:on_done(reschedule) end
    end
    user_event:on_done(reschedule):complete()
    cl.poll()
    assert.is_true(call_count < 100)
    poll_until_idle()
  end)
end)

describe("cl.spawn", function()
  it("runs a function until it awaits or yields, and polls resume it", function()
    local buffer, user_event, steps = ctx:buffer("int", { 5 }), ctx:user_event(), {}
    local thread = cl.spawn(function(first)
      steps[1] = first
      steps[2] = user_event:await()
      coroutine.yield()
      steps[3] = buffer:read_async():await()[1]
    end, "started")
    assert.equal(1, cl.poll())
    assert.same({ "started" }, steps)
    user_event:complete "opened"
    poll_until_idle()
    assert.same({ "started", "opened", 5 }, steps)
    assert.equal("dead", coroutine.status(thread))
  end)

  it("raises a coroutine's error from the call that resumed it", function()
    assert.raises("at once", cl.spawn, function() error "at once" end)
    cl.spawn(function()
      coroutine.yield()
      error "later"
    end)
    assert.raises("later", cl.poll)
    assert.equal(0, cl.poll())
  end)
end)

describe("a user event", function()
  local user_event, buffer
  before_each(function() user_event, buffer = ctx:user_event(), ctx:buffer("int", { 1 }) end)

  it("defers the commands after it, and those on the same memory, in order", function()
    local event = count_up:run({ 1, after = { user_event }, event = true }, buffer)
    local before = buffer:read_async { queue = ctx:new_queue() }
    buffer:write { 10 }
    count_up:run(1, buffer)
    assert.same({ false, false }, { event:done(), before:done() })
    user_event:complete()
    assert.same({ { 2 }, { 11 } }, { before:wait(), buffer:read() })
  end)

  it("defers the commands after a barrier, also on an out-of-order queue", function()
    local queue = ctx:new_queue { out_of_order = true }
    local barrier = queue:barrier { after = user_event }
    local filled, marker = buffer:fill(3, { queue = queue, event = true }), queue:marker()
    assert.is_false(cl.wait({ filled }, { timeout = 0.02 }))
    assert.same({ false, false }, { barrier:done(), marker:done() })
    user_event:complete()
    marker:wait()
    assert.is_true(filled:done())
  end)

  it("makes a blocking call that could never return an error, and loses nothing", function()
    local host = ctx:host("int", 1)
    local event = buffer:fill(2, { after = user_event, event = true })
    buffer:read_async { into = host }
    for _, blocking_call in ipairs {
      function() buffer:read() end,
      function() buffer:map() end,
      function() return host[1] end,
      function() user_event:wait() end,
      function() event:wait() end,
      function() ctx:finish() end,
    } do
      assert.raises("user event", blocking_call)
    end
    user_event:complete()
    assert.same({ 2, 2 }, { buffer:read()[1], host[1] })
  end)

  it("can be completed by a callback during a wait", function()
    ctx:new_queue():marker():on_done(function() user_event:complete(7) end)
    assert.equal(7, user_event:wait())
  end)

  it("that fails skips what depends on it, and the next wait raises the failure", function()
    local other, independent, results = ctx:buffer("int", { 0 }), ctx:buffer("int", { 8 }), nil
    local event = count_up:run({ 1, after = user_event, event = true }, buffer)
    local copied = buffer:copy_to(other, { event = true })
    count_up:run(1, independent)
    event:on_done(function(...) results = table.pack(...) end)
    user_event:fail "expected failure"
    assert.raises("expected failure", function() copied:wait() end)
    assert.same({ "failed", "failed", true }, { user_event.status, event.status, event:done() })
    assert.is_nil(results[1])
    assert.mentions("expected failure", results[2])
    assert.same({ 9 }, independent:read())
    buffer:write { 4 }
    assert.same({ 4 }, buffer:read())
    pcall(ctx.finish, ctx)
    ctx:finish()
  end)

  it("that fails is raised by a read of what a skipped command should have written", function()
    buffer:fill(2, { after = user_event })
    user_event:release()
    assert.raises("released", function() buffer:read() end)
    pcall(ctx.finish, ctx)
  end)

  it("can be resolved only once", function()
    user_event:complete()
    assert.raises("already", function() user_event:fail() end)
    assert.equal("complete", user_event.status)
  end)

  it("that stays pending blocks no write, release or collection", function()
    local context = cl.context()
    local pending_event, deferred_buffer, queue =
      context:user_event(), context:buffer("int", 1 << 16), context:new_queue()
    deferred_buffer:fill(1, { after = pending_event, queue = queue })
    deferred_buffer:write(("x"):rep(deferred_buffer.bytes))
    deferred_buffer:append { 1, 2 }
    deferred_buffer:read_async { into = context:host("int", #deferred_buffer) }:release()
    collectgarbage()
    for _, object in ipairs { deferred_buffer, queue, context } do object:release() end
    assert.is_true(pending_event.released)
  end)
end)
