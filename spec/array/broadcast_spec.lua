local cl = require "tycho"
local fixtures = require "spec.array.fixtures"
local support = require "spec.support"

describe("an n-dimensional expression", function()
  local ctx = support.make_context()
  local function make_matrix() return ctx:array("int", { { 1, 2, 3 }, { 4, 5, 6 } }) end
  local row, column = ctx:array("int", { 10, 20, 30 }), ctx:array("int", { { 100 }, { 200 } })

  it("has the shape that its operands broadcast to", function()
    assert.same({ 2, 3 }, (row + column).shape)
    assert.same({ { 110, 120, 130 }, { 210, 220, 230 } }, (row + column):read())
    assert.same({ 1, 3 }, (row + ctx:array("int", { { 1 } })).shape)
    assert.same({ 0, 3 }, (row + ctx:zeros("int", { 0, 1 })):eval().shape)
  end)

  it("names both shapes if they do not broadcast", function()
    assert.raises("the shapes { 3, 2 } and { 3 } do not broadcast",
      function() return make_matrix().T + row end)
    assert.raises("the value's shape { 2, 1 } does not broadcast to the target's shape { 3 }",
      function() row:assign(column) end)
  end)

  it("is sliced, transposed and reshaped without being evaluated", function()
    local sum
    local profile = cl.profile(function() sum = (row + column).T["::-1"]:reshape { 3, 1, 2 }["1:, 0"] end)
    assert.same({}, profile.rows)
    assert.same({ { 120, 220 }, { 110, 210 } }, sum:read())
  end)

  it("results from a reshape that strides cannot describe, and rejects writes", function()
    local flattened = make_matrix().T:reshape { 6 }
    assert.same({ 1, 4, 2, 5, 3, 6 }, flattened:read())
    assert.raises("an expression cannot be written to", function() flattened[":"] = 0 end)
  end)

  it("is split if more axes would take too many kernel arguments", function()
    local sum = ctx:buffer("int", { 1, 2 })
    for _ = 2, 37 do sum = sum + ctx:buffer("int", { 1, 2 }) end
    assert.same({ { { 37, 74 } }, { { 37, 74 } } }, sum:broadcast_to { 2, 1, 2 }:read())
  end)

  it("cannot be assigned to a broadcast view", function()
    assert.raises("cannot write to a broadcast view of the shape { 2, 3 }",
      function() row:broadcast_to { 2, 3 }:assign(0) end)
  end)

  it("is evaluated before an overlapping target is written", function()
    local square = ctx:array("int", { { 1, 2 }, { 3, 4 } })
    assert.same({ { 1, 3 }, { 2, 4 } }, square:assign(square.T):read())
  end)

  it("is assigned to a strided view of a buffer that kernels may not write", function()
    local buffer = ctx:buffer("int", { 1, 2, 3, 4, 5, 6, 7 }, { access = "read" })
    buffer["5::-2"] = row
    assert.same({ 1, 30, 3, 20, 5, 10, 7 }, buffer:read())
  end)

  it("compiles nothing for other extents, offsets and strides", function()
    local function assign(height, width, first)
      local a, out = ctx:zeros("int", { height, width + first }), ctx:zeros("int", { height, width })
      out:assign(a:slice(":", { first }) + a:slice(0, { first }))
    end
    assign(3, 40, 1)
    for _, build in ipairs(cl.profile(function() assign(7, 33, 5) end).builds) do
      assert.mentions("first launch", build.name)
    end
  end)

  it("is named in a profile by the line that consumed it, also in a replay", function()
    local out, sum = make_matrix(), row + column
    local line = debug.getinfo(1, "l").currentline
    local profile = cl.profile(function() out:assign(sum) end)
    local recording = ctx:record(function() out:assign(row + column) end)
    assert.matches(("^array_map %%(.*broadcast_spec.lua:%d%%)$"):format(line + 1), profile.rows[1].name)
    assert.mentions(("broadcast_spec.lua:%d"):format(line + 2),
      cl.profile(function() recording:run() end).rows[1].name)
  end)

  it("scans a large transpose in row-major order", function()
    local transposed = ctx:range("int", 256 * 257):reshape { 256, 257 }.T
    local sums, expected = transposed:scan():read { flat = true }, 0
    for i, sum in ipairs(sums) do
      expected = expected + (i - 1) % 256 * 257 + (i - 1) // 256
      if sum ~= expected then assert.equal(expected, sum, "at index " .. i - 1) end
    end
    assert.equal(256 * 257, #sums)
  end)

  fixtures.describe_each_tuning(function(tuned_ctx)
    local function make_indices(shape) return tuned_ctx:range("int", shape[1] * shape[2]):reshape(shape) end

    it("adds a transpose in place, across several tiles", function()
      local a = make_indices { 48, 37 }
      for y, values in ipairs(a:assign(a + make_indices { 37, 48 }.T):read()) do
        assert.same(support.make_list(37, function(x) return (y - 1) * 37 + x - 1 + (x - 1) * 48 + y - 1 end),
          values)
      end
    end)

    it("updates misaligned rows in place, and nothing around them", function()
      for _, width in ipairs { 23, 301, 777 } do
        local a = make_indices { 6, width }
        a["1:-1, 1:-1"] = -a["1:-1, 1:-1"]
        for y, values in ipairs(a:read()) do
          assert.same(support.make_list(width, function(x)
            return ((y - 1) * width + x - 1) * (y > 1 and y < 6 and x > 1 and x < width and -1 or 1)
          end), values)
        end
      end
    end)
  end)

  for _, device_class in ipairs { "cpu", "gpu" } do
    it("matches loops over tables for random views, with the " .. device_class .. " tuning", function()
      support.require_oclgrind()
      local result = support.run_command({
        "oclgrind", "--data-races", "--uniform-writes", support.executable,
        "spec/array/random_assignments.lua", device_class, os.getenv "ROUNDS" or "8",
        os.getenv "SEED" or "1",
      }, { env = { TYCHO_DEVICE = false, TYCHO_CACHE = "off" } })
      assert.mentions("Oclgrind", support.get_output(result))
      assert.equal("", result.stderr)
    end)
  end
end)
