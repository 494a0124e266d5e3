-- Arguments of recorded launches that can change between runs.
local check = require "tycho.check"
local core = require "tycho.core"

local param = {}

---For each function that is being recorded, the params that it has read with `get`, and their values.
---@type table<table<tycho.Param, tycho.Argument>, true>
local observers = {}

local Param = { __name = "tycho param", __metatable = "tycho param" }

---@param self any
---@return tycho.Argument value
---@return table<tycho.Kernel, string[]> uses for each recorded kernel, the parameters that take this param
local function get_state(self)
  local value, uses = core.access_param(self)
  if not uses then
    check.raise_error("self must be a param, got %s; call methods with ':'", core.describe_value(self))
  end
  return value, uses
end

---@param value any
local function check_value(value)
  if value == nil or core.access_param(value) ~= nil then
    check.raise_error("the value must be a kernel argument, got %s", core.describe_value(value))
  end
end

Param.__index = core.make_public("param:", {
  get = function(self)
    local value = get_state(self)
    for observed in pairs(observers) do observed[self] = value end
    return value
  end,
  set = function(self, value)
    local _, uses = get_state(self)
    check_value(value)
    if next(observers) then
      core.raise_error("CL_INVALID_OPERATION",
        "setting a param cannot be recorded; use a host step from cl.task")
    end
    -- The first pass only validates, so that an invalid value changes no kernel.
    for pass = 1, 2 do
      for kernel, names in pairs(uses) do
        for _, name in ipairs(kernel.released and {} or names) do
          (pass == 1 and core.check_arg or kernel.set_arg)(kernel, name, value)
        end
      end
    end
    core.access_param(self, value)
  end,
})

---@param value tycho.Argument
---@return tycho.Param
function param.param(value)
  check_value(value)
  return core.new_param(Param, value, setmetatable({}, { __mode = "k" }))
end

---@param launch table the recorded kernel at index 1, and its params by parameter name
function param.connect(launch)
  local kernel = launch[1]
  for name, launch_param in pairs(launch) do
    if name ~= 1 then
      local value, uses = get_state(launch_param)
      uses[kernel] = uses[kernel] or {}
      table.insert(uses[kernel], name)
      kernel:set_arg(name, value)
    end
  end
end

---Starts or stops collecting in `observed` the results of `param:get`.
---@param observed table<tycho.Param, tycho.Argument>
---@param is_recording boolean
function param.set_observer(observed, is_recording) observers[observed] = is_recording or nil end

---Raises if a param in `observed` no longer has the value that the recorded function got from it.
---@param observed table<tycho.Param, tycho.Argument>
function param.check_observed(observed)
  for observed_param, recorded_value in pairs(observed) do
    local value = get_state(observed_param)
    if not rawequal(value, recorded_value) and (value == value or recorded_value == recorded_value) then
      core.raise_error("CL_INVALID_VALUE",
        ("the recorded function got %s from param:get, and the param is now %s; "
        .. "pass the param itself"):format(core.describe_value(recorded_value), core.describe_value(value)))
    end
  end
end

return param
