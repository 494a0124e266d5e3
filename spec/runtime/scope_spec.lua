local cl = require "tycho"
local support = require "spec.support"

local ctx = support.make_context()
local KIB = 1 << 10

local function do_nothing() end
local function on_close(fn) return setmetatable({}, { __close = fn }) end

local function call_at_next_poll(fn)
  local event = ctx:user_event()
  event:on_done(fn)
  event:complete()
end

describe("a scope", function()
  it("passes arguments, results and errors through run", function()
    local scope <close> = cl.new_scope()
    assert.same({ n = 3, 3, nil, 1 }, table.pack(scope:run(function(a, b) return a + b, nil, a end, 1, 2)))
    local value = {}
    assert.equal(value, select(2, pcall(scope.run, scope, error, value)))
    local outside <close> = ctx:buffer("int", 1)
    scope:close()
    assert.is_false(outside.released)
  end)

  it("releases its objects at close, without a collection, and no others", function()
    local outside <close> = ctx:buffer("int", { 1 })
    collectgarbage()
    local before, scope = cl.stats(), cl.new_scope()
    local objects = scope:run(function()
      local buffer, program = ctx:buffer("int", 1000), ctx:program(support.COUNT_UP_SOURCE)
      return { buffer, buffer:view(0, 4), buffer + 1, buffer:read_async(), ctx:host("int", 4),
        ctx:new_queue(), ctx:user_event(), program, program:kernel "count_up", cl.context(),
        ctx:buffer("int", 4):map() }
    end)
    scope:close()
    for _, object in ipairs(objects) do assert(object.released, tostring(object)) end
    local after = cl.stats()
    assert.same({ before.objects, before.device_bytes, before.host_bytes },
      { after.objects, after.device_bytes, after.host_bytes })
    assert.same({ 1 }, outside:read())
    assert.is_true(scope.released)
    scope:close()
    assert.raises("closed", scope.run, scope, do_nothing)
  end)

  it("does not own what the library caches for a context", function()
    local fresh_context <close> = cl.context()
    local function use_caches()
      local a, b = fresh_context:buffer("int", { 1, 2 }), fresh_context:buffer("int", 2)
      local task = fresh_context:record(function() a:fill(3) end)
        * fresh_context:record(function() b:fill(4) end)
      task:run()
      return (a + b):read(), fresh_context.queue, cl.default()
    end
    for round = 1, 2 do
      local build_count, scope = cl.stats().builds, cl.new_scope()
      local sums, queue, default = scope:run(use_caches)
      scope:close()
      assert.same({ { 7, 7 }, false, false }, { sums, queue.released, default.released })
      if round == 2 then assert.equal(build_count, cl.stats().builds) end
    end
  end)

  it("owns what its callbacks, coroutines and tasks make later", function()
    local scope, buffers = cl.new_scope(), {}
    local function make_buffer() buffers[#buffers + 1] = ctx:buffer("int", 1) end
    scope:run(function()
      call_at_next_poll(make_buffer)
      cl.spawn(function() coroutine.yield() make_buffer() end)
      local task = cl.task(function() coroutine.yield() end) + cl.task(make_buffer)
      task:start()
    end)
    cl.poll()
    assert.same({ 3, 12 }, { #buffers, scope.device_bytes })
    scope:close()
    for _, buffer in ipairs(buffers) do assert.is_true(buffer.released) end
  end)

  it("does not own what another script's callback makes during its wait", function()
    local scope, buffer = cl.new_scope(), nil
    call_at_next_poll(function() buffer = ctx:buffer("int", 1) end)
    scope:run(cl.poll)
    scope:close()
    assert.is_false(buffer.released)
  end)

  it("cancels its callbacks, coroutines and tasks, and closes their variables first", function()
    local scope, log = cl.new_scope(), {}
    local shared <close> = ctx:user_event()
    local function await_shared(name)
      local buffer = ctx:buffer("int", { 5 })
      local _ <close> = on_close(function() log[#log + 1] = name .. buffer:read()[1] end)
      shared:await()
      log[#log + 1] = "resumed"
    end
    local thread = scope:run(function()
      shared:on_done(function() log[#log + 1] = "called" end)
      cl.task(await_shared):start "task"
      return cl.spawn(await_shared, "coroutine")
    end)
    shared:on_done(function() log[#log + 1] = "other" end)
    assert.equal(4, cl.poll())
    scope:close()
    assert.same({ 1, "dead" }, { cl.poll(), coroutine.status(thread) })
    shared:complete()
    assert.equal(0, cl.poll())
    assert.same({ "coroutine5", "task5", "other" }, log)
  end)

  it("cancels its background build, and another scope's goes on", function()
    local first, second <close> = cl.new_scope(), cl.new_scope()
    local cancelled = first:run(ctx.program_async, ctx, support.COUNT_UP_SOURCE)
    local building = second:run(ctx.program_async, ctx, support.COUNT_UP_SOURCE)
    first:close()
    local program = building:wait()
    assert.same({ true, false }, { cancelled.released, program.released })
    second:close()
    assert.is_true(program.released)
  end)

  it("may close itself, after which its code can make nothing", function()
    local scope, message, is_closed = cl.new_scope(), nil, false
    scope:run(cl.spawn, function()
      local _ <close> = on_close(function() is_closed = true end)
      coroutine.yield()
      scope:close()
      message = select(2, pcall(ctx.buffer, ctx, "int", 1))
      coroutine.yield()
      error "resumed"
    end)
    assert.equal(0, cl.poll())
    assert.mentions("scope has been closed", message)
    assert.is_true(is_closed)
  end)

  it("closes its nested scopes, but not its parent", function()
    local outer <close> = cl.new_scope()
    local middle = outer:run(cl.new_scope)
    local inner = middle:run(cl.new_scope)
    local kept, released = outer:run(ctx.buffer, ctx, "int", 1), inner:run(ctx.buffer, ctx, "int", 2)
    assert.same({ 12, 8 }, { outer.device_bytes, middle.device_bytes })
    middle:close()
    assert.same({ false, true, true, 4 },
      { kept.released, released.released, inner.released, outer.device_bytes })
  end)

  support.it_rejects {
    { "a negative quota", "device_quota", function() cl.new_scope { device_quota = -1 } end },
    { "an on_error that is no function", "on_error", function() cl.new_scope { on_error = 1 } end },
    { "a body that is no function", "function", function()
      local scope <close> = cl.new_scope()
      scope:run(1)
    end },
    { "nesting without end", "at most 64", function()
      local outer <close> = cl.new_scope()
      local scope = outer
      while true do scope = scope:run(cl.new_scope) end
    end },
  }
end)

describe("scope:run in a coroutine", function()
  it("passes yields through, and leaves the scope at each", function()
    local scope, inside = cl.new_scope(), nil
    local resume = coroutine.wrap(function()
      return scope:run(function(a)
        local b = coroutine.yield(a + 1, "yielded")
        inside = ctx:buffer("int", 1)
        return b + 1, "returned"
      end, 1)
    end)
    assert.same({ 2, "yielded" }, { resume() })
    local outside <close> = ctx:buffer("int", 1)
    assert.same({ 11, "returned" }, { resume(10) })
    scope:close()
    assert.same({ true, false }, { inside.released, outside.released })
  end)

  it("closes the function's variables with the caller, or raises once the scope is closed", function()
    local scope, close_count = cl.new_scope(), 0
    local function start()
      local thread = coroutine.create(scope.run)
      assert(coroutine.resume(thread, scope, function()
        local _ <close> = on_close(function() close_count = close_count + 1 end)
        coroutine.yield()
      end))
      return thread
    end
    local first, second = start(), start()
    coroutine.close(first)
    assert.equal(1, close_count)
    scope:close()
    assert.mentions("closed", select(2, coroutine.resume(second)))
    coroutine.close(second)
    assert.equal(2, close_count)
  end)
end)

describe("the quota of a scope", function()
  local function allocate(scope, bytes) return scope:run(ctx.buffer, ctx, "uchar", bytes) end

  it("limits that scope and its nested scopes only, even if the pool has the memory", function()
    local scope <close>, other = cl.new_scope { device_quota = 100 * KIB }, cl.new_scope()
    local nested = scope:run(cl.new_scope, { device_quota = 500 * KIB })
    local buffer = allocate(scope, 60 * KIB)
    allocate(other, 60 * KIB)
    other:close()
    assert.raises({ "the scope", "quota is 102400" }, allocate, scope, 60 * KIB)
    assert.raises({ "enclosing scope", "quota is 102400" }, allocate, nested, 60 * KIB)
    assert.raises("quota", scope.run, scope, buffer.resize, buffer, 200 * KIB)
    assert.same({ 60 * KIB, 100 * KIB, 60 * KIB }, { scope.device_bytes, scope.device_quota, #buffer })
    buffer:release()
    assert.equal(100 * KIB, #allocate(nested, 100 * KIB))
  end)

  it("does not count garbage", function()
    local scope <close> = cl.new_scope { device_quota = 100 * KIB }
    for _ = 1, 5 do allocate(scope, 60 * KIB) end
  end)
end)

describe("an error of a scope's callback or coroutine", function()
  local function fail_later(message) cl.spawn(function() coroutine.yield() error(message) end) end

  it("goes to the nearest on_error, which runs outside the scope and may close it", function()
    local messages, buffer = {}, nil
    local scope = cl.new_scope {
      on_error = function(message, failed_scope)
        messages[#messages + 1], buffer = message, ctx:buffer("int", 1)
        if #messages == 2 then failed_scope:close() end
      end,
    }
    scope:run(call_at_next_poll, function() error "first" end)
    scope:run(cl.new_scope):run(fail_later, "second")
    scope:run(fail_later, "third")
    assert.equal(0, cl.poll())
    assert.mentions({ "first", "traceback" }, messages[1])
    assert.mentions({ "second", "traceback" }, messages[2])
    assert.same({ 2, false }, { #messages, buffer.released })
  end)

  it("of on_error itself, or of a closed variable, goes to the parent's on_error", function()
    local messages = {}
    local outer <close> = cl.new_scope { on_error = function(message) messages[#messages + 1] = message end }
    outer:run(cl.new_scope, { on_error = function() error "in the handler" end }):run(fail_later, "first")
    local nested = outer:run(cl.new_scope)
    nested:run(cl.spawn, function()
      local _ <close> = on_close(function() error "in the variable" end)
      while true do coroutine.yield() end
    end)
    cl.poll()
    nested:close()
    assert.mentions("in the handler", messages[1])
    assert.mentions("in the variable", messages[2])
  end)

  it("without on_error is raised by a poll in its scope or outside all scopes, never in another", function()
    local first <close> = cl.new_scope()
    local second <close> = cl.new_scope()
    local third <close> = cl.new_scope()
    first:run(fail_later, "of the first")
    second:run(fail_later, "of the second")
    third:run(cl.poll)
    assert.is_nil(assert.raises("of the second", second.run, second, cl.poll):find "of the first")
    assert.is_nil(assert.raises("of the first", cl.poll):find "of the second")
    cl.poll()
  end)
end)

describe("a command that a scope's user event holds back", function()
  local function defer_fill()
    local event, buffer = ctx:user_event(), ctx:buffer("int", 1)
    buffer:fill(1, { after = event })
    return event
  end

  it("is dropped at close, and later commands run without an error", function()
    local scope = cl.new_scope()
    scope:run(defer_fill)
    local buffer <close> = ctx:buffer("int", 1)
    buffer:fill(2)
    scope:close()
    ctx:finish()
    assert.same({ 2 }, buffer:read())
  end)

  it("reports its failure to that scope, and not to another", function()
    local scope <close> = cl.new_scope()
    local other <close> = cl.new_scope()
    scope:run(defer_fill):fail "no input"
    other:run(function()
      ctx.queue:marker():wait()
      ctx.queue:finish()
      ctx:finish()
    end)
    assert.raises("no input", scope.run, scope, ctx.finish, ctx)
  end)

  it("still reports the close to another script whose command depended on the event", function()
    local scope = cl.new_scope()
    local buffer <close> = ctx:buffer("int", 1)
    buffer:fill(2, { after = scope:run(defer_fill) })
    scope:close()
    assert.raises("released", buffer.read, buffer)
  end)
end)
