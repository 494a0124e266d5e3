-- The error for a method or field that an object or a module table does not have.
local check = require "tycho.check"
local cl = require "tycho"

local member = {}

local MAX_NAME_LENGTH = 60

---Maps each of Tycho's names to its equivalents in NumPy and PyOpenCL. A name is suggested only for an
---object that has it.
local SYNONYMS = {
  array = "asarray",
  assign = "copyto",
  barrier = "enqueue_barrier",
  buffer = "empty to_device",
  cast = "reinterpret",
  concat = "concatenate hstack vstack",
  context = "create_some_context",
  copy = "clone ascontiguousarray contiguous",
  copy_to = "enqueue_copy",
  devices = "get_devices",
  dot = "inner vdot matmul",
  duration = "profile elapsed",
  eq = "equal",
  eval = "evaluate compute",
  eye = "identity",
  fill = "enqueue_fill_buffer enqueue_fill_image",
  filter = "compress extract copy_if select",
  finish = "synchronize sync wait",
  gather = "take",
  ge = "greater_equal",
  gt = "greater",
  histogram = "bincount",
  image = "create_image",
  image_formats = "get_supported_image_formats",
  info = "get_info get_work_group_info",
  le = "less_equal",
  load_buffer = "load fromfile",
  log = "get_build_info ln",
  lt = "less",
  map = "enqueue_map_buffer map_to_host",
  marker = "enqueue_marker",
  max = "amax any maximum",
  mean = "average",
  min = "amin all minimum",
  ne = "not_equal",
  new_queue = "commandqueue",
  on_done = "set_callback",
  params = "get_arg_info",
  platforms = "get_platforms",
  program = "build compile",
  random = "rand randn uniform normal",
  ndim = "rank",
  range = "arange",
  read = "get tolist numpy",
  read_bytes = "tobytes",
  reduce = "prod product",
  release = "close free destroy",
  repeat_elements = "repeat",
  reshape = "ravel flatten",
  run = "launch enqueue call",
  save = "tofile",
  scan = "cumsum cumulative_sum cumprod cumulative_prod accumulate",
  scatter = "put",
  scratch = "localmemory",
  status = "command_execution_status",
  to = "astype",
  transpose = "permute permute_dims swapaxes",
  type = "dtype",
  bytes = "nbytes",
  view = "get_sub_region",
  wait = "wait_for_events",
  write = "set",
  abs = "absolute",
  acos = "arccos",
  acosh = "arccosh",
  asin = "arcsin",
  asinh = "arcsinh",
  atan = "arctan",
  atan2 = "arctan2",
  atanh = "arctanh",
  clamp = "clip",
  degrees = "rad2deg",
  pow = "power",
  radians = "deg2rad",
  where = "if_positive",
}

local LENGTH_NAMES = { size = true, length = true, len = true, count = true }

---@param name string in lower case
---@param names table<string, any>
---@return string? match `name` or its synonym, if that is a key of `names`
local function find_synonym(name, names)
  if names[name] then return name end
  for _, own_name in ipairs(check.get_sorted_keys(SYNONYMS)) do
    if names[own_name] and (" " .. SYNONYMS[own_name] .. " "):find(" " .. name .. " ", 1, true) then
      return own_name
    end
  end
end

---The number of insertions, deletions, substitutions and transpositions that turn `a` into `b`.
---@param a string
---@param b string
---@return integer
local function get_edit_distance(a, b)
  local rows = {}
  for i = 0, #a do
    local row, previous_row = { [0] = i }, rows[i - 1]
    for j = 1, #b do
      local substitution_cost = a:byte(i) == b:byte(j) and 0 or 1
      row[j] = i == 0 and j
        or math.min(previous_row[j] + 1, row[j - 1] + 1, previous_row[j - 1] + substitution_cost)
      if i > 1 and j > 1 and a:byte(i) == b:byte(j - 1) and a:byte(i - 1) == b:byte(j) then
        row[j] = math.min(row[j], rows[i - 2][j - 2] + 1)
      end
    end
    rows[i] = row
  end
  return rows[#a][#b]
end

---@param name string
---@param names table<string, any>
---@return string?
local function find_nearest(name, names)
  local nearest, min_distance = nil, math.huge
  for _, candidate in ipairs(check.get_sorted_keys(names)) do
    local distance = get_edit_distance(name, candidate) / math.max(#name, #candidate)
    if distance < min_distance then nearest, min_distance = candidate, distance end
  end
  return nearest
end

---@param members table
---@return table<string, true>
local function get_names(members)
  local names = {}
  for key in next, members do
    if type(key) == "string" then names[key] = true end
  end
  return names
end

---@param name string in lower case
---@param names table<string, true>
---@param buffer_members? table given if the object is an array
---@return string
local function get_suggestion(name, names, buffer_members)
  local match = find_synonym(name, names)
  if buffer_members and not match then
    if LENGTH_NAMES[name] then return "#array gives the number of elements" end
    local math_name = find_synonym(name, get_names(cl.math))
    if math_name then return ("did you mean cl.math.%s(array)?"):format(math_name) end
    local buffer_name = find_synonym(name, buffer_members)
    if buffer_name then return ("'%s' needs a buffer, which eval() returns"):format(buffer_name) end
  end
  return ("did you mean '%s'?"):format(match or find_nearest(name, names))
end

---@param key string
---@param members table whose keys are the valid names
---@param buffer_members? table a buffer's members, if the object is an array
function member.raise_unknown(key, members, buffer_members)
  local name = key:sub(1, MAX_NAME_LENGTH):gsub("%c", "?")
  local suggestion = get_suggestion(name:lower(), get_names(members), buffer_members)
  check.raise_error("no method or field '%s'; %s", name, suggestion)
end

return member
