local cl = require "tycho"
local support = require "spec.support"

local ctx = support.make_context()

local SOURCE = [[
  kernel void scale(global float *x, float factor) {
  #if MODE == 1
    this does not build;
  #endif
    size_t i = get_global_id(0);
    x[i] = x[i] * factor + (MODE == 2 ? ERROR : 0);
  }

  kernel void spin(global uint *x, uint rounds) {
    uint value = x[get_global_id(0)];
    for (uint i = 0; i < rounds * (MODE == 3 ? 1000 : 1); i++) value = value * value + i;
    x[get_global_id(0)] = value;
  }

  kernel void mark(global int *x, int width) { x[get_global_id(1) * width + get_global_id(0)] += 1; }

  kernel void count(global int *counter, global int *marks) { marks[atomic_inc(counter)] = 1; }

  kernel void paint(write_only image2d_t image) {
    write_imagef(image, (int2)(get_global_id(0), get_global_id(1)), (float4)(1));
  }

  kernel void through_local(global int *x, local int *scratch) {
    scratch[get_local_id(0)] = x[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    x[get_global_id(0)] = scratch[get_local_id(0)] + 1;
  }
]]
local program = ctx:program(SOURCE, { define = { MODE = 0, ERROR = "0.001f" } })
local scale, spin = program:kernel "scale", program:kernel "spin"

describe("kernel:bench", function()
  it("gives the median and spread of the device's times", function()
    local timing = spin:bench({ 64, runs = 5 }, ctx:buffer("uint", 64), 100)
    local sorted = table.move(timing.times, 1, 5, 1, {})
    table.sort(sorted)
    assert.is_true(sorted[1] > 0)
    assert.same(
      { 5, 5, sorted[1], sorted[3], sorted[5], sorted[4] - sorted[2] },
      { timing.runs, #timing.times, timing.min, timing.median, timing.max, timing.spread }
    )
    assert.matches("^[%d.]+ %a+ %(spread [%d.]+ %a+, 5 runs%)$", tostring(timing))
  end)

  it("starts each launch from the same data, and restores it afterwards", function()
    local counter, visit_flags = ctx:buffer("int", 1), ctx:buffer("int", 256)
    assert.is_true(program:kernel("count"):bench(64, counter, visit_flags).runs >= 5)
    assert.elements({ 0 }, counter)
    assert.elements(ctx:buffer("int", 256), visit_flags)
  end)

  it("restores bound arguments, params, views and images", function()
    local x = ctx:buffer("float", support.make_sequence(64))
    program:kernel("scale"):set_args(x, 2):bench { 64, runs = 1 }
    scale:bench({ 64, runs = 1 }, cl.param(x:view(0, 64)), 2)
    assert.elements(support.make_sequence(64), x)
    local image = ctx:image { width = 1, height = 1, format = "rgba8", data = { 1, 2, 3, 4 } }
    program:kernel("paint"):bench({ 1, 1, runs = 1 }, image)
    assert.elements({ 1, 2, 3, 4 }, image)
  end)

  it("works inside a profile, and on a user-created queue", function()
    local queue <close> = ctx:new_queue()
    local x = ctx:buffer("float", 64)
    local profile = cl.profile(function() scale:bench({ 64, runs = 2, queue = queue }, x, 2) end)
    assert.mentions("scale", tostring(profile))
  end)

  support.it_rejects {
    { "a run count of 0", "runs", function() scale:bench({ 1, runs = 0 }, ctx:buffer("float", 1), 2) end },
    {
      "a wrong argument",
      { "kernel:", "factor" },
      function() scale:bench(1, ctx:buffer("float", 1), "a") end,
    },
    {
      "a recording",
      "recorded",
      function()
        ctx:record(function() scale:bench(1) end)
      end,
    },
  }
end)

describe("cl.tune", function()
  local function tune_scale(options)
    local x <close> = ctx:buffer("float", support.make_sequence(64))
    options.size, options.runs, options.args = { 64, group = 64 }, 1, options.args or { x, 2 }
    return cl.tune(scale, options)
  end

  it("skips what fails to build or differs, and leaves the buffers unchanged", function()
    local x = ctx:buffer("float", support.make_sequence(64))
    local best, variants = tune_scale { args = { x, 2 }, define = { MODE = { 1, 0, 2 } } }
    assert.elements(support.make_sequence(64), x)
    assert.same({ { MODE = 0 }, 64, 3 }, { best.define, best.group, #variants })
    assert.equal(best, variants[1])
    assert.mentions({ "build failed", "tune_spec.lua:9" }, variants[2].problem)
    assert.mentions({ "different result in 'x'", "64 of 64" }, variants[3].problem)
    assert.matches(
      "^variant +median +spread +ratio\nMODE=0, group 64 .* 1.00\nMODE=1, group 64 +skipped: [^\n]*"
        .. "\nMODE=2, group 64 +skipped: [^\n]*expected 2, got 2.00[^\n]*$",
      tostring(variants)
    )

    best.kernel:run(best.range, x, 3)
    assert.elements({ 3, 6 }, x:read { count = 2 })
  end)

  it("allows a tolerance, and takes the expected result from 'expect'", function()
    local _, variants = tune_scale { define = { MODE = { 0, 2 } }, tolerance = { absolute = 0.01 } }
    assert.is_table(variants[2].time)
    local doubled = support.make_list(64, function(i) return 2 * i end)
    assert.equal(0, tune_scale({ define = { MODE = { 2, 0 } }, expect = { x = doubled } }).define.MODE)
  end)

  it("puts the fastest first", function()
    support.require_real_device(ctx)
    local x = ctx:buffer("uint", 64)
    local best, variants = cl.tune(spin, {
      size = { 64, group = 64 },
      args = { x, 200 },
      runs = 3,
      define = { MODE = { 3, 0 } },
      tolerance = { absolute = math.huge },
    })
    assert.same({ 0, 3 }, { best.define.MODE, variants[2].define.MODE })
    assert.is_true(best.time.median < variants[2].time.median and variants[2].kernel == nil)
  end)

  it("tries the automatic group and groups that divide the size", function()
    local x = ctx:buffer("int", 20 * 4)
    local _, variants = cl.tune(program:kernel("mark"):set_args(x, 20), { size = { 20, 4 }, runs = 1 })
    local groups = support.make_list(
      #variants,
      function(i) return variants[i].time and table.concat(variants[i].group or {}, "x") end
    )
    table.sort(groups)
    assert.same({ "", "10x4", "20x4" }, groups)
    assert.elements(ctx:buffer("int", #x), x)
  end)

  it("takes groups, with arguments for each, and skips those that cannot launch", function()
    local x = ctx:buffer("int", 64)
    local _, variants = cl.tune(program:kernel "through_local", {
      size = 64,
      groups = { 7, 16, 32 },
      runs = 1,
      args = function(_, group) return { x, cl.scratch("int", group) } end,
    })
    assert.same({ 48, 7 }, { variants[1].group + variants[2].group, variants[3].group })
    assert.mentions("does not divide", tostring(variants[3]))
  end)

  it("raises an error of the user's function, and leaves the buffers unchanged", function()
    local x = ctx:buffer("float", support.make_sequence(64))
    assert.raises("user error", tune_scale, {
      define = { MODE = { 0, 2 } },
      args = function(define) return define.MODE == 0 and { x, 2 } or error "user error" end,
    })
    assert.elements(support.make_sequence(64), x)
  end)

  local function make_tune_call(options)
    return function() tune_scale(options) end
  end
  support.it_rejects {
    {
      "a search where nothing builds",
      { "no variant works", "MODE=1", "error" },
      make_tune_call { define = { MODE = 1 } },
    },
    { "wrong arguments", { "no variant works", "takes 2 arguments" }, make_tune_call { args = { 1 } } },
    { "an empty list of values", "no values", make_tune_call { define = { MODE = {} } } },
    { "groups with no length", "__len", make_tune_call { groups = setmetatable({}, { __index = { 1 } }) } },
    { "a misspelt option", { "defines", "define" }, make_tune_call { defines = {} } },
    { "a misspelt tolerance", "ulps", make_tune_call { tolerance = { ulps = 1 } } },
    { "an unknown name in 'expect'", { "'y'", "only: x" }, make_tune_call { expect = { y = {} } } },
    { "two ways to give the group", "not both", make_tune_call { groups = { 1 } } },
    {
      "too many combinations",
      "combinations",
      make_tune_call { define = { A = support.make_sequence(200), B = support.make_sequence(200) } },
    },
    { "a size in place of the options", "{ size = ", function() cl.tune(scale, { 8, 8 }) end },
    { "a missing size", "'size'", function() cl.tune(scale, {}) end },
    {
      "defines without arguments",
      "'args'",
      function() cl.tune(scale, { size = 1, define = { MODE = 0 } }) end,
    },
    {
      "to guess groups for a kernel that depends on them",
      "needs a 'group'",
      function()
        cl.tune(
          program:kernel "through_local",
          { size = 64, args = { ctx:buffer("int", 64), cl.scratch("int", 1) } }
        )
      end,
    },
  }
end)
