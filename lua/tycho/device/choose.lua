-- Lists devices, and chooses among them.
local check = require "tycho.check"
local core = require "tycho.core"

local choose = {}

local INSTALL_HINT = core.is_windows() and "install the driver for your GPU, or Intel's runtime for the CPU"
  or "install the driver for your GPU, or pocl for the CPU "
  .. "(on Debian or Ubuntu: sudo apt install pocl-opencl-icd)"
local NO_DRIVER_MESSAGE = "no OpenCL driver was found; " .. INSTALL_HINT
local FILTER_OPTIONS = { type = "string or table", name = "string" }
local CONTEXT_OPTIONS =
  { type = FILTER_OPTIONS.type, name = FILTER_OPTIONS.name, devices = "table", on_error = "function" }
local DEVICE_TYPES = { gpu = true, cpu = true, accelerator = true, custom = true, default = true }

---@param objects tycho.Object[]
---@param excluded? tycho.Object
local function release_all(objects, excluded)
  for _, object in ipairs(objects) do
    if not rawequal(object, excluded) then object:release() end
  end
end

---@param device tycho.Device
---@param platform tycho.Platform
---@param name string
local function matches_name(device, platform, name)
  return table.concat({ device.name, device.vendor, platform.name }, "\n"):lower():find(name:lower(), 1, true)
end

---@param platforms tycho.Platform[]
---@param filter any
---@return tycho.Device[]
function choose.filter_devices(platforms, filter)
  filter = check.read_options(filter, FILTER_OPTIONS)
  local types = filter.type and check.expect_string_list(filter.type, "'type'") or { false }
  local matches = {}
  for _, type in ipairs(types) do
    if type and not DEVICE_TYPES[type] then
      check.raise_error(
        "unknown device type '%s'; the valid ones are %s",
        type,
        table.concat(check.get_sorted_keys(DEVICE_TYPES), ", ")
      )
    end
    for _, platform in ipairs(platforms) do
      for _, device in ipairs(core.list_devices(platform, type or nil)) do
        local is_match = not filter.name or matches_name(device, platform, filter.name)
        for _, earlier_device in ipairs(matches) do
          is_match = is_match and earlier_device ~= device
        end
        if is_match then
          matches[#matches + 1] = device
        else
          device:release()
        end
      end
    end
  end
  return matches
end

---@return tycho.Platform[]
function choose.platforms() return core.list_platforms() end

---@param filter? tycho.DeviceFilter
---@return tycho.Device[]
function choose.devices(filter)
  local platforms = core.list_platforms()
  local devices = choose.filter_devices(platforms, filter)
  release_all(platforms)
  return devices
end

---Ranks a device. A discrete GPU outranks an integrated one, whatever their numbers of compute units.
---@param device tycho.Device
local function get_score(device)
  return (device.host_unified_memory and 0 or 1e12) + device.max_compute_units * device.max_clock_frequency
end

---Returns the available device with the highest score among those of the first listed type, and releases the
---others.
---@param devices tycho.Device[]
---@return tycho.Device?
local function select_best_device(devices)
  local best_device
  for _, device in ipairs(devices) do
    if
      device.available
        and (not best_device
          or device.type == best_device.type and get_score(device) > get_score(best_device))
    then
      best_device = device
    end
  end
  release_all(devices, best_device)
  return best_device
end

local function raise_no_device_error()
  core.require_opencl()
  local platforms = core.list_platforms()
  local name = platforms[1] and platforms[1].name
  release_all(platforms)
  if not name then core.raise_error("CL_PLATFORM_NOT_FOUND_KHR", NO_DRIVER_MESSAGE) end
  local message = "the OpenCL driver '%s' offers no device; check its settings, or " .. INSTALL_HINT
  core.raise_error("CL_DEVICE_NOT_FOUND", message:format(name))
end

---@param criteria string
---@return any never
local function raise_no_match_error(criteria)
  local names = {}
  for i, device in ipairs(choose.devices()) do
    names[i] = ("%d: %s (%s)"):format(i, device.name, device.type)
    device:release()
  end
  if not names[1] then raise_no_device_error() end
  return core.raise_error(
    "CL_DEVICE_NOT_FOUND",
    ("no device matches %s; the devices are %s"):format(criteria, table.concat(names, ", "))
  )
end

---@param selector string a device type, an index from 1, or part of a name
---@return tycho.Device?
local function find_device(selector)
  if DEVICE_TYPES[selector:lower()] then
    return select_best_device(choose.devices { type = selector:lower() })
  end
  local devices = selector:find "^%d%d?$" and choose.devices()
  if not devices then return select_best_device(choose.devices { name = selector }) end
  release_all(devices, devices[tonumber(selector)])
  return devices[tonumber(selector)]
end

---Returns the device that cl.context() uses when it has no argument.
---@return tycho.Device
function choose.preferred()
  local selector = core.getenv "TYCHO_DEVICE"
  if selector then
    return find_device(selector:match "^%s*(.-)%s*$")
      or raise_no_match_error("TYCHO_DEVICE='" .. selector .. "'")
  end
  return select_best_device(choose.devices { type = { "gpu", "cpu", "accelerator", "custom" } })
    or raise_no_match_error "any type"
end

---@param options tycho.ContextOptions
---@return tycho.Device
local function select_device(options)
  if not (options.type or options.name) then return choose.preferred() end
  local criteria =
    { options.type
      and "the type '" .. table.concat(check.expect_string_list(options.type, "'type'"), "' or '") .. "'" }
  criteria[#criteria + 1] = options.name and "the name '" .. options.name .. "'"
  return select_best_device(choose.devices { type = options.type, name = options.name })
    or raise_no_match_error(table.concat(criteria, " and "))
end

---@param choice any
---@return tycho.Context
function choose.context(choice)
  if core.get_class_name(choice) == "device" then choice = { devices = { choice } } end
  if choice ~= nil and type(choice) ~= "table" then
    check.raise_error("the choice must be a device or a table of options, got %s",
      core.describe_value(choice))
  end
  local options = check.read_options(choice, CONTEXT_OPTIONS)
  if options.devices and (options.type or options.name) then
    check.raise_error "give either 'devices', or 'type' and 'name'"
  end
  local device <close> = not options.devices and select_device(options) or nil
  local listener = options.on_error or core.get_settings().logs and core.log_warning or nil
  local ctx = core.new_context(core.check_list(options.devices or { device }, "'devices'"), listener ~= nil)
  if listener then require "tycho.task.scheduler".set_notification_listener(ctx, listener) end
  return ctx
end

local default_context ---@type tycho.Context?

---@return tycho.Context
function choose.default()
  default_context =
    default_context or core.mark_shared(core.mark_internal(core.new_embedder_context() or choose.context()))
  return default_context
end

---Clears the cached default context. It is called when the embedding program supplies a context.
function choose.clear_default() default_context = nil end

return choose
