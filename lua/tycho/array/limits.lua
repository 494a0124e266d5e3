---Checks an array kernel against the limits of its device.
local core = require "tycho.core"

local limits = {}

-- These are upper bounds on the loop iterations per element: in a kernel's own loops, and in one
-- floating-point remainder, which may iterate once for each power of two between its operands.
local ELEMENT_ITERATIONS = 32
local REMAINDER_ITERATIONS = { float = 320, double = 2200 }
local REMAINDERS = { __mod = true, fmod = true, remainder = true }

---In a smaller group, the loops over a reduction's partial results have no useful bound.
local MIN_LOOP_LIMITED_GROUP_SIZE = 32

---@param device tycho.Device
---@param source string The generated part of a kernel.
function limits.check_types(device, source)
  if device.profile == "EMBEDDED_PROFILE" and not device:has "cles_khr_int64" then
    local message = "array operations need 64-bit integers, which the device lacks (cles_khr_int64)"
    core.raise_error("CL_INVALID_OPERATION", message)
  end
  if source:find "%f[%w]double%f[%W]" and not device:has "cl_khr_fp64" then
    local message = 'the device has no doubles (cl_khr_fp64); convert with :to "float" first'
    core.raise_error("CL_INVALID_OPERATION", message)
  end
end

---Raises an error if the driver could terminate one of the kernel's loops early.
---@param tuning tycho.Tuning
---@param group_size integer
---@param instructions tycho.Instruction[]
function limits.check_loops(tuning, group_size, instructions)
  local limit, iterations = tuning.max_loop_iterations, ELEMENT_ITERATIONS
  if not limit then return end
  for _, instruction in ipairs(instructions) do
    if REMAINDERS[instruction.operation] then
      iterations = iterations + (REMAINDER_ITERATIONS[instruction.type] or 0)
    end
  end
  local message_prefix = ("the driver ends a kernel's loops after %d iterations, and "):format(limit)
  if group_size < MIN_LOOP_LIMITED_GROUP_SIZE then
    core.raise_error("CL_OUT_OF_RESOURCES",
      message_prefix .. ("a group of %d work-items may need more"):format(group_size))
  elseif iterations * tuning.span_limits.reduce.max // group_size > limit then
    core.raise_error("CL_OUT_OF_RESOURCES",
      message_prefix .. "the expression's remainders may need more; eval() a part")
  end
end

---Returns `group_size` if the program's kernels fit the device, and otherwise the next power of two to try. A
---group size of 1 is always returned unchanged: if the kernel does not fit, its launch raises an error.
---@param program tycho.Program Built for `group_size` work-items.
---@param device tycho.Device
---@param group_size integer
---@return integer
function limits.find_fitting_group_size(program, device, group_size)
  if group_size == 1 then return group_size end
  local fitting_size = group_size
  for _, name in ipairs(program.kernels) do
    local kernel <close> = program:kernel(name)
    local max_size = kernel.work_group_size
    if kernel.local_mem_size > device.local_mem_size then max_size = math.min(max_size, group_size // 2) end
    while fitting_size > math.max(max_size, 1) do fitting_size = fitting_size // 2 end
  end
  return fitting_size
end

return limits
