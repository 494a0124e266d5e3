local cl = require "tycho"
local support = require "spec.support"

local ctx = support.make_context()
local affine = ctx:program([[
  kernel void affine(global int *x, int factor, int addend) {
    x[get_global_id(0)] = x[get_global_id(0)] * factor + addend;
  }
]]):kernel "affine"

local x
before_each(function() x = ctx:buffer("int", { 1 }) end)

local function record_affine(buffer, factor, addend)
  return ctx:record(function() affine:run(1, buffer, factor, addend) end)
end
local function read_value() return x:read()[1] end

describe("a recording", function()
  it("calls its function once and runs nothing, then runs as often as requested", function()
    local call_count = 0
    local task = ctx:record(function()
      call_count = call_count + 1
      affine:run(1, x, 2, 0)
    end)
    assert.equal(1, read_value())
    task:run()
    task:times(3):run()
    task:times(0):run()
    assert.same({ 16, 1 }, { read_value(), call_count })
  end)

  it("keeps the data and bound arguments that it was given, and captures every kind of command", function()
    local data, other = { 3 }, ctx:buffer("int", 2)
    local kernel = affine.program:kernel("affine"):set_args(x, 2, 0)
    local task = ctx:record(function()
      x:write(data)
      kernel:run(1)
      other:fill(9)
      x:copy_to(other)
      other:read_async()
    end)
    data[1] = 0
    kernel:set_arg("factor", 100)
    local first = task:run()
    other:fill(0)
    assert.same({ { 6, 9 }, { 6, 9 } }, { first, task:run() })
    assert.equal("result", ctx:record(function() return "result" end):run())
  end)

  it("uses a param's new value in every recording, or in none if one rejects the value", function()
    local addend = cl.param(10)
    local task = record_affine(x, 1, addend) + record_affine(x, addend, 0)
    task:run()
    addend:set(2)
    assert.raises({ "int", "0.5" }, function() addend:set(0.5) end)
    task:run()
    assert.same({ (11 * 10 + 2) * 2, 2 }, { read_value(), addend:get() })
  end)

  it("takes a buffer as a param, and keeps its arguments alive", function()
    local target = cl.param(ctx:buffer("int", { 5 }))
    local task = record_affine(target, 1, 1)
    collectgarbage()
    task:run()
    assert.same({ 6 }, target:get():read())
    target:set(x)
    task:run()
    assert.equal(2, read_value())
  end)

  it("is an error once it or its memory is released", function()
    local task, other = record_affine(x, 1, 1), record_affine(x, 1, 1)
    task:release()
    assert.raises("released", function() task:run() end)
    x:release()
    assert.raises("released", function() other:run() end)
  end)

  for name, call in pairs {
    ["a read"] = function() x:read() end,
    ["a mapping"] = function() x:map() end,
    ["a finish"] = function() ctx:finish() end,
  } do
    it("rejects " .. name .. ", and the context stays usable", function()
      assert.raises("record", function()
        ctx:record(function()
          x:fill(7)
          call()
        end)
      end)
      affine:run(1, x, 1, 1)
      assert.equal(2, read_value())
    end)
  end
end)

describe("tasks", function()
  it("in any tree of + and * give the result of running their steps in order", function()
    support.check_property(20, function()
      local buffers, expected = { x, ctx:buffer("int", { 1 }) }, { read_value(), 1 }
      local function make_tree(depth, index)
        if depth == 0 then
          local factor, addend = support.pick_random { -1, 1 }, math.random(9)
          expected[index] = expected[index] * factor + addend
          if math.random(3) > 1 then return record_affine(buffers[index], factor, addend) end
          return cl.task(function() affine:run(1, buffers[index], factor, addend) end)
        end
        return make_tree(depth - 1, index) + make_tree(math.random(0, depth - 1), index)
      end
      local graph = make_tree(2, 1) * make_tree(2, 2)
        + make_tree(1, 2) * (make_tree(1, 1) * cl.task(function() end))
      if math.random(2) == 1 then graph:run() else graph:start():wait() end
      assert.same(expected, { buffers[1]:read()[1], buffers[2]:read()[1] })
    end)
  end)

  it("pass results to host steps: one for each branch after *", function()
    local double = cl.task(function(n) return n * 2 end)
    local fetch = ctx:record(function() x:read_async() end) + cl.task(function(values) return values[1] end)
    local graph = double + double * fetch + cl.task(function(a, b) return a + b, "sum" end)
    assert.same({ 21, "sum" }, { graph:run(5) })
    assert.equal(40, double:times(3):run(5))
  end)

  it("nest to any depth", function()
    local increment = cl.task(function(n) return n + 1 end)
    local chain = increment
    for index = 2, 5000 do chain = index % 2 == 0 and chain + increment or increment + chain end
    assert.equal(5000, chain:run(0))
  end)

  it("run branches concurrently, so one may wait for another", function()
    local user_event = ctx:user_event()
    local graph = cl.task(function() return user_event:await() end)
      * cl.task(function() user_event:complete "opened" end)
    assert.equal("opened", (graph:run()))
  end)

  it("run in the background, driven by polls", function()
    local result
    local event = (record_affine(x, 3, 0):times(2) + cl.task(read_value)):start():on_done(function(last)
      result = last
    end)
    local deadline = cl.now() + 20
    while cl.poll() > 0 do assert(cl.now() < deadline) end
    assert.same({ 9, true, "complete" }, { result, event:done(), event.status })
  end)

  it("skip what depends on a failure, finish the other branches, and raise once", function()
    local graph = (cl.task(function() error "expected failure" end) + record_affine(x, 0, 0))
      * record_affine(x, 1, 5) + record_affine(x, 0, 0)
    assert.raises("expected failure", function() graph:run() end)
    assert.equal(6, read_value())
    local event = graph:start()
    assert.raises("expected failure", function() event:wait() end)
    assert.same({ 11, "failed", 0 }, { read_value(), event.status, cl.poll() })
  end)

  support.it_rejects {
    { "a step that is not a function", { "cl.task", "function" }, function() cl.task(1) end },
    { "a sum with a number", { "must be a task", "got 1" }, function() return cl.task(print) + 1 end },
    { "a negative count", { "times", "-1" }, function() cl.task(print):times(-1) end },
    { "a bad argument when it is recorded", { "'addend'", "0.5" }, function() record_affine(x, 1, 0.5) end },
  }
end)
