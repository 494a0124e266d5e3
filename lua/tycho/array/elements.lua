---Moves the elements of arrays, whatever their strides and their element type. A transfer on a strided view
---runs on a contiguous temporary.
local check = require "tycho.check"
local core = require "tycho.core"
local jobs = require "tycho.array.job"

local native = core.array
local elements = {}

local OPTIONS = jobs.declare_options {}
local ITEM_OPTIONS = { queue = "userdata", after = "userdata or table" }

---@param ctx tycho.Context
---@return tycho.Program
function elements.build_copy_program(ctx)
  local source = core.get_kernel_source "elementwise/copy_view.cl"
  return require("tycho.program.load").build_generated(ctx, "array copy", source, "-w")
end

---Begins a job with the options that every command accepts. The method that `options` is passed on to checks
---the others.
---@param array tycho.Array
---@param options any
---@return tycho.Job
local function begin_job(array, options)
  check.expect_array(array)
  local command = type(options) == "table" and { queue = options.queue, after = options.after } or nil
  return jobs.begin(native.get_context(array), command, OPTIONS)
end

---Returns an uninitialized temporary with the type and the shape of `view`.
---@param job tycho.Job
---@param view tycho.Array
local function new_temporary_like(job, view) return job:new_temporary(view, view) end

---Returns a temporary with the elements of `view`.
---@param job tycho.Job
---@param view tycho.Array
local function gather(job, view)
  local temporary = new_temporary_like(job, view)
  native.copy_view(temporary, view, job.command)
  return temporary
end

---Copies `temporary` to `view`, and returns an event for that if `options` asks for one.
---@param job tycho.Job
---@param view tycho.Array
---@param temporary tycho.Buffer
---@param options? table
---@return tycho.Event?
local function scatter(job, view, temporary, options)
  native.copy_view(view, temporary, job.command)
  job.options.event = options and options.event
  return (select(2, job:finish(view)))
end

---@param event? tycho.Event
local function release_event(event)
  if event then event:release() end
end

for _, name in ipairs { "read", "read_bytes", "read_async" } do
  elements[name] = function(view, options)
    local job <close> = begin_job(view, options)
    local temporary = gather(job, view)
    return temporary[name](temporary, options)
  end
end

function elements.save(view, path, options)
  local job <close> = begin_job(view)
  gather(job, view):save(path, options)
end

function elements.write(view, data, options)
  local job <close> = begin_job(view, options)
  local temporary = gather(job, view)
  release_event(temporary:write(data, options))
  return scatter(job, view, temporary, options)
end

function elements.fill(view, pattern, options)
  local job <close> = begin_job(view, options)
  local is_partial = type(options) == "table" and (options.offset or options.count)
  local temporary = (is_partial and gather or new_temporary_like)(job, view)
  release_event(temporary:fill(pattern, options))
  return scatter(job, view, temporary, options)
end

function elements.randomize(view, options)
  local job <close> = begin_job(view, options)
  local temporary = new_temporary_like(job, view)
  release_event(select(2, temporary:randomize(options)))
  return view, scatter(job, view, temporary, options)
end

---Implements copy_to where the source or the target is a strided view.
function elements.copy_to(source, target, options)
  local source_class = core.get_class_name(source)
  if source_class ~= "buffer" and source_class ~= "image" then check.expect_object(source, "strided view") end
  local is_source_strided = source_class == "strided view"
  local job <close> = begin_job(is_source_strided and source or target, options)
  if is_source_strided then source = gather(job, source) end
  if core.get_class_name(target) ~= "strided view" then return source:copy_to(target, options) end
  local temporary = gather(job, target)
  release_event(source:copy_to(temporary, options))
  return scatter(job, target, temporary, options)
end

---Whether kernels can compute with the elements of `view`. Those in a struct may be packed out of alignment.
---@param view tycho.Buffer
local function is_numeric(view) return core.measure_type((view.associated_memobject or view).type) ~= nil end

function elements.copy(array, options)
  check.expect_array(array)
  -- A generated kernel transposes in tiles, which is faster.
  if core.get_class_name(array) == "expression" or not array.is_contiguous and is_numeric(array) then
    return array:eval(options)
  end
  local job <close> = jobs.begin(array.context, options, OPTIONS)
  local result = job:new_buffer(array, array)
  native.copy_view(result, array, job.command)
  return job:finish(result)
end

---Implements `array[slice] = value` for a table of elements, or for an array of structs.
---@param target tycho.Buffer
---@param value any
function elements.store(target, value)
  local job <close> = begin_job(target)
  if type(value) == "table" then
    local bytes, shape = native.pack_data(target, value)
    value = job:new_temporary(target, shape)
    value:write(bytes)
  elseif check.is_array(value) and core.get_class_name(value) ~= "expression" then
    value = gather(job, value) -- It may overlap `target`.
  else
    check.raise_error("the value must be a table or a buffer of %s, got %s", target.type,
      core.describe_value(value))
  end
  native.copy_view(target, value)
end

function elements.item(array, options)
  check.expect_array(array)
  if #array ~= 1 then
    check.raise_error("needs an array of one element, got the shape %s", check.format_shape(array.shape))
  end
  options = check.read_options(options, ITEM_OPTIONS)
  return array:read { flat = true, queue = options.queue, after = options.after }[1]
end

return elements
