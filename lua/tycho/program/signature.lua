-- Determines each kernel's signature: from the driver if all its types are built in, else from the source.
local types = require "tycho.program.type"

local IMAGE_KINDS = {
  image1d_t = "1d",
  image2d_t = "2d",
  image3d_t = "3d",
  image1d_array_t = "1d_array",
  image2d_array_t = "2d_array",
  image2d_depth_t = "2d",
  image2d_array_depth_t = "2d_array",
}
local IMAGE_ACCESS = { read_only = "read", write_only = "write", read_write = "read_write" }

---Removes the prefix that pocl adds to an identifier with the name of a built-in function.
---@param name string
local function get_source_name(name) return (name:gsub("^_cl_", "")) end

---Converts the driver's argument `info` to the form of tycho.source.types. Returns nil if it is incomplete.
---@param info table
---@return table?
local function convert_driver_info(info)
  if not (info.name and info.type) then return nil end
  local spelling = info.type:gsub("unsigned ", "u"):gsub(" ", "")
  local base, star = spelling:match "^([%w_]+)(%*?)$"
  local param = { name = get_source_name(info.name), type = spelling, space = info.space }
  param.const = table.concat(info.qualifiers):find "const" ~= nil
  if IMAGE_KINDS[spelling] then
    param.kind, param.image, param.access = "image", spelling, info.access
  elseif spelling == "sampler_t" then
    param.kind = "sampler"
  elseif
    spelling == "void*" or base and types.is_opencl_type(base) and (star == "*") == (info.space ~= "private")
  then
    param.kind, param.element = star == "*" and "pointer" or "value", base ~= "void" and base or nil
  end
  return param.kind and param
end

---@param build tycho.core.Build
---@param symbol string
---@return table[]?
local function query_driver_params(build, symbol)
  local builder <close> = build:new_signature_builder(symbol)
  local params = {}
  for i = 1, builder.num_args do
    params[i] = convert_driver_info(builder:param(i))
    if not params[i] then return nil end
  end
  return params
end

---@param param table
---@return tycho.program.Param
local function to_declared_param(param)
  local declared = { name = param.name, type = param.type, kind = param.kind, element = param.element }
  if param.kind == "pointer" then
    declared.kind, declared.constant =
      param.space == "local" and "local" or "buffer", param.space == "constant"
    declared.is_declared_const = param.const or nil
    declared.access = (param.const or declared.constant) and "read" or "read_write"
  elseif param.kind == "image" then
    declared.image, declared.access = IMAGE_KINDS[param.image], IMAGE_ACCESS[param.access] or "read"
  end
  return declared
end

---@param kernel tycho.program.Kernel
---@param params table[]|string
local function add_params(kernel, params)
  if type(params) == "string" then
    kernel.problem = params
    return
  end
  for i, param in ipairs(params) do
    kernel[i] = to_declared_param(param)
    if param.space == "local" then kernel.grouping = "grouped" end
    if param.kind == "image" and not kernel[i].image then
      kernel.problem = param.type .. " parameters are not supported"
    end
  end
end

---The field names of Param and Kernel are keys of the released archive format.
---@class tycho.program.Param
---@field name string
---@field type string
---@field kind "value"|"buffer"|"local"|"image"|"sampler"
---@field element? tycho.source.Description
---@field access? tycho.Access
---@field constant? boolean
---@field is_declared_const? boolean declared `const`; `access` tells whether the kernel writes through it
---@field image? tycho.ImageKind

---@class tycho.program.Kernel
---@field name string
---@field symbol string
---@field grouping "split"|"whole"|"grouped"
---@field is_fail_closed? true absent in binaries of 0.1.0, whose analysis assumed unknown source to be safe
---@field problem? string why the kernel cannot be launched
---@field bounds? string the accesses that are checked at each launch
---@field [integer] tycho.program.Param

---Gives write access to each `const` buffer parameter that its kernel may write, for example through a cast.
---@param kernels tycho.program.Kernel[]
---@param text string
---@param flags string
local function add_const_writes(kernels, text, flags)
  local candidates = {}
  for _, kernel in ipairs(kernels) do
    for i, param in ipairs(kernel) do
      if param.kind == "buffer" and param.access == "read" and not param.constant then
        candidates[#candidates + 1] = { kernel_name = kernel.name, position = i, param = param }
      end
    end
  end
  if not candidates[1] then return end
  for i, is_written in ipairs(require "tycho.source.writes"(text, candidates, flags)) do
    if is_written then candidates[i].param.access = "read_write" end
  end
end

---@param build tycho.core.Build
---@param text string
---@param read_types fun(): tycho.source.Types
---@param flags string
---@param is_generated? boolean library source: it never writes through `const`, and always gets a group size
---@return tycho.program.Kernel[]
return function(build, text, read_types, flags, is_generated)
  local kernels, names, params, unresolved = {}, {}, {}, {}
  for i, symbol in ipairs(build.kernel_names or {}) do
    local name = get_source_name(symbol)
    kernels[i], names[i] = { name = name, symbol = symbol }, name
    params[name] = query_driver_params(build, symbol)
    if not params[name] then unresolved[#unresolved + 1] = name end
  end
  if unresolved[1] then
    for name, source_params in pairs(read_types():describe_params(unresolved)) do
      params[name] = source_params
    end
  end
  local usage = not is_generated and require "tycho.source.usage"(text, names, flags)
  for _, kernel in ipairs(kernels) do
    kernel.grouping, kernel.is_fail_closed = usage and usage[kernel.name].grouping or "grouped", true
    add_params(kernel, params[kernel.name])
  end
  if not is_generated then add_const_writes(kernels, text, flags) end
  return kernels
end
