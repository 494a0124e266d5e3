-- Interactions between tasks, failures, recordings, expressions and shared memory.
local cl = require "tycho"
local support = require "spec.support"

local ctx = support.make_context()

local function make_failed_event(message)
  local user_event = ctx:user_event()
  user_event:fail(message)
  return user_event
end

describe("a task", function()
  it("gives each of several runs in flight its own result", function()
    support.require_real_device(ctx)
    local output = support.run_script([[
      local ctx = require("tycho").context()
      local x, runs, read = ctx:buffer("int", 1), {}, nil
      local frame = ctx:record(function()
        x:assign(x + 1)
        read = x:read_async()
      end)
      require("spec.shim").delay_commands(1)
      for i = 1, 4 do runs[i] = frame:start() end
      for i = 1, 4 do io.write(runs[i]:wait()[1], " ") end
      io.write(read:wait()[1])
    ]], { shim = true })
    assert.equal("1 2 3 4 4", support.get_output(output))
  end)

  it("cannot be what a command waits for, since that command would block its steps", function()
    local task_event = cl.task(type):start(1)
    assert.raises({ "'after'", "task" }, function() ctx:buffer("int", 1):fill(1, { after = task_event }) end)
    assert.equal("number", task_event:wait())
  end)
end)

describe("a recording", function()
  it("does not capture the commands of a callback that becomes ready during recording", function()
    local x, y = ctx:buffer("int", 1), ctx:buffer("int", 1)
    local event = x:fill(1, { event = true }):on_done(function() y:fill(7) end)
    local task = ctx:record(function()
      event:wait()
      cl.poll()
    end)
    ctx:finish()
    assert.same({ 7 }, y:read())
    y:fill(8)
    task:run()
    assert.same({ 8 }, y:read())
  end)

  it("rejects later use of an expression whose input it changes", function()
    local x, sum = ctx:buffer("int", { 1 }), nil
    ctx:record(function()
      sum = x + 1
      x:fill(0)
    end)
    assert.raises("made in a recording", sum.read, sum)
  end)

  it("rejects an array operation on a buffer that has shrunk, until it has grown again", function()
    local from, to = ctx:buffer("int", { 1, 2 }), ctx:buffer("int", 2)
    local task = ctx:record(function() to:assign(from + 1) end)
    from:clear()
    assert.raises({ "task:run", "shrunk" }, task.run, task)
    from:append { 5, 6 }
    task:run()
    assert.same({ 6, 7 }, to:read())
  end)

  it("or a deferred command does not prevent the verification of a struct's layout", function()
    local source = "typedef struct { float a; int b%d; } P; kernel void k(global P *p) {}"
    local function get_struct_size(number) return ctx:program(source:format(number)):type("P").size end
    local user_event, cache_directory = ctx:user_event(), cl.cache().folder
    finally(function() cl.cache { folder = cache_directory } end)
    cl.cache { folder = false }
    ctx:buffer("int", 1):fill(1, { after = user_event })
    assert.equal(8, get_struct_size(1))
    user_event:complete()
    assert.equal(8, ctx:record(function() return get_struct_size(1) end):run())
  end)
end)

describe("a failed user event", function()
  it("is raised by what depends on it, whatever else has failed", function()
    local a, b = ctx:buffer("int", 1), ctx:buffer("int", 1)
    a:fill(1, { after = make_failed_event "first" })
    b:fill(1, { after = make_failed_event "second" })
    assert.raises("second", b.read, b)
    assert.raises("first", a.read, a)
    ctx:finish()
  end)

  it("loses nothing that is written to the same buffer later", function()
    local list = ctx:buffer("int", { 1, 2 })
    list:fill(0, { count = 1, after = make_failed_event "no" })
    list:append(3):resize(5):write({ 9 }, { offset = 4 })
    assert.raises("no", list.read, list)
    assert.same({ 1, 2, 3, 0, 9 }, list:read())
  end)
end)

describe("a read that is rejected because it would wait forever", function()
  it("does not happen later", function()
    local x, host, user_event = ctx:buffer("int", 1), ctx:host("int", { 9 }), ctx:user_event()
    x:fill(4, { after = user_event })
    assert.raises("forever", x.read, x, { into = host })
    user_event:complete()
    assert.same({ 4, 9 }, { x:read()[1], host[1] })
  end)
end)

describe("a shared host array", function()
  it("can be written while only an expression references its buffer", function()
    local host = ctx:host("int", { 1, 2 })
    local sum = ctx:buffer("int", host, { share = true }) + 1
    collectgarbage()
    ctx:buffer("int", { 5, 6 }):read { into = host }
    assert.same({ { 2, 3 }, 5 }, { sum:read(), host[1] })
  end)

  it("cannot be written while its buffer is mapped", function()
    local host = ctx:host("int", { 1 })
    local buffer = ctx:buffer("int", host, { share = true })
    local mapping = buffer:map "read"
    assert.raises("mapped", function() host[1] = 2 end)
    mapping:release()
    host[1] = 3
    assert.same({ 3 }, buffer:read())
  end)
end)

describe("snapshots of unused expressions' inputs", function()
  it("are collected before device memory reaches 400 MiB", function()
    support.require_real_device(ctx)
    local x, peak = ctx:buffer("float", 4 << 20), 0
    local heap = support.make_list(1e5, function() return {} end)
    for round = 1, 40 do
      local _ = x - 1
      x:fill(round)
      peak = math.max(peak, cl.stats().device_bytes)
    end
    assert.is_true(peak < 400 << 20 and #heap > 0, peak)
  end)
end)

describe("a buffer", function()
  local program = ctx:program [[
    kernel void first(constant int *values, global int *out) { *out = *values; }
  ]]

  it("fits constant memory by its length, whatever its capacity or its root's", function()
    local max_count, out = ctx.device.max_constant_buffer_size // 4, ctx:buffer("int", 1)
    local large = ctx:buffer("int", { 7 }):reserve(2 * max_count)
    program:kernel("first"):run(1, large, out)
    program:kernel("first"):run(1, large:resize(2 * max_count):view(0, 1), out)
    assert.same({ 7 }, out:read())
  end)

  it("cannot have a zero-size struct as its element type", function()
    local is_built, declarations = pcall(ctx.program, ctx, "typedef struct { int none[0]; } Empty;")
    support.skip_unless(is_built, "the compiler rejects zero-length arrays")
    local Empty = declarations:type "Empty"
    assert.raises("no size", ctx.buffer, ctx, Empty, "")
    assert.raises("no size", ctx.host, ctx, Empty, 1)
    assert.raises("no size", function() ctx:buffer("int", 1):cast(Empty) end)
  end)
end)
