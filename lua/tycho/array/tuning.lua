---The tuning parameters of the array kernels, by device class. kernels/common/vector.cl defines the terms
---step and span.
local core = require "tycho.core"

local tunings = {}

local KIB, MIB = 1 << 10, 1 << 20
local MAX_UNROLL_COUNT = 4 -- The largest value of UNROLL_COUNT in kernels/common/vector.cl.
local MIN_GPU_GROUP_SIZE = 32

---@alias tycho.SpanKind "reduce"|"scan"|"gather"|"histogram"|"random"

---The parameters that do not depend on the size of a device.
---@class tycho.DeviceClass
---@field group_size integer The preferred number of work-items in a group, a power of two.
---@field vector_width integer
---@field groups_per_compute_unit integer
---@field map_steps integer The span of an elementwise kernel, in steps.
---@field tile_size integer The rows and the columns of a transposed tile, if it fits in local memory.
---@field span_steps table<tycho.SpanKind, integer[]> The minimum and the maximum span, in steps.
---@field unscanned_totals_per_item integer Multiplied by the group size, this gives `max_unscanned_totals`.
---@field min_stream_bytes? integer A lower limit on `stream_bytes`. Without it, no store is non-temporal.
---@field scan_rows? integer
---@field sort_rows? integer
---@field bucket_bytes? integer

---@type table<string, tycho.DeviceClass>
tunings.DEVICE_CLASSES = {
  cpu = {
    group_size = 1,
    vector_width = 16,
    groups_per_compute_unit = 4,
    map_steps = 1024,
    tile_size = 128,
    span_steps = {
      reduce = { 4096, 16384 },
      scan = { 4096, 4096 },
      gather = { 512, 4096 },
      histogram = { 1024, 1 << 20 },
      random = { 512, 4096 },
    },
    unscanned_totals_per_item = 256,
    min_stream_bytes = 4 * MIB,
    bucket_bytes = 128 * KIB,
  },
  gpu = {
    group_size = 256,
    vector_width = 4,
    groups_per_compute_unit = 8,
    map_steps = 1,
    tile_size = 64,
    span_steps = {
      reduce = { 16, 64 },
      scan = { 4, 4 },
      gather = { 1, 1 },
      histogram = { 4, 256 },
      random = { 4, 16 },
    },
    unscanned_totals_per_item = 8,
    scan_rows = 8,
    sort_rows = 32,
  },
  -- The class for a driver that terminates kernel loops after a fixed number of iterations. Each span is one
  -- unrolled block, and the one-pass scan is not used, because its look-back loop is unbounded.
  loop_limited = {
    group_size = 256,
    vector_width = 4,
    groups_per_compute_unit = 8,
    map_steps = 1,
    tile_size = 32,
    span_steps = {
      reduce = { 4, 4 },
      scan = { 4, 4 },
      gather = { 4, 4 },
      histogram = { 4, 4 },
      random = { 4, 4 },
    },
    unscanned_totals_per_item = 8,
    sort_rows = 32,
  },
}

---The parameters of a device class, resolved for one device.
---@class tycho.Tuning
---@field group_size integer A kernel that does not fit the device with this many work-items gets fewer.
---@field vector_width integer
---@field compute_unit_count integer
---@field target_group_count integer The number of groups that occupies the whole device.
---@field map_span integer The number of 32-bit elements for one group of an elementwise kernel.
---@field tile_size integer
---@field span_limits table<tycho.SpanKind, { min: integer, max: integer }> In elements.
---@field widest_float "float"|"double"
---@field max_unscanned_totals integer With more spans than this, a scan also scans the spans' totals.
---@field local_memory_bytes integer
---@field stream_bytes integer An output of at least this size is written with non-temporal stores.
---@field scan_rows? integer The number of steps in a tile of the one-pass scan, if the device uses that scan.
---@field sort_rows? integer The maximum number of keys per work-item, if the device uses the GPU sort.
---@field bucket_bytes? integer The target size of a bucket of the CPU sort.
---@field max_loop_iterations? integer The driver terminates a work-item's loops after this many iterations.
---@field has_nvidia_warps? boolean Whether NVIDIA's warp instructions are available.

