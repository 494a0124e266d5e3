-- Contexts and inputs for the array specs.
local busted = require "busted"
local small_tuning = require "spec.array.small_tuning"
local support = require "spec.support"

local fixtures = {}

function fixtures.make_context(device_class, changes)
  local ctx = support.make_context()
  small_tuning.apply(ctx, device_class, changes)
  return ctx
end

-- Runs block(ctx, device_class) as a describe block with the small tuning of each device class.
function fixtures.describe_each_tuning(block)
  for _, device_class in ipairs { "cpu", "gpu" } do
    busted.describe("with the " .. device_class .. " tuning",
      function() block(fixtures.make_context(device_class), device_class) end)
  end
end

-- These lengths are near the boundaries of vectors, steps, spans and tiles.
fixtures.LENGTHS = { 1, 2, 3, 15, 16, 17, 255, 256, 257, 1023, 1025, 4099, 20011 }

-- Returns a view of `values` at an odd offset, and a function that asserts that the elements around the view
-- are unchanged.
function fixtures.make_unaligned_view(ctx, type, values)
  local parent = ctx:buffer(type, #values + 6)
  parent:fill(77)
  local view = parent:view(3, #values)
  view:write(values)
  return view, function()
    require "luassert".same({ 77, 77, 77 }, parent:read { count = 3 })
    require "luassert".same({ 77, 77, 77 }, parent:read { offset = #values + 3 })
  end
end

function fixtures.make_random_integers(count, low, high)
  return support.make_list(count, function() return math.random(low, high) end)
end

function fixtures.round_to_float(x) return (("f"):unpack(("f"):pack(x))) end

return fixtures
