local support = require "spec.support"
local values = require "spec.support.values"

local make_sequence = support.make_sequence
local ctx = support.make_context()
local count_up = ctx:program(support.COUNT_UP_SOURCE):kernel "count_up"

describe("a view", function()
  it("of a view, to any depth, refers to a range of the root buffer", function()
    support.check_property(40, function()
      local expected = make_sequence(60)
      local root = ctx:buffer("int", expected)
      local view, start = root, 0
      for _ = 1, math.random(4) do
        local offset = math.random(0, #view // 3)
        view, start = view:view(offset, math.random(2) == 1 and #view - offset - 1 or nil), start + offset
        if math.random(3) == 1 then view = view:cast("uchar"):cast "int" end
      end
      assert.same(values.get_slice(expected, start, #view), view:read())
      view:fill(0)
      values.set_slice(expected, start, support.make_list(#view, function() return 0 end))
      assert.same(expected, root:read())
    end)
  end)

  it("reinterprets its bytes as another type", function()
    local bytes = ctx:buffer("uchar", { 9, 9, 9, 9, 0, 0, 128, 63, 9 })
    local floats = bytes:view(4, 4):cast "float"
    assert.same({ "float", { 1 } }, { floats.type, floats:read() })
    floats:fill(2)
    assert.same({ 9, 9, 9, 9, 0, 0, 0, 64, 9 }, bytes:read())
  end)

  it("is a valid kernel argument at any offset", function()
    local root = ctx:buffer("int", 300)
    count_up:run(1, root:view(100):view(28))
    count_up:run(1, root:cast("float"):cast "int")
    count_up:run(1, root:view(32))
    assert.same({ 1, 1, 1 }, { root:read()[1], root:read()[33], root:read()[129] })
  end)

  it("may be released while its kernel runs, between commands on its buffer", function()
    local root = ctx:buffer("int", 1024)
    for round = 1, 2100 do
      local view <close> = root:view(128 * (round % 7 + 1), 1 + round % 3)
      count_up:run(1, view)
      root:fill(round, { count = 1 })
      if round % 8 == 0 then assert.same({ round }, root:read { count = 1 }) end
    end
    assert.same({ 300 }, root:read { offset = 128 * 7, count = 1 })
  end)

  it("keeps its buffer alive, is released with it, and does not release it", function()
    local view = ctx:buffer("int", { 1, 2 }):view(1)
    collectgarbage()
    assert.same({ 2 }, view:read())
    local root = ctx:buffer("int", { 1, 2 })
    root:view(0):release()
    view = root:view(1)
    assert.same({ 2 }, view:read())
    root:release()
    assert.raises("released", function() view:read() end)
  end)

  local root = ctx:buffer("short", { 1, 2, 3 })
  support.it_rejects({
    { "a range past the end", { "buffer:view", "3" }, function() root:view(2, 2) end },
    { "a range past the end of a view", "2", function() root:view(0, 2):view(0, 3) end },
    { "a negative offset", "-1", function() root:view(-1) end },
    { "a cast that leaves a remainder", { "buffer:cast", "6", "int" }, function() root:cast "int" end },
    { "a misaligned cast", { "buffer:cast", "multiple of 4" }, function() root:view(1):cast "int" end },
    { "an append", "view", function() root:view(0):append(1) end },
  }, function() assert.same({ 1, 2, 3 }, root:read()) end)
end)

describe("a growing buffer", function()
  it("keeps its contents through any sequence of appends, resizes and writes", function()
    support.check_property(25, function()
      local expected, buffer = {}, ctx:buffer("int", 0)
      local function append(data) values.set_slice(expected, #expected, data) end
      local operations = {
        function(n) buffer:append(n) append { n } end,
        function(n) buffer:append(make_sequence(n)) append(make_sequence(n)) end,
        function(n) buffer:append(string.pack("i4", n)):append(ctx:host("int", { 7 })) append { n, 7 } end,
        function(n) buffer:resize(n) expected =
          support.make_list(n, function(i) return expected[i] or 0 end) end,
        function(n) assert.is_true(buffer:reserve(n * 4).capacity >= n * 4) end,
        function() buffer:clear() expected = {} end,
        function(n) if #expected > 0 then buffer:write({ n },
          { offset = #expected - 1 }) expected[#expected] = n end end,
        function() if #expected > 0 then count_up:run(1, buffer) expected[1] = expected[1] + 1 end end,
        function() assert.same(expected, buffer:read()) end,
      }
      for _ = 1, 40 do
        support.pick_random(operations)(math.random(0, 300))
        assert.equal(#expected, #buffer)
      end
      assert.same(expected, buffer:read())
    end)
  end)

  it("is reallocated only a few times in many appends, and keeps its capacity when cleared", function()
    local buffer, reallocation_count = ctx:buffer("int", 0), 0
    for value = 1, 100000 do
      local capacity = buffer.capacity
      if buffer:append(value).capacity ~= capacity then reallocation_count = reallocation_count + 1 end
    end
    assert.is_true(reallocation_count <= 30, reallocation_count)
    assert.elements(make_sequence(100000), buffer)
    assert.is_true(buffer:clear().capacity >= 100000)
  end)

  it("appends one vector or many", function()
    local buffer = ctx:buffer("int2", 0):append({ 1, 2 }):append({ { 3, 4 } }):append { 5, 6, 7, 8 }
    assert.same({ { 1, 2 }, { 3, 4 }, { 5, 6 }, { 7, 8 } }, buffer:read())
  end)

  it("stays valid in bound kernels, views and recordings after a reallocation", function()
    local buffer = ctx:buffer("int", 130)
    local view = buffer:view(128, 1)
    local root_kernel = count_up.program:kernel("count_up"):set_args(buffer)
    local view_kernel = count_up.program:kernel("count_up"):set_args(view)
    local task = ctx:record(function() count_up:run(1, view) end)
    for round = 1, 3 do
      root_kernel:run(1)
      view_kernel:run(1)
      task:run()
      buffer:resize(buffer.capacity * 4)
      assert.same({ round, 2 * round }, { buffer:read({ count = 1 })[1], view:read()[1] })
    end
  end)

  it("makes a view past its new end an error, until it has grown again", function()
    local buffer = ctx:buffer("int", make_sequence(200))
    local view = buffer:view(128, 2)
    buffer:resize(129)
    assert.raises("view", function() view:read() end)
    assert.raises("view", function() count_up:run(1, view) end)
    buffer:resize(130)
    assert.same({ 129, 0 }, view:read())
  end)

  local buffer = ctx:buffer("int", { 1, 2 })
  support.it_rejects({
    { "a size past the device's limit", "buffer:resize", function() buffer:resize(1 << 45) end },
    { "a capacity that overflows", "buffer:reserve", function() buffer:reserve(math.maxinteger) end },
    { "a negative size", "-1", function() buffer:resize(-1) end },
    { "a list with one bad value", { "buffer:append", "[2]" }, function() buffer:append { 3, "x" } end },
    { "a bad value", { "buffer:append", "0.5" }, function() buffer:append(0.5) end },
  }, function() assert.same({ 1, 2 }, buffer:read()) end)
end)
