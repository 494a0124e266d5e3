-- Implements kernel:bench, which measures the device time of one launch after a warm-up.
local check = require "tycho.check"
local cl = require "tycho"
local format = require "tycho.workbench.format"
local take_snapshot = require "tycho.workbench.snapshot"

local bench = {}

local SAMPLING_SECONDS, WARM_UP_FRACTION, MIN_RUN_COUNT, MAX_RUN_COUNT = 0.2, 0.25, 5, 1000

local Timing = { __name = "tycho timing" }

function Timing:__tostring()
  return ("%s (spread %s, %d run%s)"):format(
    format.format_duration(self.median),
    format.format_duration(self.spread),
    self.runs,
    self.runs == 1 and "" or "s"
  )
end

---@param sorted number[]
---@param fraction number
local function get_quantile(sorted, fraction)
  local position = 1 + (#sorted - 1) * fraction
  local lower_index = math.floor(position)
  return sorted[lower_index] + (position - lower_index) * (sorted[math.ceil(position)] - sorted[lower_index])
end

---@param times number[]
---@return tycho.Timing
local function summarize_times(times)
  local sorted = table.move(times, 1, #times, 1, {})
  table.sort(sorted)
  local spread = get_quantile(sorted, 0.75) - get_quantile(sorted, 0.25)
  return setmetatable({
    median = get_quantile(sorted, 0.5),
    spread = spread,
    min = sorted[1],
    max = sorted[#sorted],
    runs = #times,
    times = times,
  }, Timing)
end

---Returns the launch size `size` as a new range table, which the caller may modify.
---@param size any
---@return table
function bench.copy_range(size)
  if type(size) ~= "table" then return { check.expect_size(size, "the size") } end
  local range = {}
  for key, value in next, size do
    range[key] = value
  end
  return range
end

---@param runs any
---@return integer?
function bench.check_runs(runs)
  if runs ~= nil and check.expect_size(runs, "'runs'") == 0 then
    check.raise_error "'runs' must be at least 1"
  end
  return runs
end

---Launches `kernel` once and returns its device time, without restoring its outputs. A profile must be
---running, so that the queue records timestamps.
---@param kernel tycho.Kernel
---@param size table
---@param arguments table from table.pack
---@return number seconds
function bench.launch(kernel, size, arguments)
  local range = bench.copy_range(size)
  range.event = true
  local event <close> = kernel:run(range, table.unpack(arguments, 1, arguments.n)) --[[@as tycho.Event]]
  return event:duration()
end

---Times `launch`, restoring `snapshot` before each run. Otherwise an in-place kernel would see different
---input each time, or overflow a counter.
---@param launch fun(): number a function that the caller has already run once
---@param snapshot tycho.workbench.Snapshot
---@param runs integer?
---@param seconds number the sampling duration, if `runs` is not given
---@return tycho.Timing
function bench.measure(launch, snapshot, runs, seconds)
  local function sample_times(min_count, max_count, duration)
    local times, deadline = {}, cl.now() + duration
    while #times < min_count or #times < max_count and cl.now() < deadline do
      snapshot:restore()
      times[#times + 1] = launch()
    end
    return times
  end
  sample_times(1, runs or MAX_RUN_COUNT, seconds * WARM_UP_FRACTION)
  return summarize_times(sample_times(runs or MIN_RUN_COUNT, runs or MAX_RUN_COUNT, seconds))
end

---Waits for earlier commands, then enables queue profiling until the returned profile is closed.
---@param kernel tycho.Kernel
---@return tycho.Profile
function bench.start_timing(kernel)
  kernel.context:finish()
  return cl.profile()
end

---@param kernel tycho.Kernel
---@param size integer|tycho.BenchRange
---@param ... tycho.Argument
---@return tycho.Timing
function bench.bench(kernel, size, ...)
  check.expect_object(kernel, "kernel")
  local range, arguments = bench.copy_range(size), table.pack(...)
  local runs = bench.check_runs(range.runs)
  range.runs = nil
  local _ <close> = bench.start_timing(kernel)
  local snapshot <close> = take_snapshot(kernel, arguments)
  local function launch() return bench.launch(kernel, range, arguments) end
  launch()
  return bench.measure(launch, snapshot, runs, SAMPLING_SECONDS)
end

return bench
