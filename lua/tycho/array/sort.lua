---The stable sort. kernels/sort/cpu.cl and kernels/sort/gpu.cl explain the two algorithms.
local check = require "tycho.check"
local core = require "tycho.core"
local gather = require "tycho.array.gather"
local jobs = require "tycho.array.job"
local scan = require "tycho.array.scan"
local shapes = require "tycho.array.shapes"
local tunings = require "tycho.array.tuning"

local native = core.array
local sort = {}

local OPTIONS = jobs.declare_options { axis = "number", descending = "boolean", values = "userdata" }
local ARGSORT_OPTIONS = jobs.declare_options { axis = "number", descending = "boolean" }
local PAYLOADS = { [4] = "uint", [8] = "ulong" }
local MIN_ROW_COUNT = 4 -- The minimum number of keys per work-item of the GPU sort.
local MAX_BUCKETS_PER_LINE = 16 -- A CPU sorts longer lines one at a time, on all cores.
local MAX_SEPARATE_LINES = 4 -- A GPU sorts up to this many lines one at a time.

-- These match the constants in kernels/sort.
local MAX_BUCKETS, PLAN_WORD_COUNT, RADIX = 2048, 2 + 8192 // 4, 256

---@class tycho.SortState
---@field keys tycho.Buffer
---@field values? tycho.Buffer
---@field scratch_keys tycho.Buffer
---@field scratch_values? tycho.Buffer
---@field key_bytes integer
---@field value_bytes integer 0 if there are no values.
---@field xor_mask integer The XOR mask that kernels/sort/keys.cl applies to each key.
---@field key_type string
---@field payload_type string|false

