local cl = require "tycho"
local contender = require "contender"

local ctx <close> = cl.context()
local program = ctx:program_file "kernels.cl"

local function run_scale(launch_count, width, height, depth)
  local size, count = { width, height, depth }, width * (height or 1) * (depth or 1)
  local kernel = program:kernel(("scale_%dd"):format(#size))
  local input <close> = ctx:buffer("uint", count)
  local output <close> = ctx:buffer("uint", count)
  input:fill(7)
  ctx:finish()
  while contender.start_next_round() do
    for _ = 1, launch_count do kernel:run(size, output, input, width, height or 1, depth or 1) end
    ctx:finish()
  end
  return output:read_bytes()
end

contender.serve_requests { scale = run_scale }
