---Reductions of a whole array, and along its axes.
local check = require "tycho.check"
local core = require "tycho.core"
local jobs = require "tycho.array.job"
local launch_reduction = require "tycho.array.reduce_launch"
local types = require "tycho.array.types"

local native = core.array
local reduce = {}

local array_abs, array_sqrt = native.get_operation "abs", native.get_operation "sqrt"

---@param option_types table<string, string>
local function declare_options(option_types)
  option_types.axis, option_types.keepdims = "number or table", "boolean"
  option_types.into, option_types.on_device = "userdata", "boolean"
  return jobs.declare_options(option_types)
end

local OPTIONS = declare_options {}
local VARIANCE_OPTIONS = declare_options { correction = "number" }
local LOOP_KINDS = { sum = true, min = true, max = true }
local NORM_OPTIONS = declare_options { ord = "number" }

---@class tycho.NumericType
---@field traits tycho.ScalarType Of a component.
---@field component_count integer
---@field is_complex boolean

---@type table<string, tycho.NumericType>
local numeric_types = {}

---@param array tycho.Array
---@return tycho.NumericType
local function get_numeric_type(array)
  local name = array.type
  if numeric_types[name] then return numeric_types[name] end
  local scalar, component_count, is_complex = core.split_type(name)
  if not types[scalar] then
    check.raise_error("the elements must be scalars or vectors, got %s; select a member with :field", name)
  end
  numeric_types[name] = { traits = types[scalar], component_count = component_count, is_complex = is_complex }
  return numeric_types[name]
end

---Returns the name of the element type like that of `values`, whose components have the type `scalar`.
---@param values tycho.Expression
---@param scalar string
local function get_element_type(values, scalar)
  local type = get_numeric_type(values)
  if type.is_complex then return scalar == "double" and "complex128" or "complex64" end
  return type.component_count > 1 and scalar .. type.component_count or scalar
end

---@param array tycho.Array
---@param options any Not yet checked.
---@param keep_precision? boolean Whether to evaluate an expression of flexible precision in doubles.
---@return tycho.Expression values
---@return tycho.ScalarType traits Of a component.
local function to_operand(array, options, keep_precision)
  -- Only these options can give an expression, which must keep the values of `array`.
  local may_be_lazy = type(options) == "table" and (options.axis or options.keepdims)
  local convert = may_be_lazy and native.to_expression or native.to_alias
  local values = convert(keep_precision and native.to_full_precision(array) or array)
  local traits = get_numeric_type(values).traits
  if traits.name == "half" then return values:to "float", types.float end
  return values, traits
end

---@param values tycho.Expression
local function check_real(values)
  if not get_numeric_type(values).is_complex then return end
  check.raise_error("the elements must be real, got %s; select the abs, real or imag", values.type)
end

---Returns whether the result goes to Lua, and not to an array.
---@param options table
local function is_result_on_host(options)
  return not (rawget(options, "into") or rawget(options, "on_device") or rawget(options, "axis")
    or rawget(options, "keepdims"))
end

---Returns whether the result goes to Lua numbers or to an array of doubles.
---@param options any The options of the caller, not yet checked.
local function has_double_result(options)
  if type(options) ~= "table" then return true end
  local into = rawget(options, "into")
  if into then return check.is_array(into) and core.split_type(into.type) == "double" end
  return is_result_on_host(options)
end

---@param values tycho.Expression
---@param options any
---@param option_types? table<string, string>
---@return tycho.Job
local function begin_job(values, options, option_types)
  return jobs.begin(values.context, options, option_types or OPTIONS, true)
end

---@param job tycho.Job
---@param values tycho.Expression
---@param keepdims? boolean
---@param needs_index_order? boolean
---@return tycho.ReductionLayout
local function plan(job, values, keepdims, needs_index_order)
  local layout = native.plan_reduction(values, job.options.axis, keepdims, needs_index_order,
    job.tuning.vector_width)
  layout.operand, layout.keepdims = values, keepdims
  return layout
end

