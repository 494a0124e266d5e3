-- A model-based test: runs random commands over several queues, views and buffers, and compares every result
-- with Lua lists to which the same commands are applied sequentially. It does not need busted, so it also
-- runs in a child process under the shim.
local cl = require "tycho"
local values = require "spec.support.values"
local get_slice, set_slice = values.get_slice, values.set_slice

local BUFFER_LENGTH, RANGE_LENGTH, ALIGNMENT = 512, 32, 128
local SOURCE = [[
  kernel void blend(global uint *target, global const uint *source, uint k) {
    size_t i = get_global_id(0);
    target[i] = target[i] * 3 + source[i] + k;
  }
]]

local function pick_random(list) return list[math.random(#list)] end

local function make_values(count, value)
  local list = {}
  for index = 1, count do list[index] = value or math.random(0, 0xffffffff) end
  return list
end

local function assert_same(expected, actual, label)
  for index = 1, math.max(#expected, #actual) do
    if expected[index] ~= actual[index] then
      error(("%s: [%d] should be %s, got %s"):format(label, index, expected[index], actual[index]), 0)
    end
  end
end

-- Returns a random range of RANGE_LENGTH elements that does not overlap `excluded_range`.
local function pick_range(state, is_aligned, excluded_range)
  local memory, offset
  repeat
    memory = pick_random(state.memories)
    offset = is_aligned and ALIGNMENT * math.random(0, BUFFER_LENGTH // ALIGNMENT - 1)
      or math.random(0, BUFFER_LENGTH - RANGE_LENGTH)
  until not excluded_range or memory ~= excluded_range.memory
    or math.abs(offset - excluded_range.offset) >= RANGE_LENGTH
  local view = memory.buffer:view(offset, RANGE_LENGTH)
  if math.random(4) == 1 then view = view:cast("float"):cast "uint" end
  return { memory = memory, offset = offset, view = view }
end

local function get_expected(range) return get_slice(range.memory.list, range.offset, RANGE_LENGTH) end
local function set_expected(range, data) set_slice(range.memory.list, range.offset, data) end

local function apply_blend(target, source, constant)
  local result, addends = get_expected(target), get_expected(source)
  for index = 1, RANGE_LENGTH do
    result[index] = (result[index] * 3 + addends[index] + constant) & 0xffffffff
  end
  set_expected(target, result)
end

-- Returns a command's options. One command in 12 waits for a user event, which also delays its dependants.
local function make_options(state, queue, options)
  options = options or {}
  options.queue = queue
  if math.random(12) == 1 then
    options.after = state.ctx:user_event()
    table.insert(state.user_events, math.random(#state.user_events + 1), options.after)
  end
  return options
end

local function complete_user_events(state, count)
  for _ = 1, math.min(count or math.huge, #state.user_events) do
    table.remove(state.user_events):complete()
  end
end

local commands = {}
local BLOCKING_COMMANDS = {
  replay = true, read = true, poll = true, access_host = true, access_shared = true, map = true,
}

function commands.complete_user_event(state) complete_user_events(state, 1) end

function commands.write(state, queue)
  local target, data = pick_range(state), make_values(RANGE_LENGTH)
  set_expected(target, data)
  target.view:write(data, make_options(state, queue))
  data[1] = 0
end

function commands.fill(state, queue)
  local target, value = pick_range(state), math.random(1000)
  set_expected(target, make_values(RANGE_LENGTH, value))
  target.memory.buffer:fill(value,
    make_options(state, queue, { offset = target.offset, count = RANGE_LENGTH }))
end

function commands.copy(state, queue)
  local source = pick_range(state)
  local target = pick_range(state, false, source)
  set_expected(target, get_expected(source))
  source.view:copy_to(target.view, make_options(state, queue))
end

function commands.launch(state, queue)
  local source, constant = pick_range(state, true), math.random(9)
  local target = pick_range(state, true, source)
  apply_blend(target, source, constant)
  state.kernel:run(make_options(state, queue, { RANGE_LENGTH, group = RANGE_LENGTH }), target.view,
    source.view, constant)
end

function commands.replay(state)
  local source = pick_range(state, true)
  local target = pick_range(state, true, source)
  local task = state.ctx:record(function()
    state.kernel:run({ RANGE_LENGTH, group = RANGE_LENGTH }, target.view, source.view, 1)
  end)
  for _ = 1, 2 do apply_blend(target, source, 1) end
  task:times(2):run()
  task:release()
end

function commands.read(state, queue)
  local source = pick_range(state)
  assert_same(get_expected(source), source.view:read { queue = queue }, "read")
end

function commands.read_async(state, queue)
  local source = pick_range(state)
  table.insert(state.reads,
    { event = source.view:read_async(make_options(state, queue)), expected = get_expected(source) })
end

function commands.poll(state)
  local read = table.remove(state.reads, 1)
  if not read then return end
  repeat until read.event:done()
  assert_same(read.expected, read.event:wait(), "polled read")
end

function commands.upload(state, queue)
  local target, host = pick_range(state), pick_random(state.hosts)
  set_expected(target, host.list)
  target.view:write(host.array, make_options(state, queue))
end

function commands.download(state, queue)
  local source, host = pick_range(state), pick_random(state.hosts)
  host.list = get_expected(source)
  source.view:read_async(make_options(state, queue, { into = host.array }))
end

function commands.access_host(state)
  local host, index = pick_random(state.hosts), math.random(RANGE_LENGTH)
  if math.random(2) == 1 then return assert_same(host.list, host.array:read(), "host array") end
  host.list[index], host.array[index] = index, index
end

function commands.access_shared(state)
  local memory, index = state.memories[1], math.random(BUFFER_LENGTH)
  assert_same(memory.list, memory.shared:read(), "shared host array")
  memory.list[index], memory.shared[index] = index, index
end

function commands.map(state, queue)
  local range = pick_range(state)
  local mapping <close> = range.view:map("read_write", { queue = queue, wait = math.random(2) == 1 })
  assert_same(get_expected(range), mapping:read(), "mapping")
  mapping[1], range.memory.list[range.offset + 1] = 7, 7
end

function commands.grow(state)
  local memory, data = state.memories[math.random(2, 4)], make_values(math.random(300))
  set_slice(memory.list, #memory.list, data)
  memory.buffer:append(data)
end

-- The pool may reuse the released allocation while commands still access it.
function commands.replace(state)
  local memory = state.memories[math.random(2, 4)]
  memory.buffer:release()
  memory.buffer, memory.list = state.ctx:buffer("uint", BUFFER_LENGTH), make_values(BUFFER_LENGTH, 0)
end

function commands.copy_through_image(state, queue)
  if not state.image then return end
  local source, target = pick_range(state), pick_range(state)
  set_expected(target, get_expected(source))
  source.view:copy_to(state.image, make_options(state, queue))
  state.image:copy_to(target.view, { queue = pick_random(state.queues) })
end

local command_names = { "launch", "launch", "launch", "copy", "write" }
for name in pairs(commands) do command_names[#command_names + 1] = name end
table.sort(command_names)

local function new_state(ctx, kernel)
  local state = { ctx = ctx, kernel = kernel, memories = {}, hosts = {}, reads = {}, user_events = {} }
  state.queues = { ctx.queue }
  for index = 1, 4 do
    local list, host_list = make_values(BUFFER_LENGTH), make_values(RANGE_LENGTH)
    state.memories[index] = { list = list, buffer = ctx:buffer("uint", list) }
    state.hosts[index] = { list = host_list, array = ctx:host("uint", host_list) }
  end
  local first = state.memories[1]
  first.shared = ctx:host("uint", first.list)
  first.buffer = ctx:buffer("uint", first.shared, { share = true })
  if ctx.device.image_support then
    state.image = ctx:image { width = RANGE_LENGTH // 8, height = 2, format = "rgba32ui" }
  end
  return state
end

local function add_queues(state)
  local ctx = state.ctx
  table.insert(state.queues, ctx:new_queue { out_of_order = true })
  for _, device in ipairs(ctx.devices) do table.insert(state.queues, ctx:new_queue { device = device }) end
end

-- Raises at the first mismatch. Each call creates a context, which has only one queue for the first 29 steps.
return function(seed, step_count, options)
  math.randomseed(seed)
  local ctx <close> = cl.context(options)
  local state = new_state(ctx, ctx:program(SOURCE):kernel "blend")
  for step = 1, step_count do
    if step == 30 then add_queues(state) end
    local name = pick_random(command_names)
    if BLOCKING_COMMANDS[name] then complete_user_events(state) end
    local ok, error_message = pcall(commands[name], state, pick_random(state.queues))
    if not ok then error(("seed %d, step %d, %s: %s"):format(seed, step, name, error_message), 0) end
  end
  complete_user_events(state)
  for _, read in ipairs(state.reads) do assert_same(read.expected, read.event:wait(), "late read") end
  for _, host in ipairs(state.hosts) do assert_same(host.list, host.array:read(), "final host array") end
  for _, memory in ipairs(state.memories) do
    assert_same(memory.list, memory.buffer:read(), "final buffer")
  end
end
