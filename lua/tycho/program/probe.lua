-- Runs the probe kernels with which tycho.source.types queries the device's macros and type layouts.
local background = require "tycho.program.background"
local compile = require "tycho.program.compile"
local core = require "tycho.core"

local PROBE = { name = "tycho_probe", symbol = "tycho_probe", grouping = "whole" }
PROBE[1] = { name = "out", type = "long*", kind = "buffer", element = "long", access = "read_write" }

---@param ctx tycho.Context
---@param flags string
---@return tycho.source.Probe
return function(ctx, flags)
  return function(source, count)
    if core.is_precompiling() then
      core.raise_error("CL_INVALID_OPERATION", "a type's layout needs a kernel; query it before precompiling")
    end
    local build <close> = compile.build(ctx, source, flags)
    build:declare { PROBE }
    local program <close> = core.new_program(build, {})
    local kernel <close> = program:kernel(PROBE.name)
    local results <close> = ctx:buffer("long", count)
    local read_event <close> = core.call_bypassing_deferral(ctx, function()
      kernel:run(1, results)
      return results:read_async()
    end)
    background.await(read_event)
    return core.get_event_result(read_event)
  end
end