---Returns whether the reduction stays a loop in the kernel that consumes it. That kernel would not honour the
---options `queue` and `after`.
---@param job tycho.Job
---@param layout tycho.ReductionLayout
---@param reduction tycho.Reduction
local function is_loop(job, layout, reduction)
  return layout.prefers_loop and LOOP_KINDS[reduction.kind] and job.options.axis and not job.command
end

---Returns the reduction as an expression, with the shape of `layout`.
---@param job tycho.Job
---@param layout tycho.ReductionLayout
---@param reduction tycho.Reduction
---@return tycho.Expression
local function reduce_to_expression(job, layout, reduction)
  if is_loop(job, layout, reduction) then
    return native.new_loop_reduction(layout.operand:to(reduction.result_type), job.options.axis,
      layout.keepdims, reduction.kind)
  end
  local type = get_element_type(layout.values, reduction.result_type)
  local temporary = job:new_temporary(type, layout.stored_shape or layout.shape)
  launch_reduction(job, layout, reduction, temporary)
  local result = native.to_expression(temporary)
  if not layout.stored_axes then return result end
  return result:transpose(layout.stored_axes):reshape(layout.shape) --[[@as tycho.Expression]]
end

---Returns the array in the `into` option, or a new buffer if the option is absent.
---@param job tycho.Job
---@param type string
---@param shape integer[]
local function get_output(job, type, shape)
  local into, is_whole = job.options.into, not job.options.axis and not job.options.keepdims
  if is_whole then return job:get_output(type, 1) end
  if not into then return job:new_buffer(type, shape) end
  job:get_output(type, #into)
  local into_shape, is_equal, count = into.shape, into.ndim == #shape, 1
  for i, extent in ipairs(shape) do is_equal, count = is_equal and into_shape[i] == extent, count * extent end
  if not is_equal and (count ~= 1 or #into ~= 1) then
    check.raise_error("'into' has the shape %s, expected %s (the shape of the result)",
      check.format_shape(into_shape), check.format_shape(shape))
  end
  return into
end

---@param job tycho.Job
local function check_can_block(job)
  job:check_can_block "leave the result on the device with `into` or `on_device`"
end

---Returns the expression `result` in the form that the options ask for.
---@param job tycho.Job
---@param result tycho.Expression
local function deliver(job, result)
  local options = job.options
  if options.into or options.on_device then
    local out = get_output(job, result.type, result.shape)
    out:assign(result, job.command)
    return out
  end
  if not is_result_on_host(options) then return result end
  check_can_block(job)
  return job:read_element(job:materialize(result:reshape(1)), 0)
end

---Runs the reduction, and returns its result in the form that the options ask for.
---@param job tycho.Job
---@param layout tycho.ReductionLayout
---@param reduction tycho.Reduction
local function run_reduction(job, layout, reduction)
  local options, values = job.options, layout.values
  local type = get_element_type(values, reduction.result_type)
  if is_result_on_host(options) then
    check_can_block(job)
    local result = job:new_temporary(type, 1)
    launch_reduction(job, layout, reduction, result)
    return job:read_element(result, 0)
  end
  if (options.into or options.on_device) and not layout.stored_axes and
      (layout.method == "packed" or not is_loop(job, layout, reduction)) then
    local out = get_output(job, type, layout.shape)
    local is_one_scalar = layout.outer_count * layout.inner_count == 1
    if not options.into or jobs.is_buffer(out) and out.access == "read_write" and
        (is_one_scalar or not native.find_overlap(values, out)) then
      launch_reduction(job, layout, reduction, out)
      return out
    end
  end
  return deliver(job, reduce_to_expression(job, layout, reduction))
end

---Returns the description of a sum or a product. Integers accumulate as ulong, where overflow is defined.
---@param kind string
---@param traits tycho.ScalarType
---@return tycho.Reduction
local function describe_arithmetic(kind, traits)
  if traits.is_float then return { kind = kind, total_type = traits.name, result_type = traits.name } end
  return { kind = kind, total_type = "ulong", result_type = traits.name == "ulong" and "ulong" or "long" }
end

function reduce.sum(array, options)
  local values, traits = to_operand(array, options, has_double_result(options))
  local job <close> = begin_job(values, options)
  local layout = plan(job, values, job.options.keepdims)
  return job:finish(run_reduction(job, layout, describe_arithmetic("sum", traits)))
end

function reduce.prod(array, options)
  local values, traits = to_operand(array, options, has_double_result(options))
  local job <close> = begin_job(values, options)
  local reduction =
    describe_arithmetic(get_numeric_type(values).is_complex and "complex_prod" or "prod", traits)
  return job:finish(run_reduction(job, plan(job, values, job.options.keepdims), reduction))
end

function reduce.dot(array, other, options)
  local left, left_traits = to_operand(array, options)
  local right, right_traits = to_operand(other, options)
  if type(options) ~= "table" or not rawget(options, "axis") then
    jobs.check_length(right, "the second array", #left, "the first array")
    if left.ndim > 1 or right.ndim > 1 then
      local expected, actual = check.format_shape(left.shape), check.format_shape(right.shape)
      if actual ~= expected then
        check.raise_error("the second array has the shape %s, expected %s (the shape of the first array)",
          actual, expected)
      end
    end
  end
  if not left_traits.is_float and not right_traits.is_float and
      left_traits.bits < 64 and right_traits.bits < 64 then
    left = left:to "long"
  end
  return reduce.sum((get_numeric_type(left).is_complex and left:conj() or left) * right, options)
end

---Returns the scalar type of a mean, a variance or a norm of components with `traits`.
---@param job tycho.Job
---@param traits tycho.ScalarType
local function get_float_type(job, traits)
  if traits.bits == 64 then return "double" end
  return not traits.is_float and has_double_result(job.options) and job.tuning.widest_float or "float"
end

---Sums the operand of `layout`, and returns `transform` of that sum in the form that the options ask for.
---@param job tycho.Job
---@param layout tycho.ReductionLayout
---@param float_type string The scalar type of an array that holds the result.
---@param transform fun(sum: any, sqrt: function): any Takes a number or an expression, with its `sqrt`.
local function run_transformed_sum(job, layout, float_type, transform)
  local type = get_numeric_type(layout.values)
  local reduction = describe_arithmetic("sum", type.traits)
  if type.component_count == 1 and is_result_on_host(job.options) then
    return transform(run_reduction(job, layout, reduction), math.sqrt)
  end
  local sum = reduce_to_expression(job, layout, reduction)
  if not type.traits.is_float then sum = sum:to(float_type) end
  local result = transform(sum, array_sqrt)
  return deliver(job, type.is_complex and result or result:to(float_type))
end

function reduce.mean(array, options)
  local values, traits = to_operand(array, options, has_double_result(options))
  if traits.bits == 64 and not traits.is_float then values = values:to "double" end
  local job <close> = begin_job(values, options)
  local layout = plan(job, values, job.options.keepdims)
  local count = layout.reduced_count
  return job:finish(run_transformed_sum(job, layout, get_float_type(job, traits),
    function(sum) return sum / count end))
end

---Returns `values` as floating-point numbers that keep the digits of the integers, where the device has such
---numbers.
---@param job tycho.Job
---@param values tycho.Expression
---@param traits tycho.ScalarType
local function convert_to_float(job, values, traits)
  if traits.is_float then return values end
  return values:to(traits.bits > 16 and job.tuning.widest_float or get_float_type(job, traits))
end

---Returns the squares of the absolute values.
---@param values tycho.Expression
local function square_magnitudes(values)
  if not get_numeric_type(values).is_complex then return values * values end
  local real, imag = values.real, values.imag
  return real * real + imag * imag
end

-- The variance sums the squared deviations from the mean in a second pass, so a large mean cancels nothing.
for name, is_root in pairs { var = false, std = true } do
  reduce[name] = function(array, options)
    local values, traits = to_operand(array, options, has_double_result(options))
    local job <close> = begin_job(values, options, VARIANCE_OPTIONS)
    local correction = job.options.correction or 0
    if not (correction >= 0) then -- luacheck: ignore 581
      check.raise_error("'correction' must not be negative, got %s", correction)
    end
    values = convert_to_float(job, values, traits)
    local mean_layout = plan(job, values, true)
    local count = mean_layout.reduced_count
    local sum =
      reduce_to_expression(job, mean_layout, describe_arithmetic("sum", get_numeric_type(values).traits))
    local layout = plan(job, square_magnitudes(values - sum / count), job.options.keepdims)
    local divisor = math.max(count - correction, 0)
    return job:finish(run_transformed_sum(job, layout, get_float_type(job, traits),
      function(total, sqrt) return is_root and sqrt(total / divisor) or total / divisor end))
  end
end

function reduce.norm(array, options)
  local values, traits = to_operand(array, options, has_double_result(options))
  local job <close> = begin_job(values, options, NORM_OPTIONS)
  local order, keepdims, float_type = job.options.ord or 2, job.options.keepdims, get_float_type(job, traits)
  if order ~= order then check.raise_error "'ord' must be a number, got NaN" end
  values = convert_to_float(job, values, traits)
  if order == 2 then
    return job:finish(run_transformed_sum(job, plan(job, square_magnitudes(values), keepdims), float_type,
      function(sum, sqrt) return sqrt(sum) end))
  end
  local magnitudes = array_abs(values)
  if math.abs(order) == math.huge then
    local reduction = { kind = order > 0 and "max_magnitude" or "min", total_type = float_type,
      result_type = float_type }
    return job:finish(run_reduction(job, plan(job, magnitudes:to(float_type), keepdims), reduction))
  end
  local terms =
    order == 0 and magnitudes:ne(0):to(float_type) or order == 1 and magnitudes or magnitudes ^ order
  return job:finish(run_transformed_sum(job, plan(job, terms, keepdims), float_type,
    function(sum) return (order == 0 or order == 1) and sum or sum ^ (1 / order) end))
end

for kind, returns_index in pairs { min = false, max = false, argmin = true, argmax = true } do
  reduce[kind] = function(array, options)
    local values, traits = to_operand(array, options, returns_index or has_double_result(options))
    check_real(values)
    local job <close> = begin_job(values, options)
    local layout = plan(job, values, job.options.keepdims, returns_index)
    if layout.reduced_count == 0 then
      if not job.options.axis then check.raise_error "the array is empty" end
      check.raise_error("the reduced axes of the shape %s are empty", check.format_shape(values.shape))
    end
    if returns_index then jobs.check_index_range(layout.reduced_count) end
    return job:finish(run_reduction(job, layout,
      { kind = kind, total_type = traits.working_type,
        result_type = returns_index and "uint" or traits.name }))
  end
end

for _, kind in ipairs { "any", "all" } do
  local reduction = { kind = kind, total_type = "uchar", result_type = "bool" }
  reduce[kind] = function(array, options)
    local values, traits = to_operand(array, options, true)
    local job <close> = begin_job(values, options)
    local layout = plan(job, traits.name == "bool" and values or values:ne(0), job.options.keepdims)
    local result = run_reduction(job, layout, reduction)
    -- In Lua, 0 is true.
    if type(result) == "number" then return job:finish(result ~= 0) end
    if type(result) == "table" then
      for i, component in ipairs(result) do result[i] = component ~= 0 end
    end
    return job:finish(result)
  end
end

---Checks that `operation` cannot escape from the parentheses that enclose it in the generated source.
---@param operation string
local function check_operation(operation)
  local is_balanced = ("(" .. operation .. ")"):find "^%b()$"
  if not is_balanced or operation:find "[;{}#\\\"']" or operation:find "/[/*]" or operation:find "%?%?" or
      operation:find "<%%" or operation:find "%%[>:]" then
    check.raise_error('the operation must be one expression in a and b, such as "a ^ b"')
  end
end

function reduce.reduce(array, operation, initial_value, options)
  local values, traits = to_operand(array, options)
  check_real(values)
  check_operation(check.expect_string(operation, "the operation"))
  check.expect_type(initial_value, "number or userdata", "the initial value")
  local job <close> = begin_job(values, options)
  local type = traits.storage_type
  return job:finish(run_reduction(job, plan(job, values, job.options.keepdims),
    { kind = "custom", total_type = type, result_type = type, operation = operation,
      initial_value = initial_value }))
end

return reduce
