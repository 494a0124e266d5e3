---Divides a reduction among work-groups, and launches the kernels in kernels/reduce.
local tunings = require "tycho.array.tuning"
local types = require "tycho.array.types"

local divide_up, max, min = tunings.divide_up, math.max, math.min

-- The maximum number of 64-bit words in a ScalarAccumulator of kernels/reduce/accumulator.cl.
local PARTIAL_WORD_COUNT = 2
-- A member of a team takes at least this many vectors, which is one unrolled block.
local MIN_MEMBER_STEP_COUNT = 4
-- The number of work-items whose vectors make up 128 bytes of floats, which a GPU loads in one transaction.
local COALESCED_ITEM_COUNT = 8
-- The number of adjacent strips that a GPU's group takes, unless the columns are short.
local GROUP_STRIP_COUNT = 32

---@class tycho.Reduction
---@field kind string
---@field total_type string The scalar type of the accumulator.
---@field result_type string The scalar type of the result.
---@field operation? string
---@field initial_value? number

---The arrangement of a reduction's axes, from src/array/reduction_layout.c.
---@class tycho.ReductionLayout
---@field values tycho.Expression The operand, with its outer kept, reduced and inner kept axes in that order.
---@field method "rows"|"columns"|"interleaved"|"packed"
---@field prefers_loop boolean Whether a sum, minimum or maximum should be a loop in its consumer.
---@field operand tycho.Expression The operand with its original axes.
---@field keepdims? boolean
---@field outer_rank integer
---@field reduced_rank integer
---@field inner_rank integer
---@field outer_count integer
---@field reduced_count integer
---@field inner_count integer In scalars, so it includes the components of vector elements.
---@field shape integer[] The shape of the result.
---@field stored_shape? integer[] The shape that the kernels store, if its axes are in another order.
---@field stored_axes? integer[] The transpose that restores the order.

---Returns the number of adjacent strips that a work-item reduces together. A CPU prefetches only long runs.
---@param tuning tycho.Tuning
local function get_tile_strip_count(tuning) return tuning.group_size == 1 and 64 or 1 end

---@param tuning tycho.Tuning
---@param template string
---@param reduction tycho.Reduction
---@return tycho.Specialization
local function specialize(tuning, template, reduction)
  return { "reduce", template, get_tile_strip_count(tuning), reduction.kind, reduction.total_type,
    types[reduction.result_type].storage_type, reduction.operation }
end

---Returns the smallest power of two that is at least `count`, or `limit`, a power of two, if that is smaller.
---@param count integer
---@param limit integer
local function round_up_to_power_of_two(count, limit)
  local power = 1
  while power < count and power < limit do power = power * 2 end
  return power
end

