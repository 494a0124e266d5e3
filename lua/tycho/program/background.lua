-- Runs a build in a coroutine that each poll resumes. The coroutine yields instead of waiting for the driver,
-- and when source analysis has used up its time slice.
local core = require "tycho.core"

local background = {}

local TIME_SLICE_SECONDS = 0.001

-- The queue of builds. Only the first job runs, so that a frame's cost does not grow with the number of
-- builds.
local jobs = {} ---@type { thread: thread, event: tycho.Event, location: string, scope: tycho.Scope? }[]
-- These identify the watcher that resumes the first job.
local watcher_slot, watcher_serial = 0, 0

-- A released event counts as complete, so a watcher on this one runs at the next poll.
local COMPLETED_EVENT = core.new_task_event()
COMPLETED_EVENT:release()

---@return boolean
function background.is_current() return jobs[1] ~= nil and jobs[1].thread == coroutine.running() end

---In a background build, yields until `work` is complete. Elsewhere, returns immediately.
---@param work tycho.Event|tycho.core.Build
function background.await(work)
  if not background.is_current() then return end
  -- Yields at least once, so that a build never completes inside the call that starts it.
  repeat coroutine.yield(work) until work:done()
end

---Ends the time slice of a background build. Does nothing in a blocking build.
function background.yield_time_slice()
  if background.is_current() then coroutine.yield() end
end

local run_time_slice

---The watcher belongs to no scope, since it serves the jobs of all scopes.
---@param work tycho.Event|tycho.core.Build
local function schedule_time_slice(work)
  watcher_slot, watcher_serial = core.call_in_scope(nil, core.add_watcher, work, run_time_slice)
end

function run_time_slice()
  while jobs[1] and jobs[1].scope and jobs[1].scope.released do
    coroutine.close(table.remove(jobs, 1).thread)
  end
  local job = jobs[1]
  if not job then return end
  core.limit_time_slice(job.thread, TIME_SLICE_SECONDS)
  local ok, result = core.call_in_scope(job.scope, coroutine.resume, job.thread)
  if coroutine.status(job.thread) ~= "dead" then return schedule_time_slice(result or COMPLETED_EVENT) end
  if not ok then result = select(2, coroutine.close(job.thread)) end
  table.remove(jobs, 1)
  if jobs[1] then schedule_time_slice(COMPLETED_EVENT) end
  core.resolve_task_event(job.event, ok, ok and { result, n = 1 } or job.location .. tostring(result))
end

---Runs a time slice of the first job, unless its resumption is already scheduled. It is not scheduled if the
---job is new, or if scheduling failed for lack of memory.
function background.resume()
  if not jobs[1] or core.has_watcher(watcher_slot, watcher_serial) then return end
  if core.is_precompiling() then return schedule_time_slice(COMPLETED_EVENT) end -- a build may run a kernel
  local status = coroutine.status(jobs[1].thread)
  if status == "suspended" or status == "dead" then run_time_slice() end
end

---@param prefix string error messages name the call as `prefix .. name`
---@param name string
---@param work fun(): any
---@return tycho.Event
function background.start(prefix, name, work)
  local _, script, line = core.get_caller()
  local job = {
    thread = coroutine.create(core.make_public(prefix, { [name] = work }, true)[name]),
    event = core.new_task_event(),
    scope = core.get_scope(),
    location = line and line > 0 and ("%s:%d: "):format(script, line) or "",
  }
  jobs[#jobs + 1] = job
  background.resume()
  return job.event
end

return background
