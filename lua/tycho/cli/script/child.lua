-- Shared by --watch and --check: runs a child process that sends records through a pipe.

local child = {}

local POLL_INTERVAL_SECONDS = 0.05
-- The terminal sends Ctrl-C to the child too, which then has this many poll intervals to clean up.
local GRACE_POLL_COUNT = 30

---@class tycho.cli.Channel
---@field descriptor integer a high number, to avoid the descriptors that the user redirects
---@field terminator string ends each record
---@field on_record fun(record: string)

---Runs `command` until it exits, or until `should_stop`, which is called after each poll, returns true.
---@param host tycho.cli.Host
---@param command string[]
---@param channel tycho.cli.Channel
---@param should_stop? fun(): boolean
---@return integer? status nil if it was stopped
---@return string? signal
function child.run(host, command, channel, should_stop)
  local process <close> = host.spawn(command, channel.descriptor)
  local pending = ""
  local function read_records()
    local bytes, status, signal = process:read_output(POLL_INTERVAL_SECONDS)
    -- Oclgrind does not terminate its last report, so a poll without data also ends a record.
    local text, position = pending .. (bytes == "" and pending ~= "" and channel.terminator or bytes), 1
    while true do
      local first, last = text:find(channel.terminator, position, true)
      if not first then break end
      channel.on_record(text:sub(position, first - 1))
      position = last + 1
    end
    pending = text:sub(position)
    return status, signal
  end
  local ok, status, signal = pcall(function()
    repeat
      local status, signal = read_records()
      if status then return status, signal end
    until should_stop and should_stop()
  end)
  if ok then return status, signal end
  for _ = 1, host.was_interrupted() and GRACE_POLL_COUNT or 0 do
    if select(2, process:read_output(POLL_INTERVAL_SECONDS)) then break end
  end
  error(status, 0)
end

return child
