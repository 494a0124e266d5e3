-- Random cases for the operations along axes, each compared with a definition in plain Lua. This module does
-- not need busted, so that Oclgrind can run it too.
local cl = require "tycho"

local cases = {}

-- A model of an array is { shape, values }, with the values in row-major order. Indices count from 0.

local function copy(list) return table.move(list, 1, #list, 1, {}) end

local function replace(list, axis, items)
  local result = table.move(list, 1, axis, 1, {})
  table.move(items, 1, #items, #result + 1, result)
  return table.move(list, axis + 2, #list, #result + 1, result)
end

local function tabulate(shape, get_value)
  local values, index = {}, {}
  local function visit(level)
    if level > #shape then
      values[#values + 1] = get_value(index)
      return
    end
    for k = 0, shape[level] - 1 do
      index[level] = k
      visit(level + 1)
    end
  end
  visit(1)
  return { shape = shape, values = values }
end

local function locate(model, index)
  local offset = 0
  for i, extent in ipairs(model.shape) do offset = offset * extent + index[i] end
  return offset + 1
end

local function get(model, index) return model.values[locate(model, index)] end

local function expect(model, array, description)
  local expected_shape, shape = table.concat(model.shape, ", "), table.concat(array.shape, ", ")
  assert(expected_shape == shape,
    ("%s: expected the shape { %s }, got { %s }"):format(description, expected_shape, shape))
  for i, value in ipairs(array:read { flat = true }) do
    if value ~= model.values[i] then
      error(("%s, shape { %s }: expected %s at offset %d, got %s"):format(description, shape, model.values[i],
        i - 1, value))
    end
  end
end

local function pick(choices) return choices[math.random(#choices)] end

local function make_random(shape, low, high)
  return tabulate(shape, function() return math.random(low, high) end)
end

-- `setup` has the context, `max_count` for the size of an array, and `is_varied`. Without the last, arrays
-- are contiguous and of one type, which needs few kernels.
local function make_shape(setup, min_extent)
  local shape, count = {}, 1
  for i = 1, math.random(4) do
    local limit = math.max(setup.max_count // count, 1)
    shape[i] = math.max(math.min(pick { 0, 1, 1, 2, 2, 3, 3, 5, 17, 70, math.random(limit), limit }, limit),
      min_extent or 0)
    count = count * math.max(shape[i], 1)
    local other = math.random(i)
    shape[i], shape[other] = shape[other], shape[i]
  end
  return shape, math.random(#shape) - 1
end

local function pick_type(setup, default)
  return setup.is_varied and pick { "int", "long", "float", "double", "short" } or default
end

-- Returns a writable array with the model's values: a buffer at an odd offset, or a strided view.
local function upload(setup, type, model)
  local count, layout = #model.values, setup.is_varied and math.random(3) or 1
  local flat = setup.ctx:buffer(type, count + 1):view(1)
  if count > 0 then flat:write(model.values) end
  local array = flat:reshape(model.shape)
  if layout == 1 then return array end
  return layout == 2 and array:flip():eval():flip() or array.T:eval().T
end

local function list_line(model, index, axis)
  local line, position = {}, copy(index)
  for k = 1, model.shape[axis + 1] do
    position[axis + 1] = k - 1
    line[k] = get(model, position)
  end
  return line
end

-- Returns the model in which `transform` has replaced each line along `axis` with one of the same length.
local function map_lines(model, axis, transform)
  local lines = {}
  return tabulate(model.shape, function(index)
    local start = locate(model, replace(index, axis, { 0 }))
    lines[start] = lines[start] or transform(list_line(model, index, axis))
    return lines[start][index[axis + 1] + 1]
  end)
end

local COMBINERS = {
  set = function(_, b) return b end,
  add = function(a, b) return a + b end,
  mul = function(a, b) return a * b end,
  min = math.min,
  max = math.max,
}

function cases.scan(setup)
  local shape, axis = make_shape(setup)
  local op = setup.is_varied and pick { "add", "add", "mul", "min", "max" } or "add"
  local is_exclusive = (op == "add" or op == "mul") and math.random(2) == 1
  local model = tabulate(shape, function() return op == "mul" and pick { -1, 1 } or math.random(-99, 99) end)
  local expected = map_lines(model, axis, function(line)
    for k = 2, #line do line[k] = COMBINERS[op](line[k - 1], line[k]) end
    if is_exclusive then table.insert(line, 1, op == "mul" and 1 or 0) end
    return line
  end)
  expect(expected,
    upload(setup, pick_type(setup, "float"), model):scan { axis = axis, op = op, exclusive = is_exclusive },
    ("scan with %s along axis %d"):format(op, axis))
end

function cases.sort(setup)
  local shape, axis = make_shape(setup)
  local model, sign = make_random(shape, -30, 30), pick { -1, 1 }
  local order = map_lines(model, axis, function(line)
    local indices = tabulate({ #line }, function(index) return index[1] end).values
    table.sort(indices, function(a, b)
      return sign * line[a + 1] < sign * line[b + 1] or line[a + 1] == line[b + 1] and a < b
    end)
    return indices
  end)
  local sorted =
    tabulate(shape, function(index) return get(model, replace(index, axis, { get(order, index) })) end)
  if not setup.is_varied and axis < #shape - 1 then return end -- Each transposition compiles a kernel.
  local keys, options = upload(setup, pick_type(setup, "int"), model), { axis = axis, descending = sign < 0 }
  local indices = keys:argsort(options)
  expect(order, indices, "argsort along axis " .. axis)
  expect(sorted, keys:take_along_axis(indices, { axis = axis }), "take_along_axis " .. axis)
  options.values = upload(setup, pick_type(setup, "int"), model)
  expect(sorted, keys:sort(options), "sort along axis " .. axis)
  expect(sorted, options.values, "the values of a sort along axis " .. axis)
end

-- Returns indices of any shape for `axis`, and a function that maps an index of the gathered array to the
-- source.
local function make_indices(setup, shape, axis, overshoot)
  local line_count = #tabulate(replace(shape, axis, {}), function() return 0 end).values
  local length = math.random(0, setup.max_count // math.max(line_count, 1))
  local index_shape = pick { { length }, { length }, { 2, length // 2 }, {} }
  local indices =
    make_random(index_shape, -overshoot, pick { 0, shape[axis + 1] - 1, shape[axis + 1] - 1 } + overshoot)
  return indices, function(index)
    local selected = get(indices, table.move(index, axis + 1, axis + #index_shape, 1, {}))
    if selected < 0 or selected >= shape[axis + 1] then return nil end
    local source_index = table.move(index, 1, axis, 1, {})
    source_index[axis + 1] = selected
    return table.move(index, axis + #index_shape + 1, #index, axis + 2, source_index)
  end
end

function cases.gather(setup)
  local shape, axis = make_shape(setup, 1)
  local model, overshoot = make_random(shape, 1, 999), math.random(0, 1)
  local indices, to_source_index = make_indices(setup, shape, axis, overshoot)
  local expected = tabulate(replace(shape, axis, indices.shape), function(index)
    local source_index = to_source_index(index)
    return source_index and get(model, source_index) or 0
  end)
  local array = upload(setup, pick_type(setup, "int"), model)
  expect(expected, array:gather(upload(setup, "int", indices), { axis = axis, check = overshoot == 0 }),
    "gather along axis " .. axis)
end

function cases.scatter(setup)
  local shape, axis = make_shape({ max_count = pick { 6, 40, setup.max_count } }, 1)
  if not setup.is_varied then axis = 0 end
  local model, overshoot = make_random(shape, -9, 9), math.random(0, 1)
  local op, type =
    setup.is_varied and pick { "set", "add", "add", "min", "max" } or "add", pick_type(setup, "float")
  local indices, to_target_index = make_indices(setup, shape, axis, overshoot)
  local target, constant =
    upload(setup, type, model), setup.is_varied and math.random(4) == 1 and math.random(-2, 2)
  local values = tabulate(replace(shape, axis, indices.shape), function(index)
    local value, target_index = constant or math.random(-9, 9), to_target_index(index)
    if target_index then
      model.values[locate(model, target_index)] = COMBINERS[op](get(model, target_index), value)
    end
    return value
  end)
  target:scatter(upload(setup, "int", indices), constant or upload(setup, type, values),
    { axis = axis, op = op, check = overshoot == 0 })
  expect(model, target, ("scatter with %s along axis %d"):format(op, axis))
end

function cases.searchsorted(setup)
  local sorted = make_random({ pick { 0, 1, 2, math.random(200) } }, -20, 20)
  local values, side = make_random(make_shape(setup), -22, 22), pick { "left", "right" }
  table.sort(sorted.values)
  local expected = tabulate(values.shape, function(index)
    local limit, count = get(values, index) + (side == "right" and 1 or 0), 0
    while count < #sorted.values and sorted.values[count + 1] < limit do count = count + 1 end
    return count
  end)
  local array = upload(setup, pick_type(setup, "int"), sorted)
  expect(expected, array:searchsorted(upload(setup, pick_type(setup, "int"), values), { side = side }),
    "searchsorted")
end

local function make_flat(values) return { shape = { #values }, values = values } end

function cases.unique(setup)
  local model = make_random(make_shape(setup), 0, pick { 0, 9, 9999 })
  local distinct, first_offsets, totals, ranks = {}, {}, {}, {}
  for i, value in ipairs(model.values) do
    if not totals[value] then distinct[#distinct + 1], first_offsets[value] = value, i - 1 end
    totals[value] = (totals[value] or 0) + 1
  end
  table.sort(distinct)
  for i, value in ipairs(distinct) do ranks[value] = i - 1 end
  local function look_up(map, keys)
    return tabulate(keys.shape, function(index) return map[get(keys, index)] end)
  end
  local values, indices, inverse, counts =
    upload(setup, pick_type(setup, "int"), model):unique { indices = true, inverse = true, counts = true }
  expect(make_flat(distinct), values, "unique")
  expect(look_up(first_offsets, make_flat(distinct)), indices, "the indices of unique")
  expect(look_up(ranks, model), inverse, "the inverse of unique")
  expect(look_up(totals, make_flat(distinct)), counts, "the counts of unique")
end

function cases.nonzero(setup)
  local model = make_random(make_shape(setup), -1, 1)
  local array = upload(setup, pick_type(setup, "int"), model)
  local results, selected = { array:nonzero() }, {}
  assert(#results == #model.shape)
  for i, result in ipairs(results) do
    local coordinates = {}
    tabulate(model.shape, function(index)
      if get(model, index) ~= 0 then coordinates[#coordinates + 1] = index[i] end
    end)
    expect(make_flat(coordinates), result, "nonzero")
  end
  for _, value in ipairs(model.values) do selected[#selected + 1] = value ~= 0 and value or nil end
  expect(make_flat(selected), array:filter(array), "filter")
end

local BOUNDARIES = {
  constant = function(k, extent) return k >= 0 and k < extent and k or nil end,
  edge = function(k, extent) return math.max(0, math.min(k, extent - 1)) end,
  wrap = function(k, extent) return k % extent end,
  reflect =
    function(k, extent) return extent == 1 and 0 or math.min(k % (2 * extent - 2), -k % (2 * extent - 2)) end,
  symmetric = function(k, extent) return math.min(k % (2 * extent), (-1 - k) % (2 * extent)) end,
}

local function make_boundary_options()
  local mode = pick { "constant", "edge", "wrap", "reflect", "symmetric" }
  return { mode = mode, value = mode == "constant" and pick { 7, false } or nil }
end

-- Returns the element at `index` minus `shifts` of the model, extended as `options` say.
local function get_extended(model, index, shifts, options)
  local source_index = {}
  for i, extent in ipairs(model.shape) do
    source_index[i] = BOUNDARIES[options.mode](index[i] - shifts[i], extent)
    if not source_index[i] then return options.value or 0 end
  end
  return get(model, source_index)
end

function cases.pad(setup)
  local options, widths, befores, padded_shape = make_boundary_options(), {}, {}, {}
  local model = make_random(make_shape({ max_count = setup.max_count // 16 },
    options.mode == "constant" and 0 or 1), 1, 999)
  for i, extent in ipairs(model.shape) do
    widths[i] = pick { { 0, 0 }, { math.random(0, 2), math.random(0, 2) }, { math.random(0, 7), 0 },
      { 0, math.random(7) } }
    befores[i], padded_shape[i] = widths[i][1], widths[i][1] + extent + widths[i][2]
  end
  expect(tabulate(padded_shape, function(index) return get_extended(model, index, befores, options) end),
    upload(setup, pick_type(setup, "float"), model):pad(widths, options), "pad with " .. options.mode)
end

function cases.roll(setup)
  local shape, axis = make_shape(setup)
  local model, shift = make_random(shape, 1, 999), math.random(-99, 99)
  local expected = map_lines(model, axis, function(line)
    return tabulate({ #line }, function(index) return line[(index[1] - shift) % #line + 1] end).values
  end)
  expect(expected, upload(setup, pick_type(setup, "float"), model):roll(shift, { axis = axis }),
    "roll along axis " .. axis)
end

function cases.convolve(setup)
  local model, options =
    make_random(make_shape { max_count = setup.max_count // 4 }, -9, 9), make_boundary_options()
  local window_shape, type = {}, pick_type(setup, "float")
  for i = 1, #model.shape do window_shape[i] = pick { 1, 1, 2, 3, #model.shape < 3 and 6 or 1 } end
  local weights = make_random(window_shape, -9, 9)
  local expected = tabulate(model.shape, function(index)
    local sum, shifts = 0, {}
    tabulate(window_shape, function(tap)
      for i, extent in ipairs(window_shape) do shifts[i] = tap[i] - (extent - 1) // 2 end
      sum = sum + get(weights, tap) * get_extended(model, index, shifts, options)
    end)
    return sum
  end)
  expect(expected, upload(setup, type, model):convolve(upload(setup, type, weights), options),
    "convolve with " .. options.mode)
end

function cases.concat(setup)
  local shape, axis = make_shape { max_count = setup.max_count // 2 }
  if not setup.is_varied then axis = 0 end
  local extent, other_extent = shape[axis + 1], math.random(0, 2)
  local first, second =
    make_random(shape, 1, 999), make_random(replace(shape, axis, { other_extent }), 1, 999)
  local expected = tabulate(replace(shape, axis, { extent + other_extent }), function(index)
    local k = index[axis + 1]
    return k < extent and get(first, index) or get(second, replace(index, axis, { k - extent }))
  end)
  local arrays =
    { upload(setup, pick_type(setup, "int"), first), upload(setup, pick_type(setup, "int"), second) }
  expect(expected, cl.concat(arrays, { axis = axis }), "concat along axis " .. axis)
end

return cases
