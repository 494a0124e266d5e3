local cl = require "tycho"
local support = require "spec.support"

local ctx = support.make_context()
local count_up = ctx:program(support.COUNT_UP_SOURCE):kernel "count_up"

-- Calls `fn` under a hook that raises after every `instruction_limit` instructions.
local function call_with_instruction_limit(instruction_limit, fn)
  local thread = coroutine.create(fn)
  debug.sethook(thread, function() error("instruction limit exceeded", 0) end, "", instruction_limit)
  return coroutine.resume(thread)
end

describe("a count hook that raises", function()
  it("during a poll loses no coroutine, task or background build", function()
    local x = ctx:buffer("int", 1)
    local step = ctx:record(function() count_up:run(1, x) end) + cl.task(function() end)
    for instruction_limit = 5, 60, 5 do
      local finished_count = 0
      for _ = 1, 10 do
        cl.spawn(function()
          for _ = 1, 3 do coroutine.yield() end
          finished_count = finished_count + 1
        end)
      end
      local task = (step * cl.task(function() end)):times(3)
      local events = { task:start(), ctx:program_async(support.COUNT_UP_SOURCE) }
      local deadline, pending_count = cl.now() + 20, 1
      while pending_count > 0 and cl.now() < deadline do
        call_with_instruction_limit(instruction_limit, function() pending_count = cl.poll() end)
      end
      assert.same({ 10, "complete", "complete" }, { finished_count, events[1].status, events[2].status })
    end
    assert.same({ 36 }, x:read())
  end)

  it("never fires in the library, or leaves a context recording", function()
    local x = ctx:buffer("int", { 1, 2 })
    for instruction_limit = 1, 40 do
      call_with_instruction_limit(instruction_limit, function()
        ctx:record(function() count_up:run(2, x) end)
      end)
      assert.same({ 1, 2 }, x:read())
    end
    assert(call_with_instruction_limit(100, function()
      ctx:program "typedef struct { int a; } S; kernel void k(global S *s) { s->a = 1; }":type "S"
      x:sum()
    end))
  end)

  it("still stops a script that loops in or around the library's calls", function()
    local function run_busy_loop() for _ = 1, 1e7 do end end
    for _, fn in ipairs {
      function() for _ = 1, 1e5 do cl.error_info "text" end end,
      function() ctx:record(run_busy_loop) end,
      function() cl.profile(run_busy_loop) end,
      function() ctx.queue:marker():on_done(run_busy_loop) ctx:finish() end,
    } do
      local ok, message = call_with_instruction_limit(1000, fn)
      assert.is_false(ok)
      assert.mentions("instruction limit exceeded", message)
    end
  end)

  it("leaves the script's line and the call's name in errors", function()
    local _, message = call_with_instruction_limit(1000, function() ctx:program(1) end)
    assert.matches("hook_spec.lua:%d+: ctx:program: ", message)
  end)
end)

describe("failures in one poll", function()
  it("are all raised, each with its traceback, up to a limit", function()
    for i = 1, 103 do cl.spawn(function() coroutine.yield() error("failure " .. i) end) end
    local message = assert.raises({ "failure 1\n", "failure 100\n", "and 3 more failures" }, cl.poll)
    assert.equal(100, select(2, message:gsub("stack traceback:", "")))
    assert.equal(0, cl.poll())
  end)

  it("leave a single error object unchanged", function()
    local object = {}
    cl.spawn(function() coroutine.yield() error(object) end)
    assert.equal(object, select(2, pcall(cl.poll)))
  end)

  it("do not reach a wait inside another coroutine", function()
    local has_finished = false
    cl.spawn(function() coroutine.yield() ctx:finish() has_finished = true end)
    cl.spawn(function() coroutine.yield() error "second coroutine" end)
    assert.raises("second coroutine", cl.poll)
    assert.is_true(has_finished)
  end)
end)
