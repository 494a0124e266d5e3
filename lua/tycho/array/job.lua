---A job is one call of an array operation. It holds the call's options and owns its temporary buffers.
local check = require "tycho.check"
local core = require "tycho.core"
local tunings = require "tycho.array.tuning"
local types = require "tycho.array.types"

local native = core.array

---@class tycho.Job
---@field ctx tycho.Context
---@field tuning tycho.Tuning
---@field options table The caller's options, already checked.
---@field command? table The `queue` and `after` options, for each command.
---@field evaluated? table<tycho.Expression, tycho.Buffer> The values of transposed expressions.
---@field temporaries tycho.Buffer[]
---@field results? tycho.Buffer[] The buffers to release if the job is closed before it is finished.
local Job = {}
Job.__index = Job

local job = {}

---From this many elements on, a transposed expression is evaluated in tiles before a kernel reads it in
---order, as that kernel would miss the cache at each element.
local MIN_TILED_COUNT = 1 << 16

---Some kernels use 32-bit indices and counts, which must not overflow in a tile that extends past the end.
local MAX_INDEXED_COUNT = (1 << 32) - (1 << 16)

local UNITS = { [1] = "uchar", [2] = "ushort", [4] = "uint", [8] = "ulong", [16] = "uint4" }

---@param value any
function job.is_buffer(value) return core.get_class_name(value) == "buffer" end

---@param value any
---@param name string
---@return integer
function job.check_integer(value, name)
  local integer_value = type(value) == "number" and math.tointeger(value)
  return integer_value or check.raise_error("%s must be an integer, got %s", name, core.describe_value(value))
end

---Returns the position of `value` in `choices`, or raises an error that lists them.
---@param value string
---@param choices string[]
---@param name string
---@return integer
function job.check_choice(value, choices, name)
  for position, choice in ipairs(choices) do
    if choice == value then return position end
  end
  return check.raise_error("unknown %s '%s' (valid: %s)", name, value, table.concat(choices, ", "))
end

---Returns a copy of a list of at least one array.
---@param arrays any
---@return tycho.Array[]
function job.check_arrays(arrays)
  check.expect_type(arrays, "table", "the arrays")
  local list = {}
  for i = 1, math.max(rawlen(arrays), 1) do
    list[i] = rawget(arrays, i)
    check.expect_array(list[i], ("item %d of the arrays"):format(i))
  end
  return list
end

---@param array tycho.Array
---@param name string
function job.check_writable(array, name)
  if core.get_class_name(array) == "expression" then
    check.raise_error("%s must be a buffer, got an expression; call eval() first", name)
  end
end

---Returns the widest type, of at most `max_size` bytes, in which a kernel can copy the elements of `buffers`.
---@param buffers tycho.Buffer[]
---@param max_size integer
---@return string unit
---@return integer unit_count The number of units in an element.
function job.find_unit(buffers, max_size)
  local size = native.get_element_size(buffers[1])
  local combined_bits = size | max_size
  for _, buffer in ipairs(buffers) do combined_bits = combined_bits | buffer.offset end
  local unit_size = combined_bits & -combined_bits
  return UNITS[unit_size], size // unit_size
end

---Returns the specialization arguments that describe the elements of `buffer` to kernels/common/element.cl.
---@param buffer tycho.Buffer
function job.describe_element(buffer) return job.find_unit({ buffer }, 16) end

---Returns the size of a numeric element of `array` in scalars, which is 4 for a float3.
---@param array tycho.Array
function job.count_scalar_slots(array)
  return native.get_element_size(array) // (types[core.split_type(array.type)].bits // 8)
end

---Adds the options that every command accepts to `option_types`, the type names of an operation's own
---options.
---@param option_types table<string, string>
---@return table<string, string>
function job.declare_options(option_types)
  option_types.queue, option_types.after, option_types.event = "userdata", "userdata or table", "boolean"
  return option_types
end

---@param ctx tycho.Context
---@param options any
---@param option_types table<string, string> From `job.declare_options`.
---@param accepts_views? boolean Whether `into` may be a strided view.
---@return tycho.Job
function job.begin(ctx, options, option_types, accepts_views)
  options = check.read_options(options, option_types)
  if options.queue then check.expect_object(options.queue, "queue", "'queue'") end
  if options.into and not (accepts_views and core.get_class_name(options.into) == "strided view") then
    check.expect_object(options.into, "buffer", "'into'")
  end
  return setmetatable({
    ctx = ctx,
    tuning = tunings.get(ctx, options.queue),
    options = options,
    command = (options.queue or options.after) and { queue = options.queue, after = options.after },
    temporaries = {},
  }, Job)
