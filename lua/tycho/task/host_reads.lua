-- Tracks the elements that a recorded function reads from host arrays. The recorded commands keep those
-- values as constants, so a replay is valid only while the elements are unchanged.
local core = require "tycho.core"

local host_reads = {}

---The smallest range of a host array that covers every read.
---@class tycho.task.HostRead
---@field range { offset: integer, count: integer }
---@field bytes? string the contents of `range` at the end of the recording

---@alias tycho.task.HostReads table<tycho.HostArray, tycho.task.HostRead>

---The host array's binding calls this for each read while the array's context is recording.
---@param host tycho.HostArray
---@param offset integer
---@param count integer
function host_reads.add_read(host, offset, count)
  local annotations = core.get_private(host.context).annotations
  if not annotations then return end
  annotations.host_reads = annotations.host_reads or {}
  local read = annotations.host_reads[host] or { range = { offset = offset, count = count } }
  local range = read.range
  local range_end = math.max(range.offset + range.count, offset + count)
  range.offset = math.min(range.offset, offset)
  range.count = range_end - range.offset
  annotations.host_reads[host] = read
end

---Saves the contents of each range. A recorded function cannot write these arrays, so they still hold the
---values that it read.
---@param reads tycho.task.HostReads
function host_reads.save_contents(reads)
  for host, read in next, reads do
    read.bytes = not host.released and host:read_bytes(read.range) or nil
  end
end

---Raises an error if a range differs from its saved contents.
---@param reads tycho.task.HostReads
function host_reads.check_unchanged(reads)
  for host, read in next, reads do
    if not host.released and host:read_bytes(read.range) ~= read.bytes then
      local message =
        "the recorded function read elements %d to %d of a host array of %s, which have changed "
        .. "since; pass a cl.param, or upload the array with buffer:write"
      local range = read.range
      core.raise_error("CL_INVALID_VALUE",
        message:format(range.offset + 1, range.offset + range.count, host.type))
    end
  end
end

return host_reads
