local cl = require "tycho"
local support = require "spec.support"

local ctx = support.make_context()

describe("a poll with a budget", function()
  it("of 0 runs one callback, and the next poll goes on in order", function()
    local order, event = {}, ctx:user_event()
    for i = 1, 100 do event:on_done(function() order[#order + 1] = i end) end
    event:complete()
    for i = 1, 50 do assert.equal(100 - i, cl.poll { budget = 0 }) end
    assert.equal(0, cl.poll { budget = 60 })
    assert.same(support.make_sequence(100), order)
  end)

  it("starts nothing after a callback that has used it up", function()
    local call_count, event = 0, ctx:user_event()
    for _ = 1, 2 do
      event:on_done(function()
        call_count = call_count + 1
        local deadline = cl.now() + 0.002
        repeat until cl.now() > deadline
      end)
    end
    event:complete()
    assert.same({ 1, 1 }, { cl.poll { budget = 0.001 }, call_count })
    cl.poll()
  end)

  it("shares its polls between coroutines that are always ready, and starves no callback", function()
    local scope <close> = cl.new_scope()
    local counts, is_read = {}, false
    for i = 1, 100 do
      scope:run(cl.spawn, function()
        for count = 0, math.huge do
          counts[i] = count
          coroutine.yield()
        end
      end)
    end
    local buffer <close> = ctx:buffer("int", 1)
    local reading = buffer:read_async():on_done(function() is_read = true end)
    repeat until reading:done()
    for _ = 1, 301 do cl.poll { budget = 0 } end
    assert.same(support.make_list(100, function() return 3 end), counts)
    assert.is_true(is_read)
  end)

  support.it_rejects { { "a negative budget", "'budget'", function() cl.poll { budget = -1 } end } }
end)

describe("a poll", function()
  it("runs callbacks in the order in which they were added, whatever the order of their events", function()
    local buffer <close> = ctx:buffer("int", 1)
    local queues = { ctx.queue, ctx:new_queue(), ctx:new_queue { out_of_order = true } }
    support.check_property(5, function()
      local events, order = {}, {}
      for i = 1, 40 do
        local queue = queues[math.random(#queues + 1)]
        local event = queue and buffer:read_async { queue = queue } or ctx:user_event()
        table.insert(events, math.random(i), event)
      end
      for i, event in ipairs(events) do event:on_done(function() order[#order + 1] = i end) end
      for i = #events, 1, -1 do pcall(events[i].complete, events[i]) end
      for _, event in ipairs(events) do repeat until event:done() end
      assert.equal(0, cl.poll())
      assert.same(support.make_sequence(40), order)
    end)
  end)
end)

describe("event:cancel", function()
  it("drops the callbacks, while the command and an awaiting coroutine go on", function()
    local buffer <close> = ctx:buffer("int", 1)
    local gate, result = ctx:user_event(), nil
    local filling = buffer:fill(7, { after = gate, event = true }):on_done(error):on_done(error)
    cl.spawn(function()
      filling:await()
      result = buffer:read()
    end)
    filling:cancel()
    assert.equal(1, cl.poll())
    gate:complete()
    filling:wait()
    assert.same({ 7 }, result)
  end)

  it("drops a callback that is already due, but not a later one", function()
    local event, is_called = ctx:user_event(), false
    event:on_done(function() event:cancel() end):on_done(error):complete()
    assert.equal(0, cl.poll())
    event:on_done(function() is_called = true end)
    cl.poll()
    assert.is_true(is_called)
  end)

  it("in a scope leaves the callbacks of other scopes", function()
    local scope <close> = cl.new_scope()
    local event, is_called = ctx:user_event(), false
    event:on_done(function() is_called = true end)
    scope:run(function() event:on_done(error):cancel() end)
    event:complete()
    cl.poll()
    assert.is_true(is_called)
  end)
end)
