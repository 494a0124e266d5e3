---Scans along an axis, with any operation. kernels/scan/axis.cl explains the algorithm.
local core = require "tycho.core"
local jobs = require "tycho.array.job"
local tunings = require "tycho.array.tuning"
local types = require "tycho.array.types"

local CPU_BLOCK_WIDTH = 512 -- BLOCK_WIDTH in kernels/scan/axis.cl.
local MIN_GPU_CHUNK_LENGTH, MAX_GPU_CHUNK_LENGTH = 16, 256
local COALESCED_WIDTH = 16 -- With at least this many columns, a GPU's accesses to a chunk are coalesced.

---Divides a scan of the shape (outer, extent, inner) into tasks.
---@param tuning tycho.Tuning
---@return integer chunk_length
---@return integer task_count
---@return integer span The number of tasks for one group.
local function plan_tasks(tuning, outer, extent, inner)
  local is_cpu, divide_up = tuning.group_size == 1, tunings.divide_up
  local line_count = outer * divide_up(inner, is_cpu and CPU_BLOCK_WIDTH or 1)
  local _, group_count = tunings.partition(tuning, "gather", outer * extent * inner)
  local chunk_length
  if is_cpu then
    -- Several chunks need a second pass, which pays only if it at least doubles the number of busy cores.
    local core_count = math.min(group_count, tuning.compute_unit_count)
    chunk_length =
      2 * line_count < core_count and divide_up(extent, divide_up(core_count, line_count)) or extent
  else
    local chunk_count = divide_up(tuning.target_group_count * tuning.group_size, line_count)
    chunk_length = math.max(MIN_GPU_CHUNK_LENGTH,
      inner < COALESCED_WIDTH and 0 or math.min(divide_up(extent, chunk_count), MAX_GPU_CHUNK_LENGTH))
  end
  chunk_length = math.max(chunk_length, 2)
  local task_count = line_count * divide_up(extent, chunk_length)
  return chunk_length, task_count, is_cpu and divide_up(task_count, group_count) or tuning.group_size
end

---@class tycho.AxisScan
---@field source tycho.Buffer
---@field out tycho.Buffer Either `source`, or disjoint from it.
---@field operation string
---@field is_exclusive boolean
---@field outer integer
---@field extent integer
---@field inner integer

---@param job tycho.Job
---@param request tycho.AxisScan
return function(job, request)
  local source, out, outer, operation = request.source, request.out, request.outer, request.operation
  local traits = types[core.split_type(out.type)]
  local inner = request.inner * jobs.count_scalar_slots(out)
  jobs.check_index_range(outer * request.extent * inner)
  -- Overflow is defined for unsigned types.
  local is_wrapping = not traits.is_float and (operation == "add" or operation == "mul")
  local total_type = is_wrapping and traits.unsigned_type or traits.storage_type
  local specialization = { "scan_axis", operation, (core.split_type(source.type)), total_type }

  ---Scans the elements or, with `states`, the totals of a lower level's chunks.
  local function scan_level(extent, states)
    local chunk_length, task_count, span = plan_tasks(job.tuning, outer, extent, inner)
    local function launch(kernel, ...)
      job:launch(specialization, kernel, tunings.divide_up(task_count, span), nil, extent, inner,
        chunk_length,
        task_count, span, ...)
    end
    local chunk_count, carries = tunings.divide_up(extent, chunk_length), out -- One chunk reads no carries.
    if chunk_count > 1 then
      carries = job:new_temporary(total_type, 2 * outer * chunk_count * inner)
      if states then
        launch("array_total_states", states, carries)
      else
        launch("array_total_chunks", source, source.offset, carries)
      end
      scan_level(chunk_count, carries)
    end
    if states then return launch("array_scan_states", states, carries) end
    launch("array_scan_chunks", source, source.offset, out, out.offset, request.is_exclusive, carries)
  end
  scan_level(request.extent)
end
