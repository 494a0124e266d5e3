local cl = require "tycho"
local support = require "spec.support"

local make_sequence = support.make_sequence
local ctx = support.make_context()

describe("a three-component vector", function()
  local program

  setup(function()
    program = ctx:program [[
      kernel void get_x(global const float3 *points, global float *x) {
        x[get_global_id(0)] = points[get_global_id(0)].x;
      }
      kernel void get_first(global const float *values, global float *x) { *x = *values; }
      kernel void use_local(local float3 *points) { *points = 0; }
    ]]
  end)

  local function read_x(points)
    local x = ctx:buffer("float", 3)
    program:kernel("get_x"):run(3, points, x)
    return x:read()
  end

  it("is not read from packed triples, and the conversions in the error work", function()
    local packed, path = ctx:buffer("float", make_sequence(12)), support.make_directory() .. "/points.npy"
    assert.raises({ "'points'", "16-byte stride", 'ctx:buffer("float3", buffer:read())' }, read_x, packed)
    assert.same({ 1, 4, 7 }, read_x(ctx:buffer("float3", packed:read())))
    ctx:buffer("float3", make_sequence(12)):save(path)
    assert.raises('type = "float3"', read_x, (ctx:load_buffer(path)))
    assert.same({ 1, 4, 7 }, read_x((ctx:load_buffer(path, { type = "float3" }))))
  end)

  it("is cast from padded memory or raw bytes, and not from packed triples", function()
    local packed = ctx:buffer("float", make_sequence(12))
    assert.raises({ "the cast needs the 16-byte stride", "buffer:read()" }, packed.cast, packed, "float3")
    assert.same({ 1, 5, 9 }, read_x(packed:cast "float4":cast "float3"))
    assert.same({ 1, 5, 9 }, read_x(packed:cast "uchar":cast "float3"))
  end)

  it("is read from a four-component vector, which has its stride", function()
    assert.same({ 1, 5, 9 }, read_x(ctx:buffer("float4", make_sequence(12))))
  end)

  it("is passed to a pointer to scalars only through a cast", function()
    local points, x = ctx:buffer("float3", make_sequence(3)), ctx:buffer("float", 1)
    local kernel = program:kernel "get_first"
    assert.raises({ "'values'", "16-byte stride" }, kernel.run, kernel, 1, points, x)
    kernel:run(1, points:cast "float", x)
    assert.same({ 1 }, x:read())
  end)

  it("is not given local memory that is counted in scalars", function()
    local kernel = program:kernel "use_local"
    assert.raises("16-byte stride", kernel.run, kernel, { 1, group = 1 }, cl.scratch("float", 3))
  end)

  it("can be cast to its scalar and back", function()
    local scalars = ctx:buffer("float3", { 1, 2, 3, 4, 5, 6 }):cast "float"
    assert.same({ { 1, 2, 3 }, { 4, 5, 6 } }, scalars:cast("float3"):read())
    assert.same({ { 4, 5, 6 } }, scalars:view(4):cast("float3"):read())
    assert.raises("aligned", function() scalars:view(1, 4):cast "float3" end)
  end)
end)
