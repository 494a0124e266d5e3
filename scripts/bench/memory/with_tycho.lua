local cl = require "tycho"
local contender = require "contender"

local ctx <close> = cl.context()
local add_last = ctx:program_file("kernels.cl"):kernel "add_last"
local functions = {}

local function get_peak_resident_bytes()
  local status <close> = assert(io.open "/proc/self/status")
  return status:read("a"):match "VmHWM:%s*(%d+) kB" * 1024
end

-- Resets the peak memory usage. Compilation raises the peak temporarily, which would hide later growth of the
-- same size.
local function reset_peak()
  local control <close> = assert(io.open("/proc/self/clear_refs", "w"))
  control:write "5"
end

function functions.launches(repeat_count)
  local total, one = ctx:buffer("uint", 1), ctx:buffer("uint", { 1 })
  while contender.start_next_round() do
    local initial_bytes
    for i = 1, repeat_count do
      add_last:run(1, total, one, 1)
      if i == repeat_count // 10 then
        reset_peak()
        initial_bytes = get_peak_resident_bytes()
      end
    end
    contender.report_figure(get_peak_resident_bytes() - initial_bytes)
  end
  return total:read_bytes()
end

-- A GPU's memory is not resident in the process, so Tycho's own count is used where it is greater.
function functions.dropped_buffers(repeat_count)
  local total, count = ctx:buffer("uint", 1), 64 * 2 ^ 20 // 4
  while contender.start_next_round() do
    local peak = 0
    for _ = 1, repeat_count do
      local numbers = ctx:buffer("uint", count)
      numbers:fill(1)
      add_last:run(1, total, numbers, count)
      local stats = cl.stats()
      peak = math.max(peak, stats.device_bytes + stats.pool_bytes)
    end
    ctx:finish()
    contender.report_figure(math.max(peak, get_peak_resident_bytes()))
  end
  return total:read_bytes()
end

contender.serve_requests(functions)
