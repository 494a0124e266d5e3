-- The methods of a platform that are written in Lua.
local check = require "tycho.check"
local choose = require "tycho.device.choose"

return {
  ---@param platform tycho.Platform
  ---@param filter? tycho.DeviceFilter
  devices = function(platform, filter)
    check.expect_object(platform, "platform")
    return choose.filter_devices({ platform }, filter)
  end,
}
