-- cl.tune: builds, checks and times each variant of a kernel.
local bench = require "tycho.workbench.bench"
local check = require "tycho.check"
local cl = require "tycho"
local core = require "tycho.core"
local new_validator = require "tycho.workbench.validator"
local ranking = require "tycho.workbench.ranking"
local read_settings = require "tycho.program.options"
local search_space = require "tycho.workbench.search_space"
local take_snapshot = require "tycho.workbench.snapshot"
local version = require "tycho.program.version"

local tune = {}

local SAMPLING_SECONDS = 0.1
local OPTIONS = {
  size = "number or table or function",
  args = "table or function",
  define = "table",
  groups = "table",
  expect = "table",
  tolerance = "table",
  runs = "number",
}

---@class tycho.workbench.Search
---@field kernel tycho.Kernel the kernel that was passed to cl.tune
---@field options tycho.TuneOptions
---@field validate tycho.workbench.Validator
---@field variants tycho.Variant[]
---@field best? tycho.Variant
---@field first_failure? tycho.core.RaisedError

---@param option any a value, or a function that returns the value
---@param ... any
local function resolve_option(option, ...)
  if type(option) == "function" then return (core.call_script(option, ...)) end
  return option
end

---Calls `fn`. A Tycho error is returned as the reason to skip the variant; any other error propagates.
---@param search tycho.workbench.Search
---@param fn function
---@param ... any
---@return any result
---@return string? problem
local function try_call(search, fn, ...)
  local ok, result = pcall(fn, ...)
  if ok then return result end
  local info = core.get_raised_error(result)
  if not info then error(result, 0) end
  search.first_failure = search.first_failure or info
  return nil, info.log and info.message .. "\n" .. info.log or info.message
end

---Rebuilds `kernel` from its program's source and options, with the macros in `define` replaced.
---@param kernel tycho.Kernel
---@param define table
---@return tycho.Kernel
local function rebuild_kernel(kernel, define)
  local build_inputs = core.get_private(kernel.program).inputs ---@type tycho.program.BuildInputs
  local defines = read_settings({ define = define }).define
  for _, pair in ipairs(build_inputs.settings.define) do
    if define[pair[1]] == nil then defines[#defines + 1] = pair end
  end
  local settings =
    { define = defines, include = build_inputs.settings.include, flags = build_inputs.settings.flags }
  local new_build, state =
    version.build(kernel.context, { chunks = build_inputs.chunks, settings = settings })
  local build <close> = new_build
  return core.new_program(build, state):kernel(kernel.name)
end

---@param search tycho.workbench.Search
---@param kernel tycho.Kernel
---@param variant tycho.Variant
local function measure_variant(search, kernel, variant)
  local argument_list = resolve_option(search.options.args or {}, variant.define, variant.group)
  check.expect_type(argument_list, "table", "'args'")
  local arguments = table.pack(table.unpack(argument_list))
  local snapshot <close> = take_snapshot(kernel, arguments)
  local function launch() return bench.launch(kernel, variant.range, arguments) end
  local _, problem = try_call(search, launch)
  variant.problem = problem or search.validate(snapshot)
  if variant.problem then return end
  variant.time = bench.measure(launch, snapshot, search.options.runs, SAMPLING_SECONDS)
  local best = search.best
  if best and best.time.median <= variant.time.median then return end
  if best then best.kernel = nil end
  search.best, variant.kernel = variant, kernel
end

---@param search tycho.workbench.Search
---@param define table
local function evaluate_defines(search, define)
  local size = bench.copy_range(resolve_option(search.options.size, define))
  local kernel, problem = search.kernel, nil
  if next(define) then
    kernel, problem = try_call(search, rebuild_kernel, kernel, define)
  end
  local function try_group(group)
    local variant = { define = define, group = group, range = bench.copy_range(size), problem = problem }
    variant.range.group = group
    table.insert(search.variants, setmetatable(variant, ranking.Variant))
    if kernel then measure_variant(search, kernel, variant) end
    return variant.time ~= nil
  end
  local groups = search.options.groups
  if groups and size.group then
    check.raise_error "give either 'groups' or a 'group' in the size, not both"
  end
  -- Other group sizes are tried only if the kernel runs with no explicit group size. A kernel that requires
  -- one could overrun its local arrays with a different size.
  groups = groups or try_group(size.group) and not size.group and search_space.list_groups(kernel, size) or {}
  for _, group in cl.progress(groups, "tuning " .. search.kernel.name) do
    try_group(group)
  end
end

---@param kernel tycho.Kernel
---@param options any
---@return tycho.TuneOptions
local function read_options(kernel, options)
  if type(options) ~= "table" or options.size == nil then
    check.raise_error "needs a table of options with 'size': cl.tune(kernel, { size = n, args = { ... } })"
  end
  options = check.read_options(options, OPTIONS)
  local groups = options.groups and core.check_list(options.groups, "'groups'")
  -- The list is copied, because the script's `size` and `args` functions could modify it during the search.
  options.groups = groups and table.move(groups, 1, rawlen(groups), 1, {})
  if groups and not options.groups[1] then check.raise_error "'groups' is empty" end
  bench.check_runs(options.runs)
  if not next(options.define or {}) then return options end
  if not check.expect_object(kernel.program, "program").inputs then
    check.raise_error "'define' needs the source, but the kernel comes from a binary"
  elseif not options.args and kernel.params[1] then
    check.raise_error "'define' needs 'args', since a rebuilt kernel has none bound"
  end
  return options
end

---@param kernel tycho.Kernel
---@param options tycho.TuneOptions
---@return tycho.Variant best
---@return tycho.Variant[] all
function tune.tune(kernel, options)
  check.expect_object(kernel, "kernel", "the first argument")
  options = read_options(kernel, options)
  local defines = search_space.list_defines(options.define or {})
  local _ <close> = bench.start_timing(kernel)
  local validate = new_validator(kernel, options.expect, options.tolerance or {})
  local search = { kernel = kernel, options = options, validate = validate, variants = {} }
  if defines[2] then
    for _, define in cl.progress(defines, "tuning " .. kernel.name) do
      evaluate_defines(search, define)
    end
  else
    evaluate_defines(search, defines[1])
  end
  local first, failure = search.variants[1], search.first_failure
  if not search.best then
    local headline, log = first.problem:match "^([^\n]*)\n?(.*)$"
    local message = ("no variant works; with %s: %s"):format(ranking.format_label(first), headline)
    core.raise_error(failure and failure.code or "CL_INVALID_VALUE", message, log ~= "" and log or nil)
  end
  return search.best, ranking.sort(search.variants)
end

return tune