end

---Returns the traits of the element type of `array`, and raises an error unless that type is a scalar.
---@param array tycho.Array
---@return tycho.ScalarType
function job.get_scalar_traits(array)
  return types[array.type]
    or check.raise_error("the elements must be scalars, got %s; select a scalar with :field", array.type)
end

---@param count integer
function job.check_index_range(count)
  if count > MAX_INDEXED_COUNT then
    check.raise_error("the array must have at most %d elements, got %d", MAX_INDEXED_COUNT, count)
  end
end

---Returns the narrowest type for indices up to `max_index`, which the GPU sort orders in the fewest passes.
---@param max_index integer
function job.choose_index_type(max_index)
  return max_index < 1 << 8 and "uchar" or max_index < 1 << 16 and "ushort" or "uint"
end

---Works like `check_index_range`, for a shape whose element count may overflow.
---@param shape integer[]
function job.check_shape_range(shape)
  local count = 1.0
  for _, extent in ipairs(shape) do count = count * math.max(extent, 1) end
  if count > MAX_INDEXED_COUNT then
    check.raise_error("the result must have at most %d elements, got the shape %s", MAX_INDEXED_COUNT,
      check.format_shape(shape))
  end
end

---Raises an error unless `array` has `expected_count` elements, the length of the array `reference_name`.
---@param array tycho.Array
---@param name string
---@param expected_count integer
---@param reference_name string
function job.check_length(array, name, expected_count, reference_name)
  if #array == expected_count then return end
  check.raise_error("%s has %d elements, expected %d (the length of %s)", name, #array, expected_count,
    reference_name)
end

---Launches `group_count` groups of a kernel. A buffer argument passes its root, so a kernel that accepts a
---view also takes `buffer.offset`. The inputs of `expression` are the last arguments. Some drivers reject
---null buffers, so callers pass another buffer for an unused pointer.
---@param specialization tycho.Specialization
---@param kernel string
---@param group_count integer
---@param expression? tycho.Expression Its axes form one index group.
function Job:launch(specialization, kernel, group_count, expression, ...)
  if expression and #expression >= MIN_TILED_COUNT and native.is_transposed(expression) then
    self.evaluated = self.evaluated or {}
    self.evaluated[expression] = self.evaluated[expression] or self:materialize(expression)
    local values <close> = native.to_expression(self.evaluated[expression])
    return self:launch(specialization, kernel, group_count, values, ...)
  end
  native.launch(self.ctx, self.command, specialization, kernel, group_count, expression, nil, ...)
end

---Works like `Job:launch`, but divides the axes of `expression` into index groups.
---@param specialization tycho.Specialization
---@param kernel string
---@param group_count integer
---@param expression tycho.Expression
---@param ranks? integer[] The number of axes in each of one to three index groups; 0 is allowed.
function Job:launch_grouped(specialization, kernel, group_count, expression, ranks, ...)
  native.launch(self.ctx, self.command, specialization, kernel, group_count, expression, ranks, ...)
end

---Returns a new, uninitialized buffer.
---@param prototype string|tycho.Array The name of the element type, or an array of that type.
---@param count integer|integer[]|tycho.Array The number of elements, the shape, or an array of that shape.
---@return tycho.Buffer
function Job:new_buffer(prototype, count) return native.new_buffer(self.ctx, prototype, count) end

