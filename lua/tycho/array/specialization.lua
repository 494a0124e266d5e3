---Builds the program for a kernel specialization. The core caches the program.
local core = require "tycho.core"
local generate_code = require "tycho.array.code_generator"
local limits = require "tycho.array.limits"
local load = require "tycho.program.load"
local tiles = require "tycho.array.tiles"
local tunings = require "tycho.array.tuning"
local types = require "tycho.array.types"

---The name of a template followed by its arguments, such as `{ "scan", "uint" }`. Each is a string, an
---integer or a boolean.
---@alias tycho.Specialization (string|integer|boolean)[]

---Each template returns the names of its files in kernels/, their macros, and optional source text that
---precedes the files.
---@type table<string, fun(tuning: tycho.Tuning, ...: any): string, table, string?>
local templates = {}

local function add_sum_macros(total_type, extra_macros)
  local macros = extra_macros or {}
  macros.TOTAL, macros.MASK = total_type, types[total_type].mask_type
  return macros
end

function templates.map(_, is_output_contiguous, tile_size)
  return "elementwise/map", { IS_OUTPUT_CONTIGUOUS = is_output_contiguous and 1 or 0, TILE_SIZE = tile_size }
end

local function add_extremum_macros(macros, is_min, initial_value)
  macros.COMPARE, macros.INITIAL_EXTREMUM = is_min and "<" or ">", initial_value
  macros.EXTREMUM = not macros.EXTREMUM_INDEX
end

---Returns the macros of kernels/reduce/accumulator.cl, and the source of a custom operation.
local function make_accumulator_macros(kind, total_type, result, operation)
  local macros, traits = add_sum_macros(total_type, { RESULT = result }), types[total_type]
  if kind == "custom" then
    return macros, ("INLINE TOTAL operation(TOTAL a, TOTAL b) {\n  return (%s);\n}\n"):format(operation)
  elseif kind == "sum" and traits.is_float then
    macros.FLOAT_SUM = true
  elseif kind == "sum" or kind == "prod" then
    macros.OPERATOR, macros.OPERATOR_IDENTITY = kind == "sum" and "+" or "*", kind == "sum" and 0 or 1
  elseif kind == "complex_prod" then
    macros.COMPLEX_PRODUCT = true
  elseif kind == "any" or kind == "all" or kind == "max_magnitude" then
    add_extremum_macros(macros, kind == "all", kind == "all" and 1 or 0)
  else
    macros.EXTREMUM_INDEX = kind == "argmin" or kind == "argmax"
    add_extremum_macros(macros, kind:find "min", kind:find "min" and traits.max_source or traits.min_source)
  end
  return macros
end

local REDUCTION_FILES = {
  spans = "reduce/range reduce/spans",
  rows = "reduce/range reduce/fold reduce/rows",
  packed = "reduce/fold reduce/packed",
  columns = "reduce/columns",
  interleaved = "reduce/columns",
  partials = "reduce/partials",
}

function templates.reduce(_, method, tile_strip_count, ...)
  local macros, preamble = make_accumulator_macros(...)
  macros.INTERLEAVED, macros.TILE_STRIP_COUNT = method == "interleaved", tile_strip_count
  macros.PREFETCH_DISTANCE = method ~= "columns" and 512 -- A tile of columns ends before that distance.
  return "reduce/accumulator " .. REDUCTION_FILES[method], macros, preamble
end

function templates.totals(_, total_type)
  return "common/prefix_sum scan/terms scan/totals", add_sum_macros(total_type)
end

function templates.scan(_, total_type)
  return "common/prefix_sum scan/terms scan/integer", add_sum_macros(total_type)
end

function templates.scan_float(tuning, total_type)
  local macros = { PREFETCH_DISTANCE = 256, STREAM_COUNT = tunings.count_streams(tuning, total_type) }
  local second_pass = macros.STREAM_COUNT > 1 and "scan/float_cpu" or "scan/float_gpu"
  return "common/prefix_sum scan/terms scan/compensated_sum scan/float " .. second_pass,
    add_sum_macros(total_type, macros)
