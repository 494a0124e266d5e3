-- Runs a task. Each branch is a coroutine that submits to one of several queues. Recorded steps are ordered
-- on the device, so the host waits only before a host step and at the end.
local core = require "tycho.core"
local host_reads = require "tycho.task.host_reads"
local param = require "tycho.task.param"

local run = {}

local MAX_QUEUE_COUNT = 16
-- A background branch has at most two batches of this many commands in flight, so that no submission blocks.
local BATCH_SIZE = 1024

---@class tycho.task.Job
---@field is_background boolean
---@field ready table<integer, tycho.task.Branch> a FIFO of branches to resume, `ready_first` to `ready_last`
---@field ready_first integer
---@field ready_last integer
---@field queue_branch_counts table<integer, integer> the number of branches on each queue, excluding the root
---@field marker_count integer

---@class tycho.task.Marker
---@field event tycho.Event
---@field queue tycho.Queue
---@field sequence_number integer increases in the order of submission

---@class tycho.task.Branch
---@field job tycho.task.Job
---@field queue_index integer
---@field thread thread
---@field dependencies tycho.task.Marker[] what the next step waits for, at most one marker per queue
---@field queue? tycho.Queue the queue with commands that `dependencies` does not cover yet
---@field submitted_count integer the number of commands since the last batch
---@field batch_event? tycho.Event the marker at the end of the last batch
---@field on_end? fun(ok: boolean, result: any)

-- The metatable of a read's result that is not fetched until a host step or the caller needs it.
local DeferredRead = {}
-- A branch yields this sentinel and the list of its children, to wait until they have all ended.
local JOIN_REQUEST = {}
-- A branch's dependency list is replaced, never modified, so branches can share this empty one.
local NO_DEPENDENCIES = {}

---@param ctx tycho.Context
---@param queue_index integer
---@return tycho.Queue
local function get_branch_queue(ctx, queue_index)
  if queue_index == 1 then return ctx.queue end
  local private = core.get_private(ctx)
  private.branch_queues = private.branch_queues or {}
  private.branch_queues[queue_index] =
    private.branch_queues[queue_index] or core.mark_internal(ctx:new_queue())
  return private.branch_queues[queue_index]
end

---Assigns a new branch to the queue with the fewest branches, and returns that queue's index.
---@param job tycho.task.Job
---@return integer
local function acquire_queue_index(job)
  local counts, best_index, best_count = job.queue_branch_counts, 1, math.huge
  for queue_index = 1, MAX_QUEUE_COUNT do
    local count = (counts[queue_index] or 0) + (queue_index == 1 and 1 or 0)
    if count < best_count then best_index, best_count = queue_index, count end
    if count == 0 then break end
  end
  counts[best_index] = (counts[best_index] or 0) + 1
  return best_index
end

---@param branch tycho.task.Branch
local function mark_ready(branch)
  local job = branch.job
  job.ready[job.ready_last + 1] = branch
  job.ready_last = job.ready_last + 1
end

---@param branch tycho.task.Branch
---@return tycho.task.Marker[] dependencies markers that cover all of the branch's commands
local function enqueue_marker(branch)
  local job, queue = branch.job, branch.queue
  if queue then
    job.marker_count = job.marker_count + 1
    local marker =
      { event = core.mark_internal(queue:marker()), queue = queue, sequence_number = job.marker_count }
    branch.dependencies, branch.queue = { marker }, nil
  end
  return branch.dependencies
end

---Adds the markers of `other` to `dependencies`. Queues are in-order, so only each queue's latest marker is
---kept.
---@param dependencies tycho.task.Marker[]
---@param other tycho.task.Marker[]
local function merge_dependencies(dependencies, other)
  for _, marker in ipairs(other) do
    local index = 1
    while dependencies[index] and dependencies[index].queue ~= marker.queue do index = index + 1 end
    if not dependencies[index] or dependencies[index].sequence_number < marker.sequence_number then
      dependencies[index] = marker
    end
  end
end