---Returns an uninitialized buffer that goes back to the pool when the job is closed.
---@param prototype string|tycho.Array
---@param count integer|integer[]|tycho.Array The number of elements, the shape, or an array of that shape.
---@return tycho.Buffer
function Job:new_temporary(prototype, count)
  local buffer = native.new_buffer(self.ctx, prototype, count, true)
  self.temporaries[#self.temporaries + 1] = buffer
  return buffer
end

---Returns an uninitialized buffer that is released if the job raises an error.
---@param prototype string|tycho.Array
---@param shape integer|integer[]
---@return tycho.Buffer
function Job:new_result(prototype, shape)
  self.results = self.results or {}
  table.insert(self.results, self:new_buffer(prototype, shape))
  return self.results[#self.results]
end

---Returns a temporary that holds the uints from 0 to `count` - 1.
---@param count integer
---@return tycho.Buffer
function Job:new_range(count)
  return (self:new_temporary("uint", count):assign(native.new_index(self.ctx, "uint", count), self.command))
end

---Adds the job's `queue` and `after` options to `options`, for a call of another operation.
---@param options table
---@return table
function Job:extend_command(options)
  options.queue, options.after = self.options.queue, self.options.after
  return options
end

---Writes `array` to `target`, which has the same shape.
---@param target tycho.Buffer A buffer or a strided view.
---@param array tycho.Array
function Job:store(target, array)
  -- Only a copy moves structs, but a generated kernel is faster on strided numbers.
  local is_copy = job.is_buffer(target) and job.is_buffer(array) or not core.split_type(array.type)
  if is_copy and array.type == target.type and core.get_class_name(array) ~= "expression" then
    array --[[@as tycho.Buffer]]:copy_to(target, self.command)
  else
    target:assign(array, self.command)
  end
end

---Returns a temporary that holds the elements of `array`, converted to the scalar `type` if that is given.
---@param array tycho.Array
---@param type? string
---@return tycho.Buffer
function Job:copy(array, type)
  if type and type ~= array.type then array = native.to_alias(array):to(type) end
  local copy = self:new_temporary(array, array)
  self:store(copy, array)
  return copy
end

---Calls `write` with a buffer that kernels may read and write. That buffer is `target` if `is_in_place` is
---true and the access mode of `target` allows it. Otherwise it is a temporary, which is then copied to
---`target`.
---@param target tycho.Buffer
---@param is_in_place boolean
---@param write fun(out: tycho.Buffer)
function Job:write(target, is_in_place, write)
  if is_in_place and job.is_buffer(target) and target.access == "read_write" then return write(target) end
  local temporary = self:new_temporary(target, target)
  write(temporary)
  self:store(target, temporary)
end

---Works like `Job:write`, but initializes a temporary with the contents of `target`.
---@param target tycho.Buffer
---@param is_in_place boolean
---@param update fun(buffer: tycho.Buffer)
function Job:update(target, is_in_place, update)
  self:write(target, is_in_place, function(out)
    if out ~= target then self:store(out, target) end
    update(out)
  end)
end

---Returns the buffer in the `into` option, or a new buffer if the option is absent.
---@param type string
---@param count integer
---@return tycho.Buffer
function Job:get_output(type, count)
  local into = self.options.into
  if not into then return self:new_buffer(type, count) end
  if into.type ~= type and (type ~= "bool" or into.type ~= "uchar") then
    check.raise_error("'into' must be a buffer of %s, got a buffer of %s", type, into.type)
  end
  job.check_length(into, "'into'", count, "the result")
  return into
end

---Returns a buffer that kernels may read and that holds the elements of `array`.
---@param array tycho.Array
---@param type? string A scalar type to convert to.
---@return tycho.Buffer
function Job:materialize(array, type)
  local buffer = job.is_buffer(array) and array --[[@as tycho.Buffer]]
  local is_readable = buffer and buffer.access ~= "write" and (not type or type == buffer.type)
  return is_readable and buffer or self:copy(array, type)
end

---Returns the element of `buffer` at `offset`. This call blocks.
---@param buffer tycho.Buffer
---@param offset integer
function Job:read_element(buffer, offset)
  return buffer:read { offset = offset, count = 1, queue = self.options.queue }[1]
end

---Raises an error inside a recording, where commands are deferred and a blocking call cannot get their
---results.
---@param hint string
function Job:check_can_block(hint)
  if native.is_recording(self.ctx) then check.raise_error("would block inside a recording; %s", hint) end
end

---Returns `result` and, with the `event` option, an event that completes when the job's commands have.
---@generic T
---@param result T
---@return T
---@return tycho.Event?
function Job:finish(result)
  self.results = nil
  if not self.options.event then return result end
  return result, (self.options.queue or self.ctx.queue):marker { after = self.options.after }
end

---Works like `Job:finish`, but returns each item of `results` before the event.
---@param results any[]
---@return any ...
function Job:finish_list(results)
  results[#results + 1] = select(2, self:finish(nil))
  return table.unpack(results)
end

function Job:__close()
  for i = 1, self.results and #self.results or 0 do self.results[i]:release() end
  for _, buffer in ipairs(self.temporaries) do buffer:release() end
end

return job
