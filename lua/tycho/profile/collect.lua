-- Collects profiles. Profiles may nest or overlap; the core records samples while at least one is running.
local check = require "tycho.check"
local cl = require "tycho"
local compile = require "tycho.program.compile"
local core = require "tycho.core"
local report = require "tycho.profile.report"

local collect = {}

---@class tycho.profile.Sample
---@field name string
---@field kind "kernel"|"transfer"
---@field bytes integer
---@field queue integer
---@field start number seconds since the profile began
---@field seconds number
---@field device integer
---@field start_delay? number seconds from submission to start, for a kernel variant's first launch

---@class tycho.profile.State
---@field first_sample_index integer
---@field start_time number
---@field samples tycho.profile.Sample[]
---@field builds { name: string, seconds: number, start: number }[]

-- If a first launch starts more than this many seconds after the device became idle, the delay counts as
-- compile time.
local MIN_COMPILE_SECONDS = 0.01

local Profile = { __name = "tycho profile" }
local states = setmetatable({}, { __mode = "k" }) ---@type table<tycho.Profile, tycho.profile.State>
local running_states = setmetatable({}, { __mode = "k" }) ---@type table<tycho.Profile, tycho.profile.State>

---@param profile any
---@return tycho.profile.State
local function get_state(profile)
  return states[profile]
    or check.raise_error("self must be a profile, got %s; call methods with ':'",
      core.describe_value(profile))
end

---Reads the core's samples into `state`. Each device clock has its own epoch. A command is enqueued just
---before the host reads its own clock, so the minimum difference between the two times best estimates the
---offset.
---@param state tycho.profile.State
local function read_samples(state)
  local samples, device_clocks, sample_clocks, seen_variants = state.samples, {}, {}, {}
  for i = state.first_sample_index, core.count_samples() do
    local name, is_kernel, bytes, queue, issue_time, queued, started, ended, device, submitted, variant =
      core.get_sample(i)
    if name then
      device_clocks[device] = device_clocks[device] or { ticks = queued, seconds = math.huge }
      local clock = device_clocks[device]
      clock.seconds = math.min(clock.seconds, issue_time - state.start_time - (queued - clock.ticks) * 1e-9)
      samples[#samples + 1] = {
        name = name,
        kind = is_kernel and "kernel" or "transfer",
        bytes = bytes,
        queue = queue,
        start = (started - clock.ticks) * 1e-9,
        seconds = (ended - started) * 1e-9,
        device = device,
        start_delay = variant and not seen_variants[variant] and (started - submitted) * 1e-9 or nil,
      }
      if variant then seen_variants[variant] = true end
      sample_clocks[#samples] = clock
    end
  end
  for i, sample in ipairs(samples) do sample.start = math.max(sample.start + sample_clocks[i].seconds, 0) end
end

---Adds a build to the profile for each launch at which the driver compiled a kernel.
---@param state tycho.profile.State
local function add_launch_builds(state)
  local samples_by_end_time = {}
  for i, sample in ipairs(state.samples) do samples_by_end_time[i] = sample end
  table.sort(samples_by_end_time, function(a, b) return a.start + a.seconds < b.start + b.seconds end)
  local idle_since = {}
  for _, sample in ipairs(samples_by_end_time) do
    local seconds = math.min(sample.start_delay or 0, sample.start - (idle_since[sample.device] or 0))
    if seconds >= MIN_COMPILE_SECONDS then
      local name = sample.name .. " (first launch)"
      table.insert(state.builds, { name = name, seconds = seconds, start = sample.start - seconds })
    end
    idle_since[sample.device] = sample.start + sample.seconds
  end
end

---@param profile tycho.Profile
---@param end_sampling function called if no other profile is running
local function unregister_profile(profile, end_sampling)
  running_states[profile] = nil
  if next(running_states) then return end
  compile.on_build = nil
  end_sampling()
end

---@param profile tycho.Profile
local function stop_profile(profile)
  local state = get_state(profile)
  if not running_states[profile] then return profile end
  local ok, err = pcall(read_samples, state)
  unregister_profile(profile, core.stop_profile)
  if not ok then error(err, 0) end
  add_launch_builds(state)
  profile.rows = report.aggregate_rows(state.samples)
  return profile
end

local methods = core.make_public("profile:", {
  stop = stop_profile,
  save_trace = function(profile, path)
    local state = get_state(profile)
    if not require("tycho.file.overwrite").may_write_trace(check.expect_string(path, "the path")) then
      check.raise_error("'%s' exists and is not a trace; remove it, or choose another path", path)
    end
    core.write_file(path, report.format_trace(states[stop_profile(profile)].samples, state.builds))
  end,
})
Profile.__index = methods

function Profile:__close() methods.stop(self) end

function Profile:__gc()
  if running_states[self] then unregister_profile(self, core.abandon_profile) end
end

function Profile:__tostring()
  return running_states[self] and "tycho profile (running)"
    or core.call_isolated(report.format_table, self.rows, self.builds)
end

---@param fn? function
---@return tycho.Profile
function collect.profile(fn)
  if fn ~= nil then check.expect_type(fn, "function", "what to profile") end
  local state = { first_sample_index = 1, start_time = 0, samples = {}, builds = {} }
  local profile = setmetatable({ rows = {}, builds = state.builds }, Profile)
  -- The profile is registered before sampling starts; otherwise the finalizer of an unreachable profile could
  -- stop the sampling.
  states[profile], running_states[profile] = state, state
  core.start_profile()
  state.first_sample_index, state.start_time = core.count_samples() + 1, cl.now()
  function compile.on_build(name, seconds)
    for _, running_state in pairs(running_states) do
      table.insert(
        running_state.builds,
        { name = name, seconds = seconds, start = math.max(cl.now() - seconds - running_state.start_time, 0) }
      )
    end
  end
  if fn then
    local _ <close> = profile
    fn()
  end
  return profile
end

return collect
