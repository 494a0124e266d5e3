local cl = require "tycho"
local support = require "spec.support"

local ctx = support.make_context()
local program = ctx:program [[
  typedef struct { int position, velocity; } Particle;
  kernel void add(global int *x, global const int *y) { x[get_global_id(0)] += y[get_global_id(0)]; }
  kernel void touch(global Particle *particles) {}
]]
local add = program:kernel "add"

local function make_list() return ctx:array("int", { 1, 2, 3, 4, 5, 6 }) end

describe("a strided or misaligned view as a kernel argument", function()
  it("is read and written in row-major order, and keeps the elements that the kernel skips", function()
    local list = make_list()
    add:run(2, list["::-2"], ctx:array("int", { 0, 10, 20 }):view(1))
    assert.same({ 1, 2, 3, 24, 5, 16 }, list:read())
    add:run(2, list:view(1, 2), ctx:full("int", 1, 100):broadcast_to(2))
    assert.same({ 1, 102, 103, 24, 5, 16 }, list:read())
  end)

  it("may interleave with another argument", function()
    local particles = ctx:array(program:type "Particle", { { 1, 10 }, { 2, 20 } })
    add:run(2, particles:view "position", particles:view "velocity")
    assert.same({ { position = 11, velocity = 10 }, { position = 22, velocity = 20 } }, particles:read())
    local list = make_list()
    add:run(2, list["::4"], list["1::2"])
    assert.same({ 3, 2, 3, 4, 9, 6 }, list:read())
  end)

  it("must not overlap another argument if either is written", function()
    local list = make_list()
    local cases = { { list["::2"], list }, { list, list:view(1) }, { list["::2"], list["1::3"] } }
    for _, arguments in ipairs(cases) do
      assert.raises("must not overlap argument", function() add:run(1, table.unpack(arguments)) end)
    end
    assert.same({ 1, 2, 3, 4, 5, 6 }, list:read())
  end)

  it("is checked like a buffer", function()
    local list = make_list()
    assert.raises({ "'x'", "3" }, function() add:run(4, list["::2"], make_list()) end)
    assert.raises("got a buffer of float", function() add:run(1, list:cast "float"["::2"], list) end)
    assert.raises("is a broadcast view", function() add:run(2, list["0"]:broadcast_to(2), list) end)
    local other <close> = cl.context()
    local foreign = other:zeros("int", 4)["::2"]
    assert.raises({ "'x'", "another context" }, function() add:run(1, foreign, list) end)
  end)

  it("is copied at each launch when it is bound", function()
    local x, y = make_list(), make_list()
    local bound = program:kernel("add"):bind { x = x["::2"] }:set_arg("y", y:view(3))
    collectgarbage()
    bound:run(3)
    y:fill(100)
    bound:run(1)
    assert.same({ 105, 2, 8, 4, 11, 6 }, x:read())
    bound:bench { 3, runs = 1 }
    add:bench({ 3, runs = 1 }, x:flip(), y:view(1))
    assert.same({ 105, 2, 8, 4, 11, 6 }, x:read())
    y:resize(5)
    assert.raises({ "'y'", "shrunk" }, function() bound:run(1) end)
    x:release()
    assert.raises({ "'x'", "released" }, function() bound:run(1) end)
  end)

  it("is copied at each replay, and may be the value of a param", function()
    local list, ones = make_list(), ctx:ones("int", 3)
    local target = cl.param(list["::2"])
    local task = ctx:record(function() add:run(3, target, ones) end)
    task:run()
    task:run()
    target:set(list:view(3))
    task:run()
    target:set(list)
    task:run()
    assert.same({ 4, 3, 6, 5, 8, 7 }, list:read())
  end)

  it("sees a buffer that the recorded function creates as new in each replay", function()
    local ones = ctx:ones("int", 2)
    local task = ctx:record(function()
      local list = make_list()
      add:run(2, list["::3"], ones)
      return list:read_async()
    end)
    for _ = 1, 2 do assert.same({ 2, 2, 3, 5, 5, 6 }, task:run()) end
  end)

  it("may share its buffer with the size of the launch", function()
    local list = make_list()
    add:run({ list:view(0, 1), max = 2 }, list["1::3"], ctx:ones("int", 2))
    assert.same({ 1, 3, 3, 4, 5, 6 }, list:read())
  end)

  it("does not change an earlier expression", function()
    local list = make_list()
    local earlier = list + 0
    add:run(3, list["::2"], make_list())
    assert.same({ 1, 2, 3, 4, 5, 6 }, earlier:read())
  end)

  it("follows the launch's queue and events, and is unchanged if the launch is skipped", function()
    local list, queue, start = make_list(), ctx:new_queue(), ctx:user_event()
    local done = add:run({ 3, queue = queue, after = start, event = true }, list["::2"], ctx:ones("int", 3))
    start:complete()
    done:wait()
    assert.same({ 2, 2, 4, 4, 6, 6 }, list:read())
    start = ctx:user_event()
    done = add:run({ 3, after = start, event = true }, list["::2"], ctx:ones("int", 3))
    start:fail "cancelled"
    assert.raises("cancelled", function() done:wait() end)
    assert.same({ 2, 2, 4, 4, 6, 6 }, list:read())
  end)
end)
