-- Blurs an image file, or a test pattern, with a 2D filter.   tycho blur.lua [in.png [out.png [passes]]]
local cl = require "tycho"

local ctx <close> = cl.context()
local program = ctx:program_file "../../kernels/examples/blur.cl"
local path, pass_count = arg[2] or "blur.png", tonumber(arg[3]) or 16

local source = arg[1] and ctx:load_image(arg[1], { format = "rgba32f" })
  or ctx:image { width = 384, height = 256 }
local size = { source.width, source.height }
if not arg[1] then program:kernel("pattern"):run(size, source) end

local target = ctx:image { width = source.width, height = source.height }
local sampler = ctx:sampler { address = "clamp_to_edge" }
for _ = 1, pass_count do
  program:kernel("blur"):run(size, source, target, sampler)
  source, target = target, source
end

source:save(path)
print(("blurred %d x %d pixels in %d passes; wrote %s"):format(size[1], size[2], pass_count, path))
