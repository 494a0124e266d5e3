---Creates buffers of a given shape.
local check = require "tycho.check"
local cl = require "tycho"
local core = require "tycho.core"
local jobs = require "tycho.array.job"

local create = {}

local LINSPACE_OPTIONS = jobs.declare_options { endpoint = "boolean" }
local EYE_OPTIONS = jobs.declare_options { k = "number" }

function create.full(ctx, type, shape, value, options)
  check.expect_object(ctx, "context")
  check.expect_type(shape, "number or table", "the shape")
  if value == nil or core.get_class_name(value) then
    check.raise_error("the value must be one element, got %s", core.describe_value(value))
  end
  local result = ctx:buffer(type, nil, { shape = shape, zero = false })
  return result, result:fill(value, options)
end

function create.ones(ctx, type, shape, options) return create.full(ctx, type, shape, 1, options) end

function create.linspace(ctx, type, start, stop, count, options)
  check.expect_object(ctx, "context")
  check.expect_type(start, "number", "the start")
  check.expect_type(stop, "number", "the stop")
  count = check.expect_size(count, "the count")
  local job <close> = jobs.begin(ctx, options, LINSPACE_OPTIONS)
  local result = job:new_buffer(type, count)
  local is_float, has_endpoint = jobs.get_scalar_traits(result).is_float, job.options.endpoint ~= false
  local step = (stop + 0.0 - start) / math.max(has_endpoint and count - 1 or count, 1)
  local values = core.array.new_index(ctx, "long", count):to(job.tuning.widest_float) * step + start
  result:assign(is_float and values or cl.math.floor(values):to(result.type), job.command)
  -- Rounding may make the last value differ from `stop`.
  if has_endpoint and count > 1 then
    result:fill(is_float and stop or stop // 1,
      { offset = count - 1, queue = job.options.queue, after = job.options.after })
  end
  return job:finish(result)
end

function create.eye(ctx, type, shape, options)
  check.expect_object(ctx, "context")
  local job <close> = jobs.begin(ctx, options, EYE_OPTIONS)
  local k = jobs.check_integer(job.options.k or 0, "'k'")
  local result = ctx:zeros(type, math.type(shape) and { shape, shape } or shape)
  if result.ndim ~= 2 then
    check.raise_error("the shape must be a number or { rows, columns }, got %s",
      check.format_shape(result.shape))
  end
  local row_count, column_count = table.unpack(result.shape)
  if k < column_count and k > -row_count then
    local row, column = math.max(-k, 0), math.max(k, 0)
    local first, length = row * column_count + column, math.min(row_count - row, column_count - column)
    local flat <close> = result:reshape(-1)
    flat:slice { first, first + length * (column_count + 1), column_count + 1 }:fill(1, job.command)
  end
  return job:finish(result)
end

return create
