-- Builds the guarded kernels of a program, for launches whose size is in a buffer. A guarded kernel has the
-- name and the parameters of the script's kernel, and calls it only in the work-items below the size.
local check = require "tycho.check"
local compile = require "tycho.program.compile"
local core = require "tycho.core"

local guard = {}

-- command/indirect_launch.c sets these parameters. The limits are the launch's offset, its maximum size, and
-- the largest value of the size that is not negative.
local SIZE_PARAM = { name = "tycho_size", type = "void*", kind = "buffer", access = "read" }
local LIMITS_PARAM = { name = "tycho_limits", type = "uint4", kind = "value", element = "uint4" }

-- A group that is entirely below the size has a call of its own, without which pocl does not vectorize.
local TEMPLATE = [[
__kernel void %s(%s__global const uint *restrict tycho_size, uint4 tycho_limits) {
  uint tycho_count = *tycho_size > tycho_limits.s2 ? 0 : *tycho_size;
  if (tycho_count > tycho_limits.s1) tycho_count = tycho_limits.s1;
  uint tycho_start = get_global_offset(0) - tycho_limits.s0 + get_group_id(0) * get_local_size(0);
  if (tycho_start + get_local_size(0) <= tycho_count) %s;
  else if (tycho_start < tycho_count && (uint)get_global_id(0) - tycho_limits.s0 < tycho_count) %s;
}
]]

local PROBLEMS = {
  grouped = "its size cannot come from a buffer, because it uses local memory or work-group functions",
  whole = "its size cannot come from a buffer, because it uses get_global_size, get_global_offset or code "
    .. "that Tycho cannot analyse",
}
local IMAGE_QUALIFIERS = { read = "__read_only", write = "__write_only", read_write = "__read_write" }

---@param param tycho.program.Param
---@return string
local function format_type(param)
  if param.kind == "buffer" then return param.constant and "__constant void *" or "__global void *" end
  if param.kind == "image" and param.type:find "^image%dd_" then
    return IMAGE_QUALIFIERS[param.access] .. " " .. param.type
  end
  return param.type
end

---@param kernel tycho.program.Kernel
---@param symbol string
---@return string
local function generate_source(kernel, symbol)
  local declarations, names = {}, {}
  for i, param in ipairs(kernel) do
    names[i] = "tycho_argument_" .. i
    declarations[i] = ("%s %s, "):format(format_type(param), names[i])
  end
  local call = ("%s(%s)"):format(kernel.name, table.concat(names, ", "))
  return TEMPLATE:format(symbol, table.concat(declarations), call, call)
end

---@param ctx tycho.Context
---@param state tycho.program.State
---@return tycho.core.Build
function guard.build(ctx, state)
  local kernels, parts = {}, { state.source, '\n#line 1 "<guarded kernels>"' }
  for i, kernel in ipairs(state.compiled.kernels) do
    local guarded = table.move(kernel, 1, #kernel, 1, {
      name = kernel.name,
      symbol = "tycho_guarded_" .. kernel.name,
      grouping = kernel.grouping,
      problem = kernel.problem or PROBLEMS[kernel.grouping],
      bounds = kernel.bounds,
    })
    guarded[#kernel + 1], guarded[#kernel + 2] = SIZE_PARAM, LIMITS_PARAM
    kernels[i] = guarded
    parts[#parts + 1] = not guarded.problem and generate_source(kernel, guarded.symbol) or nil
  end
  local build = compile.build(ctx, table.concat(parts, "\n"), state.compiled.flags)
  compile.declare_kernels(build, kernels)
  return build
end

---Gives `program` its guarded build. Each later reload replaces it.
---@param program tycho.Program
function guard.attach(program)
  local state = check.expect_object(program, "program") ---@type tycho.program.State
  if not state.inputs then
    check.raise_error "the size cannot come from a buffer, because the program was loaded from a binary"
  end
  local build <close> = guard.build(program.context, state)
  core.set_guarded_build(program, build)
  state.is_guarded = true
end

return guard