---Returns the key in `DEVICE_CLASSES` for `device`.
---@param device tycho.Device
---@return string
function tunings.classify_device(device)
  if core.get_quirks(device).max_loop_iterations then return "loop_limited" end
  return (device.type == "cpu" or device.max_work_group_size < MIN_GPU_GROUP_SIZE) and "cpu" or "gpu"
end

---Scales the parameters of `class` to the size and the features of `device`.
---@param class tycho.DeviceClass
---@param device tycho.Device
---@return tycho.Tuning
function tunings.resolve(class, device)
  local group_size, quirks = class.group_size, core.get_quirks(device)
  while group_size > device.max_work_group_size do group_size = group_size // 2 end
  local step_size, span_limits = group_size * class.vector_width, {}
  for kind, steps in pairs(class.span_steps) do
    span_limits[kind] = { min = steps[1] * step_size, max = steps[2] * step_size }
  end
  return {
    group_size = group_size,
    vector_width = class.vector_width,
    compute_unit_count = device.max_compute_units,
    target_group_count = class.groups_per_compute_unit * device.max_compute_units,
    map_span = class.map_steps * step_size,
    tile_size = class.tile_size,
    span_limits = span_limits,
    widest_float = device:has "cl_khr_fp64" and "double" or "float",
    max_unscanned_totals = class.unscanned_totals_per_item * group_size,
    local_memory_bytes = device.local_mem_size,
    stream_bytes = math.max(device.global_mem_cache_size // 2, class.min_stream_bytes or math.maxinteger),
    scan_rows = device:has "cl_khr_int64_base_atomics" and class.scan_rows or nil,
    sort_rows = class.sort_rows,
    bucket_bytes = class.bucket_bytes,
    max_loop_iterations = quirks.max_loop_iterations,
    has_nvidia_warps = quirks.accepts_inline_ptx,
  }
end

---@type table<tycho.Queue, tycho.Tuning>
local tunings_by_queue = setmetatable({}, { __mode = "k" })

---Returns the tuning parameters for the device of `queue`, which defaults to `ctx.queue`.
---@param ctx tycho.Context
---@param queue? tycho.Queue
---@return tycho.Tuning
function tunings.get(ctx, queue)
  queue = queue or ctx.queue
  local tuning = tunings_by_queue[queue]
  if not tuning then
    tuning = tunings.resolve(tunings.DEVICE_CLASSES[tunings.classify_device(queue.device)], queue.device)
    tunings_by_queue[queue] = tuning
  end
  return tuning
end

---Returns the number of spans that one group of a floating-point scan processes: STREAM_COUNT in
---kernels/scan/float_cpu.cl.
---@param tuning tycho.Tuning
---@param type string "float" or "double".
---@return integer
function tunings.count_streams(tuning, type)
  return tuning.vector_width < 16 and 1 or type == "float" and 8 or 4
end

---Returns `count / divisor`, rounded up.
---@param count integer
---@param divisor integer
---@return integer
function tunings.divide_up(count, divisor) return (count + divisor - 1) // divisor end

---Partitions `count` elements into one span for each group of a kernel.
---@param tuning tycho.Tuning
---@param kind tycho.SpanKind
---@param count integer
---@return integer span
---@return integer group_count At least 1.
function tunings.partition(tuning, kind, count)
  local limits = tuning.span_limits[kind]
  local block_size = MAX_UNROLL_COUNT * tuning.group_size * tuning.vector_width
  local balanced_span = tunings.divide_up(count, tuning.target_group_count * block_size) * block_size
  local span = math.max(limits.min, math.min(balanced_span, limits.max))
  return span, math.max(tunings.divide_up(count, span), 1)
end

return tunings
