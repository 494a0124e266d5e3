-- Assigns expressions of random views to random views, and compares each result with loops over Lua tables.
-- The arguments are a device class, the number of rounds and a seed.
local cl = require "tycho"
local small_tuning = require "spec.array.small_tuning"

local device_class, round_count, seed = ...
local ctx <close> = cl.context()
small_tuning.apply(ctx, device_class)
math.randomseed(tonumber(seed))

local ROOT_COUNT, MAX_COUNT = 4000, 1200
local EXTENTS = { 1, 1, 2, 2, 3, 4, 5, 16, 17, 21, 33, 40, 67, 290 }
local WIDTHS = { int = 1, int2 = 2, int4 = 4, int8 = 8 }
local TYPES = { "int", "int", "int", "int", "int", "int2", "int4", "int8" }

local function choose(list) return list[math.random(#list)] end

local function count_elements(shape)
  local count = 1
  for _, extent in ipairs(shape) do count = count * extent end
  return count
end

local function make_shape()
  if math.random(4) == 1 then return { math.random(16, 36), math.random(16, 33) } end -- Enough for tiles.
  local shape = {}
  for axis = 1, math.random(4) do shape[axis] = math.random(60) == 1 and 0 or choose(EXTENTS) end
  return count_elements(shape) <= MAX_COUNT and shape or make_shape()
end

local function make_root(type)
  local values = {}
  for i = 1, ROOT_COUNT * WIDTHS[type] do values[i] = math.random(-99, 99) end
  return { buffer = ctx:buffer("int", values):cast(type), values = values, width = WIDTHS[type] }
end

-- Returns a view of `root` with `shape`, and its model: the offset and the strides in elements.
local function make_view(root, shape)
  local order, steps, margins, stored_shape = {}, {}, {}, {}
  local is_permuted, is_stepped = math.random(2) == 1, math.random(2) == 1
  for axis = 1, #shape do table.insert(order, is_permuted and math.random(axis) or axis, axis) end
  for position, axis in ipairs(order) do
    steps[axis], margins[axis] = is_stepped and choose { 1, 1, 1, -1, 2, -3 } or 1, math.random(4) // 4
    stored_shape[position] = shape[axis] * math.abs(steps[axis]) + margins[axis]
  end
  local count = count_elements(stored_shape)
  if count > ROOT_COUNT - 8 then return make_view(root, shape) end
  local model = { root = root, shape = shape, offset = math.random(0, 8), strides = {} }
  local array = root.buffer:view(model.offset, count):reshape(stored_shape)
  local slices, flipped_axes, source_axes, stride = {}, {}, {}, 1
  for position = #order, 1, -1 do
    local axis = order[position]
    local step = math.abs(steps[axis])
    slices[position], source_axes[axis] = ("%d::%d"):format(margins[axis], step), position - 1
    model.offset, model.strides[axis] = model.offset + margins[axis] * stride, steps[axis] * stride
    if steps[axis] < 0 then
      table.insert(flipped_axes, position - 1)
      model.offset = model.offset + (shape[axis] - 1) * step * stride
    end
    stride = stride * stored_shape[position]
  end
  -- Half of the operands are transformed as expressions.
  if root.is_operand and math.random(2) == 1 then array = array + 0 end
  array = array:slice(table.unpack(slices))
  if #flipped_axes > 0 then array = array:flip(flipped_axes) end
  return array:transpose(source_axes), model
end

-- Returns the index in the root's values of `component` of element `flat_index` of a result of `shape`.
local function locate(model, shape, flat_index, component)
  local offset = model.offset
  for distance = 0, #model.shape - 1 do
    local extent, axis = shape[#shape - distance], #model.shape - distance
    if model.shape[axis] > 1 then offset = offset + flat_index % extent * model.strides[axis] end
    flat_index = flat_index // extent
  end
  return 1 + offset * model.root.width + component % model.root.width
end

local function make_operand(root, shape)
  local operand_shape = table.move(shape, math.random(4) == 1 and math.random(#shape) or 1, #shape, 1, {})
  for axis = 1, #operand_shape do operand_shape[axis] = math.random(6) == 1 and 1 or operand_shape[axis] end
  return make_view(setmetatable({ is_operand = true }, { __index = root }), operand_shape)
end

local roots = setmetatable({}, { __index = function(roots, type)
  roots[type] = { make_root(type), make_root(type) }
  return roots[type]
end })

for round = 1, tonumber(round_count) do
  local type, shape = choose(TYPES), make_shape()
  local root = choose(roots[type])
  local target, target_model = make_view(root, shape)
  local left, left_model = make_operand(choose(roots[type]), shape)
  local right, right_model = make_operand(choose(roots[choose { type, "int" }]), shape)
  local expected, expected_sum = table.move(root.values, 1, #root.values, 1, {}), 0
  for flat_index = 0, count_elements(shape) - 1 do
    for component = 0, root.width - 1 do
      local value = left_model.root.values[locate(left_model, shape, flat_index, component)] ~
        right_model.root.values[locate(right_model, shape, flat_index, component)]
      expected[locate(target_model, shape, flat_index, component)], expected_sum = value, expected_sum + value
    end
  end
  local description = ("round %d, %s { %s }"):format(round, type, table.concat(shape, ", "))
  if type == "int" and round % 4 == 0 then
    assert((left ~ right):broadcast_to(shape):sum() == expected_sum, description .. ": wrong sum")
  end
  target:assign(left ~ right)
  root.values = root.buffer:cast "int":read()
  for i, value in ipairs(expected) do
    if root.values[i] ~= value then
      error(("%s: scalar %d is %d, expected %d"):format(description, i - 1, root.values[i], value))
    end
  end
end
print(ctx.device.name)
