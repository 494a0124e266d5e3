local cases = require "spec.array.operation_cases"
local cl = require "tycho"
local fixtures = require "spec.array.fixtures"
local support = require "spec.support"

-- Each case, type, layout and tuning compiles kernels, so only the long form covers all of them here.
-- races_spec.lua covers them under Oclgrind, whose compiler is faster.
local IS_LONG = os.getenv "ROUNDS" ~= nil
local SHORT_CASES = { scan = true, gather = true, scatter = true, pad = true, roll = true, convolve = true }

describe("an operation along axes", function()
  fixtures.describe_each_tuning(function(ctx, device_class)
    if not IS_LONG and (device_class == "cpu") ~= (ctx.device.type == "cpu") then return end
    for name, run_case in pairs(cases) do
      if IS_LONG or SHORT_CASES[name] then
        it("matches the definition of " .. name, function()
          support.check_property(tonumber(os.getenv "ROUNDS") or 12,
            function() run_case { ctx = ctx, max_count = 3000, is_varied = IS_LONG } end)
        end)
      end
    end

    it("scatters floats accurately, with the same bits each time", function()
      local labels = ctx:buffer("int", fixtures.make_random_integers(20011, 0, 2))
      local values, expected =
        support.make_list(#labels, function() return fixtures.round_to_float(math.random()) end), { 0, 0, 0 }
      for i, label in ipairs(labels:read()) do expected[label + 1] = expected[label + 1] + values[i] end
      local function scatter()
        return ctx:zeros("float", 3):scatter(labels, ctx:buffer("float", values), { op = "add" })
      end
      for i, sum in ipairs(scatter():read()) do assert.near(expected[i], sum, 3e-7 * sum) end
      assert.equal(scatter():read_bytes(), scatter():read_bytes())
    end)

    it("scans floats to within 2 ulp", function()
      local term = fixtures.round_to_float(0.1)
      for i, sum in ipairs(ctx:full("float", { 9001, 2 }, term):scan { axis = 0 }:read { flat = true }) do
        assert(math.abs(sum - (i + 1) // 2 * term) <= 2 ^ -22 * sum, i)
      end
    end)
  end)
end)

describe("the operations along axes", function()
  local ctx = fixtures.make_context "cpu"
  local function ints(values) return ctx:array("int", values) end
  local function floats(values) return ctx:array("float", values) end
  local NAN = 0 / 0

  -- The expected values are NumPy's.
  it("pad in each mode", function()
    for mode, expected in pairs {
      constant = { 0, 0, 0, 0, 1, 2, 3, 0, 0 },
      edge = { 1, 1, 1, 1, 1, 2, 3, 3, 3 },
      wrap = { 3, 1, 2, 3, 1, 2, 3, 1, 2 },
      reflect = { 1, 2, 3, 2, 1, 2, 3, 2, 1 },
      symmetric = { 3, 3, 2, 1, 1, 2, 3, 3, 2 },
    } do
      assert.same(expected, ints { 1, 2, 3 }:pad({ 4, 2 }, { mode = mode }):read(), mode)
    end
    assert.same({ { 9, 9, 9 }, { 9, 1, 9 }, { 9, 9, 9 } }, ints { { 1 } }:pad(1, { value = 9 }):read())
  end)

  it("convolve with reversed weights, along one axis, and on vectors", function()
    assert.same({ 2, 14, 24, 4 }, floats { 2, 8, 0, 4 }:convolve { 1, 3 }:read())
    assert.same({ { 3, 4 }, { -1, -2 } },
      floats { { 1, 2 }, { 3, 4 } }:convolve({ 1, 0, -1 }, { axis = 0 }):read())
    local points = ctx:buffer("float2", { { 1, 10 }, { 3, 30 } })
    assert.same({ { 1, 10 }, { 2, 20 } }, points:convolve({ 0.5, 0.5 }, { mode = "edge" }):read())
  end)

  it("roll, tile, repeat and stack", function()
    local m = ints { { 1, 2, 3 }, { 4, 5, 6 } }
    assert.same({ { 6, 1, 2 }, { 3, 4, 5 } }, m:roll(1):read())
    assert.same({ { 5, 6, 4 }, { 2, 3, 1 } }, m:roll({ 1, -1 }, { axis = { 0, 1 } }):read())
    assert.same({ { 1, 2, 1, 2 }, { 1, 2, 1, 2 } }, ints { 1, 2 }:tile { 2, 2 }:read())
    assert.same({ { 1, 2, 3 }, { 1, 2, 3 }, { 4, 5, 6 }, { 4, 5, 6 } },
      m:repeat_elements(2, { axis = 0 }):read())
    assert.same({ m:read(), m:read() }, cl.stack { m, m }:read())
  end)

  it("rearrange axes as views", function()
    local a = ctx:zeros("int", { 2, 1, 3, 1 })
    assert.same({ 2, 3 }, a:squeeze().shape)
    assert.same({ 2, 1, 3 }, a:squeeze(-1).shape)
    assert.same({ 2, 1, 3, 1, 1 }, a:expand_dims(-1).shape)
    assert.same({ 3, 1, 1, 2 }, a:moveaxis({ 0, 2 }, { -1, 0 }).shape)
    local parts = a:unstack()
    parts[2]:fill(7)
    assert.same({ 2, { 0, 0, 0, 7, 7, 7 } }, { #parts, a:read { flat = true } })
    local x, y = cl.meshgrid { ints { 1, 2, 3 }, ints { 4, 5 } }
    assert.same({ { 1, 2, 3 }, { 1, 2, 3 } }, x:read())
    assert.same({ { 4, 4, 4 }, { 5, 5, 5 } }, y:read())
    assert.same({ 3, 2 }, cl.meshgrid({ ints { 1, 2, 3 }, ints { 4, 5 } }, { indexing = "ij" }).shape)
  end)

  it("take differences and triangles", function()
    assert.same({ 3, 5, 7 }, ints { 1, 4, 9, 16 }:diff():read())
    assert.same({ 2, 2 }, ints { 1, 4, 9, 16 }:diff { n = 2 }:read())
    local m = ints { { 1, 2, 3 }, { 4, 5, 6 } }
    assert.same({ { 1, 0, 0 }, { 4, 5, 0 } }, m:tril():read())
    assert.same({ { 0, 2, 3 }, { 0, 0, 6 } }, m:triu(1):read())
  end)

  it("scan complex numbers part by part", function()
    local sums = ctx:buffer("complex64", { { 1, 2 }, { 3, 4 } }):scan()
    assert.same({ "complex64", { 1, 2, 4, 6 } }, { sums.type, sums:cast "float":read() })
  end)

  it("add exponentials without overflow", function()
    local sums = cl.math.logaddexp(floats { 1000, -math.huge, 0 }, floats { 1000, -math.huge, NAN }):read()
    assert.near(1000 + math.log(2), sums[1], 1e-4)
    assert.same({ -math.huge, true }, { sums[2], sums[3] ~= sums[3] })
  end)

  it("order NaNs last in searchsorted", function()
    local sorted, values = floats { 1, 2, 2, NAN }, floats { 2, NAN, math.huge }
    assert.same({ 1, 3, 3 }, sorted:searchsorted(values):read())
    assert.same({ 3, 4, 3 }, sorted:searchsorted(values, { side = "right" }):read())
    assert.equal(1, sorted:searchsorted(1.5))
  end)

  it("filter rows by a mask of the leading axes", function()
    assert.same({ { 1, 2 }, { 5, 6 } }, ints { { 1, 2 }, { 3, 4 }, { 5, 6 } }:filter(ints { 1, 0, 1 }):read())
  end)

  it("scatter values that overlap the target as they were", function()
    local a = floats { 1, 2, 3 }
    assert.same({ 4, 3, 5 }, a:scatter(ints { 1, 2, 0 }, a, { op = "add" }):read())
  end)

  it("replay in a recording, and run on another queue", function()
    local a, indices, total = floats { { 1, 2 }, { 3, 4 } }, ints { 1, 1 }, ctx:zeros("float", { 2, 2 })
    local function accumulate(queue)
      local rows = a:convolve({ 1, 1 }, { queue = queue }):gather(indices, { check = false, queue = queue })
      return total:scatter(indices, rows:scan { axis = 0, queue = queue },
        { op = "add", check = false, queue = queue, event = queue ~= nil })
    end
    local replay = ctx:record(function() accumulate() end)
    replay:run()
    a:fill(1)
    replay:run()
    assert.same({ { 0, 0 }, { 12, 27 } }, total:read())
    local queue <close> = ctx:new_queue()
    select(2, accumulate(queue)):wait()
    assert.same({ { 0, 0 }, { 15, 33 } }, total:read())
  end)

  local m = ints { { 1, 2, 3 }, { 4, 5, 6 } }
  support.it_rejects({
    { "an axis out of range", { "axis 2", "{ 2, 3 }", "-2 to 1" }, function() m:sort { axis = 2 } end },
    { "a gather index out of range", { "index 3", "offset 1", "axis 1", "{ 2, 3 }" },
      function() m:gather(ints { 0, 3 }, { axis = 1 }) end },
    { "a scatter index out of range", { "index -1", "offset 1", "2 elements" },
      function() m:scatter(ints { 0, -1 }, m) end },
    { "scatter values of another shape", { "{ 2, 3 }", "{ 1, 3 }" },
      function() m:scatter(ints { 0 }, m) end },
    { "an unknown scatter op", { "'sum'", "set, add, min, max" },
      function() m:scatter(ints { 0 }, 1, { op = "sum" }) end },
    { "a scatter into an expression", { "expression", "eval" },
      function() (m + 1):scatter(ints { 0 }, 1) end },
    { "a checked scatter in a recording", { "recording", "check = false" },
      function() ctx:record(function() m:scatter(m, 1) end) end },
    { "indices of another shape", { "{ 3, 1 }", "{ 2, 3 }" },
      function() m:take_along_axis(ints { { 0 }, { 0 }, { 0 } }) end },
    { "a mask of another shape", { "{ 3, 2 }", "{ 2, 3 }" }, function() m:filter(m.T) end },
    { "sort values of another shape", { "{ 3, 2 }", "{ 2, 3 }" },
      function() m:sort { values = ctx:zeros("int", { 3, 2 }) } end },
    { "a concat of different shapes", { "{ 3, 2 }", "{ 2, 3 }", "axis 0" },
      function() cl.concat { m, m.T } end },
    { "a stack of no arrays", { "item 1", "nil" }, function() cl.stack {} end },
    { "a negative width", { "negative", "-1" }, function() m:pad { 1, -1 } end },
    { "an oversized padding", { "at most", "elements" }, function() m:pad(1 << 30) end },
    { "a wrapped empty axis", { "wrap", "{ 0, 3 }" }, function() m[":0"]:pad(1, { mode = "wrap" }) end },
    { "weights with too many axes", { "{ 1, 1, 1 }", "{ 2, 3 }" }, function() m:convolve { { { 1 } } } end },
    { "a search of a matrix", { "one axis", "{ 2, 3 }" }, function() m:searchsorted(1) end },
    { "a squeeze of a longer axis", { "axis 0", "extent 2" }, function() m:squeeze(0) end },
  }, function() assert.same({ { 1, 2, 3 }, { 4, 5, 6 } }, m:read()) end)
end)
