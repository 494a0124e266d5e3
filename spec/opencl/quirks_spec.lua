-- Tests the driver workarounds, on the driver mocks and on the installed driver.
local support = require "spec.support"

local PRELUDE = [[
  local cl, shim, assert = require "tycho", require "spec.shim", require "luassert"
  require "spec.support.raises"
  local ctx = cl.context()
]] .. ("local COUNT_UP = %q\n"):format(support.COUNT_UP_SOURCE)

local function run_with_mock(settings, source, cache)
  local env = { TYCHO_MOCK = settings, TYCHO_CACHE = cache }
  support.get_output(support.run_script(PRELUDE .. source, { shim = true, env = env }))
end

local ctx = support.make_context()

describe("a driver that caches host memory", function()
  it("keeps a shared buffer and its host array equal", function()
    run_with_mock("clvk", [[
      local count_up = ctx:program(COUNT_UP):kernel "count_up"
      for _, count in ipairs { 3, 1 << 16 } do
        local host = ctx:host("int", count)
        host[count] = 10
        local shared = ctx:buffer("int", host, { share = true })
        count_up:run(count, shared)
        assert.equal(11, host[count])
        host[count] = 20
        count_up:run(count, shared)
        assert.same({ 21 }, shared:read { offset = count - 1 })
        assert.same({ 2, 21 }, { host[1], host[count] })
      end
    ]])
  end)
end)

describe("a driver that allows a required group size above its maximum", function()
  it("runs such a kernel, and still rejects other groups of that size", function()
    support.skip_unless(ctx.device.max_work_group_size >= 1024, "the device has smaller groups")
    run_with_mock("rocm", [[
      local program, x = ctx:program [=[
        #define BODY (global int *x) { x[get_global_id(0)] = get_local_size(0); }
        __attribute__((reqd_work_group_size(1024, 1, 1))) kernel void required BODY
        __attribute__((reqd_work_group_size(1024, 2, 1))) kernel void excessive BODY
        kernel void plain BODY
      ]=], ctx:buffer("int", 2048)
      assert.equal(256, ctx.device.max_work_group_size)
      program:kernel("required"):run(#x, x)
      assert.same({ 1024 }, x:read { offset = #x - 1 })
      local plain = program:kernel "plain"
      assert.raises("max_work_group_size", function() plain:run({ #x, group = 1024 }, x) end)
      assert.raises("max_work_group_size", function() program:kernel("excessive"):run({ #x, 2 }, x) end)
    ]])
  end)
end)

describe("a driver whose cache omits the log", function()
  it("reports the warnings of a source that preprocesses to an earlier one", function()
    run_with_mock("nvidia", [[
      ctx:program(COUNT_UP)
      assert.mentions("first", ctx:program("#warning first\n" .. COUNT_UP).log)
      assert.mentions("second", ctx:program("#warning second\n" .. COUNT_UP).log)
      local message = assert.raises("'}'", ctx.program, ctx, "kernel void unclosed(global int *x) {")
      assert.is_nil(message:find "tycho_build")
    ]], "off")
  end)
end)

describe("the log of a build", function()
  it("is empty for clean source", function() assert.equal("", ctx:program(support.COUNT_UP_SOURCE).log) end)

  it("loses Intel's progress lines, and no others", function()
    local warning = "k.cl:1:2: warning: Done.\n    1 | #warning Done.\n"
    local log = "Compilation started\n" .. warning .. [[
Compilation done
Linking started
Linking done
Device build started
Options used by backend compiler: -cl-kernel-arg-info
Device build done
remark: <unknown>:0:0: 7 instructions in function
Kernel "a" was successfully vectorized (8)
Kernel "b" was not vectorized
Done.]]
    assert.equal(warning, require "tycho.program.progress" (log))
  end)
end)

describe("recovery from a failed allocation", function()
  it("releases finished events, which keep their status and times", function()
    run_with_mock(false, [[
      local queue, MIB = ctx:new_queue { profile = true }, 1 << 20
      ctx:finish()
      shim.limit_memory(10 * MIB)
      local first = ctx:buffer("uchar", 6 * MIB)
      local event = first:fill(1, { queue = queue, event = true })
      event:wait()
      local times = event.times
      first:release()
      assert.equal(8 * MIB, #ctx:buffer("uchar", 8 * MIB))
      assert.equal(0, shim.get_counts()["live event"])
      assert.same({ "complete", times }, { event.status, event.times })
    ]])
  end)

  it("keeps the order of a command that waits for another queue", function()
    run_with_mock(false, [[
      local count_up, x = ctx:program(COUNT_UP):kernel "count_up", ctx:buffer("int", 64)
      local queues = { ctx:new_queue(), ctx:new_queue() }
      shim.delay_commands(1)
      for round = 1, 4 do
        x:fill(10 * round, { queue = queues[1] })
        shim.configure_mock "fail_launch=1"
        count_up:run({ #x, queue = queues[2] }, x)
        assert.equal(10 * round + 1, x:read()[64])
      end
    ]])
  end)
end)
