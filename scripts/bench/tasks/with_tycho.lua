local cl = require "tycho"
local contender = require "contender"

local ctx <close> = cl.context()
local scramble = ctx:program_file("kernels.cl"):kernel "scramble"
local functions = {}

function functions.pipeline(chunks, count, steps, is_parallel)
  local task
  local results = {}
  for i = 1, chunks do
    local input, buffer = ctx:host("uint", count), ctx:buffer("uint", count)
    input:fill(i)
    results[i] = ctx:host("uint", count)
    local chunk = ctx:record(function()
      buffer:write(input)
      scramble:run(count, buffer, steps)
      buffer:read_async { into = results[i] }
    end)
    task = not task and chunk or is_parallel == 1 and task * chunk or task + chunk
  end
  while contender.start_next_round() do task:run() end
  for i, host in ipairs(results) do results[i] = host:read_bytes() end
  return table.concat(results)
end

local function start_slow_kernel(steps)
  local event = scramble:run({ 1, event = true }, ctx:buffer("uint", { 1 }), steps)
  ctx.queue:flush()
  return event
end

function functions.done(poll_count, steps)
  local running = 0
  while contender.start_next_round() do
    local event, start_time = start_slow_kernel(steps), cl.now()
    for _ = 1, poll_count do
      if not event:done() then running = running + 1 end
    end
    contender.report_figure(cl.now() - start_time)
    event:wait()
  end
  return ("I4"):pack(running)
end

function functions.idle_poll(poll_count)
  local idle = 0
  while contender.start_next_round() do
    for _ = 1, poll_count do
      if cl.poll() == 0 then idle = idle + 1 end
    end
  end
  return ("I4"):pack(idle)
end

function functions.longest_poll(poll_count, steps)
  local waiting = 0
  while contender.start_next_round() do
    local event, max_seconds = start_slow_kernel(steps):on_done(function() end), 0
    for _ = 1, poll_count do
      local start_time = cl.now()
      waiting = waiting + cl.poll()
      max_seconds = math.max(max_seconds, cl.now() - start_time)
    end
    contender.report_figure(max_seconds)
    event:wait()
  end
  return ("I4"):pack(waiting)
end

contender.serve_requests(functions)
