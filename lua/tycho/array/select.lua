---Operations that choose elements by a mask: filter and nonzero.
local check = require "tycho.check"
local core = require "tycho.core"
local jobs = require "tycho.array.job"
local scan = require "tycho.array.scan"
local shapes = require "tycho.array.shapes"
local tunings = require "tycho.array.tuning"

local native = core.array
local select = {}

local FILTER_OPTIONS = jobs.declare_options { count = "userdata", into = "userdata" }
local NONZERO_OPTIONS = jobs.declare_options {}

---Counts the ones of `predicate`, which must not be empty. Returns a buffer whose last element is the count,
---and a function that copies the selected elements of `source` to the start of a buffer that is not a view.
---@param job tycho.Job
---@param source? tycho.Buffer Without it, the function writes the offsets of the selected elements.
---@param predicate tycho.Expression
---@return tycho.Buffer span_ends
---@return fun(out: tycho.Buffer)
local function count_selected(job, source, predicate)
  local count = #predicate
  local span, group_count = tunings.partition(job.tuning, "scan", count)
  local span_ends = job:new_temporary("uint", group_count)
  job:launch({ "totals", "uint" }, "array_totals", group_count, predicate, span_ends, count, span)
  if group_count > 1 then scan.write(job, native.to_alias(span_ends), span_ends, false) end
  return span_ends, function(out)
    job:launch(source and { "filter", jobs.describe_element(source) } or { "filter" }, "array_filter",
      group_count, predicate, out, source or span_ends, source and source.offset or 0, span_ends, count, span)
  end
end

---Stores the number of selected elements in the buffer of the option `count`, and does not block.
---@param job tycho.Job
---@param array tycho.Array
---@param predicate tycho.Expression
---@return tycho.Buffer
local function filter_on_device(job, array, predicate)
  local count_buffer, into = job.options.count, job.options.into
  check.expect_object(count_buffer, "buffer", "'count'")
  if count_buffer.type ~= "uint" or #count_buffer ~= 1 then
    check.raise_error("'count' must be a buffer of one uint, got %d of %s", #count_buffer, count_buffer.type)
  end
  local selected = into and job:get_output(array.type, #array) or job:new_buffer(array, #array)
  if not into then
    local bytes <close> = selected:cast "uchar"
    bytes:fill(0, job.command)
  end
  if #array == 0 then
    count_buffer:fill(0, job.command)
    return selected
  end
  local source = job:materialize(array)
  local span_ends, write_selected = count_selected(job, source, predicate)
  local is_in_place = not into or selected.offset == 0 and not native.find_overlap(predicate, selected)
    and not native.find_overlap(native.to_alias(source), selected)
  job:update(selected, is_in_place, write_selected)
  span_ends:copy_to(count_buffer,
    { offset = #span_ends - 1, count = 1, queue = job.options.queue, after = job.options.after })
  return selected
end

---Returns the elements of `array` at which `predicate` is 1 or, without `array`, their offsets.
---@param job tycho.Job
---@param predicate tycho.Expression
---@param array? tycho.Array
---@return tycho.Buffer
local function select_elements(job, predicate, array)
  if #predicate == 0 then return job:new_buffer(array or "uint", 0) end
  local span_ends, write_selected = count_selected(job, array and job:materialize(array), predicate)
  local selected = job:new_buffer(array or "uint", job:read_element(span_ends, #span_ends - 1))
  if #selected > 0 then write_selected(selected) end
  return selected
end

---@param mask tycho.Array
---@return tycho.Expression
local function make_predicate(mask)
  jobs.check_index_range(#mask)
  jobs.get_scalar_traits(mask)
  return native.to_alias(mask):ne(0)
end

function select.filter(array, mask, options)
  local job <close> = jobs.begin(native.get_context(array), options, FILTER_OPTIONS)
  check.expect_array(mask, "the mask")
  local shape, mask_shape = array.shape, mask.shape
  if job.options.count or #shape == 1 then jobs.check_length(mask, "the mask", #array, "the array") end
  if not shapes.are_equal(mask_shape, table.move(shape, 1, #mask_shape, 1, {})) then
    check.raise_error("the mask's shape %s does not match the leading axes of the array's shape %s",
      check.format_shape(mask_shape), check.format_shape(shape))
  end
  local predicate = make_predicate(mask)
  if job.options.count then return job:finish(filter_on_device(job, array, predicate)) end
  if job.options.into then check.raise_error "'into' needs the option 'count'" end
  job:check_can_block "leave the length of the result on the device with `count`"
  if #mask_shape == #shape then return job:finish(select_elements(job, predicate, array)) end
  local offsets <close> = select_elements(job, predicate)
  local rows = array:reshape(shapes.splice(shape, 0, #mask_shape, { #mask }))
  return job:finish((rows:gather(offsets, job:extend_command { check = false })))
end

function select.nonzero(mask, options)
  local job <close> = jobs.begin(native.get_context(mask), options, NONZERO_OPTIONS)
  local shape, coordinates = mask.shape, {}
  shapes.check_axis(0, shape)
  job:check_can_block "the length of the result depends on the data"
  local offsets = select_elements(job, make_predicate(mask))
  -- Each division leaves the offsets within the remaining axes, so no coordinate needs a remainder.
  for i = 1, #shape - 1 do
    local stride = shapes.count_elements(shape, i)
    coordinates[i] = (native.to_alias(offsets) // stride):eval(job.command)
    offsets:assign(native.to_alias(offsets) - native.to_alias(coordinates[i]) * stride, job.command)
  end
  coordinates[#shape] = offsets
  return job:finish_list(coordinates)
end

return select