---Combines `partial_count` arrays of `result_count` scalars. With no arrays, this stores the identity.
---@param job tycho.Job
---@param reduction tycho.Reduction
---@param out tycho.Buffer
---@param partials tycho.Buffer
---@param partial_count integer
---@param result_count integer
local function launch_partials(job, reduction, out, partials, partial_count, result_count)
  local tuning = job.tuning
  local team_size = round_up_to_power_of_two(partial_count // MIN_MEMBER_STEP_COUNT, tuning.group_size)
  local span = tuning.group_size // team_size * tuning.vector_width * get_tile_strip_count(tuning)
  job:launch(specialize(tuning, "partials", reduction), "array_reduce_partials",
    divide_up(result_count, span), nil, out, out.offset, reduction.initial_value or 0, partials,
    partial_count, result_count, span, team_size)
end

---@param job tycho.Job
---@param layout tycho.ReductionLayout
---@param reduction tycho.Reduction
---@param out tycho.Buffer
local function launch_rows(job, layout, reduction, out)
  local tuning, row_count, length = job.tuning, layout.outer_count, layout.reduced_count
  local width, initial_value = tuning.vector_width, reduction.initial_value or 0
  local span = tunings.partition(tuning, "reduce", row_count * length)
  local ranks = row_count > 1 and { layout.outer_rank, layout.reduced_rank } or nil
  if not ranks or length * width > span then
    local span_count = divide_up(length, span)
    local partials =
      span_count > 1 and job:new_temporary("ulong", span_count * row_count * PARTIAL_WORD_COUNT)
    job:launch_grouped(specialize(tuning, "spans", reduction), "array_reduce_spans", span_count * row_count,
      layout.values, ranks, out, out.offset, initial_value, partials or out, row_count, length, span)
    if partials then launch_partials(job, reduction, out, partials, span_count, row_count) end
    return
  end
  local vector_count = length // width
  local team_size = round_up_to_power_of_two(
    max(min(vector_count, COALESCED_ITEM_COUNT), vector_count // (2 * MIN_MEMBER_STEP_COUNT)),
      tuning.group_size)
  local rows_per_step = tuning.group_size // team_size * width
  local rows_per_group = max(span // (length * rows_per_step), 1) * rows_per_step
  job:launch_grouped(specialize(tuning, "rows", reduction), "array_reduce_rows",
    divide_up(row_count, rows_per_group), layout.values, ranks, out, out.offset, initial_value, row_count,
    length, rows_per_group, team_size)
end

---@param job tycho.Job
---@param layout tycho.ReductionLayout
---@param reduction tycho.Reduction
---@param out tycho.Buffer
local function launch_columns(job, layout, reduction, out)
  local tuning, matrix_count, column_count = job.tuning, layout.outer_count, layout.inner_count
  local width, group_size, is_interleaved =
    tuning.vector_width, tuning.group_size, layout.method == "interleaved"
  local fold_count = is_interleaved and width or 1
  local row_count = divide_up(layout.reduced_count, fold_count)
  local strips_per_matrix = divide_up(column_count * fold_count, width)
  local strip_count = matrix_count * strips_per_matrix
  local span_vector_count = tunings.partition(tuning, "reduce", strip_count * row_count * width) // width

  local team_size = round_up_to_power_of_two(row_count // MIN_MEMBER_STEP_COUNT,
    group_size // round_up_to_power_of_two(strip_count, min(GROUP_STRIP_COUNT, group_size)))
  local strips_per_step = group_size // team_size * min(get_tile_strip_count(tuning), strips_per_matrix)
  local rows_per_block = MIN_MEMBER_STEP_COUNT * team_size
  local rows_per_group = divide_up(span_vector_count, strips_per_step * rows_per_block) * rows_per_block
  local strips_per_group = max(span_vector_count // (strips_per_step * row_count), 1) * strips_per_step
  local span_count, groups_per_span =
    divide_up(row_count, rows_per_group), divide_up(strip_count, strips_per_group)

  local partial_count, result_count = span_count * fold_count, matrix_count * column_count
  local partials = partial_count > 1
    and job:new_temporary("ulong", partial_count * result_count * PARTIAL_WORD_COUNT)
  local ranks = is_interleaved and { layout.outer_rank, layout.reduced_rank + layout.inner_rank }
    or { layout.outer_rank, layout.reduced_rank, layout.inner_rank }
  job:launch_grouped(specialize(tuning, layout.method, reduction), "array_reduce_columns",
    span_count * groups_per_span, layout.values, ranks, out, out.offset, reduction.initial_value or 0,
    partials or out, matrix_count, layout.reduced_count, column_count, rows_per_group, strips_per_group,
    groups_per_span, team_size)
  if partials then launch_partials(job, reduction, out, partials, partial_count, result_count) end
end

---@param job tycho.Job
---@param layout tycho.ReductionLayout
---@param reduction tycho.Reduction
---@param out tycho.Buffer
local function launch_packed(job, layout, reduction, out)
  local tuning, row_count, length = job.tuning, layout.outer_count, layout.reduced_count
  local span = tunings.partition(tuning, "reduce", row_count * length) // MIN_MEMBER_STEP_COUNT
  job:launch(specialize(tuning, "packed", reduction), "array_reduce_packed", divide_up(row_count, span),
    layout.values, out, out.offset, reduction.initial_value or 0, row_count, length, span)
end

local LAUNCHERS =
  { rows = launch_rows, columns = launch_columns, interleaved = launch_columns, packed = launch_packed }

---Reduces the operand of `layout` into `out`, in the stored order. `out` must not overlap the operand, unless
---it has one scalar.
---@param job tycho.Job
---@param layout tycho.ReductionLayout
---@param reduction tycho.Reduction
---@param out tycho.Buffer
return function(job, layout, reduction, out)
  local result_count = layout.outer_count * layout.inner_count
  if result_count == 0 then return end
  if layout.reduced_count == 0 then return launch_partials(job, reduction, out, out, 0, result_count) end
  return LAUNCHERS[layout.method](job, layout, reduction, out)
end
