-- Decides whether generated output may replace a file.
local core = require "tycho.core"

local overwrite = {}

local MAX_INSPECTED_SIZE = 64 << 20
local TRACE_PREFIX = '{"displayTimeUnit":"ms","traceEvents":['

---Returns the current contents of `path`, or nil if a write would lose nothing: the file is missing, empty, a
---device or a pipe, or the embedding program handles it.
---@param path string
---@param max_size? integer
---@return string? contents at most `max_size` bytes; empty if the file cannot be read
function overwrite.read_existing(path, max_size)
  local _, size = core.identify_file(path)
  if (size or 0) == 0 then return nil end
  return core.read_file(path, max_size or MAX_INSPECTED_SIZE) or ""
end

---@param path string
---@return boolean
function overwrite.may_write_trace(path)
  return (overwrite.read_existing(path, #TRACE_PREFIX) or TRACE_PREFIX) == TRACE_PREFIX
end

return overwrite
