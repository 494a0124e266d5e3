-- The search space of cl.tune: combinations of macro values, and work-group sizes.
local check = require "tycho.check"

local search_space = {}

local MAX_COMBINATION_COUNT = 10000
local MIN_GROUP_SIZE, MAX_GROUP_SIZE = 32, 1024
-- The candidate group extents per dimension, for launches of 1, 2 and 3 dimensions. The first dimension has
-- the largest extents, because its adjacent work-items share cache lines.
local CANDIDATE_EXTENTS = {
  { { 32, 64, 128, 256, 512, 1024 } },
  { { 8, 16, 32, 64, 128, 256 }, { 1, 4, 8, 16, 32 } },
  { { 8, 32, 128 }, { 1, 4, 8 }, { 1, 4, 8 } },
}

---Returns the Cartesian product of `lists`. The last list varies fastest, and the first combination has each
---list's first value.
---@param keys any[]
---@param lists any[][] one for each key
---@return table[]
local function list_combinations(keys, lists)
  local count, combinations = 1, {}
  for _, list in ipairs(lists) do
    count = count * #list
    if count > MAX_COMBINATION_COUNT then
      check.raise_error("'define' has over %d combinations", MAX_COMBINATION_COUNT)
    end
  end
  for combination_index = 1, count do
    local combination, quotient = {}, combination_index - 1
    for i = #keys, 1, -1 do
      combination[keys[i]], quotient = lists[i][quotient % #lists[i] + 1], quotient // #lists[i]
    end
    combinations[combination_index] = combination
  end
  return combinations
end

---@param define table
---@return table<string, any>[]
function search_space.list_defines(define)
  for name in next, define do
    check.expect_string(name, "each name in 'define'")
  end
  local names, lists = check.get_sorted_keys(define), {}
  for i, name in ipairs(names) do
    lists[i] = type(define[name]) == "table" and define[name] or { define[name] }
    if #lists[i] == 0 then check.raise_error("the define '%s' has no values to try", name) end
    for _, value in ipairs(lists[i]) do
      check.expect_type(value, "number or string or boolean", "each value of the define '" .. name .. "'")
    end
  end
  return list_combinations(names, lists)
end

---Clamps each of `extents` to `limit` and, unless `pad` is set, lowers it to a divisor of `size`. Duplicates
---are removed.
---@param extents integer[]
---@param size integer
---@param limit integer
---@param pad boolean?
local function fit_extents(extents, size, limit, pad)
  local list = {}
  for _, extent in ipairs(extents) do
    local fitted_extent = math.min(extent, limit)
    while not pad and size % fitted_extent ~= 0 do
      fitted_extent = fitted_extent - 1
    end
    if fitted_extent ~= list[#list] then list[#list + 1] = fitted_extent end
  end
  return list
end

---Returns the work-group sizes that are valid for `kernel` and `range`.
---@param kernel tycho.Kernel
---@param range table a range that the kernel has run with
---@return (integer|integer[])[]
function search_space.list_groups(kernel, range)
  local groups, dimensions, lists, limits = {}, {}, {}, kernel.context.device.max_work_item_sizes
  if kernel.compile_work_group_size[1] > 0 then return groups end
  for dimension, extents in ipairs(CANDIDATE_EXTENTS[#range]) do
    dimensions[dimension], lists[dimension] =
      dimension, fit_extents(extents, range[dimension], limits[dimension], range.pad)
  end
  for _, group in ipairs(list_combinations(dimensions, lists)) do
    local group_size = group[1] * (group[2] or 1) * (group[3] or 1)
    if group_size >= MIN_GROUP_SIZE and group_size <= math.min(MAX_GROUP_SIZE, kernel.work_group_size) then
      groups[#groups + 1] = group[2] and group or group[1]
    end
  end
  return groups
end

return search_space
