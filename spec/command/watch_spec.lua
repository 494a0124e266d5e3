local cl = require "tycho"
local support = require "spec.support"

local ctx = support.make_context()

describe("callbacks", function()
  it("each run once, after their event, even if they add callbacks, poll or fail", function()
    support.check_property(100, function()
      local completers, run_counts, added_count, run_count = {}, {}, 0, 0
      local function complete_random_event()
        if completers[1] then table.remove(completers, math.random(#completers))() end
      end
      local function poll()
        local ok, result = pcall(cl.poll)
        assert.equal(ok and added_count - run_count or "expected failure",
          ok and result or result:match "^[^\n]*")
      end
      local function add_callback()
        added_count = added_count + 1
        local index, event = added_count, ctx:user_event()
        completers[#completers + 1] = function() event:complete(index) end
        event:on_done(function(result)
          run_counts[index], run_count =
            (run_counts[index] or 0) + (result == index and 1 or 100), run_count + 1
          for _ = 1, added_count < 60 and 3 or 0 do
            support.pick_random { add_callback, complete_random_event, poll }()
          end
          if index % 7 == 0 then error("expected failure", 0) end
        end)
      end
      for _ = 1, 10 do add_callback() end
      while run_count < added_count do
        for _ = 1, math.random(3) do complete_random_event() end
        poll()
      end
      assert.same(support.make_list(added_count, function() return 1 end), run_counts)
      assert.equal(0, cl.poll())
    end)
  end)

  it("that become ready together run in the order they were added", function()
    local events, order = support.make_list(9, function() return ctx:user_event() end), {}
    for i, event in ipairs(events) do event:on_done(function() order[#order + 1] = i end) end
    for _, ready_indices in ipairs { { 8, 2, 5 }, { 9, 1 }, { 7, 6, 4, 3 } } do
      for _, i in ipairs(ready_indices) do events[i]:complete() end
      cl.poll()
    end
    assert.same({ 2, 5, 8, 1, 9, 3, 4, 6, 7 }, order)
  end)
end)
