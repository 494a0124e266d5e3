local cl = require "tycho"
local fixtures = require "spec.array.fixtures"
local support = require "spec.support"

local list, NAN, INF = support.make_list, 0 / 0, math.huge

local function count_elements(shape)
  local count = 1
  for _, extent in ipairs(shape) do count = count * extent end
  return count
end

-- Returns, for each element of the result, the list of the `values` that reduce to it, in row-major order.
local function group_values(values, shape, axes)
  local is_reduced, groups = {}, {}
  for _, axis in ipairs(axes) do is_reduced[axis + 1] = true end
  for i, value in ipairs(values) do
    local rest, result_index, stride = i - 1, 1, 1
    for axis = #shape, 1, -1 do
      if not is_reduced[axis] then
        result_index, stride = result_index + rest % shape[axis] * stride, stride * shape[axis]
      end
      rest = rest // shape[axis]
    end
    groups[result_index] = groups[result_index] or {}
    table.insert(groups[result_index], value)
  end
  return groups
end

local function sum(values)
  local total = 0
  for _, value in ipairs(values) do total = total + value end
  return total
end

local function argmin(values)
  local best = 1
  for i, value in ipairs(values) do
    if value < values[best] then best = i end
  end
  return best - 1
end

local function make_array(ctx, shape)
  local values = fixtures.make_random_integers(count_elements(shape), -99, 99)
  return ctx:buffer("float", values):reshape(shape), values
end

