-- A replay of a recording has the same effect as a call of its function, or raises an error.
local cl = require "tycho"
local support = require "spec.support"

local ctx = support.make_context()
local add = ctx:program("kernel void add(global int *x, int n) { x[get_global_id(0)] += n; }"):kernel "add"

local function make_ints(values) return ctx:buffer("int", values) end

local function run_three_times(fn)
  local task <close> = ctx:record(fn)
  return { task:run(), task:run(), task:run() }
end

describe("memory that a recorded function creates", function()
  local large_bytes = ("<i4"):pack(3):rep(1200000)
  local large_path = support.make_directory() .. "/large.npy"
  make_ints(large_bytes):save(large_path)
  for name, case in pairs {
    ["a zeroed buffer"] = { 10, function() return make_ints(1) end },
    ["a buffer from a table"] = { 13, function() return make_ints { 3 } end },
    ["a buffer from many bytes"] = { 13, function() return make_ints(large_bytes) end },
    ["a buffer from a large file"] = { 13, function() return (ctx:load_buffer(large_path)) end },
    ["a buffer from a new host array"] = { 13, function() return make_ints(ctx:host("int", { 3 })) end },
    ["a buffer that shares a new host array"] = { 13, function()
      return ctx:buffer("int", ctx:host("int", { 3 }), { share = true })
    end },
    ["a buffer that an expression reads before it is filled"] = { 14, function()
      local buffer = make_ints { 3 }
      local incremented = buffer + 1
      buffer:fill(100)
      return incremented:eval()
    end },
  } do
    it("starts each run from its initial contents: " .. name, function()
      assert.same({ { case[1] }, { case[1] }, { case[1] } }, run_three_times(function()
        local buffer = case[2]()
        add:run(1, buffer, 10)
        buffer:read_async { count = 1 }
      end))
    end)
  end

  for name, case in pairs {
    ["no data"] = { 0 }, ["a table"] = { 3, { 3 } }, bytes = { 3, ("<f"):pack(3) },
  } do
    it("starts each run from its initial contents: an image with " .. name, function()
      support.skip_unless(ctx.device.image_support, "needs images")
      assert.same({ { case[1] }, { case[1] }, { case[1] } }, run_three_times(function()
        local image = ctx:image { width = 1, height = 1, format = "r32f", data = case[2] }
        image:read_async()
        image:fill(9)
      end))
    end)
  end

  it("starts each run from its initial contents: a host array", function()
    local buffer = make_ints(1)
    assert.same({ { 14 }, { 14 }, { 14 } }, run_three_times(function()
      local host = ctx:host("int", 1)
      host[1] = 4
      buffer:write(host)
      add:run(1, buffer, 10)
      buffer:read_async { into = host }
      buffer:read_async()
    end))
  end)

  it("is uploaded at each run from a host array that exists outside", function()
    local host = ctx:host("int", { 1 })
    local task <close> = ctx:record(function() make_ints(host):read_async() end)
    host[1] = 2
    assert.same({ 2 }, task:run())
  end)

  it("may be released by the function, and is freed with the task", function()
    collectgarbage()
    local bytes_before = cl.stats().device_bytes
    assert.same({ { 5 }, { 5 }, { 5 } }, run_three_times(function()
      local temporary <close> = make_ints { 3 }
      add:run(1, temporary, 2)
      temporary:read_async()
    end))
    assert.equal(bytes_before, cl.stats().device_bytes)
  end)
end)

