---Joins arrays: cl.concat and cl.stack.
local check = require "tycho.check"
local core = require "tycho.core"
local jobs = require "tycho.array.job"
local shapes = require "tycho.array.shapes"

local native = core.array
local join = {}

local OPTIONS = jobs.declare_options { axis = "number" }

---Returns an array of the type that the arrays share or, if their types differ, that their sum would have.
---@param job tycho.Job
---@param arrays tycho.Array[]
---@return tycho.Array
local function find_prototype(job, arrays)
  local prototype = arrays[1]
  for _, array in ipairs(arrays) do
    if array.type ~= prototype.type then
      prototype = job:new_temporary(prototype, 0) + job:new_temporary(array, 0)
    end
  end
  return prototype
end

---@param arrays tycho.Array[]
---@param i integer
---@param requirement string
local function raise_shape_error(arrays, i, requirement)
  check.raise_error("array %d has the shape %s and array 1 has %s, but %s", i,
    check.format_shape(arrays[i].shape),
    check.format_shape(arrays[1].shape), requirement)
end

---Copies each array to the slice of `out` along `axis` that `get_slice_item` returns for its position.
---@param job tycho.Job
---@param out tycho.Buffer
---@param arrays tycho.Array[]
---@param axis integer
---@param get_slice_item fun(position: integer): integer|table
local function write_parts(job, out, arrays, axis, get_slice_item)
  for i, array in ipairs(arrays) do job:store(shapes.slice_axis(out, axis, get_slice_item(i)), array) end
  return job:finish(out)
end

function join.concat(arrays, options)
  arrays = jobs.check_arrays(arrays)
  local job <close> = jobs.begin(native.get_context(arrays[1]), options, OPTIONS)
  local first_shape, starts = arrays[1].shape, { 0 }
  local axis = shapes.check_axis(job.options.axis or 0, first_shape)
  for i, array in ipairs(arrays) do
    local shape = array.shape
    local extent = #shape == #first_shape and shape[axis + 1] or -1
    if not shapes.are_equal(shape, shapes.splice(first_shape, axis, 1, { extent })) then
      raise_shape_error(arrays, i, ("they may differ only along axis %d"):format(axis))
    end
    starts[i + 1] = starts[i] + extent
  end
  local out =
    job:new_result(find_prototype(job, arrays), shapes.splice(first_shape, axis, 1, { starts[#starts] }))
  return write_parts(job, out, arrays, axis, function(i) return { starts[i], starts[i + 1] } end)
end

function join.stack(arrays, options)
  arrays = jobs.check_arrays(arrays)
  local job <close> = jobs.begin(native.get_context(arrays[1]), options, OPTIONS)
  local shape = arrays[1].shape
  local axis = shapes.check_axis(job.options.axis or 0, shape, #shape + 1)
  for i, array in ipairs(arrays) do
    if not shapes.are_equal(array.shape, shape) then raise_shape_error(arrays, i, "they must be equal") end
  end
  local out = job:new_result(find_prototype(job, arrays), shapes.splice(shape, axis, 0, { #arrays }))
  return write_parts(job, out, arrays, axis, function(i) return i - 1 end)
end

return join
