local cl = require "tycho"
local archive = require "tycho.program.archive"
local lfs = require "lfs"
local support = require "spec.support"

local SOURCE = [[
kernel void fill(global int *x) { x[get_global_id(0)] = 7; }
kernel void shift(global int *x, int by, int n) {
  int i = get_global_id(0);
  if (i >= n) return;
  x[i + by] += 1;
}
kernel void scale(global float4 *x) { x[get_global_id(0)] *= 2; }
kernel void optional(global int *x, global int *log) {
  if (log) log[get_global_id(0)] = 1;
  x[get_global_id(0)] = 1;
}
]]

describe("the bounds check of a launch", function()
  local ctx = support.make_context()
  local path = support.write_file(support.make_directory() .. "/bounds.cl", SOURCE)
  local program = ctx:program_file(path)
  local fill, shift = program:kernel "fill", program:kernel "shift"

  it("rejects a launch larger than its buffer before any work-item runs", function()
    local x = ctx:buffer("int", 1000000)
    local message = assert.raises(
      "argument 1 'x' of 'fill' has 1000000 elements, but " .. path
        .. ":1 writes index 1099999 in work-item (1099999)",
      function() fill:run(1100000, x) end
    )
    assert.equal("CL_INVALID_ARG_VALUE", cl.error_info(message).code)
    assert.same({ 0 }, x:view(0, 1):read())
  end)

  it("rejects the same launch again, and accepts a valid one after it", function()
    local x = ctx:buffer("int", 8)
    fill:run(8, x)
    for _ = 1, 2 do
      assert.raises("writes index 8", function() fill:run(9, x) end)
    end
    fill:run(8, x)
    assert.raises("has 7 elements", function() fill:run(8, x:resize(7)) end)
  end)

  it("counts in the pointer's element type", function()
    local x, scale = ctx:buffer("float", 32), program:kernel "scale"
    assert.raises({ "has 8 elements of float4 (32 of float)", "index 31" }, function() scale:run(#x, x) end)
    scale:run(8, x)
  end)

  support.it_rejects {
    { "an empty buffer", "has 0 elements", function() fill:run(1, ctx:buffer("int", 0)) end },
    { "a null pointer", "'x' of 'fill' is cl.null, but", function() fill:run(1, cl.null) end },
    { "spare capacity", "has 4 elements", function() fill:run(5, ctx:buffer("int", 4):reserve(64)) end },
    { "the end of a view", "has 8 elements", function() fill:run(9,
      ctx:buffer("int", 512):view(128, 8)) end },
    { "a negative index", "index -1 in work-item (0)",
      function() shift:run(8, ctx:buffer("int", 8), -1, 8) end },
    { "an offset", "index 8", function() fill:run({ 8, offset = 1 }, ctx:buffer("int", 8)) end },
    { "padding", "index 15", function() fill:run({ 9, group = 8, pad = true }, ctx:buffer("int", 9)) end },
    { "the tail of a split launch", "index 100002",
      function() fill:run(100003, ctx:buffer("int", 100002)) end },
    { "a guard that is too wide", "index 8 in work-item (8)",
      function() shift:run(64, ctx:buffer("int", 8), 0, 9) end },
  }

  it("accepts an empty launch, a guarded one and a null pointer that is tested", function()
    local x = ctx:buffer("int", 3)
    fill:run(0, ctx:buffer("int", 0))
    shift:run(64, cl.null, 0, 0)
    program:kernel("optional"):run(3, x, cl.null)
    shift:run({ 3, group = 64, pad = true }, x, 1, 2)
    assert.same({ 1, 2, 2 }, x:read())
  end)

  it("checks bound arguments at each launch", function()
    local kernel = program:kernel("shift"):bind { x = ctx:buffer("int", 8), by = 0, n = 8 }
    kernel:run(64)
    assert.raises("index 8", function() kernel:set_arg("by", 1):run(64) end)
  end)

  it("checks a recorded launch at each replay, with its params and lengths as they are then", function()
    local x, n = ctx:buffer("int", 0), cl.param(8)
    local task = ctx:record(function() shift:run(64, x, 0, n) end)
    assert.raises("has 0 elements", function() task:run() end)
    x:resize(8)
    task:run()
    n:set(9)
    assert.raises("index 8", function() task:run() end)
    assert.equal(8, x:sum())
  end)

  it("follows a reload", function()
    local file = support.write_file(support.make_directory() .. "/reloaded.cl", support.COUNT_UP_SOURCE)
    local reloaded, x = ctx:program_file(file), ctx:buffer("int", 8)
    local kernel = reloaded:kernel "count_up"
    kernel:run(8, x)
    support.write_file(file, (support.COUNT_UP_SOURCE:gsub("%]", " + 1]")))
    assert(reloaded:reload())
    assert.raises("index 8", function() kernel:run(8, x) end)
  end)

  describe("in a binary", function()
    local small_program = ctx:program(support.COUNT_UP_SOURCE)

    local function load_edited(edit)
      local compiled = assert(archive.unpack(small_program:binary()))
      compiled.kernels[1].bounds = edit(compiled.kernels[1].bounds)
      return ctx:program_binary(archive.pack(compiled))
    end

    it("is kept", function()
      local kernel = ctx:program_binary(small_program:binary()):kernel "count_up"
      assert.raises("writes index 8", function() kernel:run(9, ctx:buffer("int", 8)) end)
    end)

    it("may be absent, as in the first release's", function()
      local x = ctx:buffer("int", 2)
      load_edited(function() end):kernel("count_up"):run(2, x)
      assert.same({ 1, 1 }, x:read())
    end)

    it("is rejected if it is truncated or names a node that does not exist", function()
      for _, edit in ipairs {
        function() return "" end,
        function(bounds) return bounds:sub(1, 30) .. "\0" end,
        function(bounds)
          local last_node = 8 + 24 * (("=I4"):unpack(bounds) - 1)
          return bounds:sub(1, last_node + 8) .. "\255\255" .. bounds:sub(last_node + 11)
        end,
      } do
        assert.raises("the bounds of 'count_up' are invalid", function() load_edited(edit) end)
      end
    end)
  end)

  it("comes from the cache on a warm start, and is not made for array operations", function()
    local cache = support.make_directory()
    local script =
      support.write_file(support.make_directory { ["k.cl"] = support.COUNT_UP_SOURCE } .. "/main.lua", [[
      local ctx = require("tycho").context()
      local x, kernel = ctx:buffer("int", 8), ctx:program_file("k.cl"):kernel "count_up"
      if ... then x:sum() end
      print((pcall(kernel.run, kernel, { 9, after = ctx:user_event() }, x)))
    ]])
    local function run_script(...)
      return support.get_output(support.run_tycho({ script, ... }, { env = { TYCHO_CACHE = cache } }))
    end
    assert.equal("false\n", run_script "sum")
    assert.equal("false\n", run_script())

    local kernels_with_bounds, kernel_count = {}, 0
    for name in lfs.dir(cache) do
      local compiled = name:find "%.program$" and archive.unpack(support.read_file(cache .. "/" .. name))
      for _, kernel in ipairs(compiled and compiled.kernels or {}) do
        kernels_with_bounds[#kernels_with_bounds + 1], kernel.bounds = kernel.bounds and kernel.name, nil
        kernel_count = kernel_count + 1
      end
      if compiled then support.write_file(cache .. "/" .. name, archive.pack(compiled)) end
    end
    assert.same({ "count_up" }, kernels_with_bounds)
    assert.is_true(kernel_count > 1)
    assert.equal("true\n", run_script()) -- analyzing the source again would restore the bounds check
  end)
end)