describe("a run after a buffer has grown", function()
  for name, use in pairs {
    ["a sum"] = function(a, out) a:sum { into = out } end,
    ["a launch over #a"] = function(a) add:run(#a, a, 1) end,
    ["a launch over a.bytes"] = function(a) add:run(a.bytes // 4, a, 1) end,
    ["a fill"] = function(a) a:fill(0) end,
    ["a read"] = function(a) a:read_async() end,
    ["a copy"] = function(a) a:copy_to(make_ints(8)) end,
    ["an assignment"] = function(a) a:assign(7) end,
    ["a view to the end"] = function(a) a:view(1):fill(0) end,
    ["a cast"] = function(a) a:cast("uchar"):fill(0) end,
  } do
    it("raises before any command runs, for " .. name, function()
      local a, out, run_count = make_ints { 1, 2, 3 }, ctx:buffer("long", 1), make_ints(1)
      local task <close> = ctx:record(function()
        add:run(1, run_count, 1)
        use(a, out)
      end)
      a:append(100)
      assert.raises({ "length", "grown from 3 to 4" }, task.run, task)
      assert.same({ { 0 }, { 1, 2, 3, 100 } }, { run_count:read(), a:read() })
    end)
  end

  it("works if the function did not use the length", function()
    local a, out = make_ints { 1, 2, 3 }, ctx:buffer("long", 1)
    local task <close> = ctx:record(function()
      a:write { 4 }
      a:fill(5, { offset = 1, count = 1 })
      add:run(2, a, 1)
      a:view(0, 3):sum { into = out }
    end)
    a:append(100):reserve(1000)
    task:run()
    assert.same({ { 5, 6, 3, 100 }, { 14 } }, { a:read(), out:read() })
  end)
end)

describe("a recorded expression", function()
  local function make_chain(buffer, length)
    local expression = buffer + 1
    for _ = 2, length do expression = -expression end
    return expression
  end

  it("reads the current contents of its buffers when it is split into several kernels", function()
    local input, output = make_ints { 1 }, make_ints(1)
    local task <close> = ctx:record(function() output:assign(make_chain(input, 141)) end)
    input:fill(5)
    task:run()
    assert.same({ 6 }, output:read())
  end)

  for name, make in pairs {
    short = function(input) return input + 1 end,
    split = function(input) return make_chain(input, 141) end,
    snapshotted = function(input) return input + 1, input:fill(3) end,
  } do
    it("must be made inside the function: a " .. name .. " one", function()
      local expression, output = make(make_ints { 1 }), make_ints(1)
      assert.raises({ "before the recording", "eval()" }, ctx.record, ctx, function()
        output:assign(expression)
      end)
      assert.same({ 2 }, expression:read())
    end)
  end

  it("cannot be used outside, where its first kernel has not run", function()
    local expression
    local _ <close> = ctx:record(function() expression = make_chain(make_ints { 1 }, 141) end)
    assert.raises("made in a recording", expression.read, expression)
  end)
end)

describe("a recording", function()
  local function make_recording_call(fn)
    return function()
      local buffer, host, param = make_ints(1), ctx:host("int", { 1 }), cl.param(1)
      ctx:record(function() fn(buffer, host, param) end)
    end
  end
  local WRITE_ERROR = { "write to a host array", "cl.task" }
  support.it_rejects {
    { "a write to a host array's element", WRITE_ERROR,
      make_recording_call(function(_, host) host[1] = 2 end) },
    { "host:write", WRITE_ERROR, make_recording_call(function(_, host) host:write { 2 } end) },
    { "host:fill", WRITE_ERROR, make_recording_call(function(_, host) host:fill(2) end) },
    { "a write to its own host array after an upload", WRITE_ERROR, make_recording_call(function(buffer)
      local host = ctx:host("int", { 1 })
      buffer:write(host)
      host[1] = 2
    end) },
    { "a read of a host array that it downloads to", "reading a host array",
      make_recording_call(function(buffer, host)
        buffer:read_async { into = host, count = host[1] }
        return host[1]
      end) },
    { "a host array as a pattern", "copy of a host array", make_recording_call(function(buffer, host)
      buffer:fill(host)
    end) },
    { "param:set", "setting a param", make_recording_call(function(_, _, param) param:set(2) end) },
    { "append", "cannot change its size", make_recording_call(function(buffer) buffer:append(1) end) },
    { "resize", "cannot change its size", make_recording_call(function() make_ints(1):resize(2) end) },
    { "reserve", "cannot change its size", make_recording_call(function(buffer) buffer:reserve(9) end) },
  }

  it("raises while a param differs from the value that param:get gave the function", function()
    local buffer, step = make_ints(1), cl.param(1)
    local task <close> = ctx:record(function() add:run(1, buffer, step:get() * 2) end)
    step:set(5)
    assert.raises({ "param:get", "now 5" }, task.run, task)
    step:set(1)
    task:run()
    assert.same({ 2 }, buffer:read())
  end)
end)

describe("a random function", function()
  local function make_state()
    return {
      make_ints { 1, 2, 3, 4 }, make_ints { 5, 6, 7, 8 }, make_ints(4),
      host = ctx:host("int", { 9, 10, 11, 12 }), param = cl.param(1), total = ctx:buffer("long", 1),
    }
  end

  -- Each statement takes the function's variables `vars`, two buffer indices and a random number.
  local STATEMENTS = {
    function(vars, i) vars[i] = make_ints(4) end,
    function(vars, i, _, n) vars[i] = make_ints { n, 1, 2, 3 } end,
    function(vars, i) vars[i] = make_ints(vars.host) end,
    function(vars, i, j) vars[i] = (vars[j] + vars.param):eval() end,
    function(vars, i, _, n) vars[i] = ctx:random("int", 4, { seed = n }) end,
    function(vars, _, _, n) vars.host = ctx:host("int", { n, n, n, n }) end,
    function(vars, i, _, n) add:run(#vars[i], vars[i], n) end,
    function(vars, i) add:run(2, vars[i], vars.param) end,
    function(vars, i, _, n) vars[i]:fill(n) end,
    function(vars, i, _, n) vars[i]:view(1, 2):fill(n) end,
    function(vars, i, _, n) vars[i]:write({ n }, { offset = 3 }) end,
    function(vars, i) vars[i]:write(vars.host) end,
    function(vars, i) vars[i]:read_async { into = vars.host, count = 2 } end,
    function(vars, i, j) if vars[i] ~= vars[j] then vars[j]:copy_to(vars[i], { count = 3 }) end end,
    function(vars, i, j) vars[i]:view(1, 3):assign(vars[j]:view(0, 3) + vars.param) end,
    function(vars, i, _, n) vars.expression = vars[i]:view(0, 4) + n end,
    function(vars, i) vars[i]:view(0, 4):assign(vars.expression or 0); vars.expression = nil end,
    function(vars, i) vars[i]:sum { into = vars.total } end,
  }
  -- A recording may reject these statements.
  local REJECTABLE_STATEMENTS = {
    function(vars, _, _, n) vars.host[1] = n end,
    function(vars, _, _, n) vars.param:set(n) end,
    function(vars, i) add:run(1, vars[i], vars.param:get()) end,
  }
  local MUTATIONS = {
    function(state, i, _, n) state[i]:fill(n) end,
    function(state, _, _, n) state.host[1] = n end,
    function(state, _, _, n) state.param:set(n) end,
    function(state, i, _, n) state[i]:append(n) end,
    function(state, i) state[i]:reserve(2 * state[i].capacity) end,
  }

  local function pick_step(choices)
    local fn, i, j, n = support.pick_random(choices), math.random(3), math.random(3), math.random(99)
    return function(variables) fn(variables, i, j, n) end
  end

  local function call_function(steps, state)
    local variables = {}
    for key, value in pairs(state) do variables[key] = value end
    for _, step in ipairs(steps) do step(variables) end
    local result = make_ints(12)
    for i = 1, 3 do variables[i]:copy_to(result, { count = 4, to_offset = 4 * i - 4 }) end
    return result:read_async()
  end

  local function read_state(state)
    return { state[1]:read(), state[2]:read(), state[3]:read(), state.host:read(), state.total:read() }
  end

  it("gives the same results replayed as called, or raises", function()
    local compared_count = 0
    support.check_property(150, function()
      local steps = support.make_list(math.random(10), function()
        return pick_step(math.random(25) == 1 and REJECTABLE_STATEMENTS or STATEMENTS)
      end)
      local direct, replayed = make_state(), make_state()
      local is_recorded, task = pcall(ctx.record, ctx, function() call_function(steps, replayed) end)
      if not is_recorded then return assert.mentions("cannot be recorded", task) end
      for _ = 1, 4 do
        local ok, result = pcall(task.run, task)
        if not ok then return assert.mentions({ { "has grown", "param:get" } }, result) end
        assert.same(call_function(steps, direct):wait(), result)
        assert.same(read_state(direct), read_state(replayed))
        compared_count = compared_count + 1
        local change = pick_step(MUTATIONS)
        change(direct)
        change(replayed)
      end
    end)
    assert.is_true(compared_count > 300)
  end)
end)