---Returns the number of buckets. Above 512, more buckets slow the distribution pass about as much as they
---speed up the sorting of the buckets.
---@param tuning tycho.Tuning
---@param bytes integer
local function choose_bucket_count(tuning, bytes)
  local ideal_count = bytes // tuning.bucket_bytes
  if ideal_count < 2 then return 1 end
  return math.min(math.max(math.min(ideal_count, 512), ideal_count // 4, 2 * tuning.target_group_count),
    MAX_BUCKETS)
end

---@param job tycho.Job
---@param state tycho.SortState
local function sort_on_cpu(job, state)
  local count, specialization = #state.keys, { "sort", state.key_type, state.payload_type, 0 }
  local scratch_keys, xor_mask = state.scratch_keys, state.xor_mask
  local scratch_values = state.scratch_values or scratch_keys
  local function sort_buckets(group_count, keys, values, size, starts)
    values = values or keys
    job:launch(specialization, "array_sort_buckets", group_count, nil, keys, keys.offset, values,
      values.offset, scratch_keys, scratch_values, size, xor_mask, starts ~= nil, starts or keys)
  end
  local total_bytes = count * (state.key_bytes + state.value_bytes)
  local bucket_count = math.min(choose_bucket_count(job.tuning, total_bytes), count // 16)
  if bucket_count <= 1 then return sort_buckets(1, state.keys, state.values, count, nil) end

  local keys, values = state.keys, state.values or state.keys
  local sample_count, plan = 16 * bucket_count, job:new_temporary("ulong", PLAN_WORD_COUNT)
  local sample = job:new_temporary(state.keys, sample_count)
  job:launch(specialization, "array_sort_sample", 1, nil, keys, keys.offset, count, sample, sample_count)
  sort_buckets(1, sample, state.values and job:new_temporary(state.values, sample_count), sample_count, nil)
  job:launch(specialization, "array_sort_plan", 1, nil, sample, sample_count, xor_mask, bucket_count, plan)

  local max_group_count = math.min(tunings.divide_up(job.tuning.target_group_count, 2), bucket_count)
  local span = tunings.divide_up(count, max_group_count)
  local group_count = tunings.divide_up(count, span)
  local counts = job:new_temporary("uint", group_count * (bucket_count + 1))
  local starts = job:new_temporary("uint", bucket_count + 1)
  job:launch(specialization, "array_sort_count", group_count, nil, keys, keys.offset, count, span, xor_mask,
    plan, bucket_count, counts)
  job:launch(specialization, "array_sort_distribute", group_count, nil, keys, keys.offset, values,
    values.offset, scratch_keys, scratch_values, count, span, xor_mask, plan, bucket_count, counts, starts)
  sort_buckets(bucket_count, state.keys, state.values, count, starts)
end

---Returns the number of keys per work-item. Longer tiles write longer runs, but need more registers and local
---memory. If the built kernel exceeds either limit, it gets a smaller group.
---@param tuning tycho.Tuning
---@param state tycho.SortState
local function choose_row_count(tuning, state)
  local element_bytes = math.max(state.key_bytes, state.value_bytes)
  local counter_bytes = 4 * (RADIX + 2 * tuning.group_size)
  local fitting_count = (tuning.local_memory_bytes - counter_bytes) // (tuning.group_size * element_bytes)
  return math.min(element_bytes <= 4 and 32 or 22, tuning.sort_rows, math.max(fitting_count, MIN_ROW_COUNT))
end

---@param job tycho.Job
---@param state tycho.SortState
local function sort_on_gpu(job, state)
  local count, row_count = #state.keys, choose_row_count(job.tuning, state)
  local specialization = { "sort", state.key_type, state.payload_type, row_count }
  local group_size = native.get_group_size(job.ctx, job.command, specialization)
  local tile_count = tunings.divide_up(count, row_count * group_size)
  local tiles_per_span = math.min(tunings.divide_up(tile_count, job.tuning.target_group_count), 8)
  local span_count = tunings.divide_up(tile_count, tiles_per_span)
  local tile_offsets, starts
  if tile_count > 1 then
    tile_offsets = job:new_temporary("uint", tile_count * RADIX)
    starts = job:new_temporary("uint", span_count * RADIX)
  end
  local keys, values = state.keys, state.values
  local target_keys, target_values = state.scratch_keys, state.scratch_values
  for shift = 0, 8 * state.key_bytes - 1, 8 do
    if starts then
      job:launch(specialization, "array_sort_count", span_count, nil, keys, keys.offset, count,
        state.xor_mask, shift, tiles_per_span, tile_offsets, starts)
      scan.write(job, native.to_alias(starts), starts, true)
    end
    local payloads, target_payloads = values or keys, target_values or target_keys
    job:launch(specialization, "array_sort_scatter", tile_count, nil, keys, keys.offset, target_keys,
      target_keys.offset, payloads, payloads.offset, target_payloads, target_payloads.offset, count,
      state.xor_mask, shift, tiles_per_span, tile_offsets or keys, starts or keys)
    keys, values, target_keys, target_values = target_keys, target_values, keys, values
  end
  if keys == state.keys then return end
  -- An odd number of passes leaves the result in the scratch buffers.
  keys:copy_to(state.keys, job.command)
  if values then values:copy_to(state.values, job.command) end
end

---@param job tycho.Job
---@param keys tycho.Buffer
---@param values? tycho.Buffer A buffer of 4-byte or 8-byte elements.
---@param is_descending? boolean
---@param scratch_count integer
---@return tycho.SortState
local function make_state(job, keys, values, is_descending, scratch_count)
  local traits = jobs.get_scalar_traits(keys)
  local xor_mask = traits.is_signed and not traits.is_float and 1 << traits.bits - 1 or 0
  if is_descending then xor_mask = xor_mask ~ -1 >> 64 - traits.bits end
  local value_bytes = values and native.get_element_size(values) or 0
  return {
    keys = keys,
    values = values,
    scratch_keys = job:new_temporary(keys, scratch_count),
    scratch_values = values and job:new_temporary(values, scratch_count),
    key_bytes = traits.bits // 8,
    value_bytes = value_bytes,
    xor_mask = xor_mask,
    key_type = traits.is_float and traits.name or traits.unsigned_type,
    payload_type = PAYLOADS[value_bytes] or false,
  }
end

---Sorts each line of `length` elements with launches of its own.
---@param job tycho.Job
---@param keys tycho.Buffer
---@param values? tycho.Buffer
---@param length integer
local function sort_lines_separately(job, keys, values, length)
  local state = make_state(job, keys, values, job.options.descending, length)
  local algorithm = job.tuning.sort_rows and sort_on_gpu or sort_on_cpu
  if length == #keys then return algorithm(job, state) end
  for start = 0, #keys - 1, length do
    state.keys, state.values = keys:view(start, length), values and values:view(start, length)
    algorithm(job, state)
  end
end

---@param job tycho.Job
---@param keys tycho.Buffer
---@param values? tycho.Buffer
---@param length integer
local function sort_lines_on_cpu(job, keys, values, length)
  local line_count, _, group_count = #keys // length, tunings.partition(job.tuning, "gather", #keys)
  local span = tunings.divide_up(line_count, math.min(group_count, 4 * job.tuning.target_group_count))
  group_count = tunings.divide_up(line_count, span)
  local state = make_state(job, keys, values, job.options.descending, group_count * length)
  values = values or keys
  job:launch({ "sort", state.key_type, state.payload_type, 0 }, "array_sort_lines", group_count, nil, keys,
    keys.offset, values, values.offset, state.scratch_keys, state.scratch_values
      or state.scratch_keys, length,
    state.xor_mask, line_count, span)
end

---Reorders `buffer` so that its element k is the one that was at `order[k]`.
---@param job tycho.Job
---@param buffer tycho.Buffer
---@param order tycho.Buffer
local function permute(job, buffer, order)
  job:write(buffer, false, function(out) gather.write_flat(job, out, job:materialize(buffer), order) end)
end

---Sorts the offsets of all elements by key, and then stably by line.
---@param job tycho.Job
---@param keys tycho.Buffer
---@param values? tycho.Buffer
---@param length integer
local function sort_lines_on_gpu(job, keys, values, length)
  local count, order = #keys, job:new_range(#keys)
  sort_on_gpu(job, make_state(job, job:copy(keys), order, job.options.descending, count))
  local lines = job:copy(native.to_alias(order) // length, jobs.choose_index_type(count // length - 1))
  sort_on_gpu(job, make_state(job, lines, order, false, count))
  permute(job, keys, order)
  if values then permute(job, values, order) end
end

---Sorts each line of `length` consecutive keys.
---@param job tycho.Job
---@param keys tycho.Buffer
---@param values? tycho.Buffer A buffer of 4-byte or 8-byte elements.
---@param length integer
local function sort_pairs(job, keys, values, length)
  local tuning, line_count, algorithm = job.tuning, #keys // length, sort_lines_separately
  if tuning.sort_rows then
    if line_count > MAX_SEPARATE_LINES then algorithm = sort_lines_on_gpu end
  elseif line_count > 1 then
    local bucket_count =
      choose_bucket_count(tuning, (keys.bytes + (values and values.bytes or 0)) // line_count)
    local max_bucket_count = line_count < tuning.compute_unit_count and 1 or MAX_BUCKETS_PER_LINE
    if bucket_count <= max_bucket_count then algorithm = sort_lines_on_cpu end
  end
  algorithm(job, keys, values, length)
end

---Values of 4 or 8 bytes move with their keys. For other values, the sort moves their indices, and a gather
---follows.
---@param job tycho.Job
---@param keys tycho.Buffer
---@param values tycho.Buffer
---@param length integer
local function sort_with_values(job, keys, values, length)
  local size = native.get_element_size(values)
  if PAYLOADS[size] and (not jobs.is_buffer(values) or values.offset % size == 0) then
    return job:update(values, true, function(writable) sort_pairs(job, keys, writable, length) end)
  end
  local order = job:new_range(#keys)
  sort_pairs(job, keys, order, length)
  permute(job, values, order)
end

---Returns the axis to sort `keys` along, and its extent.
---@param job tycho.Job
---@param keys tycho.Array
local function check_keys(job, keys)
  jobs.get_scalar_traits(keys)
  jobs.check_index_range(#keys)
  local axis = shapes.check_axis(job.options.axis or -1, keys.shape)
  return axis, keys.shape[axis + 1]
end

function sort.sort(keys, options)
  local job <close> = jobs.begin(native.get_context(keys), options, OPTIONS)
  jobs.check_writable(keys, "the keys")
  local values, axis, length = job.options.values, check_keys(job, keys)
  if values then
    check.expect_array(values, "'values'")
    jobs.check_writable(values, "'values'")
    jobs.check_length(values, "'values'", #keys, "the keys")
    if not shapes.are_equal(values.shape, keys.shape) then
      check.raise_error("'values' has the shape %s, expected %s (the shape of the keys)",
        check.format_shape(values.shape), check.format_shape(keys.shape))
    end
    if native.find_overlap(keys, values) then check.raise_error "the keys and the values overlap" end
  end
  if #keys == 0 or length == 1 then return job:finish(keys) end
  job:update(shapes.move_axes(keys, axis, keys.ndim - 1), true, function(lines)
    if not values then return sort_pairs(job, lines, nil, length) end
    sort_with_values(job, lines, shapes.move_axes(values, axis, keys.ndim - 1), length)
  end)
  return job:finish(keys)
end

function sort.argsort(keys, options)
  local job <close> = jobs.begin(native.get_context(keys), options, ARGSORT_OPTIONS)
  local axis, length = check_keys(job, keys)
  local order = job:new_result("uint", keys.shape)
  if #keys == 0 then return job:finish(order) end
  local lines = job:copy(shapes.move_axes(native.to_full_precision(keys), axis, keys.ndim - 1))
  job:write(shapes.move_axes(order, axis, keys.ndim - 1), true, function(indices)
    indices:assign(native.new_index(job.ctx, "uint", length), job.command)
    sort_pairs(job, lines, indices, length)
  end)
  return job:finish(order)
end

return sort
