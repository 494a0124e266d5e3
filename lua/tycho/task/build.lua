-- Creates and combines tasks.
local check = require "tycho.check"
local core = require "tycho.core"
local host_reads = require "tycho.task.host_reads"
local param = require "tycho.task.param"
local run = require "tycho.task.run"

local build = {}

---@class tycho.task.Node
---@field kind "recorded"|"host"|"sequence"|"parallel"|"repeat"
---@field [integer] tycho.task.Node the child nodes
---@field fn? function
---@field count? integer the number of repetitions, or of recorded commands
---@field recording? tycho.core.Recording
---@field annotations? { read: tycho.Event[]?, launch: table[]?, host_reads: tycho.task.HostReads? }
---@field observed_params? table<tycho.Param, tycho.Argument> the results of `param:get` while recording
---@field result? any
---@field released? boolean

local Task = { __name = "tycho task", __metatable = "tycho task" }
local nodes = setmetatable({}, { __mode = "k" }) ---@type table<tycho.Task, tycho.task.Node>

---@param node tycho.task.Node
---@return tycho.Task
local function new_task(node)
  local task = setmetatable({}, Task)
  nodes[task] = node
  return task
end

---@param task any
---@param description? string
---@return tycho.task.Node
local function check_node(task, description)
  local node = nodes[task]
  if not node then
    check.raise_error("%s must be a task, got %s", description or "self", core.describe_value(task))
  end
  if node.released then check.raise_error "the task has been released" end
  return node
end

---@param root tycho.task.Node
local function release_tree(root)
  local pending = { root }
  while pending[1] do
    local node = table.remove(pending)
    if not node.released then table.move(node, 1, #node, #pending + 1, pending) end
    if node.recording then
      node.recording:release()
      node.annotations.host_reads = nil
      for _, launch in ipairs(node.annotations.launch or {}) do
        launch[1]:release()
      end
      for _, event in ipairs(node.annotations.read or {}) do
        event:release()
      end
    end
    node.released = node.released or node == root or node.recording ~= nil
  end
end

local methods = core.make_public("task:", {
  run = function(self, ...) return run.run_blocking(check_node(self), ...) end,
  start = function(self, ...) return run.start_in_background(check_node(self), ...) end,
  times = function(self, count)
    return new_task { kind = "repeat", check_node(self), count = check.expect_size(count, "the count") }
  end,
  release = function(self) release_tree(nodes[self] or check_node(self)) end,
})

---@param kind "sequence"|"parallel"
local function new_operator(kind)
  return function(a, b)
    return new_task { kind = kind, check_node(a, "an operand"), check_node(b, "an operand") }
  end
end

local operators =
  core.make_public("task ", { plus = new_operator "sequence", times = new_operator "parallel" })
Task.__add, Task.__mul = operators.plus, operators.times

function Task:__close() methods.release(self) end

function Task:__index(key)
  if key == "released" then return nodes[self].released == true end
  return methods[key]
end

function Task:__tostring()
  return string.format("tycho task (%s)", nodes[self].released and "released" or nodes[self].kind)
end

---@param fn function
---@return tycho.Task
function build.task(fn)
  check.expect_type(fn, "function", "the step")
  return new_task { kind = "host", fn = fn }
end

---@param ctx tycho.Context
---@param fn function
---@return tycho.Task
function build.record(ctx, fn)
  local private = check.expect_object(ctx, "context")
  check.expect_type(fn, "function", "what to record")
  local node, recording = { kind = "recorded", annotations = {}, observed_params = {} }, nil
  -- The protected call ensures that the context stops recording after any error, even an allocation failure.
  local ok, result = pcall(function()
    recording = core.begin_recording(ctx)
    node.recording, private.annotations = recording, node.annotations
    param.set_observer(node.observed_params, true)
    return core.call_script(fn)
  end)
  param.set_observer(node.observed_params, false)
  if recording then private.annotations = nil end
  if not (ok and recording) then
    if recording then recording:release() end
    release_tree(node)
    error(result, 0)
  end
  if not next(node.observed_params) then node.observed_params = nil end
  node.count, node.result = recording:stop(), result
  if node.annotations.host_reads then host_reads.save_contents(node.annotations.host_reads) end
  for _, launch in ipairs(node.annotations.launch or {}) do
    param.connect(launch)
  end
  return new_task(node)
end

return build
