-- Runs each array kernel once, with the small tuning of the device class in the first argument, on few enough
-- elements for a simulator.
local cl = require "tycho"
local small_tuning = require "spec.array.small_tuning"

local ctx <close> = cl.context()
small_tuning.apply(ctx, ..., { max_unscanned_totals = 1 })

local COUNT = 1061 -- a prime that spans three scan tiles

local function check(name, expected, actual)
  if expected ~= actual then error(("%s: expected %s, got %s"):format(name, expected, actual)) end
end

local function last(buffer) return buffer:read { offset = #buffer - 1 }[1] end

-- A permutation of 0 to COUNT - 1, in a view that starts at an odd offset and extends to the end of its
-- buffer.
local values = {}
for i = 1, COUNT do values[i] = i * 400 % COUNT end
local a = ctx:buffer("int", COUNT + 1):view(1)
a:write(values)
local total, floats = COUNT * (COUNT - 1) // 2, a:to "float":eval()

check("sum", total, floats:sum())
check("argmin", COUNT - 1, a:argmin())
for _, shape in ipairs { { 530, 2 }, { 20, 53 } } do
  local matrix = floats:view(0, COUNT - 1):reshape(shape)
  for axis = 0, 1 do
    check("sum along an axis", total, matrix:sum { axis = axis, queue = ctx.queue }:sum())
  end
end
check("scan", total, last(a:scan()))
check("scan in 32 bits", total, last(a:scan { into = ctx:buffer("int", COUNT) }))
check("scan in place", total, last(floats:scan { into = floats }))
check("filter", 500, #a:filter(a:lt(500)))
check("gather", values[1], last(a:gather(a)))
check("histogram", 100, last(a:histogram(4, -300.5, 99.5)))
check("random", 0x6627e8d5, ctx:random("uint", 131, { seed = 0 }):read()[1])
local payload = ctx:buffer("int", values)
a:sort { values = payload }
for i, value in ipairs(payload:read()) do check("sort", i - 1, value) end
print(ctx.device.name)
