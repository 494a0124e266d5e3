---Shapes and axes for the operations that are planned in Lua. An axis counts from 0, so the extent of `axis`
---is `shape[axis + 1]`.
local check = require "tycho.check"
local jobs = require "tycho.array.job"

local shapes = {}

shapes.MAX_RANK = 8

---Returns `axis` counted from the start. Raises an error unless it is one of `rank` axes.
---@param axis any
---@param shape integer[]
---@param rank? integer By default, the rank of `shape`.
---@return integer
function shapes.check_axis(axis, shape, rank)
  axis, rank = jobs.check_integer(axis, "the axis"), rank or #shape
  if rank == 0 then
    check.raise_error("the axis %d is out of range, because the shape {} has no axes", axis)
  end
  if axis < -rank or axis >= rank then
    check.raise_error("the axis %d is out of range for the shape %s; expected %d to %d", axis,
      check.format_shape(shape), -rank, rank - 1)
  end
  return axis % rank
end

---Returns a copy of a list of up to MAX_RANK integers, or one integer as a list.
---@param value any
---@param name string
---@return integer[]
function shapes.check_integer_list(value, name)
  if type(value) ~= "table" then return { jobs.check_integer(value, name) } end
  local integers = {}
  for key, item in next, value do
    if math.type(key) ~= "integer" or key < 1 or key > math.min(rawlen(value), shapes.MAX_RANK) then
      check.raise_error("%s must be an integer or a list of at most %d integers", name, shapes.MAX_RANK)
    end
    integers[key] = item
  end
  for i = 1, rawlen(value) do integers[i] = jobs.check_integer(integers[i], "each item of " .. name) end
  return integers
end

---Checks one axis or a list of distinct axes, like `check_axis`.
---@param axes any
---@param shape integer[]
---@param rank? integer
---@return integer[] axes
---@return table<integer, true> is_listed
function shapes.check_axes(axes, shape, rank)
  local list, is_listed = shapes.check_integer_list(axes, "the axes"), {}
  for i, axis in ipairs(list) do
    list[i] = shapes.check_axis(axis, shape, rank)
    if is_listed[list[i]] then check.raise_error("the axis %d is listed twice", list[i]) end
    is_listed[list[i]] = true
  end
  return list, is_listed
end

---Returns the product of the extents of the axes from `first` up to, but excluding, `limit`.
---@param shape integer[]
---@param first? integer
---@param limit? integer
---@return integer
function shapes.count_elements(shape, first, limit)
  local count = 1
  for i = (first or 0) + 1, limit or #shape do count = count * shape[i] end
  return count
end

---Returns the extents of `shape` with the axes before `axis` merged, and those after it merged.
---@param shape integer[]
---@param axis integer
---@return integer outer
---@return integer extent
---@return integer inner
function shapes.split(shape, axis)
  return shapes.count_elements(shape, 0, axis), shape[axis + 1], shapes.count_elements(shape, axis + 1)
end

---Returns `shape` with `extents` in place of `removed_count` axes from `axis` on.
---@param shape integer[]
---@param axis integer
---@param removed_count integer
---@param extents integer[]
---@return integer[]
function shapes.splice(shape, axis, removed_count, extents)
  local result = table.move(shape, 1, axis, 1, {})
  table.move(extents, 1, #extents, #result + 1, result)
  return table.move(shape, axis + removed_count + 1, #shape, #result + 1, result)
end

---Returns `list` with copies of `filler` before it, so that it has at least `length` items.
---@param list any[]
---@param length integer
---@param filler any
---@return any[]
function shapes.extend_left(list, length, filler)
  local result = {}
  for i = 1, length - #list do result[i] = filler end
  return table.move(list, 1, #list, #result + 1, result)
end

---@param a integer[]
---@param b integer[]
function shapes.are_equal(a, b) return table.concat(a, " ") == table.concat(b, " ") end

---Returns the shape that `a` and `b` broadcast to, or nil if there is none.
---@param a integer[]
---@param b integer[]
---@return integer[]?
function shapes.broadcast(a, b)
  local result, other = shapes.extend_left(a, #b, 1), shapes.extend_left(b, #a, 1)
  for i, extent in ipairs(other) do
    if result[i] == 1 then result[i] = extent elseif extent ~= 1 and extent ~= result[i] then return nil end
  end
  return result
end

---Returns the first `count` items of `list` as the components of a uint8 argument.
---@param list integer[]
---@param count integer
---@return integer[]
function shapes.to_vector(list, count) return table.move(list, 1, count, 1, { 0, 0, 0, 0, 0, 0, 0, 0 }) end

---Slices one axis of `array`.
---@param array tycho.Array
---@param axis integer
---@param item integer|string|table An item of `array:slice`.
---@return any
function shapes.slice_axis(array, axis, item)
  local items = shapes.extend_left({ item }, axis + 1, ":")
  return array:slice(table.unpack(items))
end

---Transposes `array` so that its `count` axes from `source` on start at `destination`.
---@param array tycho.Array
---@param source integer
---@param destination integer
---@param count? integer 1 by default.
---@return any
function shapes.move_axes(array, source, destination, count)
  if source == destination then return array end
  local moved, others = {}, {}
  for axis = 0, array.ndim - 1 do
    table.insert(axis >= source and axis < source + (count or 1) and moved or others, axis)
  end
  return array:transpose(shapes.splice(others, destination, 0, moved))
end

return shapes
