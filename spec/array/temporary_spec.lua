local support = require "spec.support"

describe("an expression as the target of a write", function()
  local ctx = support.make_context()
  local a = ctx:buffer("float", { 1, 2, 3 })
  local program = ctx:program [[
    void multiply(global float *x, float k) { *x *= k; }
    kernel void scale(global float *x, float k) { multiply(x + get_global_id(0), k); }
    kernel void copy(global float *to, global float *from) { to[get_global_id(0)] = from[get_global_id(0)]; }
  ]]
  local scale, copy = program:kernel "scale", program:kernel "copy"
  local WORDS = { "'x'", "expression", "lost", "eval()" }

  it("is refused by a launch that may write to it, and stays usable", function()
    local x = a + 1
    assert.raises(WORDS, scale.run, scale, #x, x, 10)
    assert.raises(WORDS, scale.run, scale, 2, ctx:buffer("float2", 2):field "x", 10)
    assert.same({ 2, 3, 4 }, x:read())
  end)

  it("is refused as a bound argument that may be written", function()
    assert.raises(WORDS, scale.set_args, scale, a + 1, 10)
    assert.raises(WORDS, scale.set_arg, scale, "x", a + 1)
    assert.raises(WORDS, scale.set_arg, scale, 1, a + 1)
    assert.raises(WORDS, scale.bind, scale, { x = a + 1 })
  end)

  it("is refused in a recording", function()
    assert.raises(WORDS, ctx.record, ctx, function() scale:run(#a, a + 1, 10) end)
  end)

  it("is taken by a pointer that is not const but only read", function()
    local out = ctx:buffer("float", 3)
    copy:run(#a, out, a + 1)
    assert.same({ 2, 3, 4 }, out:read())
    copy:bind { to = out, from = a + 2 }:run(#a)
    assert.same({ 3, 4, 5 }, out:read())
  end)

  it("is refused by every other write", function()
    local x = a + 1
    for _, name in ipairs { "assign", "fill", "write", "randomize", "map", "view" } do
      assert.raises({ name, "eval()" }, function() return x[name](x, 0) end)
    end
    assert.raises("expression", a.copy_to, a, x)
    assert.raises("expression", a.scan, a, { into = x })
    assert.raises("expression", a.sort, a, { values = x })
    assert.raises("expression", x.sort, x)
  end)
end)
