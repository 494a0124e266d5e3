-- Tuning parameters with spans so short that a few thousand elements reach every level of every algorithm.
-- Scripts that run without busted use this module too.
require "spec.support.private_modules"
local tunings = require "tycho.array.tuning"

local small_tuning = {}

local KIB = 1 << 10

local overrides = setmetatable({}, { __mode = "k" })
local get_default_tuning = tunings.get
function tunings.get(ctx, queue) return overrides[ctx] or get_default_tuning(ctx, queue) end

local function merge(...)
  local merged = {}
  for _, fields in ipairs { ... } do
    for name, value in pairs(fields) do merged[name] = value end
  end
  return merged
end

local CLASS_CHANGES = {
  cpu = { bucket_bytes = KIB },
  gpu = { group_size = 64, scan_rows = 2, sort_rows = 4 },
  loop_limited = { group_size = 64, sort_rows = 4 },
}

-- A device whose driver terminates long loops cannot run the kernels of another class.
local function choose_class(device, class_name)
  return tunings.classify_device(device) == "loop_limited" and "loop_limited" or class_name
end

-- Gives `ctx`, which must not have run an array operation, the full-sized parameters of a device class.
function small_tuning.use_class(ctx, class_name)
  overrides[ctx] = tunings.resolve(tunings.DEVICE_CLASSES[choose_class(ctx.device, class_name)], ctx.device)
end

-- Gives `ctx` the small parameters of a device class, with the optional fields in `changes`.
function small_tuning.apply(ctx, class_name, changes)
  class_name = choose_class(ctx.device, class_name)
  local class = merge(tunings.DEVICE_CLASSES[class_name], CLASS_CHANGES[class_name])
  local tuning = tunings.resolve(class, ctx.device)
  local span = math.max(4 * tuning.group_size * tuning.vector_width, 256)
  for kind in pairs(tuning.span_limits) do tuning.span_limits[kind] = { min = span, max = 2 * span } end
  overrides[ctx] = merge(tuning, {
    compute_unit_count = 3,
    target_group_count = 5,
    map_span = span,
    tile_size = 16,
    max_unscanned_totals = 4,
    stream_bytes = 4 * KIB,
    local_memory_bytes = math.min(tuning.local_memory_bytes, 32 * KIB),
  }, changes)
end

return small_tuning
