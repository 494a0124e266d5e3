---Helpers for testing kernels with busted. Loading this module adds `assert.elements`.
local busted = require "busted"
local luassert = require "luassert"
local say = require "say"
local cl = require "tycho"
local core = require "tycho.core"
local compare = require "tycho.workbench.compare"
local leaks = require "tycho.busted.leaks"

local helpers = { check_leaks = leaks.check, keep = leaks.keep }

---@param state table
---@param arguments table `expected, actual [, tolerance] [, message]`
---@return boolean
local function assert_elements(state, arguments)
  local tolerance, message = arguments[3], arguments[4]
  if type(tolerance) == "string" then tolerance, message = nil, tolerance end
  tolerance = tolerance or {}
  local problem = compare.check_tolerance(tolerance)
  for i, role in ipairs { "expected", "actual" } do
    local kind = type(arguments[i])
    if kind == "number" or kind == "boolean" then arguments[i] = { arguments[i] } end
    if not compare.is_comparable(arguments[i]) then
      problem = ("the %s data is an array, image, table or number, got %s"):format(role, kind)
    end
  end
  if problem then error("assert.elements: " .. problem, 0) end
  local report = compare.describe_differences(arguments[1], arguments[2], tolerance)
  state.failure_message = message
  -- Replaces the arguments with `report`, because luassert would format each one for its message, which is
  -- slow for large data.
  arguments[1], arguments.n, arguments.nofmt = report or "", 1, { true }
  return report == nil
end

say:set("assertion.elements.positive", "%s")
say:set("assertion.elements.negative", "Expected the elements to differ.%s")
luassert:register("assertion", "elements", assert_elements, "assertion.elements.positive",
  "assertion.elements.negative")

---@param ctx tycho.Context
---@param block fun(ctx: tycho.Context)
local function describe_context(ctx, block)
  busted.describe("on " .. ctx.device.name, function()
    block(ctx)
    busted.teardown(function() ctx:release() end)
  end)
end

---Runs `block` as a `describe` block for each device, with a context that is released afterwards.
---`TYCHO_DEVICE` narrows the list to one device. With no device the block fails, instead of passing without
---running.
---@param block fun(ctx: tycho.Context)
---@param filter? tycho.DeviceFilter
function helpers.each_device(block, filter)
  local devices = cl.devices(filter)
  if not filter and (#devices == 0 or (os.getenv "TYCHO_DEVICE" or "") ~= "") then
    return describe_context(cl.context(), block)
  end
  if #devices == 0 then busted.pending "no device matches the filter" end
  for _, device in ipairs(devices) do describe_context(cl.context(device), block) end
end

-- The __index of a public table's metatable raises an error that suggests the most similar function name.
return setmetatable(helpers, getmetatable(core.make_public("tycho.busted", {})))
