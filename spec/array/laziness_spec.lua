local cl = require "tycho"
local support = require "spec.support"

describe("an expression", function()
  local ctx = support.make_context()
  local program = ctx:program [[
    typedef struct { float4 pos; float life; int id; } Particle;
    kernel void copy(global float *out, global const float *in) {
      out[get_global_id(0)] = in[get_global_id(0)];
    }]]
  local copy = program:kernel "copy"
  local function floats(values) return ctx:buffer("float", values) end

  local function launches(work)
    local count = 0
    for _, row in ipairs(cl.profile(work).rows) do
      count = count + (row.name ~= "download" and row.calls or 0)
    end
    return count
  end

  it("runs nothing until consumed, and then one kernel", function()
    local a, b, e = floats { 1, 2, 3 }, floats { 4, 5, 6 }, nil
    assert.equal(0, launches(function() e = 2 * a + b * b - a / 4 end))
    assert.equal(1, launches(function() assert.same({ 17.75, 28.5, 41.25 }, e:read()) end))
    assert.equal(1, launches(function() assert.equal(87.5, e:sum()) end))
  end)

  it("compiles nothing for new numbers, buffers, lengths or offsets", function()
    local a = floats { 1, 2, 3, 4, 5 }
    assert.same({ 2, 4, 6, 8, 10 }, (a * 2):read())
    local builds = #cl.profile(function()
      assert.same({ 0.5, 0.75 }, (a:view(1, 2) * 0.25):read())
      assert.same({ -21 }, (floats { 7 } * -3):read())
    end).builds
    assert.equal(0, builds)
  end)

  for name, write in pairs {
    write = function(a) a:write { 7, 8, 9 } end,
    fill = function(a) a:fill(0) end,
    ["a copy"] = function(a) floats { 7, 8, 9 }:copy_to(a) end,
    ["a kernel"] = function(a) copy:run(3, a, floats { 7, 8, 9 }) end,
    ["a write to a view"] = function(a) a:view(1, 1):fill(0) end,
    assign = function(a) a:assign(a * 10) end,
    ["clear and append"] = function(a) a:clear():append { 7, 8, 9 } end,
    resize = function(a) a:resize(1):resize(3) end,
    growth = function(a) a:resize(100000):fill(0) end,
    release = function(a) a:release(); floats { 7, 8, 9 } end,
    ["a mapping"] = function(a) local m <close> = a:map(); m[1] = 7 end,
    ["a replayed task"] = function(a) local t <close> = ctx:record(function() a:fill(0) end); t:run() end,
    ["another queue"] = function(a) local q <close> = ctx:new_queue(); a:fill(0, { queue = q }) end,
  } do
    it("keeps its input's values, used or not, through " .. name, function()
      local a = floats { 1, 2, 3 }
      local e = a * 2
      write(a)
      assert.same({ 2, 4, 6 }, e:read())
      a = floats { 1, 2, 3 }
      e = a * 2
      assert.equal(12, e:sum())
      write(a)
      assert.same({ 2, 4, 6 }, e:read())
    end)
  end

  it("keeps its input's values through a change to shared host memory", function()
    local host = ctx:host("float", { 1, 2, 3 })
    local e = ctx:buffer("float", host, { share = true }) * 2
    host[1] = 7
    assert.same({ 2, 4, 6 }, e:read())
  end)

  it("keeps a part that another expression has consumed", function()
    local a = floats { 1, 2, 3 }
    local part = a * 2
    local unevaluated = part * 3
    part:eval()
    a:fill(0)
    assert.same({ 6, 12, 18 }, unevaluated:read())
  end)

  it("integrates in a loop of any length, with bounded memory and few kernels", function()
    local x, v, g = floats { 0, 0 }, floats { 0, 1 }, floats { 2, 4 }
    local before, builds = cl.stats().device_bytes, cl.stats().builds
    for _ = 1, 1000 do
      v:assign(v + 0.5 * g)
      x = x + 0.5 * v
    end
    assert.same({ 250250, 501000 }, x:read())
    assert.is_true(cl.stats().builds - builds <= 2)
    collectgarbage()
    assert.is_true(cl.stats().device_bytes - before <= 4096)
  end)

  it("grows to any depth, and shares repeated parts", function()
    local x = floats { 0, 1 }
    for _ = 1, 2000 do x = -x end
    assert.same({ 0, 1 }, x:read())
    local doubled = floats { 1, 3 }
    for _ = 1, 40 do doubled = doubled + doubled end
    assert.same({ 2 ^ 40, 3 * 2 ^ 40 }, doubled:read())
  end)

  it("assigns between overlapping views as if through a copy", function()
    local count = 70001
    local a = floats(support.make_list(count, function(i) return i end))
    a:view(1):assign(a:view(0, count - 1) * 2)
    assert.elements(support.make_list(count, function(i) return math.max(2 * i - 2, 1) end), a)
  end)

  it("spreads an array of one element over the others", function()
    local a = floats { 1, 3, 4 }
    assert.same({ 0.125, 0.375, 0.5 }, (a / a:sum { on_device = true }):read())
    assert.same({ 5, 5, 5 }, a:assign(5):read())
  end)

  it("is a kernel's argument", function()
    local out = floats(3)
    copy:run(3, out, floats { 1, 2, 3 } * 2)
    assert.same({ 2, 4, 6 }, out:read())
    copy:set_args(out, out * 2):run(3)
    assert.same({ 4, 8, 12 }, out:read())
    copy:bind { ["in"] = out * 0.5 }:run(3)
    assert.same({ 2, 4, 6 }, out:read())
  end)

  it("reads and assigns a struct's fields", function()
    local ps = ctx:buffer(program:type "Particle", support.make_list(5, function(i)
      return { pos = { i, 2 * i, 0, 1 }, life = 10 * i, id = i }
    end))
    ps:assign(ps:field "life" - ps:field "pos.y", { field = "life" })
    assert.same({ pos = { 3, 6, 0, 1 }, life = 24, id = 3 }, ps:read()[3])
    assert.raises({ "'age'", "life" }, ps.field, ps, "age")
    assert.raises({ "Particle", "field" }, function() return ps + 1 end)
  end)

  it("is recorded, and reads the buffers and parameters of each replay", function()
    local a, factor = floats { 1, 2, 3 }, cl.param(2)
    local step <close> = ctx:record(function()
      local old = a * factor
      a:fill(0)
      a:assign(old)
    end)
    assert.same({ 1, 2, 3 }, a:read())
    step:times(2):run()
    factor:set(10)
    step:run()
    assert.same({ 40, 80, 120 }, a:read())
  end)

  it("takes a queue, events to wait for, and returns an event", function()
    local queue <close> = ctx:new_queue()
    local blocking_event, a, out = ctx:user_event(), floats { 1, 2, 3 }, floats(3)
    local _, done = out:assign(a * 2, { queue = queue, after = blocking_event, event = true })
    assert.is_false(done:done())
    blocking_event:complete()
    done:wait()
    assert.same({ 2, 4, 6 }, out:read())
  end)

  it("may be empty", function()
    local none = floats(0)
    assert.same({}, (none * 2):read())
    assert.equal(0, #none:assign(none * 2))
  end)
end)
