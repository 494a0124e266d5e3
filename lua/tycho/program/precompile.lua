-- Builds the programs that a function needs. A build cannot suspend the function, which calls it through C.
-- So the first missing program ends the call, is built in the background, and the function is called again.
local background = require "tycho.program.background"
local check = require "tycho.check"
local cl = require "tycho"
local core = require "tycho.core"
local version = require "tycho.program.version"

local precompile = {}

-- This ends a function that needs another source at each call.
local MAX_BUILD_COUNT = 1000

---@class tycho.program.Precompilation
---@field fn function
---@field arguments table from table.pack
---@field event tycho.Event
---@field builds table<string, { build: tycho.core.Build, state: tycho.program.State }> by their inputs
---@field build_count integer
---@field missing? { ctx: tycho.Context, inputs: tycho.program.BuildInputs, key: string }

local current_job ---@type tycho.program.Precompilation?

---@param value any build inputs, or a part of them
---@return string text equal for equal values
local function serialize(value)
  if type(value) ~= "table" then return ("%q"):format(tostring(value)) end
  local fields = {}
  for key, item in next, value do fields[#fields + 1] = serialize(key) .. "=" .. serialize(item) end
  table.sort(fields)
  return "{" .. table.concat(fields, ",") .. "}"
end

---Returns the program for `inputs`, or ends the function that is being precompiled if it is not built yet.
---@param ctx tycho.Context
---@param inputs tycho.program.BuildInputs
---@return tycho.Program
function precompile.find_program(ctx, inputs)
  local job = assert(current_job)
  local key = ("%p"):format(ctx) .. core.compute_hash(serialize(inputs))
  local found = job.builds[key]
  if found then return core.new_program(found.build, found.state) end
  job.missing = job.missing or { ctx = ctx, inputs = inputs, key = key }
  return core.raise_error("CL_INVALID_PROGRAM_EXECUTABLE", "cl.precompile_async has yet to build the program")
end

---@param job tycho.program.Precompilation
---@param ok boolean
---@param failure? any
local function finish_job(job, ok, failure)
  for _, entry in next, job.builds do entry.build:release() end
  core.resolve_task_event(job.event, ok, ok and { true, n = 1 } or failure)
end

local call_function

---@param job tycho.program.Precompilation
local function start_missing_build(job)
  local missing = assert(job.missing)
  job.missing, job.build_count = nil, job.build_count + 1
  if job.build_count > MAX_BUILD_COUNT then
    check.raise_error("the function needs more than %d programs; does its source differ at each call?",
      MAX_BUILD_COUNT)
  elseif missing.ctx.released then
    check.raise_error "the function builds for a context that it creates; create the context beforehand"
  end
  local building = background.start("cl.", "precompile_async", function()
    local build, state = version.build(missing.ctx, missing.inputs)
    job.builds[missing.key] = { build = build, state = state }
  end)
  core.add_watcher(building, function()
    local ok, failure = pcall(core.get_event_result, building)
    building:release()
    if ok then call_function(job) else finish_job(job, false, failure) end
  end)
end

---@param job tycho.program.Precompilation
function call_function(job)
  local ok, failure = core.call_without_commands(function()
    current_job = job
    local scope <close> = cl.new_scope()
    core.call_script(scope.run, scope, job.fn, table.unpack(job.arguments, 1, job.arguments.n))
  end)
  current_job = nil
  if job.missing then
    ok, failure = pcall(start_missing_build, job)
    if ok then return end
  end
  finish_job(job, ok, failure)
end

---@param fn function
---@param ... any
---@return tycho.Event
function precompile.precompile_async(fn, ...)
  check.expect_type(fn, "function", "the function to precompile")
  local job = { fn = fn, arguments = table.pack(...), event = core.new_task_event(), builds = {},
    build_count = 0 }
  core.add_watcher(nil, call_function, job)
  return job.event
end

return precompile
