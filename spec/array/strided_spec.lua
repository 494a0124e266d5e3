local support = require "spec.support"

local ctx = support.make_context()
local program = ctx:program [[
  typedef struct { float3 position; int id; } Particle;
  typedef struct __attribute__((packed)) { char tag; int value; } Packed;
  kernel void touch(global Particle *particles, global Packed *packed) {}
]]
local Particle, Packed = program:type "Particle", program:type "Packed"

local function make_matrix(options)
  return ctx:array("int", { { 1, 2, 3 }, { 4, 5, 6 } }, options)
end

---Applies a random transform to `view`, and the same one to `get_index`, which maps indices to a root index.
local function transform_randomly(view, get_index)
  local shape = view.shape
  local axis = math.random(#shape)
  if math.random(3) == 1 then
    local axes = support.make_list(#shape, function(i) return i - 1 end)
    axes[1], axes[axis] = axes[axis], axes[1]
    return view:transpose(axes), function(indices)
      indices[1], indices[axis] = indices[axis], indices[1]
      return get_index(indices)
    end
  end
  local start, step = math.random(shape[axis]) - 1, ({ -2, -1, 1, 1, 3 })[math.random(5)]
  return view[(":,"):rep(axis - 1) .. start .. "::" .. step], function(indices)
    indices[axis] = start + indices[axis] * step
    return get_index(indices)
  end
end

local function get_indices(shape, flat_index)
  local indices = {}
  for axis = #shape, 1, -1 do
    indices[axis], flat_index = flat_index % shape[axis], flat_index // shape[axis]
  end
  return indices
end

describe("a transfer on a strided view", function()
  it("reads and writes exactly the elements that its transforms select", function()
    support.check_property(60, function()
      local shape =
        support.make_list(math.random(8), function(axis) return math.random(axis > 3 and 2 or 7) end)
      local root = ctx:zeros("int", shape)
      local expected = support.make_sequence(#root)
      root:write(expected)
      local view, get_index = root, function(indices)
        local index = 0
        for axis, extent in ipairs(shape) do index = index * extent + indices[axis] end
        return index + 1
      end
      for _ = 1, math.random(4) do view, get_index = transform_randomly(view, get_index) end
      local selected =
        support.make_list(#view, function(i) return get_index(get_indices(view.shape, i - 1)) end)
      assert.same(support.make_list(#view, function(i) return expected[selected[i]] end),
        view:read { flat = true })
      view:write(support.make_list(#view, function(i) return -i end))
      for i, index in ipairs(selected) do expected[index] = -i end
      assert.same(expected, root:read { flat = true })
    end)
  end)

  it("covers more elements than one work-item copies", function()
    local values = support.make_sequence(300 * 170)
    local transposed = ctx:array("int", values, { shape = { 300, 170 } }).T
    local function get_expected(i) return values[(i - 1) % 300 * 170 + (i - 1) // 300 + 1] end
    assert.same(support.make_list(#values, get_expected), transposed:read { flat = true })
  end)

  it("takes the options of a buffer's, whatever kernels may do with the buffer", function()
    local queue = ctx:new_queue()
    for _, access in ipairs { "read_write", "read", "write" } do
      local matrix = make_matrix { access = access }
      local view = matrix.T
      assert.same({ { 1, 4 }, { 2, 5 }, { 3, 6 } }, view:read_async({ queue = queue }):wait())
      assert.same({ 4, 2 }, view:read { offset = 1, count = 2 })
      assert.equal(("<i4i4"):pack(1, 4), view["0"]:read_bytes())
      view:fill(9, { offset = 4, queue = queue, event = true }):wait()
      view["0"]:fill { 7, 8 }
      view:write({ 0 }, { offset = 3 })
      assert.same({ { 7, 2, 9 }, { 8, 0, 9 } }, matrix:read())
    end
  end)

  it("copies to and from buffers and other views, even overlapping ones", function()
    local matrix, list = make_matrix(), ctx:buffer("int", 6)
    matrix.T:copy_to(list)
    assert.same({ 1, 4, 2, 5, 3, 6 }, list:read())
    list:copy_to(matrix[":, 1"], { count = 2 })
    matrix[":, ::2"]:copy_to(matrix["::-1, ::-2"])
    assert.same({ { 6, 1, 4 }, { 3, 4, 1 } }, matrix:read())
  end)

  it("randomizes with the values that a buffer of its shape gets", function()
    local matrix = ctx:zeros("uint", { 3, 2 })
    matrix.T:randomize { seed = 1 }
    assert.same(ctx:random("uint", { 2, 3 }, { seed = 1 }):read(), matrix.T:read())
  end)

  it("moves structs, vectors and packed fields", function()
    local particles = ctx:zeros(Particle, 3)
    particles["::2"] = { position = { 1, 2, 3 }, id = 4 }
    particles:view "position"["1"] = { 5, 6, 7 }
    particles["1:"] = particles[":-1"]
    assert.same({ { 5, 6, 7 }, { 1, 2, 3 }, { 1, 2, 3 } }, particles:view("position"):flip():read())
    assert.same({ position = { 5, 6, 7 }, id = 0 }, particles:flip():copy():read()[1])
    local packed = ctx:array(Packed, { { 1, 1000 }, { 2, -1000 } })
    assert.same({ 1000, -1000 }, packed:view("value"):copy():read())
  end)

  it("rejects a write to a broadcast view", function()
    local view = ctx:array("int", { 1, 2 }):broadcast_to { 2, 2 }
    assert.same({ { 1, 2 }, { 1, 2 } }, view:read())
    assert.raises("broadcast", function() view:fill(0) end)
    assert.raises("broadcast", function() view["..."] = { 3, 4 } end)
  end)

  it("is replayed by a recording", function()
    local matrix = make_matrix()
    local task = ctx:record(function()
      matrix[":, 0"] = { 7, 8 }
      return matrix.T:read_async()
    end)
    matrix:fill(0)
    assert.same({ { 7, 8 }, { 0, 0 }, { 0, 0 } }, task:run())
  end)
end)

describe("an assignment to a slice", function()
  it("broadcasts a table, a number or an array", function()
    local matrix = make_matrix()
    matrix["..."] = { 7, 8, 9 }
    matrix[":, :2"] = { { 1 }, { 2 } }
    matrix["0, 0"] = 0
    matrix["1"] = matrix["0"]
    assert.same({ { 0, 1, 9 }, { 0, 1, 9 } }, matrix:read())
  end)

  it("reports a value of another shape, and a target that is not a slice of a buffer", function()
    local matrix = make_matrix()
    assert.raises("{ 2 } to { 2, 3 }", function() matrix["..."] = { 1, 2 } end)
    assert.raises("a slice is a string", function() matrix[0] = 1 end)
    assert.raises("expression", function() (matrix + 1)["0"] = 1 end)
    assert.raises("a table or a buffer of Particle", function() ctx:zeros(Particle, 1)["0"] = 1 end)
  end)
end)

describe("copy", function()
  it("gives a new contiguous buffer of the array's shape", function()
    local matrix = make_matrix()
    local copy, transposed = matrix:copy(), matrix.T:copy()
    matrix:fill(0)
    assert.same({ { 1, 2, 3 }, { 4, 5, 6 } }, copy:read())
    assert.same({ true, { { 1, 4 }, { 2, 5 }, { 3, 6 } } }, { transposed.is_contiguous, transposed:read() })
  end)
end)
