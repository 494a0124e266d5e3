-- tycho devices: lists the devices, with the indices that --device accepts.
local argparse = require "argparse"
local cl = require "tycho"

local FEATURES = { { "double", "cl_khr_fp64" }, { "half", "cl_khr_fp16" } }

---@param bytes integer
local function format_size(bytes)
  local units, unit, amount = { "bytes", "KiB", "MiB", "GiB", "TiB" }, 1, bytes + 0.0
  while amount >= 1024 and units[unit + 1] do
    unit, amount = unit + 1, amount / 1024
  end
  return ("%.1f"):format(amount):gsub("%.0$", "") .. " " .. units[unit]
end

---@param device tycho.Device
local function format_features(device)
  local names = { device.image_support and "images" or nil }
  for _, feature in ipairs(FEATURES) do
    names[#names + 1] = device:has(feature[2]) and feature[1] or nil
  end
  return names[1] and table.concat(names, ", ") or "none of images, double and half"
end

---@param number integer
---@param device tycho.Device
---@param is_default boolean
local function print_device(number, device, is_default)
  local suffix = is_default and " (default)" or device.available and "" or " (not available)"
  print(("%s %d  %s%s"):format(is_default and "*" or " ", number, device.name, suffix))
  for _, row in ipairs {
    {
      "type",
      ("%s, %d compute units at %d MHz"):format(
        device.type,
        device.max_compute_units,
        device.max_clock_frequency
      ),
    },
    {
      "driver",
      ("%s %s, %s"):format(device.platform.name, device.driver_version, device.version:match "^%S* ?%S*"),
    },
    {
      "memory",
      ("%s, up to %s a buffer; %s local"):format(
        format_size(device.global_mem_size),
        format_size(device.max_mem_alloc_size),
        format_size(device.local_mem_size)
      ),
    },
    { "groups", ("up to %d work-items"):format(device.max_work_group_size) },
    { "features", format_features(device) },
  } do
    print(("     %-9s %s"):format(row[1], row[2]))
  end
end

---Encodes `value` with sorted keys and exact integers, which cjson would round to 14 digits.
---@param value any
---@return string
local function encode_json(value)
  if math.type(value) == "integer" then return ("%d"):format(value) end
  if type(value) ~= "table" then
    return require "cjson".encode(type(value) == "userdata" and value.name or value)
  end
  local parts, is_list = {}, value[1] ~= nil or next(value) == nil
  for i, item in ipairs(value) do
    parts[i] = encode_json(item)
  end
  for _, key in ipairs(is_list and {} or require "tycho.check".get_sorted_keys(value)) do
    parts[#parts + 1] = encode_json(key) .. ":" .. encode_json(value[key])
  end
  return (is_list and "[%s]" or "{%s}"):format(table.concat(parts, ","))
end

---@param argv string[]
---@param program_name string
---@return integer
return function(argv, program_name)
  local parser =
    argparse(program_name, "List the OpenCL devices, and mark the one that scripts get by default.")
  parser:flag("--json", "Print every property of each device, as a JSON array.")
  local arguments = parser:parse(argv)
  local has_default, default_device = pcall(require "tycho.device.choose".preferred)
  local records = {}
  for number, device in ipairs(cl.devices()) do
    if arguments.json then
      records[number] = device:info()
      records[number].number, records[number].default = number, device == default_device
    else
      print_device(number, device, device == default_device)
    end
  end
  if arguments.json then print(encode_json(records)) end
  if has_default then return 0 end
  local info = require "tycho.core".get_raised_error(default_device)
  io.stdout:flush()
  io.stderr:write(program_name, ": ", info and info.message or default_device, "\n")
  return 1
end
