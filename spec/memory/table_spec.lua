local cl = require "tycho"
local support = require "spec.support"

local ctx = support.make_context()
local program = ctx:program [[
  typedef struct { int id; float mass; int2 cell; int history[3]; } Body;
  kernel void get_mass(global float *out, Body body) { out[get_global_id(0)] = body.mass; }
]]
local Body, get_mass = program:type "Body", program:kernel "get_mass"

local function make_proxy(list)
  return setmetatable({ items = list }, {
    __index = function(self, index) return self.items[index] end,
    __len = function(self) return #self.items end,
  })
end
local function inherit(defaults, own_fields) return setmetatable(own_fields or {}, { __index = defaults }) end
local function new_ints() return ctx:buffer("int", 4) end

describe("a key that a list would drop", function()
  support.it_rejects {
    { "0 in data", "index 0", function() ctx:buffer("int", { [0] = 10, 11, 12 }) end },
    { "0 alone", "index 0", function() ctx:host("int", { [0] = 10 }) end },
    { "0 in flat vectors", "index 0", function() ctx:buffer("int2", { [0] = 1, 2, 3, 4 }) end },
    { "0 in a vector", { "[1]", "index 0" }, function() ctx:buffer("int2", { { [0] = 1, 2, 3 } }) end },
    { "0 in an array", { "history", "index 0" },
      function() ctx:buffer(Body, { { history = { [0] = 1 } } }) end },
    { "a name in an array", "'x'", function() ctx:buffer(Body, { { history = { x = 1 } } }) end },
    { "one after a hole", "index 9", function() new_ints():write { 1, 2, [9] = 3 } end },
    { "a name in a pattern", "'offset'", function() new_ints():fill { 1, offset = 2 } end },
    { "0 in a region", "index 0", function() new_ints():read { region = { [0] = 2, 2 } } end },
    { "0 in a size", "0", function() get_mass:run({ [0] = 2, 1 }, ctx:buffer("float", 2), {}) end },
    { "0 in 'after'", "index 0",
      function() new_ints():fill(0, { after = { [0] = ctx.queue:marker() } }) end },
    { "a name in events", "'timeout'", function() cl.wait { ctx.queue:marker(), timeout = 1 } end },
  }

  it("is found in a list of any length, filled in any order", function()
    support.check_property(300, function()
      local near_power_of_two = (1 << math.random(6, 11)) + math.random(-3, 90)
      local length = support.pick_random { math.random(200), math.random(3000), near_power_of_two }
      local list, step = {}, support.pick_random { 1, -1 }
      local key = support.pick_random { 0, -1, 1.5, "name", true, 4 * length + 7 }
      local key_index = support.pick_random { 1, length, math.random(length) }
      for i = step == 1 and 1 or length, step == 1 and length or 1, step do
        list[i] = i
        if i == key_index then list[key] = 1 end
      end
      assert.raises("data", ctx.host, ctx, "int", list)
      list[key] = nil
      local host <close> = ctx:host("int", list)
      assert.same(list, host:read())
    end)
  end)

  it("is found in the last vector of a long list", function()
    local vectors = support.make_list(2000, function() return { 1, 2 } end)
    vectors[2000] = { [0] = 1, 2, 3 }
    assert.raises({ "[2000]", "index 0" }, ctx.host, ctx, "int2", vectors)
  end)

  it("does not include the n of table.pack", function()
    assert.same({ 1, 2 }, ctx:buffer("int", table.pack(1, 2)):read())
  end)
end)

describe("__index and __len", function()
  it("supply a struct's fields, which its own fields override", function()
    local defaults = { id = 1, mass = 2.5, cell = make_proxy { 3, 4 }, history = inherit { 5, 6 } }
    local function compute(_, name) return name == "mass" and 0.5 or nil end
    local bodies = ctx:buffer(Body, { inherit(defaults), inherit(defaults, { 7, mass = 8 }) })
    bodies:append(inherit(compute))
    assert.same({
      { id = 1, mass = 2.5, cell = { 3, 4 }, history = { 5, 6, 0 } },
      { id = 7, mass = 8, cell = { 3, 4 }, history = { 5, 6, 0 } },
      { id = 0, mass = 0.5, cell = { 0, 0 }, history = { 0, 0, 0 } },
    }, bodies:read())
    local out = ctx:buffer("float", 2)
    get_mass:run(inherit({ offset = 1 }, { 1 }), out, inherit(defaults))
    assert.same({ 0, 2.5 }, out:read())
  end)

  it("supply elements", function()
    assert.same({ 1, 2, 3 }, ctx:buffer("int", make_proxy { 1, 2, 3 }):read())
    assert.same({ { 1, 2 } }, ctx:host("int2", make_proxy { make_proxy { 1, 2 } }):read())
    assert.equal(9, ctx:buffer(Body, 0):append(make_proxy { { id = 9 } }):read()[1].id)
  end)

  it("supply options, to functions in C and in Lua", function()
    local x = ctx:buffer("int", { 1, 2, 3 })
    assert.same({ 2 }, x:read(inherit({ offset = 1, count = 2 }, { count = 1 })))
    local host = ctx:host("int", 3)
    assert.equal(host, x:read(inherit { into = host }))
    assert.same({}, cl.devices(inherit { name = "no device has this name" }))
  end)

  it("cannot release or resize what the call is using", function()
    local x = ctx:buffer(Body, 1)
    for _, call in ipairs { x.release, x.clear, function() ctx:release() end } do
      local body = inherit(function() call(x) end)
      assert.raises({ "[1].id", "__index" }, x.write, x, { body })
    end
    assert.equal(1, #x:read())
    assert.is_true(collectgarbage "isrunning")
  end)

  support.it_rejects {
    { "that raise", "broken", function() new_ints():fill(0, inherit(function() error "broken" end)) end },
    { "with no length", "__len", function() ctx:buffer("int", inherit { 1, 2 }) end },
  }
end)

describe("a numeric string", function()
  support.it_rejects {
    { "for a buffer", "tonumber", function() ctx:buffer("float", "1024") end },
    { "of another length", "tonumber", function() ctx:buffer("float", "100\r\n") end },
    { "for a host array", "tonumber", function() ctx:host("uchar", "16") end },
    { "for fill", "tonumber", function() ctx:buffer("float", 2):fill "0.25" end },
    { "for a host array's fill", "tonumber", function() ctx:host("float", 2):fill "1e-3" end },
    { "for append", "tonumber", function() new_ints():append "-123" end },
  }

  it("is bytes to write, and in a file", function()
    local x, host, path = ctx:buffer("uchar", 2), ctx:host("uchar",
      2), support.make_directory() .. "/digits.npy"
    x:write "12"
    host:write "12"
    x:save(path)
    for _, array in ipairs { x, host, (ctx:load_buffer(path)) } do assert.equal("12", array:read_bytes()) end
  end)
end)
