local support = require "spec.support"

local ctx = support.make_context()
local program = ctx:program [[
  typedef float real;
  typedef enum { IDLE, BUSY = 5 } State;
  struct Pair { char tag; long value; };
  typedef struct {
    float3 pos; real vel[3]; uchar flags; struct Pair pair; short grid[2][2]; State state;
  } Particle;
  typedef struct { real dt; int steps; } Step;
  typedef struct { real a; int b; } SameLayout;
  typedef union { uint bits; float number; } Word;
  typedef struct __attribute__((packed)) { char a; int b; } Packed;

  kernel void advance(global Particle *particles, Step step, real bonus) {
    global Particle *p = particles + get_global_id(0);
    p->pos += (float3)(p->vel[0], p->vel[1], p->vel[2]) * step.dt * (float)step.steps + bonus;
    p->pair.value += p->pair.tag + p->flags + p->grid[1][0];
    p->state = BUSY;
  }
]]
local Particle, Step = program:type "Particle", program:type "Step"
local advance = program:kernel "advance"

local function make_particle(fields)
  local particle = { pos = { 0, 0, 0 }, vel = { 0, 0, 0 }, flags = 0, pair = { tag = 0, value = 0 } }
  particle.state = 0
  particle.grid = { { 0, 0 }, { 0, 0 } }
  for name, value in pairs(fields) do particle[name] = value end
  return particle
end

local function make_random_particle()
  local function get_small_integer() return math.random(-100, 100) end
  return make_particle {
    pos = support.make_list(3, get_small_integer), vel = support.make_list(3, get_small_integer),
      flags = math.random(0, 255),
    pair = { tag = get_small_integer(), value = math.random(-(1 << 60), 1 << 60) },
    grid = { support.make_list(2, get_small_integer), support.make_list(2, get_small_integer) },
  }
end

describe("a struct", function()
  it("is laid out by OpenCL's rules", function()
    local offsets = {}
    for _, field in ipairs(Particle.fields) do offsets[field.name] = field.offset end
    assert.same({ pos = 0, vel = 16, flags = 28, pair = 32, grid = 48, state = 56 }, offsets)
    assert.same({ 64, 16, "Particle" }, { Particle.size, Particle.align, Particle.name })
    assert.equal(16, program:type("struct Pair").size)
  end)

  it("reaches a kernel and comes back, in a buffer and by value", function()
    support.check_property(5, function()
      local list = support.make_list(4, make_random_particle)
      local particles = ctx:buffer(Particle, list)
      assert.same(list, particles:read())
      advance:run({ 4, group = 1 }, particles, { dt = 0.25, steps = 8 }, 0.5)
      for _, p in ipairs(list) do
        for axis = 1, 3 do p.pos[axis] = p.pos[axis] + p.vel[axis] * 2 + 0.5 end
        p.pair.value, p.state = p.pair.value + p.pair.tag + p.flags + p.grid[2][1], 5
      end
      assert.same(list, particles:read())
    end)
  end)

  it("takes fields by name or in order, with zero for omitted fields", function()
    local steps = ctx:buffer(Step, { { 0.5, 2 }, { steps = 3 }, {} })
    assert.same({ { dt = 0.5, steps = 2 }, { dt = 0, steps = 3 }, { dt = 0, steps = 0 } }, steps:read())
    steps:write { { steps = 1 } }
    assert.equal(string.pack("fi4", 0, 1), steps:read_bytes { count = 1 })
  end)

  it("has zero in its padding, and none when packed", function()
    local pair = ctx:buffer(program:type "struct Pair", { { -1, -1 } })
    assert.equal("\255" .. ("\0"):rep(7) .. ("\255"):rep(8), pair:read_bytes())
    local packed = ctx:buffer(program:type "Packed", { { 1, 2 }, { 3, 4 } })
    assert.equal(string.pack("<i1i4i1i4", 1, 2, 3, 4), packed:read_bytes())
    packed:fill { a = 5, b = 6 }
    assert.same({ { a = 5, b = 6 }, { a = 5, b = 6 } }, packed:read())
  end)

  it("shows every member of a union", function()
    assert.same({ { bits = 0x3f800000, number = 1 } },
      ctx:buffer(program:type "Word", { { number = 1 } }):read())
  end)

  it("works in host arrays, fills, appends and casts", function()
    local host, steps = ctx:host(Step, 2), ctx:buffer(Step, 1)
    host[2] = { dt = 2, steps = 7 }
    steps:fill { dt = 1 }
    steps:append({ steps = 4 }):append(host)
    assert.same({ dt = 2, steps = 7 }, host[2])
    assert.same({ 0x3f800000, 0, 0, 4, 0, 0, 0x40000000, 7 }, steps:cast("int"):read())
    assert.same({ { dt = 0, steps = 9 } }, ctx:buffer("int", { 0, 9 }):cast(Step):read())
  end)

  local initial_values = { make_particle { flags = 1 }, make_particle { flags = 2 },
    make_particle { flags = 3 } }
  local particles = ctx:buffer(Particle, initial_values)
  local function make_write(third) return function() particles:write { {}, {}, third } end end

  support.it_rejects({
    { "a wrong value, with its path", "[3].vel[2]", make_write { vel = { 1, "x", 3 } } },
    { "a value out of range in an inner struct", { "[3].pair.tag", "300" },
      make_write { pair = { tag = 300 } } },
    { "an unknown field", { "[3]", "mass", "flags" }, make_write { mass = 1 } },
    { "an array that is too long", "[3].vel", make_write { vel = { 1, 2, 3, 4 } } },
    { "a number for a struct", { "[3]", "Particle" }, make_write(5) },
    { "too many fields in order", "Step", function() ctx:buffer(Step, { { 1, 2, 3 } }) end },
    { "a wrong field by value", { "'step'", "steps", "0.5" },
      function() advance:run(1, particles, { steps = 0.5 }, 0) end },
    { "a buffer of another struct", { "Particle", "Step" },
      function() advance:run(1, ctx:buffer(Step, 8), {}, 0) end },
    { "a copy to another struct of the same shape", { "Step", "SameLayout" },
      function() ctx:buffer(Step, 1):copy_to(ctx:buffer(program:type "SameLayout", 1)) end },
    { "an unknown type", "Partical", function() program:type "Partical" end },
  }, function() assert.same(initial_values, particles:read()) end)
end)
