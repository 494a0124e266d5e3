---Creates buffers of ranges and of random numbers.
local check = require "tycho.check"
local core = require "tycho.core"
local jobs = require "tycho.array.job"
local tunings = require "tycho.array.tuning"
local types = require "tycho.array.types"

local native = core.array
local generate = {}

local RANDOM_OPTIONS =
  jobs.declare_options { block = "number", distribution = "string", seed = "number or userdata",
    stream = "number", low = "number", high = "number" }
local RANGE_OPTIONS = jobs.declare_options { start = "number", step = "number" }

---@param traits tycho.ScalarType
---@param value integer
local function check_fits(traits, value)
  -- Every non-negative Lua integer fits in 64 bits.
  local fits = value >= traits.min and (traits.bits == 64 or value <= traits.max)
  if not fits then check.raise_error("%s cannot hold the value %d", traits.name, value) end
end

---Returns the expression for an integer range. It is computed in an unsigned type, where a negative `step`
---wraps around to the right value.
local function make_integer_range(ctx, traits, count, start, step)
  start, step = jobs.check_integer(start, "start"), jobs.check_integer(step, "step")
  local step_count = math.max(count - 1, 0)
  local last = start + step_count * step
  -- A floating-point estimate is too imprecise for the last value, but detects whether `last` wrapped around.
  if math.abs(start + step_count * (step + 0.0) - last) > 2 ^ 62 then
    check.raise_error("the last value, %d + %d * %d, is outside the range of Lua integers", start, step_count,
      step)
  end
  check_fits(traits, start)
  check_fits(traits, last)
  local mask = traits.bits == 64 and -1 or 0xffffffff
  local indices = native.new_index(ctx, types[traits.working_type].unsigned_type, count)
  return indices * (step & mask) + (start & mask)
end

function generate.range(ctx, type, count, options)
  check.expect_object(ctx, "context")
  local job <close> = jobs.begin(ctx, options, RANGE_OPTIONS)
  local result = job:new_buffer(type, check.expect_size(count, "the count"))
  local traits, start, step = jobs.get_scalar_traits(result), job.options.start or 0, job.options.step or 1
  count = #result
  local values = traits.is_float
      and native.new_index(ctx, "long", count):to(traits.working_type) * step + start
    or make_integer_range(ctx, traits, count, start, step)
  return job:finish(result:assign(values, job.command))
end

---Returns the seed as a number and an optional buffer whose element the kernel adds to that number. In a
---recording without a `seed` option, the buffer counts the replays.
---@param job tycho.Job
---@return integer
---@return tycho.Buffer?
local function get_seed(job)
  local seed = job.options.seed
  if jobs.is_buffer(seed) then
    if seed.type ~= "ulong" or #seed ~= 1 then
      check.raise_error("a buffer for 'seed' must hold one ulong, got %d x %s", #seed, seed.type)
    end
    return 0, job:materialize(seed)
  end
  if seed then return jobs.check_integer(seed, "'seed'") end
  if not native.is_recording(job.ctx) then return math.random(0) end
  -- The buffer is created outside the recording, so that a replay does not reset it.
  local replay_counter = core.call_bypassing_deferral(job.ctx, job.ctx.buffer, job.ctx, "ulong", 1)
  return math.random(0), replay_counter:assign(replay_counter + 1, job.command)
end

---Returns the kernel's arguments `low`, `range` and `threshold`, or nil if the range is that of a whole word.
---@param traits tycho.ScalarType
---@param options tycho.RandomOptions
---@return integer[]?
local function get_integer_bounds(traits, options)
  local low = jobs.check_integer(options.low or options.high and 0 or traits.min, "'low'")
  local high = options.high and jobs.check_integer(options.high, "'high'")
  -- Lua holds a ulong of 2^63 or more as a negative integer.
  local is_ulong, max = traits.name == "ulong", high and high - 1 or traits.max
  if high and not (is_ulong and math.ult(low, high) or not is_ulong and low < high) then
    check.raise_error("'low' must be less than 'high', got %d and %d", low, high)
  end
  for _, value in ipairs(is_ulong and {} or { low, max }) do check_fits(traits, value) end
  local mask = traits.bits == 64 and -1 or 0xffffffff
  local range = (max - low + 1) & mask
  if range == 0 then return nil end
  -- 2^bits mod range, which is the unsigned remainder of -range.
  local excess = -range & mask
  local threshold = range < 0 and excess or excess - (excess >> 1) // range * 2 * range
  return { low & mask, range, math.ult(threshold, range) and threshold or threshold - range }
end

---Returns the kernel's arguments `low` and `high`, or nil if the options have neither.
---@param traits tycho.ScalarType
---@param options tycho.RandomOptions
---@return number[]?
local function get_float_bounds(traits, options)
  if not (options.low or options.high) then return nil end
  if options.distribution == "normal" then
    check.raise_error "the normal distribution takes neither 'low' nor 'high'; scale and shift the array"
  end
  local layout = traits.bits == 32 and "ff" or "dd"
  local low, high = layout:unpack(layout:pack(options.low or 0, options.high or 1))
  if not (-math.huge < low and low < high and high < math.huge) then
    check.raise_error("'low' must be less than 'high' and both finite as %s, got %s and %s", traits.name,
      low, high)
  end
  return { low, high }
end

---@param job tycho.Job
---@param buffer tycho.Buffer
local function randomize(job, buffer)
  local traits, options = types[core.split_type(buffer.type) or ""], job.options
  if not traits or traits.name == "half" then
    check.raise_error("the elements must be integers, bool, float, double or vectors of them, got %s",
      buffer.type)
  end
  local distribution = options.distribution or "uniform"
  if distribution ~= "uniform" and distribution ~= "normal" then
    check.raise_error("unknown distribution '%s' (valid: uniform, normal)", distribution)
  elseif distribution == "normal" and not traits.is_float then
    check.raise_error("the normal distribution needs a floating-point type, got %s", buffer.type)
  end
  local bounds = (traits.is_float and get_float_bounds or get_integer_bounds)(traits, options)
  local seed, seed_buffer = get_seed(job)
  local stream = jobs.check_integer(options.stream or 0, "'stream'")
  local block = jobs.check_integer(options.block or 0, "'block'")
  local count = buffer.bytes // (traits.bits // 8)
  if count == 0 then return job:finish(buffer) end
  local span, group_count = tunings.partition(job.tuning, "random", count)
  local type = traits.is_float and traits.name or traits.unsigned_type
  local specialization =
    { "random", type, bounds and "bounded" or distribution, seed_buffer and "stored" or "given" }
  job:write(buffer, not (seed_buffer and native.find_overlap(seed_buffer, buffer)), function(out)
    local stored_seed = seed_buffer or out
    job:launch(specialization, "array_random", group_count, nil, out, out.offset, count, span, seed,
      stored_seed, stored_seed.offset, stream, block, table.unpack(bounds or {}))
  end)
  return job:finish(buffer)
end

function generate.random(ctx, type, count, options)
  check.expect_object(ctx, "context")
  local job <close> = jobs.begin(ctx, options, RANDOM_OPTIONS)
  return randomize(job, job:new_buffer(type, count))
end

function generate.randomize(buffer, options)
  check.expect_object(buffer, "buffer")
  local job <close> = jobs.begin(buffer.context, options, RANDOM_OPTIONS)
  return randomize(job, buffer)
end

return generate