end

function templates.scan_chained(tuning)
  return "common/prefix_sum scan/terms scan/chained", add_sum_macros("uint", { ROW_COUNT = tuning.scan_rows })
end

---Without `unit`, the filter writes the offsets of the elements instead of the elements.
function templates.filter(_, unit, unit_count)
  return "common/prefix_sum scan/terms common/element scan/filter",
    add_sum_macros("uint", { UNIT = unit or "uint", UNIT_COUNT = unit_count or 1, OFFSETS = not unit })
end

function templates.gather(_, unit, unit_count)
  return "common/element index/gather", { UNIT = unit, UNIT_COUNT = unit_count }
end

function templates.gather_axis(_, unit, unit_count)
  return "common/element common/runs index/gather_axis", { UNIT = unit, UNIT_COUNT = unit_count }
end

function templates.validate_indices() return "index/validate", {} end

function templates.search(_, key_type, common_type)
  return "index/search", { KEY = types[key_type].storage_type, COMMON = common_type }
end

---Adds the macros for kernels/common/combine.cl, and the operation's identity in `type`.
local function add_combine_macros(operation, type, macros)
  local identities = { add = 0, mul = 1, min = types[type].max_source, max = types[type].min_source }
  macros["COMBINE_" .. operation:upper()], macros.IDENTITY = true, identities[operation]
  return macros
end

function templates.scatter_cpu(_, operation, scalar, total_type)
  return "common/combine index/scatter_cpu",
    add_combine_macros(operation, total_type, { SCALAR = scalar, TOTAL = total_type })
end

function templates.scatter_gpu(_, operation, scalar, key_type)
  return "common/combine common/runs index/scatter_gpu",
    add_combine_macros(operation, scalar, { SCALAR = scalar, KEY = key_type })
end

function templates.scan_axis(_, operation, source_type, total_type)
  local macros = { SOURCE = types[source_type].storage_type, BOOL_SOURCE = source_type == "bool" }
  macros.COMPENSATED = operation == "add" and types[total_type].is_float
  local sum_files = macros.COMPENSATED and "common/prefix_sum scan/compensated_sum " or ""
  return sum_files .. "common/combine common/runs scan/axis",
    add_combine_macros(operation, total_type, add_sum_macros(total_type, macros))
end

function templates.pad(_, unit, unit_count)
  return "common/element common/runs stencil/pad", { UNIT = unit, UNIT_COUNT = unit_count }
end

function templates.convolve(_, source_type, total_type)
  return "common/runs stencil/convolve", { SOURCE = source_type, TOTAL = total_type }
end

function templates.histogram(_, edge_type, table_count, method)
  return "reduce/histogram",
    { EDGE = edge_type, LOCAL_TABLE_COUNT = table_count > 0 and table_count, [method] = true }
end

function templates.random(_, type, distribution, seed)
  local macros = { VALUE = type, BITS = math.max(types[type].bits, 32) }
  macros.FLOATING_POINT, macros.BOUNDED = types[type].is_float, distribution == "bounded"
  macros.NORMAL, macros.STORED_SEED = distribution == "normal", seed == "stored"
  return "random/philox", macros
end

local INFINITY_BITS = { half = "0x7c00u", float = "0x7f800000u", double = "0x7ff0000000000000ul" }

function templates.sort(tuning, key, payload, row_count)
  local macros = { KEY = types[key].unsigned_type, KEY_BITS = types[key].bits }
  macros.INFINITY_BITS, macros.PAYLOAD = INFINITY_BITS[key], payload
  if not tuning.sort_rows then return "sort/keys sort/cpu", macros end
  macros.ROW_COUNT, macros.NVIDIA_WARPS = row_count, tuning.has_nvidia_warps
  return "common/prefix_sum sort/keys sort/gpu", add_sum_macros("uint", macros)
end

