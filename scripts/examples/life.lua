-- Conway's Game of Life, from the five cells of the R-pentomino.   tycho life.lua [out.png]
local cl = require "tycho"

local ctx <close> = cl.context()
local side, generation_count, path = 640, 1103, arg[1] or "life.png"
local live = ctx:program([[
  kernel void live(global const uchar *current, global uchar *next) {
    size_t i = get_global_id(1) * SIDE + get_global_id(0);
    uchar neighbours = current[i - SIDE - 1] + current[i - SIDE] + current[i - SIDE + 1] + current[i - 1] +
                       current[i + 1] + current[i + SIDE - 1] + current[i + SIDE] + current[i + SIDE + 1];
    next[i] = (neighbours | current[i]) == 3;
  }
]], { define = { SIDE = side } }):kernel "live"

local a, b = ctx:buffer("uchar", side * side), ctx:buffer("uchar", side * side)
local function get_centered_box(size)
  return { origin = { (side - size) // 2, (side - size) // 2 }, region = { size, size }, pitch = side }
end
a:write({ 0, 1, 1, 1, 1, 0, 0, 1, 0 }, get_centered_box(3))

-- A recording is replayed in C. This one contains two generations, because the buffers swap roles.
local interior = { side - 2, side - 2, offset = { 1, 1 } }
local two_generations = ctx:record(function()
  live:run(interior, a, b)
  live:run(interior, b, a)
end)
two_generations:times(generation_count // 2):run()
live:run(interior, a, b)

local center = ctx:buffer("uchar", b:read(get_centered_box(160)))
center:save(path, { shape = { 160, 160 }, colormap = "viridis" })
print(("%d cells live after %d generations; wrote %s"):format(b:sum(), generation_count, path))
