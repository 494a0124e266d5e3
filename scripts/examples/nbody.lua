-- Simulates two galaxies that pass each other, using a buffer of structs.   tycho nbody.lua [out.png]
local cl = require "tycho"

local ctx <close> = cl.context()
local program = ctx:program_file "../../kernels/examples/nbody.cl"
local star_count, step_count, side, path = 511, 400, 600, arg[1] or "nbody.png"

local bodies = {}
local function add_galaxy(x, y, vx, vy)
  table.insert(bodies, { position = { x, y }, velocity = { vx, vy }, mass = 1 })
  for i = 1, star_count do
    local radius, c, s = 0.1 + 0.3 * i / star_count, math.cos(2.4 * i), math.sin(2.4 * i)
    local speed = radius ^ -0.5 -- the speed of a circular orbit
    local position, velocity = { x + radius * c, y + radius * s }, { vx - speed * s, vy + speed * c }
    table.insert(bodies, { position = position, velocity = velocity, mass = 1e-5 })
  end
end
add_galaxy(-1, -0.7, 0.7, 0)
add_galaxy(1, 0.7, -0.5, 0)

local Body = program:type "Body"
local current, next_state = ctx:buffer(Body, bodies), ctx:buffer(Body, #bodies)
local function compute_momentum()
  local sum = 0
  for _, body in ipairs(current:read()) do sum = sum + body.mass * body.velocity[1] end
  return sum
end

local initial_momentum, histogram = compute_momentum(), ctx:buffer("uint", side * side)
for step in cl.progress(step_count, "n-body") do
  program:kernel("advance"):run(#current, current, next_state, #current, { dt = 0.005, softening = 0.03 })
  current, next_state = next_state, current
  -- Plotting the last 12 steps draws short trails.
  if step > step_count - 12 then program:kernel("plot"):run(#current, current, histogram, side) end
end
histogram:save(path, { shape = { side, side }, colormap = "inferno", range = { 0, 3 } })
local report = "%d bodies: momentum %.3f before, %.3f after; wrote %s"
print(report:format(#current, initial_momentum, compute_momentum(), path))
