-- tycho --check: runs the script under Oclgrind and collects its reports, since Oclgrind exits with status 0
-- even after a fault.
local child = require "tycho.cli.script.child"
local core = require "tycho.core"
local describe = require "tycho.cli.check.describe"

local check = {}

local DESCRIPTOR, NOT_STARTED_STATUS = 201, 127
local MISSING_OCLGRIND_MESSAGE =
  "tycho: --check needs Oclgrind; on Debian or Ubuntu: sudo apt install oclgrind\n"
-- Oclgrind stops at 1,000 reports by default, and one faulty launch would use them all.
local OCLGRIND_COMMAND =
  { "oclgrind", "--data-races", "--max-errors", "2000000000", "--log", "/dev/fd/" .. DESCRIPTOR }
-- The script's process sends this record first, to distinguish its own status 127 from a missing Oclgrind.
local START_RECORD = "started"

---@param count integer
---@param noun string
local function format_count(count, noun) return ("%d %s%s"):format(count, noun, count == 1 and "" or "s") end

---@param script_command string[] the command that runs the script
---@param host tycho.cli.Host
---@return integer status
function check.supervise(script_command, host)
  if core.is_windows() then
    io.stderr:write "tycho: '--check' is not available on Windows; run it on Linux or in WSL\n"
    return 1
  end
  local reported_keys, fault_count, report_count, has_started = {}, 0, 0, false
  local function handle_record(record)
    if record == START_RECORD then has_started = true end
    local key = record ~= START_RECORD and describe.get_fault_key(record)
    if not key then return end
    report_count = report_count + 1
    if reported_keys[key] then return end
    reported_keys[key], fault_count = true, fault_count + 1
    io.stderr:write(describe.format_report(record), "\n")
  end
  -- The parent process ignores Ctrl-C and leaves it to the script's process, which may be at a prompt.
  host.ignore_interrupt()
  local command = table.move(script_command, 1, #script_command, #OCLGRIND_COMMAND + 1,
    { table.unpack(OCLGRIND_COMMAND) })
  local status, signal =
    child.run(host, command, { descriptor = DESCRIPTOR, terminator = "\n\n", on_record = handle_record })
  if status == NOT_STARTED_STATUS and not has_started then
    io.stderr:write(MISSING_OCLGRIND_MESSAGE)
    return 1
  end
  local summary = fault_count > 0
      and ("found %s, in %s"):format(format_count(fault_count, "fault"), format_count(report_count, "report"))
    or status == 0 and "found no faults"
    or ("found no faults before the script %s"):format(signal and "was ended (" .. signal .. ")" or "failed")
  io.stderr:write("tycho: --check ", summary, "\n")
  return status ~= 0 and status or fault_count > 0 and 1 or 0
end

---Sets up the child process that runs the script under --check.
---@param host tycho.cli.Host
function check.prepare_child(host)
  host.setenv("TYCHO_DEVICE", nil)
  local pipe <close> = assert(io.open("/dev/fd/" .. DESCRIPTOR, "wb"))
  pipe:write(START_RECORD, "\n\n")
  core.allocate_exactly()
  io.stdout:setvbuf "line"
end

return check
