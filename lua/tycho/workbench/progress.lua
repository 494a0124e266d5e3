-- cl.progress: a loop with a bar on the terminal.
local check = require "tycho.check"
local cl = require "tycho"
local core = require "tycho.core"

local progress = {}

local UPDATE_INTERVAL, MAX_BAR_WIDTH = 0.1, 30

-- Only the outermost loop draws a bar. The keys are weak, because a loop may be abandoned in a coroutine.
local active_bars = setmetatable({}, { __mode = "k" })

---@param seconds number
local function format_time(seconds)
  local whole_seconds = math.ceil(seconds)
  if whole_seconds < 3600 then return ("%d:%02d"):format(whole_seconds // 60, whole_seconds % 60) end
  return ("%d:%02d:%02d"):format(whole_seconds // 3600, whole_seconds // 60 % 60, whole_seconds % 60)
end

---@param label string
---@param done_count integer
---@param total_count integer
---@param seconds number the elapsed time
local function draw_bar(label, done_count, total_count, seconds)
  local width = (core.get_terminal_width() or 1) - 1
  local statistics = (" %d%% %d/%d, %s left"):format(
    math.floor(done_count / total_count * 100),
    done_count,
    total_count,
    format_time(math.min(seconds * (total_count - done_count) / done_count, 1e9))
  )
  local bar_width = math.max(math.min(width - #label - #statistics - 2, MAX_BAR_WIDTH), 0)
  local filled_width = math.floor(bar_width * done_count / total_count)
  local bar = ("#"):rep(filled_width) .. ("-"):rep(bar_width - filled_width)
  core.show_status((label .. "[" .. bar .. "]" .. statistics):sub(1, width))
end

---A script enqueues work much faster than the device runs it, so the bar waits for the device before drawing.
---It waits once per batch of iterations, sized to take about UPDATE_INTERVAL, which keeps the overhead
---negligible.
---@param label string
---@param total_count integer
---@return table bar a closable object, to be called with the number of completed iterations
local function new_bar(label, total_count)
  core.finish_queues()
  local start_time = cl.now()
  local check_time, draw_time, checked_count, next_check_count = start_time, start_time, 0, 1
  local function update_bar(_, done_count)
    if done_count == 0 or done_count < next_check_count and cl.now() - check_time < UPDATE_INTERVAL then
      return
    end
    core.finish_queues()
    local now, batch_count = cl.now(), done_count - checked_count
    next_check_count =
      done_count + math.min(batch_count * UPDATE_INTERVAL / (now - check_time), batch_count * 2)
    check_time, checked_count = now, done_count
    if now - draw_time < UPDATE_INTERVAL / 2 then return end
    draw_time = now
    draw_bar(label, done_count, total_count, now - start_time)
  end
  local function close_bar(bar)
    active_bars[bar] = nil
    if draw_time ~= start_time then core.show_status "" end
  end
  local bar = setmetatable({}, { __call = update_bar, __close = close_bar })
  active_bars[bar] = true
  return bar
end

---@param iterations integer|table
---@param label? string
function progress.progress(iterations, label)
  check.expect_type(iterations, "number or table", "the rounds")
  local list = type(iterations) == "table" and iterations or nil
  local total_count = list and #list or check.expect_size(iterations, "the count")
  label = label ~= nil and check.expect_string(label, "the label"):gsub("%c", " ") .. " " or ""
  local can_draw = core.get_terminal_width() and core.getenv "TERM" ~= "dumb" and not next(active_bars)
  local bar = can_draw and new_bar(label, total_count) or nil
  local done_count = 0
  local function next_iteration()
    if done_count >= total_count then return nil end
    if bar then bar(done_count) end
    done_count = done_count + 1
    return done_count, list and list[done_count]
  end
  return next_iteration, nil, nil, bar
end

return progress