---Waits for all dependencies of `branch`, and then raises the first failure among them.
---@param branch tycho.task.Branch
local function await_dependencies(branch)
  local dependencies, failure = enqueue_marker(branch), nil
  branch.dependencies = NO_DEPENDENCIES
  for _, marker in ipairs(dependencies) do
    local ok, err = pcall(marker.event.await, marker.event)
    failure = failure or not ok and err
  end
  if failure then error(failure, 0) end
end

---@param values table from table.pack
---@return any ...
local function resolve_results(values)
  for i = 1, values.n do
    if rawequal(getmetatable(values[i]), DeferredRead) then
      values[i] = core.get_event_result(values[i].event)
    end
  end
  return table.unpack(values, 1, values.n)
end

---@param branch tycho.task.Branch
---@param ctx tycho.Context
---@return tycho.Queue queue a queue whose next commands run after the branch's earlier steps
local function prepare_queue(branch, ctx)
  local queue = get_branch_queue(ctx, branch.queue_index)
  if branch.queue == queue then return queue end
  if enqueue_marker(branch)[1] then
    local events = {}
    for i, marker in ipairs(branch.dependencies) do
      events[i] = marker.event
      if marker.event.context ~= ctx then await_dependencies(branch) end
    end
    if branch.dependencies[1] then queue:barrier { after = events }:release() end
  end
  branch.dependencies, branch.queue = NO_DEPENDENCIES, queue
  return queue
end

