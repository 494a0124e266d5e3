local cl = require "tycho"
local support = require "spec.support"
local values = require "spec.support.values"

local ctx = support.make_context()

local EXTENSIONS = { half = "cl_khr_fp16", double = "cl_khr_fp64" }

local function is_supported(scalar)
  return not EXTENSIONS[scalar.name] or ctx.device:has(EXTENSIONS[scalar.name])
end

local source = { [[
  #ifdef cl_khr_fp16
  #pragma OPENCL EXTENSION cl_khr_fp16 : enable
  #endif
  #define ECHO(T) kernel void echo_##T(global T *out, T a, T##2 b, T##3 c, T##4 d, T##8 e, T##16 f) { \
    out[0] = a; vstore2(b, 0, out + 1); vstore3(c, 0, out + 3); vstore4(d, 0, out + 6); \
    vstore8(e, 0, out + 10); vstore16(f, 0, out + 18); }
  kernel void put(global float *out, float a, int n, uchar2 v) { vstore4((float4)(a, n, v.x, v.y), 0, out); }
  kernel void pointers(global float4 *wide, global float (*rows)[3], global void *any, constant int *maybe,
                       global half *halves) {
    wide[0].w = rows[1][0] + *(global uchar *)any + (maybe ? *maybe : 1000);
    vstore_half(vload_half(0, halves) * 2, 1, halves);
  }
  kernel void tiled(global int *out, local int *tile) { tile[0] = 3; *out = tile[0]; }
]] }
for _, scalar in ipairs(values.scalars) do
  if is_supported(scalar) then source[#source + 1] = ("ECHO(%s)\n"):format(scalar.name) end
end
local program = ctx:program(source, { options = "-w" })
local SINGLE_WORK_ITEM = { 1, group = 1 }

describe("an argument", function()
  for _, scalar in ipairs(values.scalars) do
    it("reaches the kernel unchanged as " .. scalar.name .. " and its vectors", function()
      support.skip_unless(is_supported(scalar), "the device lacks " .. tostring(EXTENSIONS[scalar.name]))
      local kernel, out = program:kernel("echo_" .. scalar.name), ctx:buffer(scalar.name, 34)
      support.check_property(20, function()
        local arguments, expected = {}, {}
        for index, width in ipairs(values.widths) do
          local nested, flat = values.make_random(scalar, width, 1)
          arguments[index] = nested[1]
          values.set_slice(expected, #expected, flat)
        end
        kernel:run(SINGLE_WORK_ITEM, out, table.unpack(arguments))
        assert.same(expected, out:read())
      end)
    end)
  end

  local put, out = program:kernel "put", ctx:buffer("float", 4)

  it("is converted by the signature", function()
    put:run(SINGLE_WORK_ITEM, out, 3, 4.0, 5)
    assert.same({ 3, 4, 5, 5 }, out:read())
    put:run(SINGLE_WORK_ITEM, out, true, false, { true, 2.0 })
    assert.same({ 1, 0, 1, 2 }, out:read())
    put:run(SINGLE_WORK_ITEM, out, cl.bits(0x3fc00000), cl.bits(0xffffffff), { cl.bits(0x94), 0 })
    assert.same({ 1.5, -1, 0x94, 0 }, out:read())
  end)

  it("fits a pointer to its scalar's vectors and arrays, to void, and as null", function()
    local kernel, halves = program:kernel "pointers", ctx:buffer("half", { 1.5, 0 })
    local rows = ctx:buffer("float", { 0, 0, 0, 10, 0, 0 }, { access = "read" })
    local any = ctx:buffer("uchar", { 5 })
    kernel:run(SINGLE_WORK_ITEM, out, rows, any, ctx:buffer("int", { 100 }), halves)
    assert.equal(115, out:read()[4])
    kernel:run(SINGLE_WORK_ITEM, out, rows, any, cl.null, halves)
    assert.equal(1015, out:read()[4])
    assert.same({ 1.5, 3 }, halves:read())
  end)

  local tiled, ints = program:kernel "tiled", ctx:buffer("int", 4)
  local function make_launch(...)
    local arguments = table.pack(...)
    return function() put:run(SINGLE_WORK_ITEM, table.unpack(arguments, 1, arguments.n)) end
  end
  local released = ctx:buffer("float", 4)
  released:release()

  support.it_rejects({
    { "too few", { "kernel:run", "put", "4", "2" }, make_launch(out, 1) },
    { "too many", { "put", "4", "5" }, make_launch(out, 1, 1, 1, 1) },
    { "none, with none bound", { "put", "'out'" }, make_launch() },
    { "a fraction for an integer", { "argument 3", "'n'", "'put'", "int", "2.5" },
      make_launch(out, 1, 2.5, 1) },
    { "an integer out of range", { "'n'", "2147483648" }, make_launch(out, 1, 1 << 31, 1) },
    { "NaN for an integer", { "'n'", "nan" }, make_launch(out, 1, 0 / 0, 1) },
    { "a component out of range", { "'v'", "[2]", "-1" }, make_launch(out, 1, 1, { 0, -1 }) },
    { "a short vector", { "'v'", "uchar2" }, make_launch(out, 1, 1, { 1 }) },
    { "a long vector", { "'v'", "uchar2" }, make_launch(out, 1, 1, { 1, 2, 3 }) },
    { "a pattern that is too wide", "'v'", make_launch(out, 1, 1, { cl.bits(0x100), 0 }) },
    { "a string of digits", { "'a'", "float" }, make_launch(out, "1", 1, 1) },
    { "nil", { "'out'", "nil" }, make_launch(nil, 1, 1, 1) },
    { "a table for a pointer", { "'out'", "table" }, make_launch({ 1 }, 1, 1, 1) },
    { "a buffer for a number", { "'a'", "buffer" }, make_launch(out, out, 1, 1) },
    { "a buffer of another type", { "'out'", "float", "int" }, make_launch(ints, 1, 1, 1) },
    { "a released buffer", { "'out'", "released" }, make_launch(released, 1, 1, 1) },
    { "a host array for a pointer", { "'out'", "host" },
      function() make_launch(ctx:host("float", 4), 1, 1, 1)() end },
    { "local memory for a global pointer", "'out'", make_launch(cl.scratch("float", 4), 1, 1, 1) },
    { "a buffer for local memory", { "'tile'", "scratch" },
      function() tiled:run(SINGLE_WORK_ITEM, ints, ints) end },
    { "local memory of another type", { "'tile'", "int", "short" },
      function() tiled:run(SINGLE_WORK_ITEM, ints, cl.scratch("short", 2)) end },
    { "local memory that exceeds the device's limit", { "local memory", ctx.device.local_mem_size },
      function() tiled:run(SINGLE_WORK_ITEM, ints, cl.scratch("int", ctx.device.local_mem_size)) end },
    { "local memory of a negative size", "-1", function() cl.scratch("int", -1) end },
    { "local memory whose size overflows", "local memory",
      function() tiled:run(SINGLE_WORK_ITEM, ints, cl.scratch("int16", 1 << 60)) end },
  }, function()
    put:run(SINGLE_WORK_ITEM, out, 1, 2, 3)
    assert.same({ 1, 2, 3, 3 }, out:read())
  end)
end)

describe("bound arguments", function()
  local kernel, out
  before_each(function()
    out = ctx:buffer("float", 4)
    kernel = program:kernel("put"):set_args(out, 1, 2, 3)
  end)

  local function run_and_read()
    kernel:run(SINGLE_WORK_ITEM)
    return out:read()
  end

  it("change by position or by name", function()
    assert.same({ 1, 2, 3, 3 }, run_and_read())
    kernel:set_arg("a", 5):set_arg(3, 6)
    assert.same({ 5, 6, 3, 3 }, run_and_read())
    kernel:bind { v = { 7, 8 }, [2] = 9 }
    assert.same({ 9, 6, 7, 8 }, run_and_read())
  end)

  it("are unchanged by a launch with explicit arguments, and by other objects for the kernel", function()
    kernel:run(SINGLE_WORK_ITEM, ctx:buffer("float", 4), 7, 7, 7)
    program:kernel("put"):set_args(ctx:buffer("float", 4), 8, 8, 8):run(SINGLE_WORK_ITEM)
    assert.same({ 1, 2, 3, 3 }, run_and_read())
  end)

  it("take a table's value when they are bound", function()
    local vector = { 4, 5 }
    kernel:set_arg("v", vector)
    vector[1] = 0
    assert.same({ 1, 2, 4, 5 }, run_and_read())
  end)

  it("are named when one is missing or has been released", function()
    assert.raises("'n'", function() program:kernel("put"):bind({ out = out, a = 1,
      v = 1 }):run(SINGLE_WORK_ITEM) end)
    out:release()
    assert.raises({ "'out'", "released" }, run_and_read)
  end)

  support.it_rejects({
    { "a list with one bad value", { "set_args", "'v'" }, function() kernel:set_args(out, 9, 9, 256) end },
    { "a table with one bad value", { "bind", "'n'" }, function() kernel:bind { a = 9, n = 0.5, v = 9 } end },
    { "an unknown name", { "alpha", "out, a, n, v" }, function() kernel:bind { a = 9, alpha = 1 } end },
    { "position 0", { "set_arg", "0" }, function() kernel:set_arg(0, 1) end },
    { "a position after the last", { "set_arg", "5" }, function() kernel:set_arg(5, 1) end },
  }, function() assert.same({ 1, 2, 3, 3 }, run_and_read()) end)
end)
