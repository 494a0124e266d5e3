local embed = require "spec.interop.support"

describe("a host's scope", function()
  it("owns what scripts make between entering and leaving it, within its quota", function()
    embed.run [[
      engine.open()
      local outer, inner = engine.push_scope(), engine.push_scope(1000)
      local ctx = require("tycho").default()
      assert(engine.enter_scope(outer) and engine.enter_scope(inner))
      local first = ctx:buffer("uchar", 600)
      assert_raises("quota is 1000", ctx.buffer, ctx, "uchar", 600)
      assert(engine.leave_scope())
      local second = ctx:buffer("uchar", 600)
      assert(engine.leave_scope() and engine.close_scope(inner) and engine.close_scope(inner))
      assert(first.released and not second.released)
      assert_fails("no matching", engine.leave_scope())
      assert_fails("closed", engine.enter_scope(inner))
      assert_fails("must be a scope", engine.enter_scope(ctx))
      assert_fails("must be a scope", engine.close_scope(1))
    ]]
  end)

  it("receives its errors instead of the poll, which may have a budget", function()
    embed.run [[
      engine.open()
      local scope = engine.push_scope(1000)
      local cl = require "tycho"
      for i = 1, 2 do scope:run(cl.spawn, function() coroutine.yield() error("failure " .. i) end) end
      assert_same(1, engine.poll_with_budget(0))
      assert_mentions(engine.get_scope_error(), "scope: ", "failure 1", "traceback")
      assert_same(0, engine.poll_with_budget(1))
      assert_fails("negative", engine.poll_with_budget(-1))
    ]]
  end)

  it("leaks nothing if the state is closed while it is entered and has pending work", function()
    embed.run [[
      engine.open()
      assert(engine.enter_scope(engine.push_scope(1000)))
      local cl = require "tycho"
      assert(engine.enter_scope(cl.new_scope()))
      local event = cl.default():user_event():on_done(error)
      buffer = cl.default():buffer("int", 4)
      buffer:fill(1, { after = event })
      cl.spawn(event.await, event)
    ]]
  end)
end)