---@param node tycho.task.Node
---@param branch tycho.task.Branch
---@param repeat_count integer
---@return table
local function replay_recording(node, branch, repeat_count)
  local recording, command_count =
    assert(node.recording),
    math.max(node.count, 1)
  if node.observed_params then param.check_observed(node.observed_params) end
  local queue = prepare_queue(branch, recording.context)
  local reads, read = node.annotations.read, nil
  local max_batch_count =
    branch.job.is_background and math.max(BATCH_SIZE // command_count, 1) or repeat_count
  -- One replay may write host array elements that the next replay depends on, so the host reads are checked
  -- before each replay.
  local observed_reads = node.annotations.host_reads
  if observed_reads then max_batch_count = 1 end
  while repeat_count > 0 do
    local batch_count = math.min(repeat_count, max_batch_count)
    if observed_reads then host_reads.check_unchanged(observed_reads) end
    read = recording:run(queue, batch_count, batch_count == repeat_count and reads and reads[#reads] or nil)
    repeat_count, branch.submitted_count =
      repeat_count - batch_count, branch.submitted_count + batch_count * command_count
    if branch.job.is_background and branch.submitted_count >= BATCH_SIZE then
      local previous = branch.batch_event
      branch.batch_event, branch.submitted_count = core.mark_internal(queue:marker()), 0
      if previous then previous:await() end
    end
  end
  return { n = 1, read and setmetatable({ event = read }, DeferredRead) or node.result }
end

---Returns the operands of a chain such as a + b + c, in order.
---@param root tycho.task.Node
---@return tycho.task.Node[]
local function flatten_operands(root)
  local operands, pending = {}, { root }
  while pending[1] do
    local node = table.remove(pending)
    if node.kind == root.kind and not node.released then
      pending[#pending + 1], pending[#pending + 2] = node[2], node[1]
    else
      operands[#operands + 1] = node
    end
  end
  return operands
end

---By node kind, a function that takes the previous step's packed results, and returns the node's packed
---results.
---@type table<string, fun(node: tycho.task.Node, branch: tycho.task.Branch, values: table): table>
local step_runners = {}

local function run_node(node, branch, values)
  if node.released then core.raise_error("CL_INVALID_VALUE", "a part of the task has been released") end
  core.check_interrupt() -- the hook for Ctrl-C reaches only the main coroutine
  return step_runners[node.kind](node, branch, values)
end

---The coroutine inherits the script's debug hook, since it runs the script's host steps.
---@param job tycho.task.Job
---@param queue_index integer
---@param body fun(branch: tycho.task.Branch): table
---@param on_end fun(ok: boolean, result: any)
---@return tycho.task.Branch
local function new_branch(job, queue_index, body, on_end)
  local branch = { job = job, queue_index = queue_index, dependencies = NO_DEPENDENCIES, submitted_count = 0,
    on_end = on_end }
  branch.thread = core.call_script(coroutine.create, function() return body(branch) end)
  return branch
end

function step_runners.recorded(node, branch) return replay_recording(node, branch, 1) end

function step_runners.host(node, branch, values)
  await_dependencies(branch)
  return table.pack(node.fn(resolve_results(values)))
end

function step_runners.sequence(node, branch, values)
  for _, operand in ipairs(flatten_operands(node)) do
    values = run_node(operand, branch, values)
  end
  return values
end

step_runners["repeat"] = function(node, branch, values)
  local operand = node[1]
  if operand.recording and not operand.released and node.count > 0 then
    return replay_recording(operand, branch, node.count)
  end
  for _ = 1, node.count do
    values = run_node(operand, branch, values)
  end
  return values
end

function step_runners.parallel(node, branch, values)
  local job, operands, initial_dependencies = branch.job, flatten_operands(node), enqueue_marker(branch)
  local results, joined_dependencies, pending_count, failure = { n = #operands }, {}, #operands, nil
  local children = {}
  for i, operand in ipairs(operands) do
    local queue_index, child = i == 1 and branch.queue_index or acquire_queue_index(job), nil
    local function run_operand(self) return run_node(operand, self, values) end
    child = new_branch(job, queue_index, run_operand, function(ok, result)
      if ok then
        results[i] = result[1]
      else
        failure = failure or { result }
      end
      local is_enqueued, dependencies = pcall(enqueue_marker, child)
      if is_enqueued then
        merge_dependencies(joined_dependencies, dependencies)
      else
        failure = failure or { dependencies }
      end
      if i > 1 then job.queue_branch_counts[queue_index] = job.queue_branch_counts[queue_index] - 1 end
      pending_count = pending_count - 1
      if pending_count == 0 then mark_ready(branch) end
    end)
    child.dependencies, children[i] = initial_dependencies, child
  end
  coroutine.yield(JOIN_REQUEST, children)
  branch.dependencies = joined_dependencies
  if failure then error(failure[1], 0) end
  return results
end

---Resumes branches until each has ended or waits for an event. Resumes never nest, so a task may have any
---depth.
---@param job tycho.task.Job
local function resume_ready_branches(job)
  while job.ready_first <= job.ready_last do
    local branch = job.ready[job.ready_first]
    job.ready[job.ready_first], job.ready_first = nil, job.ready_first + 1
    local ok, result, children = core.call_script(coroutine.resume, branch.thread)
    if not ok then result = select(2, core.call_script(coroutine.close, branch.thread)) end
    if coroutine.status(branch.thread) == "dead" then
      branch.on_end(ok, result)
    elseif rawequal(result, JOIN_REQUEST) then
      for _, child in ipairs(children) do mark_ready(child) end
    else
      core.add_watcher(result, function()
        mark_ready(branch)
        resume_ready_branches(job)
      end, branch.thread)
    end
  end
end

---@param node tycho.task.Node
---@param is_background boolean
---@param values table
---@return tycho.Event
local function start_job(node, is_background, values)
  local event, job = core.new_task_event(), {
    is_background = is_background, ready = {}, ready_first = 1, ready_last = 1,
    queue_branch_counts = {}, marker_count = 0,
  }
  job.ready[1] = new_branch(job, 1, function(branch)
    local ok, result = pcall(run_node, node, branch, values)
    local is_complete, failure = pcall(await_dependencies, branch)
    if not (ok and is_complete) then error(ok and failure or result, 0) end
    return table.pack(resolve_results(result))
  end, function(ok, result) core.resolve_task_event(event, ok, result) end)
  resume_ready_branches(job)
  return event
end

---@param node tycho.task.Node
---@param ... any
---@return tycho.Event
function run.start_in_background(node, ...) return start_job(node, true, table.pack(...)) end

---@param node tycho.task.Node
---@param ... any
---@return any ...
function run.run_blocking(node, ...)
  local event <close> = start_job(node, false, table.pack(...))
  return event:wait()
end

return run
