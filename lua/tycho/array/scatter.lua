---Combines values into the rows that an array of indices selects. kernels/index/scatter_cpu.cl and
---kernels/index/scatter_gpu.cl explain the algorithms.
local check = require "tycho.check"
local core = require "tycho.core"
local indexing = require "tycho.array.indices"
local jobs = require "tycho.array.job"
local shapes = require "tycho.array.shapes"
local tunings = require "tycho.array.tuning"
local types = require "tycho.array.types"

local native = core.array
local scatter = {}

local OPTIONS = jobs.declare_options { axis = "number", check = "boolean", op = "string" }
local OPERATIONS = { "set", "add", "min", "max" }
local CACHE_LINE_SCALARS = 64 -- Tables that are a multiple of this apart share no cache line.
local MAX_TABLE_SCALARS = 1 << 17
local CHUNK_LENGTH = 16

---@class tycho.ScatterState
---@field target tycho.Buffer
---@field indices tycho.Buffer From `indexing.validate`.
---@field values tycho.Buffer
---@field value_stride integer
---@field extent integer The number of rows of the target.
---@field width integer The number of scalars in a row.
---@field scalar string
---@field operation string

---@param job tycho.Job
---@param state tycho.ScatterState
local function scatter_on_cpu(job, state)
  local tuning, count, extent, width = job.tuning, #state.indices, state.extent, state.width
  local total_type =
    state.operation == "add" and state.scalar == "float" and tuning.widest_float or state.scalar
  local specialization = { "scatter_cpu", state.operation, state.scalar, total_type }
  local _, useful_group_count = tunings.partition(tuning, "histogram", count * width)
  local group_count = math.min(useful_group_count, tuning.compute_unit_count)
  local table_stride = tunings.divide_up((extent + 1) * width, CACHE_LINE_SCALARS) * CACHE_LINE_SCALARS
  if state.operation == "set" or table_stride > MAX_TABLE_SCALARS or 2 * group_count * extent > count then
    local rows_per_group = tunings.divide_up(extent, group_count)
    return job:launch(specialization, "array_scatter_owned", tunings.divide_up(extent, rows_per_group), nil,
      state.target, state.target.offset, state.indices, state.values, state.values.offset, state.value_stride,
      width, extent, count, rows_per_group)
  end
  local tables = job:new_temporary(total_type, group_count * table_stride)
  job:launch(specialization, "array_scatter_tables", group_count, nil, tables, table_stride, state.indices,
    state.values, state.values.offset, state.value_stride, width, count, tunings.divide_up(count,
      group_count))
  local span, merge_group_count = tunings.partition(tuning, "gather", extent * width)
  job:launch(specialization, "array_scatter_merge", merge_group_count, nil, state.target, state.target.offset,
    tables, table_stride,
    group_count, extent * width, span)
end

