-- Usage: misuse.lua CALL_COUNT
-- Runs calls from the catalogue with mutated arguments, while finalizers and metamethods release objects.
-- Fails on any error that is not one of Tycho's, and prints the number of calls.
local catalogue = require "spec.stress.catalogue"
local cl = require "tycho"

local CALLS_PER_ROUND = 1000
local MAX_RETAINED_KIB = 1536 -- the library's modules use about 1,000 KiB
local random = math.random
local function pick_random(list) return list[random(#list)] end

local function split_words(text)
  local list = {}
  for word in text:gmatch "%S+" do list[#list + 1] = word end
  return list
end

local OBJECT_NAMES = split_words [[ctx device platform queue program kernel bound Pair buffer floats other
  view matrix strided structs shared expression host mapping image sampler event timed pending
  task plan param noop]]
local OPTION_KEYS = split_words [[offset count origin region pitch to_offset to_origin to_pitch into
  queue after event width height depth layers format data access zero share wait filter address normalized
  type name group pad shape range values seed define devices a b x n]]
-- Each size is either small or invalid, because a large valid launch or repeat count would slow the test
-- without covering more code.
local PLAIN_VALUES = {
  0, 0, 1, 1, 2, 3, 4, 8, 16, 17, 128, 4097, -1, -0.0, 0.5, 1e300, 0 / 0, math.huge, 1 << 48, 1 << 62,
  (1 << 62) + 1, math.maxinteger, math.mininteger, true, false, "", "int", "float3", "double", "half", "read",
  "abcd", "rgba8", "add", "a\0b", "%s%n", ("x"):rep(5000), io.stdout, cl.null, cl.bits(-1),
  cl.scratch("int", 1), coroutine.create(rawlen),
}

local objects, foreign, recent_results

local function release(object)
  if type(object) == "userdata" and tostring(getmetatable(object)):find "^tycho" then
    pcall(function() object:release() end)
  end
end

local function release_random_object()
  local name = pick_random(OBJECT_NAMES)
  if name ~= "ctx" or random(10) == 1 then release(rawget(objects, name)) end
  release(random(2) == 1 and recent_results[random(#recent_results + 1)])
end

local function get_random_object()
  local owner, name = random(6) == 1 and foreign or objects, pick_random(OBJECT_NAMES)
  local ok, object = pcall(function() return owner[name] end)
  return ok and object or nil
end

local function make_releasing_proxy(contents)
  local function release_and_return(result) return release_random_object() or result end
  return setmetatable(random(2) == 1 and contents or {}, {
    __index = function(_, key) return release_and_return(rawget(contents, key)) end,
    __len = function() return release_and_return(random(0, 5)) end,
    __pairs = function() return release_and_return(next), contents end,
    __tostring = function() return release_and_return "x" end,
    __eq = function() return release_and_return(true) end,
  })
end

local function make_random_value(depth)
  local choice = random(20)
  if choice <= 4 then return get_random_object() end
  if choice <= 6 then return recent_results[random(#recent_results + 1)] end
  if choice == 7 then return random(2) == 1 and release_random_object or nil end
  if choice <= 16 or depth == 0 then return pick_random(PLAIN_VALUES) end
  local list = {}
  for index = 1, random(0, 3) do
    list[choice <= 18 and index or pick_random(OPTION_KEYS)] = make_random_value(depth - 1)
  end
  if random(20) == 1 then list[1] = list end
  return list
end

local function mutate(value)
  if type(value) ~= "table" or getmetatable(value) or random(5) == 1 then return make_random_value(2) end
  if random(8) == 1 then return make_releasing_proxy(value) end
  local keys = { pick_random(OPTION_KEYS), #value + 1 }
  for key in next, value do keys[#keys + 1] = key end
  table.sort(keys, function(a, b) return tostring(a) < tostring(b) end)
  local key = pick_random(keys)
  value[key] = mutate(value[key])
  return value
end

local function run_mutated_call(line)
  local is_prepared, call, arguments = pcall(catalogue.prepare, line, objects)
  if not is_prepared then
    -- An object that the call needs has been released or mutated, so recreate the objects.
    local ctx = rawget(objects, "ctx")
    objects = catalogue.objects { ctx = ctx and not ctx.released and ctx or nil }
    return 0
  end
  for _ = 1, random(0, 2) do
    local position = random(arguments.n + 1)
    arguments[position], arguments.n = mutate(arguments[position]), math.max(arguments.n, position)
  end
  if line:find "^cl.wait" then arguments[2], arguments.n = { timeout = 0 }, 2 end
  if random(30) == 1 then setmetatable({}, { __gc = release_random_object }) end
  if random(300) == 1 then collectgarbage() end
  local ok, result = pcall(call, table.unpack(arguments, 1, arguments.n))
  if ok then recent_results[random(math.min(#recent_results + 1, 12))] = result or false end
  -- Other errors are expected from operators without a Tycho operand, and from the catalogue's callbacks.
  local message = tostring(ok or result):gsub("\nstack traceback:.*", "")
  local is_exempt = line:find "^operator" or message:find "^[^:]*catalogue.lua:%d+: [^:]*$"
  if not (ok or cl.error_info(result) or is_exempt) then error(("%s raised: %s"):format(line, result), 0) end
  if random(10) == 1 then objects[pick_random(OBJECT_NAMES)] = nil end
  return 1
end

-- Calls that tend to build a program are slow, so they get a lower weight.
local BUILD_KEYWORDS = split_words [[float expression edited unload program( _file _async building tune
  bench scan reduce filter]]
local weighted_lines = {}
for _, line in ipairs(catalogue.lines) do
  local count = 8
  for _, word in ipairs(BUILD_KEYWORDS) do
    if line:find(word, 1, true) then count = 1 end
  end
  for _ = 1, count do weighted_lines[#weighted_lines + 1] = line end
end

-- A scope lives until it is closed, so each round closes those that it has created.
local scopes, new_scope = {}, cl.new_scope
function cl.new_scope(...)
  local scope = new_scope(...)
  scopes[#scopes + 1] = scope
  return scope
end

local requested_count, call_count, seed = tonumber(arg[1]), 0, tonumber(os.getenv "SEED" or "1")
while call_count < requested_count do
  math.randomseed(seed)
  if seed % 2 == 0 then collectgarbage("incremental", 100, 400, 1) else collectgarbage("generational", 1) end
  objects, foreign, recent_results = catalogue.objects(), catalogue.objects(), {}
  local last = math.min(call_count + CALLS_PER_ROUND, requested_count)
  local ok, message = pcall(function()
    while call_count < last do call_count = call_count + run_mutated_call(pick_random(weighted_lines)) end
  end)
  if not ok then error(("with SEED=%d: %s"):format(seed, message), 0) end
  release(rawget(objects, "ctx"))
  release(rawget(foreign, "ctx"))
  while scopes[1] do table.remove(scopes):close() end
  pcall(cl.poll)
  seed = seed + 1
end
objects, foreign, recent_results = nil, nil, nil
for _ = 1, 4 do collectgarbage() end
assert(collectgarbage "count" < MAX_RETAINED_KIB, "the calls leaked Lua memory")
print(call_count)
