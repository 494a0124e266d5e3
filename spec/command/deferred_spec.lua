-- Commands that wait for user events: their order, and the errors of skipped commands.
local support = require "spec.support"

local ctx = support.make_context()
local mix = ctx:program([[
  kernel void mix(global uint *to, global const uint *from, uint salt) {
    size_t i = get_global_id(0);
    to[i] = to[i] * 31 + from[i] + salt;
  }]]):kernel "mix"

describe("deferred commands", function()
  it("give the result of running in program order, in whatever order their events complete", function()
    local queues = { ctx.queue, ctx:new_queue(), ctx:new_queue { out_of_order = true } }
    support.check_property(30, function()
      local buffers = support.make_list(4, function() return ctx:buffer("uint", 2) end)
      local expected = support.make_list(4, function() return { 0, 0 } end)
      local pending_events, events = {}, {}
      local function complete_random_event()
        table.remove(pending_events, math.random(#pending_events)):complete()
      end
      for salt = 1, 40 do
        local to, from, count, queue =
          math.random(4), math.random(4), math.random(2), support.pick_random(queues)
        if math.random(3) == 1 then pending_events[#pending_events + 1] = ctx:user_event() end
        local after = {}
        if pending_events[1] and math.random(2) == 1 then
          after[#after + 1] = support.pick_random(pending_events)
        end
        if events[1] and math.random(3) == 1 then after[#after + 1] = support.pick_random(events) end
        events[#events + 1] =
          mix:run({ count, queue = queue, after = after, event = true }, buffers[to], buffers[from], salt)
        for i = 1, count do
          expected[to][i] = (expected[to][i] * 31 + expected[from][i] + salt) & 0xffffffff
        end
        local method = support.pick_random { "marker", "barrier" }
        if math.random(5) == 1 then events[#events + 1] = queue[method](queue) end
        if pending_events[1] and math.random(5) == 1 then complete_random_event() end
      end
      while pending_events[1] do complete_random_event() end
      ctx:finish()
      assert.same(expected, support.make_list(4, function(i) return buffers[i]:read() end))
    end)
  end)

  it("keep their own sizes and arguments when they share a driver kernel", function()
    local to, from, user_event = ctx:buffer("uint", 3), ctx:buffer("uint", 3), ctx:user_event()
    local expected = { 0, 0, 0 }
    to:fill(0, { after = user_event })
    for salt = 1, 1200 do
      mix:run(salt % 3 + 1, to, from, salt)
      for i = 1, salt % 3 + 1 do expected[i] = (expected[i] * 31 + salt) & 0xffffffff end
    end
    user_event:complete()
    assert.same(expected, to:read())
  end)

  it("that were skipped each raise their own cause, however many there are", function()
    local buffers = support.make_list(100, function(i)
      local buffer, user_event = ctx:buffer("int", 1), ctx:user_event()
      user_event:fail(("cause %d."):format(i))
      buffer:fill(i, { after = user_event })
      return buffer
    end)
    for step = 1, 100 do
      local i = step * 37 % 100 + 1
      assert.raises(("cause %d."):format(i), buffers[i].read, buffers[i])
    end
    ctx:finish()
  end)
end)
