local cl = require "tycho"
local contender = require "contender"

local ctx <close> = cl.context()
local program = ctx:program_file "kernels.cl"
local functions = {}

-- Returns a handler. `prepare` takes a kernel and a buffer, and returns a function that runs a round.
local function time_launches(prepare)
  return function(item_count, launch_count)
    local a = ctx:buffer("uint", item_count)
    local run_round = prepare(program:kernel "advance", a, item_count, launch_count)
    while contender.start_next_round() do
      run_round()
      ctx:finish()
    end
    return a:read_bytes()
  end
end

functions.changing = time_launches(function(advance, a, item_count, launch_count)
  local b = ctx:buffer("uint", item_count)
  return function()
    for i = 1, launch_count do
      advance:run(item_count, b, a, i, i + 1)
      a, b = b, a
    end
  end
end)

local function prepare_unchanged(advance, a, item_count, launch_count)
  return function()
    for _ = 1, launch_count do advance:run(item_count, a, a, 1, 1) end
  end
end
functions.unchanged = time_launches(prepare_unchanged)

functions.bound = time_launches(function(advance, a, item_count, launch_count)
  advance:set_args(a, a, 1, 1)
  return function()
    for _ = 1, launch_count do advance:run(item_count) end
  end
end)

functions.looked_up = time_launches(function(_, a, item_count, launch_count)
  return function()
    for _ = 1, launch_count do program:kernel("advance"):run(item_count, a, a, 1, 1) end
  end
end)

local second_queue
functions.second_queue = time_launches(function(advance, a, item_count, launch_count)
  second_queue = ctx:new_queue()
  a:fill(0, { queue = second_queue })
  return prepare_unchanged(advance, a, item_count, launch_count)
end)

functions.replay = time_launches(function(advance, a, item_count, launch_count)
  local steps = ctx:record(function() advance:run(item_count, a, a, 1, 1) end):times(launch_count)
  return function() steps:run() end
end)

contender.serve_requests(functions)
