local support = require "spec.support"

local ctx = support.make_context()
local program = ctx:program [[
  typedef struct { float2 position; int id; } Particle;
  typedef struct { Particle particle; int weights[2]; } Body;
  kernel void touch(global Body *bodies) {}
]]
local Particle, Body = program:type "Particle", program:type "Body"

describe("ctx:array", function()
  it("takes the shape from the nesting, which read restores", function()
    for _, case in ipairs {
      { "int", { 1, 2, 3 }, { 3 } },
      { "int", {}, { 0 } },
      { "uchar", { { 49, 50 }, { 51, 52 } }, { 2, 2 } },
      { "float", { { { 1 }, { 2 } }, { { 3 }, { 4 } }, { { 5 }, { 6 } } }, { 3, 2, 1 } },
      { "int", { {}, {} }, { 2, 0 } },
      { "float3", { { 1, 2, 3 }, { 4, 5, 6 } }, { 2 } },
      { "float3", { { { 1, 2, 3 }, { 4, 5, 6 } } }, { 1, 2 } },
      { Particle, { { position = { 1, 2 }, id = 3 } }, { 1 } },
      { Particle, { { { position = { 1, 2 }, id = 3 } } }, { 1, 1 } },
      { Body, { { { particle = { position = { 1, 2 }, id = 3 }, weights = { 4, 5 } } } }, { 1, 1 } },
    } do
      local array = ctx:array(case[1], case[2])
      assert.same({ case[3], #case[3] }, { array.shape, array.ndim })
      assert.same({ case[2], case[2] }, { array:read(), array:read_async():wait() })
    end
    assert.same({ 2 }, ctx:array(Particle, { { { 1, 2 }, 3 }, { { 4, 5 }, 6 } }).shape)
    assert.same({ 1 }, ctx:array(Body, { { { id = 3 }, { 4, 5 } } }).shape)
  end)

  it("names the list that makes a table ragged, and the element that is invalid", function()
    local cyclic = {}
    cyclic[1] = cyclic
    for message, data in pairs {
      ["data[2] has 1 values, expected 2 for axis 1 of the shape { 2, 2 }"] = { { 1, 2 }, { 3 } },
      ["data[2] is 3, expected a list of 2 values"] = { { 1, 2 }, 3 },
      ["data[2] is int, got a table"] = { 1, { 2 } },
      ["data[2][1] is int, got 0.5"] = { { 1 }, { 0.5 } },
      ["data[1] has a value at index 0"] = { { [0] = 1, 2 } },
      ["more than 8 levels"] = cyclic,
      ["ctx:zeros and ctx:full take a shape"] = 5,
    } do
      assert.raises(message, function() ctx:array("int", data) end)
    end
  end)
end)

describe("a buffer with a shape", function()
  it("comes from zeros, ones, full and the option 'shape'", function()
    assert.same({ { 0, 0, 0 }, { 0, 0, 0 } }, ctx:zeros("int", { 2, 3 }):read())
    assert.same({ { 1 }, { 1 } }, ctx:ones("float", { 2, 1 }):read())
    assert.same({ { 7, 8 }, { 7, 8 } }, ctx:full("int2", 2, { 7, 8 }):read())
    assert.same(7, ctx:full("int", {}, 7):read())
    assert.same({ { 1, 2 } }, ctx:buffer("int", { 1, 2 }, { shape = { 1, 2 } }):read())
    assert.same({ 0, 3 }, ctx:buffer("int", nil, { shape = { 0, 3 } }).shape)
  end)

  it("rejects an invalid shape", function()
    for message, shape in pairs {
      ["got -1 for axis 1"] = { 2, -1 },
      ["element 2 is 1.5"] = { 2, 1.5 },
      ["at most 8 axes"] = { 1, 1, 1, 1, 1, 1, 1, 1, 1 },
      ["multiply to more than"] = { 1 << 40, 1 << 40, 0 },
    } do
      assert.raises(message, function() ctx:zeros("int", shape) end)
    end
    assert.raises("{ 2, 2 } has 4 elements, but the data has 3",
      function() ctx:buffer("int", { 1, 2, 3 }, { shape = { 2, 2 } }) end)
  end)

  it("counts its elements, and reverses its shape for a launch", function()
    local array = ctx:zeros("int", { 2, 3, 4 })
    assert.same({ 24, { 4, 3, 2 }, true }, { #array, array.global_size, array.is_contiguous })
    assert.same({ 1 }, ctx:zeros("int", {}).global_size)
    assert.raises("at most 3 dimensions", function() return array["None"].global_size end)
  end)

  it("is read and written flat with 'flat', a range or a flat table", function()
    local matrix = ctx:zeros("int", { 2, 2 })
    matrix:write { { 1, 2 }, { 3, 4 } }
    assert.same({ { 1, 2, 3, 4 }, { 2, 3, 4 } }, { matrix:read { flat = true }, matrix:read { offset = 1 } })
    matrix:write { 5, 6, 7 }
    assert.same({ { 5, 6 }, { 7, 4 } }, matrix:read())
    assert.raises("{ 1, 4 }, expected { 2, 2 }", function() matrix:write { { 1, 2, 3, 4 } } end)
  end)

  it("grows and shrinks by whole rows", function()
    local matrix = ctx:zeros("int", { 0, 2 })
    matrix:append({ 1, 2 }):append { { 3, 4 }, { 5, 6 } }
    assert.same({ { 1, 2 }, { 3, 4 }, { 5, 6 } }, matrix:read())
    assert.raises("not a multiple of the 2 in one row", function() matrix:append(7) end)
    assert.raises("not a multiple of the 2 in one row", function() matrix:resize(3) end)
    assert.raises("{ 1, 4 } is not rows of the shape { 3, 2 }",
      function() matrix:append { { 1, 2, 3, 4 } } end)
    assert.same({ { 1, 2 } }, matrix:resize(2):read())
    assert.same({ 0, 2 }, matrix:clear().shape)
    assert.raises("cannot change its size", function() ctx:zeros("int", {}):clear() end)
  end)

  it("is nested in the result of a recorded read", function()
    local matrix = ctx:array("int", { { 1 }, { 2 } })
    local task = ctx:record(function() return matrix:read_async() end)
    for _ = 1, 2 do assert.same({ { 1 }, { 2 } }, task:run()) end
  end)
end)

describe("a slice", function()
  local array = ctx:buffer("int", support.make_sequence(24), { shape = { 2, 3, 4 } })

  it("has the shape that Python's rules give", function()
    for text, shape in pairs {
      ["1"] = { 3, 4 }, ["-1, 0, 2"] = {}, ["..., 0"] = { 2, 3 }, [":, None"] = { 2, 1, 3, 4 },
      ["None, ..., None"] = { 1, 2, 3, 4, 1 },
      ["::-1, 1:-1, ::3"] = { 2, 1, 2 }, [" 5: , :-9 ,"] = { 0, 0, 4 },
      ["..., 9:-9:-2"] = { 2, 3, 2 }, ["0, 0, 0, ..."] = {}, [":2.0, +1:"] = { 2, 2, 4 },
      [":99999999999999999999:99999999999999999999"] = { 1, 3, 4 },
    } do
      assert.same(shape, array[text].shape, text)
    end
    assert.same({ 2, 2 }, array:slice(1, { 1 }, { nil, nil, -2 }).shape)
    assert.same({ 1, 3, 1 }, array:slice({ 0, 1 }, ":, 2:3").shape)
    assert.same({ 1 }, array:slice(0, 0, { nil, nil, math.mininteger }).shape)
  end)

  it("is a buffer if it is contiguous, and shares the memory", function()
    local matrix = ctx:array("int", { { 1, 2 }, { 3, 4 }, { 5, 6 } })
    matrix["1"]:fill(0)
    assert.same({ { 0, 0 }, { 5, 6 } }, matrix["1:"]:read())
    assert.same({ 6, 2 }, { matrix:slice(-1, -1):item(), matrix.T:flip(0)["0, 0"]:item() })
    assert.same({ true, false, true },
      { matrix["1:"].is_contiguous, matrix.T.is_contiguous, matrix.T.T.is_contiguous })
    assert.equal(matrix, matrix.T["0"].associated_memobject)
  end)

  it("names what is wrong with it", function()
    for text, message in pairs {
      ["1:2:3:4"] = "malformed at character 6", [""] = "malformed at character 1",
      ["0,,1"] = "malformed at character 3",
      ["1.5"] = "malformed", ["0 1"] = "malformed", [":n"] = "malformed", ["1\0"] = "malformed",
      ["::0"] = "must not be 0",
      ["..., ..."] = "one '...'", ["0, 0, 0, 0"] = "the shape { 2, 3, 4 } has 3 axes",
      [":, -4"] = "the index -4 is out of range for axis 1 of the shape { 2, 3, 4 }",
      [("None,"):rep(6)] = "would have 9 axes", [("None,"):rep(99)] = "at most 8 axes",
      ["shapes"] = "did you mean 'shape'", ["Nonesuch"] = "no method or field",
    } do
      assert.raises(message, function() return array[text] end)
    end
    assert.raises("must be an integer, got 0.5", function() array:slice(0.5) end)
    assert.raises("{ start, stop, step }", function() array:slice { from = 1 } end)
    assert.raises("one element, got the shape { 3, 4 }", function() array["0"]:item() end)
  end)
end)

describe("a transform", function()
  local array = ctx:zeros("int", { 2, 3, 4 })

  it("gives the shape that NumPy does", function()
    assert.same({ { 6, 4 }, { 24 }, { 4, 3, 2 }, { 4, 2, 3 }, { 5, 2, 3, 4 } }, {
      array:reshape({ -1, 4 }).shape, array:reshape(-1).shape, array.T.shape,
      array:transpose({ -1, 0, 1 }).shape, array[":, :1"]:broadcast_to({ 5, 2, 3, 4 }).shape,
    })
  end)

  it("reports both shapes, or the axis and its range", function()
    assert.raises("{ 2, 3, 4 } (24 elements) to { 5, 5 } (25 elements)",
      function() array:reshape { 5, 5 } end)
    assert.raises("the other extents multiply to 5", function() array:reshape { -1, 5 } end)
    assert.raises("only one extent", function() array:reshape { -1, -1 } end)
    assert.raises("{ 2, 3, 4 } to { 3, 4 }", function() array:broadcast_to { 3, 4 } end)
    assert.raises("axis 3 is out of range for the shape { 2, 3, 4 } (valid: -3 to 2)",
      function() array:flip(3) end)
    assert.raises("listed twice", function() array:transpose { 0, 1, -2 } end)
    assert.raises("all 3 axes", function() array:transpose { 1, 0 } end)
  end)
end)

describe("a strided view", function()
  it("selects a field, whose array dimensions become axes", function()
    local bodies = ctx:array(Body, { { particle = { id = 3 }, weights = { 4, 5 } }, { weights = { 6, 7 } } })
    local ids, weights = bodies:view "particle.id", bodies:view "weights"
    assert.same({ "int", { 2 }, false, 3 }, { ids.type, ids.shape, ids.is_contiguous, ids["0"]:item() })
    assert.same({ { 2, 2 }, { 6, 7 } }, { weights.shape, weights["1"]:read() })
  end)

  it("is unusable once its buffer has shrunk or been released", function()
    local root = ctx:zeros("int", 8)
    local view = root["::2"]
    root:resize(6)
    assert.raises("shrunk to 6", function() return view.T end)
    root:release()
    assert.raises("released", function() return #view end)
  end)

  it("rejects the methods that need contiguous memory", function()
    local view = ctx:zeros("int", 8)["::2"]
    for _, name in ipairs { "cast", "map", "append", "resize", "reserve", "clear", "view" } do
      assert.raises("this view is strided", function() view[name](view, 1) end)
    end
  end)
end)
