-- Simulates heat diffusion from the centre of a cube, with a 3D stencil.   tycho heat.lua [out.png]
local cl = require "tycho"

local side, step_count, rate, heat, path = 97, 400, 0.125, 1000, arg[1] or "heat.png"

local ctx <close> = cl.context()
local program = ctx:program_file("../../kernels/examples/heat.cl", { define = { SIDE = side } })
local diffuse = program:kernel "diffuse"

local plane_size, cell_count = side * side, side * side * side
local current, next_state = ctx:buffer("float", cell_count), ctx:buffer("float", cell_count)
current:write({ heat }, { offset = cell_count // 2 })

local interior = { side - 2, side - 2, side - 2, offset = { 1, 1, 1 } }
for _ in cl.progress(step_count, "heat") do
  diffuse:run(interior, current, next_state, rate)
  current, next_state = next_state, current
end
current:view(side // 2 * plane_size, plane_size):save(path, { shape = { side, side }, colormap = "inferno" })

-- Heat spreads like a random walk: far from the boundary, the variance of x is 2 * rate * step_count.
local x = ctx:range("int", cell_count) % side - side // 2
local total, variance = current:sum(), (current * x * x):sum() / heat
print(("after %d steps: total heat %.1f, variance %.1f; wrote %s"):format(step_count, total, variance, path))
