-- An expression or a broadcast view is passed to a kernel as a temporary buffer that is not copied back, so
-- the kernel's writes to it would be lost.
local check = require "tycho.check"
local core = require "tycho.core"
local find_writes = require "tycho.source.writes"

local temporary = {}

---Whether a parameter is written, indexed by compiled program, kernel name and parameter position.
---@type table<tycho.program.Compiled, table<string, table<integer, boolean>>>
local write_analysis_cache = setmetatable({}, { __mode = "k" })

---Raises unless the source shows that the kernel only reads through its parameter at `position`.
---@param kernel tycho.Kernel
---@param position integer the one-based position of a pointer parameter that is not `const`
---@param description string what the argument is
function temporary.check_read_only(kernel, position, description)
  local state, name = check.expect_object(kernel.program, "program"), kernel.name
  local kernel_results = write_analysis_cache[state.compiled] or {}
  local is_written = kernel_results[name] or {}
  write_analysis_cache[state.compiled], kernel_results[name] = kernel_results, is_written
  if is_written[position] == nil then
    local params = { { kernel_name = name, position = position } }
    is_written[position] = state.source == "" or find_writes(state.source, params, state.compiled.flags)[1]
  end
  if not is_written[position] then return end
  core.raise_error("CL_INVALID_ARG_VALUE",
    ("argument %d ('%s') of '%s' is %s, and writes to it would be lost; pass a buffer, such as "
      .. "its eval(), or declare the pointer const if the kernel only reads it")
    :format(position, kernel.params[position].name, name, description))
end

return temporary
