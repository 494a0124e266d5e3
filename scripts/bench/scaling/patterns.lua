-- Patterns of use whose cost must be linear in `count`. Each returns a buffer that holds the int `count`.
-- spec/os/scaling_spec.lua counts their operations, and with_tycho.lua times them.
local cl = require "tycho"

local ctx = cl.context()
local increment = ctx:program("kernel void increment(global int *x) { x[0]++; }"):kernel "increment"
local patterns = {}

local function make_list(count, make)
  local list = {}
  for i = 1, count do list[i] = make(i) end
  return list
end

local function record_increment(total)
  return ctx:record(function() increment:run(1, total) end)
end

local function join_in_parallel(task, count)
  local joined = task
  for _ = 2, count do joined = joined * task end
  return joined
end

local function update_rows(rows)
  for i = 1, #rows - 1 do rows:view(i, 1):assign(rows:view(i - 1, 1) + 1) end
  return rows:view(#rows - 1)
end

-- Simulates a large heap, where collections are rare, so that consumed expressions stay registered as readers
-- of the buffer.
function patterns.row_updates_without_collection(count)
  collectgarbage "stop"
  local last_row = update_rows(ctx:buffer("int", count + 1))
  collectgarbage "restart"
  return last_row
end

function patterns.one_callback_per_poll(count)
  local total = ctx:buffer("int", 1)
  local function add_one() increment:run(1, total) end
  local events = make_list(count, function() return ctx:user_event():on_done(add_one) end)
  for _, event in ipairs(events) do
    event:complete()
    cl.poll()
  end
  return total
end

function patterns.recorded_row_updates(count)
  local rows = ctx:buffer("int", count + 1)
  collectgarbage "stop"
  local task <close> = ctx:record(function() return update_rows(rows) end)
  collectgarbage "restart"
  return task:run()
end

function patterns.live_expressions_on_views(count)
  local rows = ctx:buffer("int", count)
  for i, expression in ipairs(make_list(count, function(i) return rows:view(i - 1, 1) + i end)) do
    rows:view(i - 1, 1):assign(expression)
  end
  return rows:view(count - 1)
end

function patterns.user_events(count)
  local total = ctx:buffer("int", 1)
  local events = make_list(count, function() return ctx:user_event() end)
  for i, event in ipairs(events) do total:fill(i, { after = event }) end
  for _, event in ipairs(events) do event:complete() end
  return total
end

function patterns.failed_user_events(count)
  local total = ctx:buffer("int", 1)
  local buffers = make_list(count, function()
    local buffer, event = ctx:buffer("int", 1), ctx:user_event()
    event:fail "cancelled"
    buffer:fill(1, { after = event })
    return buffer
  end)
  for _, buffer in ipairs(buffers) do
    if not pcall(buffer.read, buffer) then increment:run(1, total) end
  end
  return total
end

function patterns.launches_behind_one_user_event(count)
  local total, event = ctx:buffer("int", 1), ctx:user_event()
  total:fill(0, { after = event })
  for _ = 1, count do increment:run(1, total) end
  event:complete()
  return total
end

function patterns.long_recording(count)
  local total = ctx:buffer("int", 1)
  local task <close> = ctx:record(function()
    for _ = 1, count do increment:run(1, total) end
  end)
  task:run()
  return total
end

function patterns.many_recordings(count)
  local total = ctx:buffer("int", 1)
  for _, task in ipairs(make_list(count, function() return record_increment(total) end)) do
    task:run()
    task:release()
  end
  return total
end

function patterns.parallel_groups_in_sequence(count)
  local total = ctx:buffer("int", 1)
  local group = join_in_parallel(record_increment(total), count // 2)
  local task <close> = group + group
  task:run()
  return total
end

function patterns.parallel_host_steps(count)
  local total = ctx:buffer("int", 1)
  join_in_parallel(cl.task(function() increment:run(1, total) end), count):run()
  return total
end

function patterns.many_queues(count)
  local total = ctx:buffer("int", 1)
  for _, queue in ipairs(make_list(count, function() return ctx:new_queue() end)) do
    increment:run({ 1, queue = queue }, total)
    queue:release()
  end
  ctx:finish()
  return total
end

return patterns
