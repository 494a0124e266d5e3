local archive = require "tycho.program.archive"
local cl = require "tycho"
local support = require "spec.support"

local ctx = support.make_context()
local program = ctx:program [[
  int (get_count)(void) { return get_global_size(0); }
  kernel void store_count(global int *out) { out[get_global_id(0)] = get_count(); }
  kernel void increment(const global int *x, const global int *amount) {
    ((global int *)x)[get_global_id(0)] += amount[0];
  }
]]

local function check_counts(checked_program)
  local out = ctx:buffer("int", 10007)
  checked_program:kernel("store_count"):run(#out, out)
  for _, count in ipairs(out:read()) do assert(count == 10007, count) end
end

describe("a kernel that calls a function whose name is in parentheses", function()
  it("runs in one launch", function() check_counts(program) end)
end)

describe("a kernel that casts const away", function()
  local increment, one = program:kernel "increment", ctx:buffer("int", { 1 })

  it("writes that buffer and no other", function()
    assert.same({ false, true }, { increment.params[1].const, increment.params[2].const })
  end)

  it("does not change an earlier expression", function()
    local x = ctx:buffer("int", { 1, 2, 3 })
    local doubled = x * 2
    increment:run(#x, x, one)
    assert.same({ { 2, 4, 6 }, { 2, 3, 4 } }, { doubled:read(), x:read() })
  end)

  it("has its buffer restored by bench, and checked by tune", function()
    local x = ctx:buffer("int", { 1, 2, 3 })
    increment:bench({ #x, runs = 2 }, x, one)
    cl.tune(increment, { size = { #x, group = 3 }, args = { x, one }, expect = { x = { 2, 3, 4 } },
      runs = 1 })
    assert.same({ 1, 2, 3 }, x:read())
  end)

  it("is ordered before a read on another queue", function()
    assert.equal("20", support.get_output(support.run_script([[
      local ctx = require("tycho").context()
      local increment = ctx:program "kernel void k(const global int *x) { ++*(global int *)x; }":kernel "k"
      local x, queue = ctx:buffer("int", 1), ctx:new_queue()
      require("spec.shim").delay_commands(1)
      for i = 1, 20 do
        increment:run({ 1, queue = queue }, x)
        assert(x:read()[1] == i)
      end
      io.write(x:read()[1])
    ]], { shim = true })))
  end)
end)

describe("a program binary", function()
  it("keeps the results of this analysis, and drops the unsafe ones of release 0.1.0", function()
    local binary = program:binary()
    assert.is_true(ctx:program_binary(binary):kernel("increment").params[2].const)
    local compiled = archive.unpack(binary)
    for _, kernel in ipairs(compiled.kernels) do
      kernel.is_fail_closed, kernel.grouping = nil, "split"
      if kernel.name == "increment" then kernel[1].access = "read" end
    end
    local released = ctx:program_binary(archive.pack(compiled))
    check_counts(released)
    assert.is_false(released:kernel("increment").params[1].const)
  end)
end)

describe("a Lua float in define", function()
  it("is a double constant in a program that uses only float", function()
    support.require_extension(ctx, "cl_khr_fp64")
    local out = ctx:buffer("float", 3)
    ctx:program([[
      kernel void k(global float *out) { out[0] = sizeof(X), out[1] = X - 1, out[2] = TINY * LARGE; }
    ]], { define = { X = 1 + 0x1p-30, TINY = 0x1p-200, LARGE = 0x1p201 } }):kernel("k"):run(1, out)
    assert.same({ 8, 0x1p-30, 2 }, out:read())
  end)

  it("keeps every digit in a program that uses double", function()
    support.require_extension(ctx, "cl_khr_fp64")
    local out = ctx:buffer("double", 1)
    ctx:program("kernel void k(global double *out, float unused) { *out = THIRD; }",
      { define = { THIRD = 1 / 3 } })
      :kernel("k"):run(1, out, 0)
    assert.equal(1 / 3, out:read()[1])
  end)
end)

describe("the second build of a program with 100 kernels", function()
  it("asks a CPU driver for no binary, which would compile them all", function()
    local device <close> = ctx.device
    support.skip_unless(device.type == "cpu", "needs a CPU device")
    local settings, directory = cl.cache(), support.make_directory()
    finally(function() cl.cache(settings) end)
    cl.cache { folder = directory }
    local source = support.make_list(100, function(i)
      return ("kernel void k%d(global int *x) { *x = 1; }"):format(i)
    end)
    for _ = 1, 2 do assert.equal(100, #ctx:program(source).kernels) end
    local path = support.get_output(support.run_command { "find", directory, "-name",
      "*.program" }):match "[^\n]+"
    assert.is_nil(archive.unpack(support.read_file(path)).binaries)
  end)
end)
