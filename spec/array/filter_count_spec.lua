local support = require "spec.support"

local ctx = support.make_context()

describe("filter with 'count'", function()
  local count = ctx:buffer("uint", 1)

  it("puts the selected elements first, and zeros or the old contents of 'into' after them", function()
    support.check_property(6, function(round)
      local length = round == 1 and 0 or math.random(round == 2 and 100000 or 50)
      local values = support.make_list(length, function() return math.random(-9, 9) end)
      local array, selected = ctx:buffer("int", values), {}
      for _, value in ipairs(values) do selected[#selected + 1] = value > 0 and value or nil end
      local function pad_selected(list)
        return support.make_list(length, function(i) return selected[i] or list[i] or 0 end)
      end
      count:fill(99)
      assert.same(pad_selected {}, array:filter(array:gt(0), { count = count }):read())
      assert.same({ #selected }, count:read())
      assert.equal(array, array:filter(array:gt(0), { count = count, into = array }))
      assert.same(pad_selected(values), array:read())
    end)
  end)

  it("writes only within views", function()
    local array, counts = ctx:buffer("int", { -1, 2, 3 }), ctx:buffer("uint", 3)
    local into = ctx:buffer("int", { 9, 9, 9, 9, 9 })
    array:filter(array:gt(0), { count = counts:view(1, 1), into = into:view(1, 3) })
    assert.same({ { 9, 2, 3, 9, 9 }, { 0, 2, 0 } }, { into:read(), counts:read() })
  end)

  it("sizes a launch on structs in a recording", function()
    local program = ctx:program [[
      typedef struct { int life, age; } Particle;
      kernel void age(global Particle *particles) {
        particles[get_global_id(0)].life--;
        particles[get_global_id(0)].age++;
      }
    ]]
    local particles = ctx:buffer(program:type "Particle", { { 1, 0 }, { 3, 0 }, { 2, 0 } })
    local living = ctx:buffer(program:type "Particle", 3)
    local task = ctx:record(function()
      particles:filter(particles:field "life":gt(0), { count = count, into = living })
      program:kernel "age":run({ count, max = 3 }, living)
      living:copy_to(particles)
      living:cast "int":fill(0)
    end)
    for _, expected_count in ipairs { 3, 2, 1 } do
      task:run()
      assert.same({ expected_count }, count:read())
    end
    assert.same({ 0, 3, 0, 0, 0, 0 }, particles:cast "int":read())
  end)

  local array = ctx:buffer("int", { 1, 2 })
  local function filter(options) return function() array:filter(array, options) end end
  support.it_rejects {
    { "a count of another type", { "one uint", "float" }, filter { count = ctx:buffer("float", 1) } },
    { "a count of two elements", { "'count'", "2 of uint" }, filter { count = ctx:buffer("uint", 2) } },
    { "'into' alone", "'count'", filter { into = array } },
    { "a short 'into'", { "'into'", "expected 2" }, filter { count = count, into = ctx:buffer("int", 1) } },
    { "'into' of another type", "buffer of int", filter { count = count, into = ctx:buffer("float", 2) } },
  }
end)
