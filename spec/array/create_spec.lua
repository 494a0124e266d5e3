local support = require "spec.support"

local ctx = support.make_context()

describe("ctx:linspace", function()
  it("spaces values evenly, with or without the endpoint", function()
    assert.same({ 2, 1.5, 1, 0.5, 0 }, ctx:linspace("float", 2, 0, 5):read())
    assert.same({ 0, 0.25, 0.5, 0.75 }, ctx:linspace("float", 0, 1, 4, { endpoint = false }):read())
    assert.same({ { 3 }, {} },
      { ctx:linspace("float", 3, 9, 1):read(), ctx:linspace("float", 3, 9, 0):read() })
    assert.same({ -1, -1, 0, 1 }, ctx:linspace("int", -1, 1, 4):read())
  end)
end)

describe("ctx:eye", function()
  it("has ones on the diagonal k", function()
    assert.same({ { 1, 0 }, { 0, 1 } }, ctx:eye("int", 2):read())
    assert.same({ { 0, 1, 0 }, { 0, 0, 1 } }, ctx:eye("int", { 2, 3 }, { k = 1 }):read())
    assert.same({ { 0, 0 }, { 0, 0 }, { 1, 0 } }, ctx:eye("int", { 3, 2 }, { k = -2 }):read())
    assert.same({ { 0, 0 } }, ctx:eye("int", { 1, 2 }, { k = math.mininteger }):read())
    assert.raises("{ rows, columns }, got { 1, 2, 3 }", function() ctx:eye("int", { 1, 2, 3 }) end)
  end)
end)

describe("an image and an array", function()
  it("convert to each other with the channels last", function()
    for format, data in pairs {
      r8 = { { 1, 2, 3 }, { 4, 5, 6 } },
      rgba8 = { { { 1, 2, 3, 4 }, { 5, 6, 7, 8 } } },
    } do
      local image = ctx:array("uchar", data):to_image()
      assert.same({ format, #data, #data[1] }, { image.format, image.height, image.width })
      assert.same(data, image:to_array():read())
    end
    local volume = ctx:zeros("float", { 2, 3, 5 }):to_image()
    assert.same({ "3d", "r32f", { 2, 3, 5 } }, { volume.kind, volume.format, volume:to_array().shape })
    assert.same({ 4, 2 }, ctx:image({ width = 2, layers = 4, format = "r8" }):to_array().shape)
  end)

  it("treat floats as colours, and add an opaque alpha", function()
    local colors = ctx:array("float3", { { { 0, 0.5, 1 }, { -1, 2, 0.2 } } })
    assert.same({ 0, 128, 255, 255, 0, 255, 51, 255 }, colors:to_image({ format = "rgba8" }):read())
    local grey = ctx:array("uchar", { { 7 }, { 9 } })
    assert.same({ 7, 7, 7, 255, 9, 9, 9, 255 }, grey.T:to_image({ format = "rgba8" }):read())
  end)

  it("report channels or a shape that do not fit", function()
    assert.raises("'r8' has 1 channel",
      function() ctx:zeros("uchar", { 1, 1, 4 }):to_image { format = "r8" } end)
    assert.raises("got { 1, 1, 1, 5 }", function() ctx:zeros("uchar", { 1, 1, 1, 5 }):to_image() end)
  end)
end)

describe("tostring of an array", function()
  it("shows the type, the shape and the corners", function()
    assert.equal("tycho buffer (float[2]) { 0.1, 2.0 }", tostring(ctx:array("float", { 0.1, 2 })))
    assert.equal("tycho buffer (int2[]) { 1, 2 }", tostring(ctx:full("int2", {}, { 1, 2 })))
    assert.equal("tycho buffer (int[3, 0]) {}", tostring(ctx:zeros("int", { 3, 0 })))
    local matrix = ctx:array("int", support.make_list(18, function(i) return i end), { shape = { 9, 2 } })
    assert.equal([[
tycho strided view (int[2, 9])
{ {  1,  3,  5, ..., 13, 15, 17 },
  {  2,  4,  6, ..., 14, 16, 18 } }]], tostring(matrix.T))
    assert.mentions({ "{  5,  6 },\n  ...,\n  { 13, 14 }" }, tostring(matrix))
    local expression = matrix["0"] + 1
    assert.equal("tycho expression (int[2]) { 2, 3 }", tostring(expression))
    assert.same({ 2, 3 }, expression:read())
  end)

  it("omits values that it cannot read, and leaves a failure for the script's own wait", function()
    local list, summary = ctx:array("int", { 1 }), "tycho buffer (int[1])"
    ctx:record(function() assert.equal(summary, tostring(list)) end)
    do
      local _ <close> = list:map()
      assert.equal(summary, tostring(list))
    end
    local start = ctx:user_event()
    list:fill(2, { after = start })
    assert.equal(summary, tostring(list))
    start:fail "cancelled"
    assert.equal(summary, tostring(list))
    assert.raises("cancelled", function() list:read() end)
  end)
end)

describe("assert.elements", function()
  it("compares shapes, and names an element by its indices", function()
    require "tycho.busted"
    local matrix = ctx:array("int", { { 1, 2 }, { 3, 4 } })
    assert.elements({ { 1, 3 }, { 2, 4 } }, matrix.T)
    assert.elements(matrix, { { 1, 2 }, { 3, 4 } })
    assert.elements(4, matrix["1, 1"])
    for message, expected in pairs {
      ["Expected the shape { 4 }, got { 2, 2 }"] = matrix:reshape(4),
      ["the shape { 2, 2 }, but expected has 4 values"] = { 1, 2, 3, 4 },
      ["but expected[2] has 1 values"] = { { 1, 2 }, { 3 } },
      ["[2][1]: expected 5, got 3"] = { { 1, 2 }, { 5, 4 } },
    } do
      assert.mentions({ message }, tostring(select(2, pcall(assert.elements, expected, matrix))))
    end
  end)
end)

describe("save", function()
  it("writes the shape of a buffer, a strided view or an expression", function()
    local path = os.tmpname()
    finally(function()
      os.remove(path)
      os.remove(path .. ".npy")
    end)
    local matrix = ctx:array("int", { { 1, 2, 3 }, { 4, 5, 6 } })
    for _, array in ipairs { matrix, matrix.T, matrix + 1 } do
      array:save(path .. ".npy")
      local loaded, shape = ctx:load_buffer(path .. ".npy")
      assert.same({ array.shape, array:read { flat = true } }, { shape, loaded:read() })
    end
  end)
end)
