local cl = require "tycho"
local support = require "spec.support"

describe("cl.precompile_async", function()
  local ctx = support.make_context()
  local count_up = ctx:program(support.COUNT_UP_SOURCE):kernel "count_up"

  it("builds what the function needs in later polls, and runs none of its commands", function()
    local a, into = ctx:buffer("int", { 3, 1, 2 }), ctx:host("int", { 7, 7, 7 })
    local sum, result, is_callback_called
    local function compute(factor)
      count_up:run(#a, a)
      a:assign(a * factor)
      a:read_async { into = into }:on_done(function() is_callback_called = true end)
      result = ctx:buffer("int", 1)
      sum = select(2, pcall(a.sum, a))
    end
    local build_count = cl.stats().builds
    local precompiling = cl.precompile_async(compute, 2)
    assert.equal(build_count, cl.stats().builds)
    assert.is_true(precompiling:wait())
    assert.same({ { 3, 1, 2 }, { 7, 7, 7 }, 0, true }, { a:read(), into:read(), sum, result.released })
    assert.is_nil(is_callback_called)

    -- With the cache of programs off, any program that the context lacks would be counted as a build.
    local settings = cl.cache()
    finally(function() cl.cache(settings) end)
    cl.cache { folder = false }
    build_count = cl.stats().builds
    compute(2)
    ctx:finish()
    assert.same({ { 8, 4, 6 }, 18, build_count }, { into:read(), sum, cl.stats().builds })
  end)

  it("does not drop the commands of a callback that becomes due meanwhile", function()
    local a, event = ctx:buffer("int", 1), ctx:user_event()
    event:on_done(function() a:fill(5) end)
    cl.precompile_async(function()
      event:complete()
      cl.poll()
    end):wait()
    assert.same({ 5 }, a:read())
  end)

  it("keeps the value of an earlier expression that the function uses", function()
    local a = ctx:buffer("int", { 1, 2 })
    local earlier = a + 1
    a:fill(0)
    cl.precompile_async(function() return (earlier + 1):read() end):wait()
    assert.same({ 2, 3 }, earlier:read())
  end)

  it("ends with its scope", function()
    local scope = cl.new_scope()
    scope:run(cl.precompile_async, error)
    scope:close()
    assert.equal(0, cl.poll())
  end)

  local a = ctx:buffer("int", { 1 })
  for description, case in pairs {
    ["the function's error"] = { "no input", function() error "no input" end },
    ["a failed build"] = { "undeclared", function() ctx:program "kernel void broken() { x = 1; }" end },
    ["a change of size"] = { "cannot change its size", function() a:append(2) end },
    ["a mapping"] = { "cannot be mapped", function() a:map() end },
  } do
    it("reports " .. description .. " through its event", function()
      local precompiling <close> = cl.precompile_async(case[2])
      assert.raises(case[1], precompiling.wait, precompiling)
      assert.same({ 1 }, a:read())
    end)
  end
end)

describe("cl.default_async", function()
  it("gives the default context in a later poll", function()
    assert.equal("false\ttrue\n", support.get_output(support.run_script [[
      local cl = require "tycho"
      local starting = cl.default_async()
      print(starting:done(), starting:wait() == cl.default())
    ]]))
  end)

  it("lets the process exit while the driver starts", function()
    for _, ending in ipairs { "", "os.exit(0)" } do
      support.get_output(support.run_script('require("tycho").default_async() ' .. ending, { stock = true }))
    end
  end)
end)
