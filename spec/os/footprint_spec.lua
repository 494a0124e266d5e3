local support = require "spec.support"

local MIB = 1 << 20
local PRELUDE = [[
  local cl = require "tycho"
  local ctx = cl.context()
  local count_up = ctx:program(
    "kernel void count_up(global int *x) { x[get_global_id(0)] += 1; }"):kernel "count_up"
  local function get_peak_memory()
    local status <close> = io.open "/proc/self/status"
    return status:read("a"):match "VmHWM:%s*(%d+)" * 1024
  end
  local x = ctx:buffer("int", 1)
  count_up:run(1, x)
  x:read()
  local initial_peak = get_peak_memory()
]]

local ctx = support.make_context()

local function run_and_parse_numbers(source, ...)
  support.require_real_device(ctx)
  support.skip_unless(not support.is_sanitized, "the sanitizer quarantines freed memory")
  local list = {}
  for word in support.get_output(support.run_script(PRELUDE .. source,
    { args = { ... }, stock = true })):gmatch "%S+" do
    list[#list + 1] = tonumber(word)
  end
  return table.unpack(list)
end

describe("memory", function()
  for _, mode in ipairs { "incremental", "generational" } do
    it("stays under 1 GiB while 500 buffers of 64 MiB become garbage, with the " .. mode .. " collector",
      function()
      local growth, max_device_bytes, collections = run_and_parse_numbers([[
        collectgarbage(...)
        local max_device_bytes = 0
        for round = 1, 500 do
          count_up:run(1, ctx:buffer("int", 16 << 20, { zero = round % 10 == 0 }))
          max_device_bytes = math.max(max_device_bytes, cl.stats().device_bytes + cl.stats().pool_bytes)
        end
        print(get_peak_memory() - initial_peak, max_device_bytes, cl.stats().collections)
      ]], mode)
      assert.is_true(growth < 1024 * MIB and max_device_bytes < 1024 * MIB, growth .. " " .. max_device_bytes)
      assert.is_true(collections <= 250, collections)
    end)
  end

  it("stays bounded while images, host arrays and unread results become garbage", function()
    local growth = run_and_parse_numbers [[
      local large_buffer = ctx:buffer("int", 4 << 20)
      for _ = 1, 80 do ctx:image { width = 1024, height = 1024 } end
      for _ = 1, 80 do ctx:host("int", 4 << 20) end
      for _ = 1, 80 do large_buffer:read_async() end
      ctx:finish()
      print(get_peak_memory() - initial_peak)
    ]]
    assert.is_true(growth < 1024 * MIB, growth)
  end)

  it("stays constant over a million launches with no wait", function()
    local growth, count = run_and_parse_numbers [[
      for _ = 1, 1000000 do count_up:run(1, x) end
      print(get_peak_memory() - initial_peak, x:read()[1])
    ]]
    assert.equal(1000001, count)
    assert.is_true(growth < 64 * MIB, growth)
  end)

  it("stays constant over writes, discarded events and launches on two queues", function()
    local growth = run_and_parse_numbers [[
      local queue, data = ctx:new_queue(), ("x"):rep(4096)
      local large_buffer = ctx:buffer("int", 1024)
      for _ = 1, 50000 do
        large_buffer:write(data)
        count_up:run({ 1, queue = queue, event = true }, large_buffer)
      end
      ctx:finish()
      print(get_peak_memory() - initial_peak)
    ]]
    assert.is_true(growth < 128 * MIB, growth)
  end)
end)
