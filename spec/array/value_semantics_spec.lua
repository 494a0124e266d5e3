local cl = require "tycho"
local support = require "spec.support"

describe("an expression as a value", function()
  local ctx = support.make_context()
  local LARGE_COUNT = 1 << 20
  local function floats(values) return ctx:buffer("float", values) end
  local function count_commands(work)
    local count = 0
    for _, row in ipairs(cl.profile(work).rows) do count = count + row.calls end
    return count
  end

  it("survives being assigned to its own input, which costs no copy", function()
    local v = floats { 1, 2, 3 }
    local tail, e = v:view(1), v + 2
    assert.equal(1, count_commands(function() v:assign(e) end))
    v:assign(v + 2)
    assert.same({ { 3, 4, 5 }, { 5, 6, 7 }, { 6, 7 } }, { e:read(), v:read(), tail:read() })
  end)

  it("is not left behind by a built-in operation on a buffer", function()
    local a = ctx:buffer("int", { 1, 2, 3 })
    assert.equal(6, a:sum())
    local copy = a:eval()
    copy:assign(a)
    assert.equal(1, count_commands(function() a:fill(0) end))
  end)

  it("leaves bound kernels and recordings with the buffer, when it takes the old allocation", function()
    local v, out = floats { 1, 2 }, floats(2)
    local increment = ctx:program "kernel void increment(global float *x) { x[0]++; }":kernel "increment"
    local copy <close> = ctx:record(function() v:copy_to(out) end)
    increment:set_args(v):run(1)
    local e = v * 2
    v:assign(e)
    increment:run(1)
    copy:run()
    assert.same({ { 4, 4 }, { 5, 4 } }, { e:read(), out:read() })
  end)

  it("does not lose the target's values to an assignment that is skipped", function()
    local v, gate = floats { 1, 2 }, ctx:user_event()
    local e = v * 2
    v:assign(e, { after = gate })
    gate:fail "cancelled"
    pcall(ctx.finish, ctx)
    assert.same({ { 1, 2 }, { 2, 4 } }, { v:read(), e:read() })
  end)

  it("stays usable when a handle that shares its parts is released", function()
    local a = floats { 1, 2 }
    local part = a * 2
    local whole = part * 3
    part:release()
    a:fill(0)
    assert.same({ 6, 12 }, whole:read())
  end)

  it("costs a recording a copy only if it is used after the write", function()
    local a, out = floats { 1, 2 }, floats(2)
    local update <close> = ctx:record(function() a:assign(a * 2) end)
    assert.equal(1, count_commands(function() update:run() end))
    local reuse <close> = ctx:record(function()
      local e = a * 2
      a:assign(e)
      out:assign(e)
    end)
    reuse:times(2):run()
    assert.same({ { 8, 16 }, { 8, 16 } }, { a:read(), out:read() })
  end)

  for _, mode in ipairs { "generational", "incremental" } do
    it("is not preserved once it is unreachable, in " .. mode .. " mode", function()
      assert.equal("1 true 20.0\n", support.get_output(support.run_script([[
        local cl = require "tycho"
        collectgarbage(...)
        local ctx = cl.context()
        local v = ctx:buffer("float", 1 << 22)
        local function update() v:assign(v + 1) end
        for _ = 1, 19 do update() end
        print(("%d %s %s"):format(#cl.profile(update).rows, cl.stats().device_bytes == v.bytes,
          v:read { count = 1 }[1]))]], { args = { mode } })))
    end)
  end

  it("is right when a finalizer releases the target during the assignment", function()
    local previous_mode = collectgarbage "generational"
    finally(function() collectgarbage(previous_mode) end)
    local v = floats(LARGE_COUNT)
    local e = v + 1
    setmetatable({}, { __gc = function() v:release() end })
    local ok, message = pcall(v.assign, v, e)
    assert(ok or message:find "released", message)
    assert.same({ 1 }, e:read { offset = LARGE_COUNT - 1 })
  end)

  it("needs no room in a scope's quota once it is unreachable", function()
    local scope <close> = cl.new_scope { device_quota = 6000 }
    assert.equal(3, scope:run(function()
      local v = floats(1024)
      for _ = 1, 3 do v:assign(v + 1) end
      return v:read()[1]
    end))
  end)

  it("does not move the target's memory to the scope of the assignment", function()
    local scope <close> = cl.new_scope()
    local v = floats { 1, 2 }
    scope:run(function() v:assign(v + 1) end)
    collectgarbage()
    assert.same({ 0, { 2, 3 } }, { scope.device_bytes, v:read() })
  end)

  it("is right while the collector is stopped", function()
    collectgarbage "stop"
    finally(function() collectgarbage "restart" end)
    local v, collection_count = floats(LARGE_COUNT), cl.stats().collections
    local e = v + 1
    for _ = 1, 3 do v:assign(v + 1) end
    assert.same({ 1, 3, collection_count },
      { e:read { count = 1 }[1], v:read { count = 1 }[1], cl.stats().collections })
  end)
end)
