local check_against_model = require "spec.support.model"
local support = require "spec.support"

local ctx = support.make_context()

describe("commands on the same memory", function()
  it("take effect in the order they were issued, on any queues", function()
    support.check_property(10, function() check_against_model(math.random(1 << 30), 300) end)
  end)

  it("keep that order on a driver that starts nothing before a flush and delays commands randomly", function()
    support.require_linux "the shim is a preloaded library"
    support.require_real_device(ctx)
    support.check_property(1, function()
      support.get_output(support.run_script([[
        require("spec.shim").delay_commands(arg[1])
        for seed = arg[1], arg[1] + 9 do require "spec.support.model" (math.tointeger(seed), 300) end
      ]], { shim = true, args = { math.random(1 << 30) } }))
    end)
  end)

  it("keep that order on several devices of a context", function()
    support.skip_unless(ctx.platform.name:find "Portable", "only pocl can expose one CPU as two devices")
    local driver = ctx.device.name:match "^%a+"
    support.get_output(support.run_script([[
      local devices = require("tycho").context().platform:devices()
      assert(#devices == 2)
      for seed = 1, 3 do require "spec.support.model" (seed, 300, { devices = devices }) end
    ]], { env = { POCL_DEVICES = driver .. " " .. driver } }))
  end)

  it("run concurrently when they only read it", function()
    local source = "kernel void copy(global const int *from, global int *to) { *to = *from; }"
    local copy = ctx:program(source):kernel "copy"
    local user_event, shared = ctx:user_event(), ctx:buffer("int", { 5 })
    local first, second = ctx:buffer("int", 1), ctx:buffer("int", 1)
    copy:run({ 1, queue = ctx:new_queue(), after = user_event }, shared, first)
    copy:run({ 1, queue = ctx:new_queue() }, shared, second)
    assert.same({ 5 }, second:read())
    shared:fill(6)
    user_event:complete()
    assert.same({ { 5 }, { 6 } }, { first:read(), shared:read() })
  end)
end)
