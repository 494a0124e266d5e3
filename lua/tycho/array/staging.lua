---The operations that stage values in a temporary buffer: reading an expression, and an assignment that
---cannot run in place.
local core = require "tycho.core"
local jobs = require "tycho.array.job"

local staging = {}

local OPTIONS = jobs.declare_options { field = "string" }

---Assigns `value` to a `target` that overlaps one of the inputs of `value`, or that kernels may not write.
---@param target tycho.Buffer
---@param value tycho.Expression A handle that is private to this call.
---@param options? tycho.AssignOptions
function staging.assign(target, value, options)
  local job <close> = jobs.begin(target.context, options, OPTIONS)
  local assign_options = { queue = job.options.queue, after = job.options.after, field = job.options.field }
  if target.access ~= "read" then
    local values = job:materialize(value)
    value:release()
    target:assign(values, assign_options)
  elseif jobs.is_buffer(target) and not assign_options.field then
    job:write(target, false, function(out) out:assign(value, assign_options) end)
  else
    local spanned_bytes <close> = core.array.get_spanned_bytes(target)
    job:update(spanned_bytes, false, function(bytes)
      local out <close> = core.array.relocate_view(target, bytes)
      out:assign(value, assign_options)
    end)
  end
  return job:finish(target)
end

for _, name in ipairs { "read", "read_bytes", "read_async", "save" } do
  staging[name] = function(expression, options, ...)
    local queue = type(options) == "table" and options.queue or nil
    local job <close> = jobs.begin(core.array.get_context(expression), { queue = queue }, OPTIONS)
    local returns_numbers = (name == "read" or name == "read_async")
      and not (type(options) == "table" and options.into)
    local values = job:materialize(returns_numbers and core.array.to_full_precision(expression) or expression)
    return values[name](values, options, ...)
  end
end

return staging
