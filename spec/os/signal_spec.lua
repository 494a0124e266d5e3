local support = require "spec.support"

local ctx = support.make_context()
local PRELUDE = [[
  local cl, signals = require "tycho", require "spec.signals"
]]

describe("Ctrl-C", function()
  local function assert_interrupted(source)
    local result = support.run_script(PRELUDE .. source .. " print 'finished'", { timeout = 20 })
    assert.is_true(result.status == 1 or result.status == 130, result.status .. " " .. result.stderr)
    assert.equal("", result.stdout)
    return result
  end

  it("stops a Lua loop after the driver has started", function()
    local result = assert_interrupted [[
      cl.context():program "kernel void k() {}"
      signals.interrupt_after(0.05)
      repeat until false
    ]]
    assert.mentions("interrupted", result.stderr)
  end)

  it("stops a loop in a coroutine", function()
    assert_interrupted "signals.interrupt_after(0.05) coroutine.wrap(function() repeat until false end)()"
  end)

  it("stops a wait", function()
    assert_interrupted [[
      local user_event = cl.context():user_event()
      signals.interrupt_after(0.05)
      cl.wait({ user_event }, { timeout = 60 })
    ]]
  end)

  it("stops a task that repeats indefinitely", function()
    assert_interrupted [[
      local ctx = cl.context()
      local x = ctx:buffer("int", 1)
      signals.interrupt_after(0.05)
      ctx:record(function() x:fill(1, { count = 0 }) end):times(math.maxinteger):run()
    ]]
    assert_interrupted [[
      signals.interrupt_after(0.05)
      cl.task(type):times(math.maxinteger):run(1)
    ]]
  end)

  it("stops a build", function()
    assert_interrupted [[
      local source = { "#define M0 x = x * 3 + 1;" }
      for level = 1, 24 do source[level + 1] = ("#define M%d M%d M%d"):format(level, level - 1, level - 1) end
      source[#source + 1] = "kernel void k(global int *p) { int x = *p; M22 *p = x; }"
      local ctx = cl.context()
      signals.interrupt_after(0.3)
      ctx:program(table.concat(source, "\n"))
    ]]
  end)

  it("ends a process whose kernel is stuck, at the latest the second time", function()
    support.require_real_device(ctx)
    assert_interrupted [[
      local ctx = cl.context()
      local spin = ctx:program([=[
        kernel void spin(volatile global uint *x, ulong n) { for (ulong i = 0; i < n; i++) *x += 1; }
      ]=]):kernel "spin"
      local x = ctx:buffer("uint", 1)
      spin:run(1, x, 1)
      x:read()
      spin:run(1, x, 1 << 38)
      signals.interrupt_after(0.1)
      signals.interrupt_after(0.5)
      x:read()
    ]]
  end)
end)

describe("the embedding program's signal handlers", function()
  local DIVIDE_ON_DEVICE = [[
    local ctx = cl.context()
    local x = ctx:buffer("int", { 7, 0 })
    ctx:program("kernel void divide(global int *x) { x[0] /= x[1]; }"):kernel("divide"):run(1, x)
    x:read()
  ]]

  it("stay installed, and a kernel still survives a division by zero", function()
    support.get_output(support.run_script(PRELUDE .. [[
      local names = { "INT", "TERM", "HUP", "QUIT", "USR1", "USR2", "SEGV", "BUS", "FPE" }
      for _, name in ipairs(names) do signals.install_handler(name) end
    ]] .. DIVIDE_ON_DEVICE .. [[
      for _, name in ipairs(names) do assert(signals.reaches_handler(name), name) end
    ]], { stock = true }))
  end)

  it("still get the program's own division by zero", function()
    local division = "print(signals.divide_integers(7, 0))"
    local without_driver =
      support.run_script(PRELUDE .. "signals.install_handler 'FPE'" .. division, { stock = true })
    local source = PRELUDE .. "signals.install_handler 'FPE'" .. DIVIDE_ON_DEVICE .. division
    assert.same(without_driver, support.run_script(source, { stock = true }))
  end)

  it("keep their default action where the program set none", function()
    local source = PRELUDE .. DIVIDE_ON_DEVICE .. "signals.reaches_handler 'TERM'"
    assert.equal(128 + 15, support.run_script(source).status)
  end)
end)