---@param macros table<string, string|integer|boolean>
local function format_definitions(macros)
  local lines = {}
  for name, value in pairs(macros) do
    if value then lines[#lines + 1] = ("#define %s %s\n"):format(name, value == true and 1 or value) end
  end
  table.sort(lines) -- A stable order keeps the source identical, so that the disk cache finds it.
  return table.concat(lines)
end

---Returns the compiler options. Without correct rounding, `/` and `sqrt` on a GPU may differ from a CPU's.
---@param ctx tycho.Context
local function get_compiler_options(ctx)
  for _, device in ipairs(ctx.devices) do
    local capabilities = table.concat(device.single_fp_config, " ")
    if not capabilities:find "correctly_rounded_divide_sqrt" then return "-w" end
  end
  return "-w -cl-fp32-correctly-rounded-divide-sqrt"
end

---Returns the span of an elementwise kernel. Narrow types get a longer span, to amortize the cost of starting
---a group.
---@param tuning tycho.Tuning
---@param instructions tycho.Instruction[]
local function get_map_span(tuning, instructions)
  local traits = types[instructions[1] and instructions[#instructions].type]
  return tuning.map_span * math.max(32 // (traits and traits.bits or 32), 1)
end

---Builds the program for `specialization` with the largest group size at which all its kernels fit the
---device.
---@param ctx tycho.Context
---@param queue tycho.Queue
---@param specialization tycho.Specialization
---@param descriptor tycho.KernelDescriptor
---@return tycho.Program program
---@return integer group_size
local function build_fitted(ctx, queue, specialization, descriptor)
  local tuning, name, instructions = tunings.get(ctx, queue), specialization[1], descriptor.instructions
  local files, macros, preamble = templates[name](tuning, table.unpack(specialization, 2))
  macros.VECTOR_WIDTH, macros.STREAM_BYTES = tuning.vector_width, tuning.stream_bytes
  macros.WIDE_OFFSETS = descriptor.has_wide_offsets
  local expression_source = #instructions > 0 and generate_code(descriptor) or ""
  local generated = expression_source .. (preamble or "")
  limits.check_types(queue.device, format_definitions(macros) .. generated)
  local operators = #instructions > 0 and core.get_kernel_source "elementwise/operators.cl" or ""
  local parts = { core.get_kernel_source "common/vector.cl", operators, generated }
  for file in files:gmatch "%S+" do parts[#parts + 1] = core.get_kernel_source(file .. ".cl") end
  local body, group_size = table.concat(parts, "\n"), tuning.group_size
  while true do
    limits.check_loops(tuning, group_size, instructions)
    macros.GROUP_SIZE = group_size
    local program = load.build_generated(ctx, "array " .. name, format_definitions(macros) .. body,
      get_compiler_options(ctx))
    local fitting_size = limits.find_fitting_group_size(program, queue.device, group_size)
    if fitting_size == group_size then return program, group_size end
    program:release()
    if name == "scan_chained" then
      tuning.scan_rows = nil -- Without `scan_rows`, scan.lua uses the two-pass scan.
      core.raise_error("CL_OUT_OF_RESOURCES", "the one-pass scan does not fit the device")
    end
    group_size = fitting_size
  end
end

---@param ctx tycho.Context
---@param queue? tycho.Queue
---@param specialization? tycho.Specialization Absent for the elementwise kernel.
---@param descriptor tycho.KernelDescriptor It has no instructions if the kernel takes no expression.
---@return tycho.Program program
---@return integer group_size
---@return integer vector_width
---@return integer span
local function build(ctx, queue, specialization, descriptor)
  queue = queue or ctx.queue
  local tuning, output = tunings.get(ctx, queue), descriptor.accesses[1]
  if not specialization then
    if descriptor.group_count == 3 then tiles.plan(tuning, descriptor) end
    specialization = { "map", output.layout == "contiguous" and not output.is_general, descriptor.tile_size }
  end
  local program, group_size = build_fitted(ctx, queue, specialization, descriptor)
  local span = descriptor.tile_size or get_map_span(tuning, descriptor.instructions)
  return program, group_size, tuning.vector_width, span
end

return { build = build }
