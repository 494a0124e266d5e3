local cl = require "tycho"
local support = require "spec.support"

describe("a bool array", function()
  local ctx = support.make_context()
  local a = ctx:buffer("int", { 3, -1, 0, 7, -5 })
  local mask = ctx:buffer("bool", { true, false, false, true, false })
  local program = ctx:program [[
    kernel void from_bool(global int *out, global const bool *mask) {
      out[get_global_id(0)] = mask[get_global_id(0)] ? 10 : 20;
    }
    kernel void from_uchar(global int *out, global const uchar *mask) {
      out[get_global_id(0)] = mask[get_global_id(0)] + 1;
    }
  ]]

  it("comes from a comparison, and is read as 0 and 1", function()
    local stored = a:gt(0):eval()
    assert.equal("bool", stored.type)
    assert.same({ 1, 0, 0, 1, 0 }, stored:read())
    assert.same({ 1, 0, 0, 1, 0 }, mask:read())
  end)

  it("has the same meaning whether or not it is stored", function()
    assert.same({ 0, 1, 1, 0, 1 }, (~a:gt(0)):read())
    assert.same({ 0, 1, 1, 0, 1 }, (~a:gt(0):eval()):read())
    assert.same({ -1, 0, -5 }, a:filter(~a:gt(0):eval()):read())
  end)

  it("has vectors", function()
    local positive = ctx:buffer("float3", { { 1, -2, 3 }, { -4, 5, 0 } }):gt(0):eval()
    assert.equal("bool3", positive.type)
    assert.same({ { 0, 1, 0 }, { 1, 0, 1 } }, (~positive):read())
    assert.same({ 0, 1 }, positive:field "y":read())
    assert.same({ { 1, 0 } }, ctx:buffer("bool2", { { true, false } }):read())
  end)

  it("is an operand of reductions", function()
    assert.same({ 2, 1, 0, 1, 0.4 }, { mask:sum(), mask:max(), mask:min(), mask:argmin(), mask:mean() })
    assert.equal(10, mask:dot(a))
    assert.equal(0, mask:reduce("a ^ b", 0))
    assert.equal("bool", mask:max { on_device = true }.type)
    assert.same({ 1 }, mask:max { into = ctx:buffer("uchar", 1) }:read())
  end)

  it("is an operand of scan, filter, gather and histogram", function()
    assert.same({ 1, 1, 1, 2, 2 }, mask:scan():read())
    assert.same({ 3, 7 }, a:filter(mask):read())
    assert.same({ 1, 0, 1 }, mask:filter(a:ge(0)):read())
    assert.same({ 3, -1, -1, 3, -1 }, a:gather(~mask):read())
    assert.same({ 3, 2 }, mask:histogram(2, 0, 1):read())
  end)

  it("counts any byte but 0 as 1", function()
    local bytes = ctx:buffer("uchar", { 0, 2, 255 }):cast "bool"
    assert.same({ 0, 1, 1 }, bytes:read())
    assert.same({ 1, 0, 0 }, (~bytes):read())
    assert.equal(2, bytes:sum())
  end)

  it("fits a bool* and a uchar* parameter", function()
    local out = ctx:buffer("int", #a)
    for _, argument in ipairs { a:gt(0), a:gt(0):eval() } do
      program:kernel "from_bool":run(#a, out, argument)
      assert.same({ 10, 20, 20, 10, 20 }, out:read())
      program:kernel "from_uchar":run(#a, out, argument)
      assert.same({ 2, 1, 1, 2, 1 }, out:read())
    end
    assert.raises({ "bool", "uchar" }, function()
      program:kernel "from_bool":run(#a, out, ctx:buffer("uchar", #a))
    end)
  end)

  it("is assigned, copied and read into uchar memory", function()
    local expected = { 1, 0, 0, 1, 0 }
    assert.same(expected, ctx:buffer("uchar", #a):assign(a:gt(0)):read())
    local bytes, host = ctx:buffer("uchar", #a), ctx:host("uchar", #a)
    mask:copy_to(bytes)
    mask:read { into = host }
    assert.same({ expected, expected }, { bytes:read(), host:read() })
  end)

  it("is assigned integers only if they are certain to be 0 or 1", function()
    local flags = a:gt(0):eval()
    assert.same({ 0, 1, 1, 0, 1 }, flags:assign((1 - flags) * cl.math.where(a, 1, 1)):read())
    assert.raises({ "int", "bool", ":to" }, function() flags:assign(flags + mask) end)
    assert.raises({ "int", "bool", ":to" }, function() flags:assign(a) end)
  end)

  it("keeps its type in a .npy file", function()
    local path = support.make_directory() .. "/mask.npy"
    a:gt(0):save(path)
    local loaded = ctx:load_buffer(path)
    assert.equal("bool", loaded.type)
    assert.same({ 3, 7 }, a:filter(loaded):read())
  end)
end)
