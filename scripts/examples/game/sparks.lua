-- Sparks follow the mouse. Steer them into the ring, which moves after it has caught enough of them.
local game = ...
local cl = require "tycho"

local SPARK_COUNT, SPARKS_PER_LEVEL, RELOAD_INTERVAL = 100000, 50000, 0.25

local ctx = cl.default()
local world = { cursor = { 0, 0 }, goal = { game.width / 2, game.height / 4 }, goal_radius = 24, dt = 0 }
local status, build_error, pending_seconds = "building sparks.cl", nil, 0

local function sleep(seconds)
  local deadline = cl.now() + seconds
  repeat coroutine.yield() until cl.now() >= deadline
end

-- Awaits a background build. After a failure, the error stays on the screen until a build succeeds.
local function await_build(start)
  local ok, result = pcall(function() return start():await() end)
  build_error = not ok and result or nil
  return ok and result
end

local function play(program)
  local move, draw_sparks = program:kernel "move", program:kernel "draw_sparks"
  local draw_goal = program:kernel "draw_goal"
  local sparks, score = ctx:buffer(program:type "Spark", SPARK_COUNT), ctx:buffer("uint", 1)
  local Vertex, back_index, level = program:type "Vertex", 2, 1

  local function step()
    local vertices <close> = game.vertex_buffers[back_index]:cast(Vertex)
    move:run(SPARK_COUNT, sparks, world, score)
    draw_sparks:run(SPARK_COUNT, sparks, vertices)
    draw_goal:run({ #vertices - SPARK_COUNT, offset = SPARK_COUNT }, world, vertices)
  end

  while true do
    world.dt, pending_seconds = math.min(pending_seconds, 1 / 20), 0
    -- An edit may compile but change a signature, so that a launch fails.
    local ok, launch_error = pcall(step)
    -- The read follows the launches, so the swap has nothing left to wait for.
    local caught_count = score:read_async():await()[1]
    back_index = game.swap_buffers()
    if caught_count >= level * SPARKS_PER_LEVEL then
      level = level + 1
      world.goal = { math.random(100, game.width - 100), math.random(100, game.height - 100) }
    end
    status = ok and ("%d sparks   level %d   score %d"):format(#sparks, level, caught_count) or launch_error
    if pending_seconds == 0 then coroutine.yield() end
  end
end

cl.spawn(function()
  local options = { define = { WIDTH = game.width, HEIGHT = game.height }, fast_math = true }
  local program
  repeat
    program = await_build(function() return ctx:program_file_async("sparks.cl", options) end)
  until program or sleep(RELOAD_INTERVAL)
  cl.spawn(play, program)
  while true do
    sleep(RELOAD_INTERVAL)
    await_build(function() return program:reload_async() end)
  end
end)

return function(seconds, x, y)
  pending_seconds, world.cursor[1], world.cursor[2] = pending_seconds + seconds, x, y
  game.caption(build_error and status .. "\n\n" .. build_error or status)
end