-- The `queue` option selects the kernels in kernels/reduce, where a short axis would otherwise be a loop.
local function check_reduction(ctx, name, reference, shape, axes)
  local array, values = make_array(ctx, shape)
  local groups = group_values(values, shape, axes)
  assert.same(list(#groups, function(i) return reference(groups[i]) end),
    array[name](array, { axis = axes, on_device = true, queue = ctx.queue }):read { flat = true },
    ("%s of the shape %s"):format(name, table.concat(shape, " x ")))
end

-- every_kernel.lua runs these kernels with the GPU tuning, which is slow to compile for a CPU.
describe("a reduction kernel", function()
  local ctx = fixtures.make_context "cpu"

  it("sums rows of any length and number", function()
    for _, shape in ipairs { { 70, 2 }, { 333, 4 }, { 9, 8 }, { 37, 16 }, { 300, 31 }, { 5, 1500 } } do
      check_reduction(ctx, "sum", sum, shape, { 1 })
    end
  end)

  it("sums columns of any length and number", function()
    for _, shape in ipairs { { 2, 3, 16 }, { 3, 70, 21 }, { 2, 9, 1031 }, { 40, 5, 17 }, { 2, 600, 19 } } do
      check_reduction(ctx, "sum", sum, shape, { 1 })
    end
  end)

  it("finds the first minimum of long columns in rows shorter than a vector", function()
    for _, shape in ipairs { { 2, 515, 3 }, { 3, 2048, 2 } } do
      check_reduction(ctx, "argmin", argmin, shape, { 1 })
    end
  end)

  it("counts the index of a minimum through all reduced axes", function()
    check_reduction(ctx, "argmin", argmin, { 4, 20, 7 }, { 2, 0 })
  end)
end)

describe("a reduction along axes", function()
  local ctx = support.make_context()
  local m = ctx:array("float", { { 1, 2, 3 }, { 4, 6, 8 } })

  it("takes negative axes and lists of axes, and can keep the axes", function()
    assert.same({ 6, 18 }, m:sum { axis = -1 }:read())
    assert.same({ { 5, 8, 11 } }, m:sum { axis = 0, keepdims = true }:read())
    assert.same({ 1, 1 }, m:sum { keepdims = true }.shape)
    assert.equal(24, m:sum { axis = { 1, 0 } }:item())
  end)

  it("gives the kept axes of a transposed view in the view's order", function()
    local cube = ctx:range("float", 8):eval():reshape { 2, 2, 2 }
    assert.same({ { 4, 8 }, { 6, 10 } }, cube.T:sum { axis = 2, on_device = true, queue = ctx.queue }:read())
  end)

  it("is a value that later writes do not change", function()
    local copy = m:eval()
    local sums = copy:sum { axis = 0 }
    copy:fill(0)
    assert.same({ 5, 8, 11 }, sums:read())
  end)

  it("writes into a strided view, or into a part of its own operand", function()
    local copy = m:eval()
    copy:sum { axis = 1, into = copy[":, 0"] }
    assert.same({ { 6, 2, 3 }, { 18, 6, 8 } }, copy:read())
    copy:sum { axis = 0, into = copy["1"] }
    assert.same({ { 6, 2, 3 }, { 24, 8, 11 } }, copy:read())
  end)

  it("follows its operand in a recording, and runs on any queue", function()
    local ones, sums, queue = ctx:zeros("float", { 100, 20 }), ctx:buffer("float", 20), ctx:new_queue()
    local task <close> = ctx:record(function() sums:assign(ones:sum { axis = 0 }) end)
    ones:fill(1)
    task:run()
    assert.equal(100, sums["-1"]:item())
    local result, event = ones:sum { axis = 0, queue = queue, event = true }
    event:wait()
    assert.same(sums:read(), result:read())
  end)

  it("propagates NaN, and broadcasts against its operand", function()
    local rows = ctx:array("float", { { 1, 5, 3 }, { 4, NAN, 8 } })
    assert.elements({ { -4, 0, -2 }, { NAN, NAN, NAN } }, rows - rows:max { axis = 1, keepdims = true })
  end)

  it("finds the nearest centres without an array of the distances", function()
    local POINT_COUNT, CENTER_COUNT, LENGTH = 1000, 33, 3
    local points, point_values = make_array(ctx, { POINT_COUNT, LENGTH })
    local centers, center_values = make_array(ctx, { CENTER_COUNT, LENGTH })
    local function find_nearest(point)
      return argmin(list(CENTER_COUNT, function(center)
        return sum(list(LENGTH, function(k)
          return (point_values[(point - 1) * LENGTH + k] - center_values[(center - 1) * LENGTH + k]) ^ 2
        end))
      end))
    end
    collectgarbage()
    local bytes_before = cl.stats().device_bytes
    local distances = ((points[":, None, :"] - centers) ^ 2):sum { axis = 2 }
    assert.is_true(cl.stats().device_bytes - bytes_before < POINT_COUNT * CENTER_COUNT)
    points["-1, -1"] = 1000 -- The expression keeps the old value, which only its last term reads.
    assert.same(list(POINT_COUNT, find_nearest), distances:argmin { axis = 1 }:read())
  end)

  it("treats empty extents as NumPy does", function()
    local empty = ctx:zeros("float", { 0, 2 })
    assert.same({ 0, 0 }, empty:sum { axis = 0 }:read())
    assert.same({ 0 }, empty:max { axis = 1 }.shape)
    assert.raises({ "empty", "{ 0, 2 }" }, empty.max, empty, { axis = 0 })
  end)

  it("reports a bad axis, and an `into` of another shape", function()
    assert.raises({ "axis 2", "{ 2, 3 }" }, m.sum, m, { axis = 2 })
    assert.raises("twice", m.sum, m, { axis = { 1, -1 } })
    assert.raises("integer", m.sum, m, { axis = 0.5 })
    assert.raises({ "{ 3 }", "{ 2 }" }, m.sum, m, { axis = 1, into = ctx:buffer("float", 3) })
    assert.raises({ "{ 3, 2 }", "{ 2, 3 }" }, m.dot, m, m.T)
  end)
end)

describe("a reduction", function()
  local ctx = support.make_context()

  it("multiplies integers in 64 bits", function()
    assert.equal(-(1 << 40), ctx:buffer("int", { 1 << 20, -1, 1 << 20 }):prod())
  end)

  it("gives the variance of numbers that are far from 0", function()
    local values = ctx:buffer("float", { 1e6 + 4, 1e6 + 7, 1e6 + 13, 1e6 + 16 })
    assert.equal(22.5, values:var())
    assert.equal(math.sqrt(30), values:std { correction = 1 })
    assert.equal(INF, values:var { correction = 4 })
    assert.raises({ "'correction'", "-1" }, values.var, values, { correction = -1 })
  end)

  it("gives the Euclidean norm, or that of another order", function()
    local values = ctx:buffer("float", { 3, -4 })
    assert.equal(5, values:norm())
    assert.equal(7, values:norm { ord = 1 })
  end)

  it("gives booleans for any and all", function()
    local mask = ctx:buffer("bool", { 0, 1, 0 })
    assert.same({ true, false }, { mask:any(), mask:view(0, 1):any() })
    assert.same({ false, true }, { mask:all(), mask:view(1, 1):all() })
  end)

  it("takes vectors component by component", function()
    local points = ctx:buffer("float3", list(101, function(i) return { i, -i, 1 } end))
    assert.same({ 5151, -5151, 101 }, points:sum())
  end)
end)
