---Functions of the array API standard that are composed of views, expressions and other operations.
local check = require "tycho.check"
local core = require "tycho.core"
local jobs = require "tycho.array.job"
local shapes = require "tycho.array.shapes"

local native = core.array
local manipulate = {}

local REPEAT_OPTIONS = jobs.declare_options { axis = "number" }

function manipulate.squeeze(array, axes)
  check.expect_array(array)
  local shape, items = array.shape, {}
  local is_listed = axes ~= nil and select(2, shapes.check_axes(axes, shape))
  for i, extent in ipairs(shape) do
    if is_listed and is_listed[i - 1] and extent ~= 1 then
      check.raise_error("axis %d of the shape %s has the extent %d, expected 1", i - 1,
        check.format_shape(shape), extent)
    end
    items[i] = extent == 1 and (not is_listed or is_listed[i - 1]) and 0 or ":"
  end
  return array:slice(table.unpack(items))
end

function manipulate.expand_dims(array, axis)
  check.expect_array(array)
  return shapes.slice_axis(array, shapes.check_axis(axis or 0, array.shape, array.ndim + 1), "None")
end

function manipulate.moveaxis(array, sources, destinations)
  check.expect_array(array)
  local shape, order = array.shape, {}
  local is_moved
  sources, is_moved = shapes.check_axes(sources, shape)
  destinations = shapes.check_axes(destinations, shape)
  if #sources ~= #destinations then
    check.raise_error("got %d destination axes, expected %d (the number of source axes)", #destinations,
      #sources)
  end
  for i, destination in ipairs(destinations) do order[destination + 1] = sources[i] end
  local position = 1
  for axis = 0, #shape - 1 do
    while order[position] do position = position + 1 end
    if not is_moved[axis] then order[position] = axis end
  end
  return array:transpose(order)
end

function manipulate.unstack(array, options)
  check.expect_array(array)
  local axis, parts =
    shapes.check_axis(check.read_options(options, { axis = "number" }).axis or 0, array.shape), {}
  for i = 1, array.shape[axis + 1] do parts[i] = shapes.slice_axis(array, axis, i - 1) end
  return parts
end

function manipulate.broadcast_arrays(arrays)
  arrays = jobs.check_arrays(arrays)
  local shape = {}
  for _, array in ipairs(arrays) do
    shape = shapes.broadcast(shape, array.shape)
      or check.raise_error("the shapes %s and %s do not broadcast", check.format_shape(shape),
        check.format_shape(array.shape))
  end
  for i, array in ipairs(arrays) do arrays[i] = array:broadcast_to(shape) end
  return table.unpack(arrays)
end

function manipulate.meshgrid(arrays, options)
  arrays = jobs.check_arrays(arrays)
  local indexing = check.read_options(options, { indexing = "string" }).indexing or "xy"
  jobs.check_choice(indexing, { "xy", "ij" }, "indexing")
  for i, array in ipairs(arrays) do
    local axis = indexing == "xy" and #arrays > 1 and i <= 2 and 2 - i or i - 1
    arrays[i] = array:reshape(shapes.splice(shapes.extend_left({}, #arrays, 1), axis, 1, { #array }))
  end
  return manipulate.broadcast_arrays(arrays)
end

function manipulate.diff(array, options)
  check.expect_array(array)
  options = check.read_options(options, { axis = "number", n = "number" })
  local axis, order =
    shapes.check_axis(options.axis or -1, array.shape), jobs.check_integer(options.n or 1, "'n'")
  if order < 0 then check.raise_error("'n' must not be negative, got %d", order) end
  for _ = 1, math.min(order, math.max(array.shape[axis + 1], 1)) do
    local later, earlier = shapes.slice_axis(array, axis, "1:"), shapes.slice_axis(array, axis, ":-1")
    array = array.type == "bool" and later ~ earlier or later - earlier
  end
  return native.to_expression(array)
end

---Returns `array` with zeros in each matrix, except where `comparison` holds for column - row and `diagonal`.
---@param array tycho.Array
---@param diagonal any
---@param comparison "le"|"ge"
local function keep_triangle(array, diagonal, comparison)
  local ctx, shape = native.get_context(array), array.shape
  if #shape < 2 then
    check.raise_error("the array must have at least 2 axes, got the shape %s", check.format_shape(shape))
  end
  local row_count, column_count = shape[#shape - 1], shape[#shape]
  diagonal = math.max(-row_count, math.min(jobs.check_integer(diagonal or 0, "the diagonal"), column_count))
  local type = row_count + column_count < 1 << 31 and "int" or "long"
  local distances =
    native.new_index(ctx, type, column_count) - native.new_index(ctx, type, row_count)[":, None"]
  return require "tycho".math.where(distances[comparison](distances, diagonal), array, 0):to(array.type)
end

function manipulate.tril(array, diagonal) return keep_triangle(array, diagonal, "le") end

function manipulate.triu(array, diagonal) return keep_triangle(array, diagonal, "ge") end

function manipulate.count_nonzero(array, options)
  check.expect_array(array)
  return array:ne(0):sum(options)
end

---Repeats index k of `axis` as often as element k of `counts` says.
---@param job tycho.Job
---@param array tycho.Array
---@param counts tycho.Array
---@param axis integer
local function repeat_by_counts(job, array, counts, axis)
  if jobs.get_scalar_traits(counts).is_float then
    check.raise_error("the counts must be integers, got %s", counts.type)
  end
  job:check_can_block "the length of the result depends on the data"
  counts = counts:broadcast_to { array.shape[axis + 1] }
  local min_count = #counts > 0 and counts:min(job.command) or 0
  if min_count < 0 then check.raise_error("a count must not be negative, got %d", min_count) end
  if #counts > 0 then jobs.check_index_range(counts:max(job.command) --[[@as integer]]) end
  local ends <close> = counts:to "long":scan(job.command)
  local total = #ends > 0 and job:read_element(ends, #ends - 1) or 0
  jobs.check_index_range(total)
  ---@type any
  local indices <close> =
    ends:searchsorted(native.new_index(job.ctx, "long", total), job:extend_command { side = "right" })
  return job:finish((array:gather(indices, job:extend_command { axis = axis, check = false })))
end

function manipulate.repeat_elements(array, counts, options)
  local job <close> = jobs.begin(native.get_context(array), options, REPEAT_OPTIONS)
  if not job.options.axis then array = array:reshape { #array } end
  local shape = array.shape
  local axis = shapes.check_axis(job.options.axis or 0, shape)
  if check.is_array(counts) then return repeat_by_counts(job, array, counts, axis) end
  local count, outer, extent, inner = jobs.check_integer(counts, "the count"), shapes.split(shape, axis)
  if count < 0 then check.raise_error("a count must not be negative, got %d", count) end
  jobs.check_shape_range { extent, count }
  local out = job:new_result(array, shapes.splice(shape, axis, 1, { extent * count }))
  job:store(out:reshape { outer * extent, count, inner },
    array:reshape { outer * extent, 1, inner }:broadcast_to { outer * extent, count, inner })
  return job:finish(out)
end

return manipulate
