-- Starts the drivers on another thread.
local background = require "tycho.program.background"
local choose = require "tycho.device.choose"
local core = require "tycho.core"

local start = {}

-- Kept for the life of the state, because collecting it would wait for its thread.
local driver_start ---@type tycho.core.DriverStart?

---@return tycho.Event
function start.default_async()
  return background.start("cl.", "default_async", function()
    driver_start = driver_start or core.start_driver()
    repeat background.yield_time_slice() until driver_start:done()
    return choose.default()
  end)
end

return start
