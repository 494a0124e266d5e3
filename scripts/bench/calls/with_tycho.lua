local cl = require "tycho"
local contender = require "contender"

local ctx <close> = cl.context()
local program = ctx:program_file "kernels.cl"
local copy_1d, copy_2d = program:kernel "copy_1d", program:kernel "copy_2d"
local copy_image = program:kernel "copy_image"
local binary, sampler, device = program:binary(), ctx:sampler(), ctx.device

-- The operands of the benchmarked operations. `result` is the memory whose contents are checked.
local width, height, count, bytes, from, to, host, host_to, image, image_to, box, result, second_queue

local function replace_result(new)
  if result ~= to then result:release() end
  result = new
end

local function ignore_completion() end

local operations = {}

-- Tycho defers the zero-fill until the first use, so the Tycho and C benchmarks both use the buffer once.
function operations.new_buffer()
  replace_result(ctx:buffer("uint", count))
  result:fill(0, { count = 1 })
end
function operations.new_buffer_from_bytes() replace_result(ctx:buffer("uint", bytes)) end
function operations.new_host() replace_result(ctx:host("uint", count)) end
function operations.write_host() to:write(host) end
function operations.write_bytes() to:write(bytes) end
function operations.read_host() result = from:read { into = host_to } end
function operations.read_bytes() result = from:read_bytes() end
function operations.read_async() result = from:read_async { into = host_to }:wait() end
function operations.fill() to:fill(7) end
function operations.fill_pattern() to:fill({ 1, 2, 3 }, { count = count // 3 * 3 }) end
function operations.copy() from:copy_to(to) end
function operations.write_box() to:write(box.data, box.part) end
function operations.read_box() result = from:read(box.read) end
function operations.copy_box() from:copy_to(to, box.copy) end
function operations.grow() replace_result(ctx:buffer("uint", host):reserve(2 * count)) end
function operations.map()
  from:map("read"):release()
  result = from
end
function operations.new_image()
  replace_result(ctx:image { width = width, height = height, format = "r32ui", data = bytes })
end
function operations.image_write() result = image_to:write(host) or image_to end
function operations.image_read() result = image:read { into = host_to } end
function operations.image_fill() result = image_to:fill(7) or image_to end
function operations.image_copy() result = image:copy_to(image_to) or image_to end
function operations.image_to_buffer() image:copy_to(to) end
function operations.buffer_to_image() result = from:copy_to(image_to) or image_to end
function operations.launch_on_view()
  local to_view <close>, from_view = to:view(128), from:view(128)
  copy_1d:run({ count - 128 }, to_view, from_view)
  from_view:release()
end
function operations.launch_with_struct()
  local range = { width, height, group = { 32, 1 }, pad = true }
  copy_2d:run(range, to, from, { width = width }, { width, height })
end
function operations.launch_with_image()
  copy_image:run({ width, height, group = { 32, 1 }, pad = true }, to, image, sampler, cl.scratch("uint", 32))
end
function operations.save_npy() result = from:save "tycho.npy" or from end
function operations.load_npy() replace_result((ctx:load_buffer "given.npy")) end

function operations.set_arg() copy_1d:set_arg("to", to):set_arg(2, from):run(count) end
function operations.event_wait() from:copy_to(to, { event = true }):wait() end
function operations.callback()
  from:copy_to(to, { event = true }):on_done(ignore_completion)
  cl.poll()
end
function operations.user_event()
  local blocker <close> = ctx:user_event()
  from:copy_to(to, { after = blocker })
  blocker:complete()
end
function operations.two_queues()
  second_queue = second_queue or { queue = ctx:new_queue() }
  to:fill(7, second_queue)
  from:copy_to(to)
end
function operations.marker() ctx.queue:marker():wait() end
function operations.finish() ctx:finish() end
function operations.new_sampler() ctx:sampler():release() end
function operations.new_queue() ctx:new_queue():release() end
function operations.new_kernel() program:kernel("copy_1d"):release() end
function operations.property() assert(device.max_compute_units > 0) end
function operations.load_binary() ctx:program_binary(binary):release() end

local function prepare()
  count, host, host_to = width * height, ctx:host("uint", width * height), ctx:host("uint", width * height)
  for i = 1, count do host[i] = i - 1 end
  bytes, from, to = host:read_bytes(), ctx:buffer("uint", host), ctx:buffer("uint", count)
  image = ctx:image { width = width, height = height, format = "r32ui", data = host }
  image_to = ctx:image { width = width, height = height, format = "r32ui" }
  local corner, region = { 1, 1 }, { width - 1, height - 1 }
  box = { part = { origin = corner, region = region, pitch = width } }
  box.data = ctx:host("uint", from:read_bytes(box.part))
  box.read = { origin = corner, region = region, pitch = width, into = host_to }
  box.copy = { origin = corner, region = region, pitch = width, to_origin = corner, to_pitch = width }
  result = to
end

local functions = {}
for name, operation in pairs(operations) do
  functions[name] = function(columns, rows, repeat_count)
    if columns ~= width then
      width, height = columns, rows
      prepare()
      from:save "given.npy"
    end
    to:fill(0)
    host_to:fill(0)
    image_to:fill(0)
    result = to
    ctx:finish()
    while contender.start_next_round() do
      for _ = 1, repeat_count do operation() end
      ctx:finish()
    end
    second_queue = nil
    return type(result) == "string" and result or result:read_bytes()
  end
end

contender.serve_requests(functions)
