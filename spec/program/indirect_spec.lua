local cl = require "tycho"
local support = require "spec.support"

local ctx = support.make_context()

local SOURCE = [[
  typedef struct { int factor, term; } Line;
  kernel void add(global int *values, int term) { values[get_global_id(0)] += term; }
  kernel void spawn(global int *values, global uint *count) {
    values[get_global_id(0)] = 1;
    atomic_inc(count);
  }
  kernel void mix_kinds(global int *values, Line line, constant int *table, read_only image2d_t image,
                        sampler_t s) {
    int i = get_global_id(0);
    values[i] = line.factor * table[i] + line.term + read_imagei(image, s, (int2)(0, 0)).x;
  }
  kernel void use_group(global int *values) { values[get_global_id(0)] = get_local_id(0); }
  kernel void use_size(global int *values) { values[get_global_id(0)] = get_global_size(0); }
]]

describe("a launch whose size is in a buffer", function()
  local program = ctx:program(SOURCE)
  local add = program:kernel "add"

  local function make_size(value, type) return ctx:buffer(type or "uint", { value }) end
  local function make_expected(length, first, count, value)
    return support.make_list(length, function(i) return i > first and i <= first + count and value or 0 end)
  end

  it("runs exactly that many work-items, up to the maximum", function()
    support.check_property(12, function()
      local size, offset = math.random(0, 80), math.random(0, 5)
      local values = ctx:buffer("int", 80)
      add:run({ make_size(size), max = 64, offset = offset }, values, 7)
      assert.same(make_expected(80, offset, math.min(size, 64), 7), values:read())
    end)
  end)

  it("is exact in a launch that is split into parts", function()
    for _, size in ipairs { 4096, 5000, 9000 } do
      local values = ctx:buffer("int", 9010)
      add:run({ make_size(size), max = 9001, offset = 3 }, values, 1)
      assert.same(make_expected(9010, 3, size, 1), values:read())
    end
  end)

  it("runs none for a negative int, and the maximum for the largest uint", function()
    local values = ctx:buffer("int", 64)
    add:run({ make_size(-1, "int"), max = 64 }, values, 1)
    add:run({ make_size(0xFFFFFFFF), max = 64 }, values, 2)
    assert.same(make_expected(64, 0, 64, 2), values:read())
  end)

  it("keeps to the maximum when the launch is padded", function()
    local values = ctx:buffer("int", 64)
    add:run({ make_size(62), max = 60, group = 8, pad = true }, values, 1)
    assert.same(make_expected(64, 0, 60, 1), values:read())
  end)

  it("does not wait for the size", function()
    local size, values, gate = make_size(0), ctx:buffer("int", 64), ctx:user_event()
    size:write({ 5 }, { after = gate })
    local event = add:run({ size, max = 64, event = true }, values, 1)
    assert.is_false(event:done())
    gate:complete()
    assert.same(make_expected(64, 0, 5, 1), values:read())
  end)

  it("accepts a view, an expression and bound arguments", function()
    local sizes, values = ctx:buffer("uint", { 1, 2, 3 }), ctx:buffer("int", 64)
    local bound = program:kernel "add":set_args(values, 1)
    bound:run { sizes:view(2, 1), max = 64 }
    bound:run { sizes:view(0, 1) * 3, max = 64 }
    assert.same(make_expected(64, 0, 3, 2), values:read())
  end)

  it("uses the size from before the launch if the kernel changes it", function()
    local count, values = make_size(5), ctx:buffer("int", 64)
    program:kernel "spawn":run({ count, max = 64 }, values, count)
    assert.same(make_expected(64, 0, 5, 1), values:read())
    assert.same({ 10 }, count:read())
  end)

  it("passes structs, constant memory, images and samplers", function()
    local values = ctx:buffer("int", 4)
    local image = ctx:image { width = 1, height = 1, format = "rgba32i", data = { 100, 0, 0, 0 } }
    program:kernel "mix_kinds":run({ make_size(2), max = 4 }, values, { factor = 2, term = 1 },
      ctx:buffer("int", { 3, 4, 5, 6 }), image, ctx:sampler())
    assert.same({ 107, 109, 0, 0 }, values:read())
  end)

  it("reads the size again at each replay", function()
    local count, values, sums = make_size(2), ctx:buffer("int", 64), ctx:buffer("int", 64)
    local term = cl.param(1)
    local task = ctx:record(function()
      add:run({ count, max = 64 }, sums, term)
      program:kernel "spawn":run({ count, max = 64 }, values, count)
    end)
    task:run()
    term:set(10)
    task:run()
    assert.same({ 11, 11, 10, 10, 0 }, sums:read { count = 5 })
    assert.same({ 8 }, count:read())
  end)

  it("follows a reload, also in a recording", function()
    local source = "kernel void set(global int *x%s) { x[get_global_id(0)] = %d; }"
    local path = support.make_directory { ["set.cl"] = source:format("", 1) } .. "/set.cl"
    local reloaded = ctx:program_file_async(path, { indirect = true }):wait()
    local set, size, values = reloaded:kernel "set", make_size(1), ctx:buffer("int", 2)
    local task = ctx:record(function() set:run({ size, max = 2 }, values) end)
    support.write_file(path, source:format("", 2))
    reloaded:reload_async():wait()
    task:run()
    assert.same({ 2, 0 }, values:read())
  end)

  local values = ctx:buffer("int", 64)
  local function launch(size, kernel, ...)
    local arguments = kernel and { values, ... } or { values, 1 }
    return function() (kernel and program:kernel(kernel) or add):run(size, table.unpack(arguments)) end
  end
  local one = make_size(1)
  support.it_rejects({
    { "a maximum that overruns a buffer", { "values", "64" }, launch { one, max = 65 } },
    { "a missing maximum", "max = number", launch { one } },
    { "a bare buffer", "max = number", launch(one) },
    { "a maximum for a number", "max = number", launch { 4, max = 8 } },
    { "two dimensions", "max = number", launch { one, 2, max = 8 } },
    { "a huge maximum", { "'max'", "2147483647" }, launch { one, max = 1 << 31 } },
    { "several elements", { "one uint or int", "2 of uint" }, launch { ctx:buffer("uint", 2), max = 8 } },
    { "a float", { "one uint or int", "float" }, launch { make_size(1, "float"), max = 8 } },
    { "a host array", "an integer or a buffer", launch { ctx:host("uint", 1), max = 8 } },
    { "a kernel that uses its group", "work-group", launch({ one, max = 8, group = 8 }, "use_group") },
    { "a kernel that uses its size", "get_global_size", launch({ one, max = 8 }, "use_size") },
    { "unbound arguments", "not bound", function() program:kernel "add":run { one, max = 8 } end },
    { "a program from a binary", "binary", function()
      local binary = ctx:program "kernel void nothing(global int *x) {}":binary()
      ctx:program_binary(binary):kernel "nothing":run({ one, max = 8 }, values)
    end },
  }, function() assert.same(make_expected(64, 0, 0, 0), values:read()) end)
end)
