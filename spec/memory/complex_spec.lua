local support = require "spec.support"

describe("complex elements", function()
  local ctx = support.make_context()

  it("are written as pairs, complex numbers or real numbers, and read as complex numbers", function()
    for _, type in ipairs { "complex64", "complex128" } do
      local buffer = ctx:buffer(type, { { 1, 2 }, 3, { -0.5, 4 } })
      assert.same({ type, 3 }, { buffer.type, #buffer })
      local values = buffer:read()
      assert.same({ { 1, 2 }, { 3, 0 }, { -0.5, 4 } }, values)
      assert.same({ -0.5, 4, "-0.5+4.0i" }, { values[3].real, values[3].imag, tostring(values[3]) })
      assert.same({ { 1, 0 }, { 2, 0 } }, ctx:buffer(type, { 1, 2 }):read())
      buffer:fill(7)
      buffer:write({ values[1]:conj() }, { offset = 1 })
      assert.same({ { 7, 0 }, { 1, -2 }, { 7, 0 } }, buffer:read())
      assert.same(values, ctx:host(type, values):read())
    end
  end)

  it("have arithmetic in Lua", function()
    local a, b = table.unpack(ctx:buffer("complex64", { { 1, 2 }, { 3, -4 } }):read())
    assert.same({ { 4, -2 }, { 0, -2 }, { 11, 2 }, { -1, -2 }, { -11, -2 } },
      { a + b, 1 - a, a * b, -a, a ^ 3 })
    assert.is_true(a * b / b == a and a ~= b)
    assert.near(math.cos(2 * math.log(3)) * 3, (3 ^ a).real, 1e-14)
    assert.raises({ "operand", "complex number" }, function() return a + "x" end)
    assert.raises({ "float", "complex" }, function() ctx:buffer("float", 2):write(a) end)
  end)

  it("fit float2 parameters, and leave the name complex64 to a program's own type", function()
    local program = ctx:program [[
      kernel void scale(global float2 *z, float2 w) { z[0] *= w; }
      typedef struct { float re, im; } complex64;
      kernel void swap(global complex64 *z) { *z = (complex64){z->im, z->re}; }]]
    local z = ctx:buffer("complex64", { { 2, 3 } })
    program:kernel "scale":run(1, z, z:read()[1])
    assert.same({ { 4, 9 } }, z:read())
    assert.raises({ "float2", "complex128" }, function()
      program:kernel "scale":run(1, ctx:buffer("complex128", 1), { 1, 1 })
    end)
    local structs = ctx:buffer(program:type "complex64", { { re = 1, im = 2 } })
    program:kernel "swap":run(1, structs)
    assert.same({ { re = 2, im = 1 } }, structs:read())
  end)

  it("are saved and loaded with NumPy's dtypes", function()
    local path = support.make_directory() .. "/z.npy"
    for type, dtype in pairs { complex64 = "'<c8'", complex128 = "'<c16'" } do
      for _, count in ipairs { 3, 10000 } do
        local values = support.make_list(count, function(i) return { i, -i / 2 } end)
        ctx:buffer(type, values):save(path)
        assert.mentions({ dtype, ("(%d,)"):format(count) }, support.read_file(path):sub(11, 128))
        assert.equal(type, ctx:load_buffer(path).type)
        for _, loaded_type in ipairs { "complex64", "complex128", "float2" } do
          assert.same(values, ctx:load_buffer(path, { type = loaded_type }):read())
        end
      end
    end
    assert.raises({ "as float", "complex" }, ctx.load_buffer, ctx, path, { type = "float" })
    ctx:buffer("float", 4):save(path)
    assert.raises({ "as complex64", "float" }, ctx.load_buffer, ctx, path, { type = "complex64" })
    assert.raises({ "complex64", "image" }, function() ctx:buffer("complex64", 4):save(path .. ".png") end)
  end)
end)