---@param job tycho.Job
---@param state tycho.ScatterState
local function scatter_on_gpu(job, state)
  local extent, width, values, value_stride = state.extent, state.width, state.values, state.value_stride
  local key_type = jobs.choose_index_type(extent)
  local specialization = { "scatter_gpu", state.operation, state.scalar, key_type }
  local keys, order = job:materialize(state.indices, key_type), job:new_range(#state.indices)
  keys:sort(job:extend_command { values = order })
  local is_permuted = true
  repeat
    local chunk_count = tunings.divide_up(#keys, CHUNK_LENGTH)
    local task_count, has_carries = chunk_count * width, chunk_count > 1 and state.operation ~= "set"
    jobs.check_index_range(task_count)
    local carry_keys = has_carries and job:new_temporary(key_type, chunk_count) or keys
    local carries = has_carries and job:new_temporary(state.scalar, task_count) or keys
    local span = job.tuning.group_size
    job:launch(specialization, "array_scatter_sorted", tunings.divide_up(task_count, span), nil, state.target,
      state.target.offset,
      keys, is_permuted, order, values, values.offset, value_stride, width, extent, #keys, CHUNK_LENGTH,
      carry_keys, carries, task_count, span)
    keys, values, value_stride, is_permuted = carry_keys, carries, width, false
  until not has_carries
end

---Returns the scalar type in which `operation` combines the elements of `target` with those of `values`.
---@param target tycho.Buffer
---@param values tycho.Buffer
---@param operation string
---@return string
local function choose_scalar(target, values, operation)
  if operation == "set" then return (jobs.find_unit({ target, values }, 8)) end
  local traits = types[core.split_type(target.type)]
  -- Overflow is defined for unsigned types.
  return operation == "add" and not traits.is_float and traits.unsigned_type or traits.storage_type
end

---Scatters along axis 0 of a buffer that kernels may write.
---@param job tycho.Job
---@param target tycho.Buffer
---@param indices tycho.Buffer
---@param values tycho.Buffer One row, or one for each index.
---@param operation string
local function scatter_rows(job, target, indices, values, operation)
  if native.find_overlap(values, target) then values = job:copy(values) end
  local scalar, extent = choose_scalar(target, values, operation), target.shape[1]
  local width = target.bytes // extent // (types[scalar].bits // 8)
  local algorithm = job.tuning.group_size == 1 and scatter_on_cpu or scatter_on_gpu
  algorithm(job, {
    target = target,
    indices = indices,
    values = values,
    value_stride = #values * extent == #target and 0 or width,
    extent = extent,
    width = width,
    scalar = scalar,
    operation = operation,
  })
end

---@param target tycho.Array
---@param operation string
local function check_operation(target, operation)
  jobs.check_choice(operation, OPERATIONS, "op")
  local scalar, _, is_complex = core.split_type(target.type)
  local is_defined = operation == "set"
    or scalar and not (operation == "add" and scalar == "bool" or operation ~= "add" and is_complex)
  if not is_defined then
    check.raise_error("op '%s' is not defined for %s elements", operation, target.type)
  end
end

---Returns `values` as a buffer of the target's type, with the axes of the indices first. If `values` is the
---same for every index, the buffer has one row.
---@param job tycho.Job
---@param target tycho.Array
---@param values any
---@param axis integer
---@param index_shape integer[]
---@return tycho.Buffer
local function arrange_values(job, target, values, axis, index_shape)
  local target_shape = target.shape
  if not check.is_array(values) then
    local element = job:new_temporary(target, 1)
    element[type(values) == "table" and "fill" or "assign"](element, values, job.command)
    values = element
  end
  if #values == 1 then values = values:reshape {} end
  local shape = shapes.splice(target_shape, axis, 1, index_shape)
  if not shapes.are_equal(shapes.broadcast(values.shape, shape) or { -1 }, shape) then
    check.raise_error("the values have the shape %s, which does not broadcast to %s",
      check.format_shape(values.shape),
      check.format_shape(shape))
  end
  if values.ndim < #target_shape - axis then
    values = values:broadcast_to(shapes.splice(target_shape, axis, 1, {}))
  else
    values = shapes.move_axes(values:broadcast_to(shape), axis, 0, #index_shape)
  end
  local has_target_type = values.type == target.type
    and native.get_element_size(values) == native.get_element_size(target)
  if has_target_type then return job:materialize(values) end
  return (job:new_temporary(target, values.shape):assign(values, job.command))
end

function scatter.scatter(target, indices, values, options)
  local job <close> = jobs.begin(native.get_context(target), options, OPTIONS)
  jobs.check_writable(target, "the target")
  indexing.check_indices(job, indices)
  local axis, operation = shapes.check_axis(job.options.axis or 0, target.shape), job.options.op or "set"
  check_operation(target, operation)
  values = arrange_values(job, target, values, axis, indices.shape)
  if #indices == 0 then return job:finish(target) end
  local valid = indexing.validate(job, indices, target.shape, axis)
  if #target == 0 then return job:finish(target) end
  local rows = shapes.move_axes(target, axis, 0)
  if operation ~= "set" and core.split_type(target.type) == "half" then
    local widened = job:materialize(rows, "float")
    scatter_rows(job, widened, valid, job:materialize(values, "float"), operation)
    rows:assign(widened, job.command)
  else
    job:update(rows, true, function(buffer) scatter_rows(job, buffer, valid, values, operation) end)
  end
  return job:finish(target)
end

return scatter
