---@meta

---An event signals the completion of a command, of a background task or of work that the script defines. Releasing or
---collecting an event never blocks.
---
---When a user event fails, the commands that wait for it are skipped, as are commands that read the output of a
---skipped command. The next wait that depends on a skipped command raises the failure.
---@class tycho.Event: tycho.Object
---@field context? tycho.Context
---@field status "queued"|"submitted"|"running"|"complete"|"failed"
---@field times? table<"queued"|"submitted"|"started"|"ended", number> Device times in seconds, after a profiled command ends.
local Event = {}

---Flushes the queue, and returns whether the event has completed or failed. Never blocks.
---@return boolean
function Event:done() end

---Blocks, runs the callbacks that are ready, and returns the result or raises the failure.
---@return any
function Event:wait() end

---In a coroutine, yields the event at each resume until it is done, then returns its result. Blocks outside a
---coroutine, as `wait` does.
---@return any result
function Event:await() end

---Calls `fn(result)` or `fn(nil, err)` when the event is done, from `cl.poll` or an explicit wait.
---@param fn fun(result: any, err: string?)
---@return tycho.Event self
function Event:on_done(fn) end

---Drops the callbacks that `on_done` added and that have not run. In a scope, it drops only that scope's. The device
---work still runs, and coroutines that await the event still resume.
function Event:cancel() end

---Blocks, and returns the seconds that the command took on the device. Needs a profiling queue.
---@return number
function Event:duration() end

---Completes a user event.
---@param result? any
function Event:complete(result) end

---Fails a user event.
---@param message? string
function Event:fail(message) end

---Work that can be run repeatedly. `a + b` runs two tasks in sequence, and `a * b` runs them in parallel on separate
---queues. When a step fails, the steps that depend on it are skipped, parallel branches finish, and the error is
---raised once at the end.
---@class tycho.Task
---@operator add(tycho.Task): tycho.Task
---@operator mul(tycho.Task): tycho.Task
local Task = {}

---Runs the task. Blocks until it is done.
---@param ... any Arguments for the first step, if it is a host step.
---@return any ... The last step's result.
function Task:run(...) end

---Starts the task in the background, where `cl.poll` and waits advance it.
---@param ... any Arguments for the first step, if it is a host step.
---@return tycho.Event
function Task:start(...) end

---Returns a task that runs this one `count` times.
---@param count integer
---@return tycho.Task
function Task:times(count) end

---Frees a recording, and its references to kernels and memory. On a combined task, frees all its recordings.
function Task:release() end

---@class tycho.Param
local Param = {}

---Changes the argument in every recording that uses it. If any recording rejects `value`, none is changed. This call
---cannot be recorded.
---@param value tycho.Argument
function Param:set(value) end

---Returns the current value. If a recorded function calls this, its runs raise an error while the value differs.
---@return tycho.Argument
function Param:get() end

---@class tycho.ProfileRow
---@field name string A kernel's name, or `"upload"`, `"download"`, `"copy"`, `"fill"` or `"map"`.
---@field kind "kernel"|"transfer"
---@field calls integer
---@field seconds number Time on the device.
---@field share number The fraction of all device time, from 0 to 1.
---@field bytes integer

---The result of `cl.profile`. `tostring` returns the table that `tycho --profile` prints.
---@class tycho.Profile
---@field rows tycho.ProfileRow[] Longest first; filled when the profile stops.
---@field builds { name: string, seconds: number }[]
local Profile = {}

---Blocks until queued work is done, and ends the profile.
---@return tycho.Profile self
function Profile:stop() end

---Writes a timeline for each queue in the Chrome trace format, which Perfetto opens. Blocks to stop the
---profile, if it is running. Raises if the file exists and is not an earlier trace.
---@param path string
function Profile:save_trace(path) end
