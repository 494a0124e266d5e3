-- Describes a program's types and kernel parameters, after the device has confirmed each layout.
local Declarations = require "tycho.source.frontend.declarations"
local State = require "tycho.source.preprocessor.state"
local device = require "tycho.source.types.device"
local layout = require "tycho.source.frontend.layout"
local reader = require "tycho.source.preprocessor.reader"
local scan = require "tycho.source.preprocessor.scan"

local MAX_LISTED_NAMES, MAX_PREFETCHED_TYPES = 20, 200

---@alias tycho.source.Description string|{ element: tycho.source.Description, count: integer }|table

---@class tycho.source.Types
---@field text string
---@field probe tycho.source.Probe
---@field unit? tycho.source.Unit
---@field declarations? tycho.source.Declarations
---@field new_device_state? fun(): tycho.source.State
---@field address_size integer
---@field is_checked table<tycho.source.Type, true>
---@field mismatches table<tycho.source.Type, string>
---@field record_descriptions table<tycho.source.Type, tycho.source.Description>
local Types = {}
Types.__index = Types

local function parse_source(self, address_size, with_bodies)
  self.unit = self.unit or reader.new_unit(self.text)
  local state = self.new_device_state and self.new_device_state() or State.new_opencl()
  return Declarations.read(self.unit, state, address_size, with_bodies)
end

local function read_declarations(self)
  self.is_checked, self.mismatches, self.record_descriptions = {}, {}, {}
  self.declarations = parse_source(self, self.address_size)
end

---Returns the declarations. They are parsed with the device's macros if a type depends on those macros, or if
---`needs_device_macros` returns true.
---@param needs_device_macros fun(declarations: tycho.source.Declarations): any
---@return tycho.source.Declarations
function Types:get_declarations(needs_device_macros)
  self.unit = self.unit or reader.new_unit(self.text)
  -- Without the device's macros both branches of an #if are parsed, which may fail for valid source.
  if not self.declarations and not self.new_device_state then scan.try(read_declarations, self) end
  if not self.new_device_state and (not self.declarations or self.declarations.is_device_dependent
    or needs_device_macros(self.declarations)) then
    self.declarations, self.new_device_state = nil, device.query_state(self.unit, self.probe)
  end
  if not self.declarations then read_declarations(self) end
  return self.declarations
end

---Parses the source again, including the function bodies. The layouts of the result are not confirmed.
---@param address_size integer
---@return tycho.source.Declarations
function Types:read_with_bodies(address_size)
  local declarations = parse_source(self, address_size, true)
  if not declarations.is_device_dependent or self.new_device_state then return declarations end
  self:get_declarations(function() return true end)
  return parse_source(self, address_size, true)
end

---Returns the user-defined named type from which `type` is derived, if any.
local function find_named_base(type)
  while type and not type.name do type = type.target end
  return type and type.line and type
end

---Checks on the device those of `types` that are not yet checked. Returns false if the device's address size
---differs, in which case the declarations must be parsed again.
---@param types tycho.source.Type[]
---@return boolean
function Types:confirm_types(types)
  local unchecked_types = {}
  for _, type in ipairs(types) do
    local base = find_named_base(type)
    if base and not self.is_checked[base] and layout.strip_aliases(base).size then
      unchecked_types[#unchecked_types + 1], self.is_checked[base] = base, true
    end
  end
  if not unchecked_types[1] then return true end
  local ok, mismatches, address_size = scan.try(device.confirm_layouts, self.declarations, unchecked_types,
    self.probe)
  if not ok then
    for _, type in ipairs(unchecked_types) do self.is_checked[type] = nil end
    error(mismatches, 0)
  elseif address_size ~= self.address_size and address_size == 4 then
    self.declarations, self.address_size = nil, address_size
    return false
  end
  for type, message in pairs(mismatches) do self.mismatches[type] = message end
  return true
end

local function describe_type(self, type, fallback_name)
  local base, canonical = find_named_base(type), layout.strip_aliases(type)
  local mismatch = self.mismatches[canonical] or self.mismatches[base]
  if mismatch then error({ mismatch }, 0) end
  local size, align = layout.measure_type(type)
  if canonical.element then return canonical.element end
  if canonical.kind == "array" then
    return { element = describe_type(self, canonical.target, fallback_name), count = canonical.count }
  end
  local cached = self.record_descriptions[canonical]
  if cached then
    return { name = cached.name, size = size, align = align, union = canonical.union, fields = cached.fields }
  end
  local name, fields = canonical.typedef_name or canonical.name or base and base.name or fallback_name, {}
  for _, field in ipairs(canonical.fields) do
    if layout.measure_type(field.type) > 0 then
      fields[#fields + 1] = { name = field.name, offset = field.offset,
        type = describe_type(self, field.type, name .. "." .. (field.name or #fields + 1)) }
    end
  end
  self.record_descriptions[canonical] = { name = name, fields = fields }
  return describe_type(self, type)
end

local function get_innermost_element(type)
  local canonical, qualifiers = layout.strip_aliases(type)
  while canonical.kind == "array" do
    local outer_qualifiers = qualifiers
    canonical, qualifiers = layout.strip_aliases(canonical.target)
    qualifiers.const = qualifiers.const or outer_qualifiers.const
    qualifiers.space = qualifiers.space or outer_qualifiers.space
  end
  return canonical, qualifiers
end

local function describe_param(self, name, type)
  local canonical, qualifiers = layout.strip_aliases(type)
  local param = { name = name, type = layout.format_type(type), space = "private", const = false,
    kind = "value" }
  if canonical.name == "sampler_t" then
    param.kind = "sampler"
  elseif canonical.kind == "opaque" then
    param.kind, param.image, param.space = "image", canonical.name, "global"
    param.access = qualifiers.access or "read_only"
  elseif canonical.kind == "pointer" or canonical.kind == "array" then
    local target, pointee = get_innermost_element(canonical.kind == "array" and type or canonical.target)
    if type.kind == "array" then param.type = layout.format_type(type.target) .. "*" end
    param.kind, param.space = "pointer", pointee.space or "private"
    param.const = pointee.const or pointee.space == "constant"
    if self.mismatches[find_named_base(type)] and target.kind ~= "record" then describe_type(self, type) end
    local ok, element = scan.try(describe_type, self, canonical.target, param.type)
    if not ok and target.kind ~= "record" and target.kind ~= "void" then error(element, 0) end
    param.element = ok and element or nil -- a pointer to a struct with no description accepts any buffer
  else
    param.element = describe_type(self, type, param.type)
  end
  return param
end

---@param kernel_names string[]
---@return table<string, table[]|string> params for each kernel, its parameters or an error message
function Types:describe_params(kernel_names)
  local declarations = self:get_declarations(function(declarations)
    for _, name in ipairs(kernel_names) do
      if not declarations.functions[name] or declarations.functions[name].is_device_dependent then
        return true
      end
      if not declarations:parse_parameters(name) and declarations.parser.uses_compiler_macro then
        return true
      end
    end
  end)
  local result, param_types = {}, {}
  for _, name in ipairs(kernel_names) do
    local params, message = declarations:parse_parameters(name)
    result[name] = params or message
    for _, param in ipairs(params or {}) do param_types[#param_types + 1] = param.type end
  end
  local ok, confirm_result = scan.try(self.confirm_types, self, param_types)
  if ok and not confirm_result then return self:describe_params(kernel_names) end
  -- A message without the word "error" is a device failure, not a compile error, so it propagates.
  if not ok and not confirm_result:find "error" then error(confirm_result, 0) end
  for name, params in pairs(result) do
    for i, param in ipairs(type(params) == "table" and params or {}) do
      local base = find_named_base(param.type)
      local is_described, description = scan.try(describe_param, self, param.name, param.type)
      if not ok and base and not self.is_checked[base] then
        is_described, description = false, { confirm_result }
      end
      params[i] = description
      if not is_described then
        result[name] = declarations:format_error(description, declarations.functions[name].line)
        break
      end
    end
  end
  return result
end

---Lists the typedefs and tagged types; empty if there are more than `max_count`.
local function list_named_types(declarations, max_count)
  local types = {}
  for _, scope in ipairs { declarations.parser.typedefs, declarations.parser.tags } do
    for _, type in pairs(scope) do types[#types + 1] = type end
  end
  -- Sorted so that the source generated from `types` is deterministic, and hits the driver's compile cache.
  table.sort(types, function(a, b) return a.name < b.name end)
  return #types <= max_count and types or {}
end

---Describes the type `name`. A script that requests one type usually requests others, so one probe checks
---them all, up to MAX_PREFETCHED_TYPES.
---@param name string
---@return tycho.source.Description
function Types:describe(name)
  local declarations = self:get_declarations(function(declarations)
    local macro = declarations.state.macros[name]
    return macro and not declarations:find_type(name)
  end)
  local type = declarations:find_type(name)
  if not type then
    local names = declarations:list_type_names()
    local listed_names = table.concat(names, ", ", 1, math.min(#names, MAX_LISTED_NAMES))
    if #names > MAX_LISTED_NAMES then listed_names = listed_names .. ", ..." end
    error(("the source declares no type '%s'%s%s"):format(name, names[1] and "; it has " or "", listed_names),
      0)
  end
  if not self.is_checked[find_named_base(type)] then
    scan.try(self.confirm_types, self, list_named_types(declarations, MAX_PREFETCHED_TYPES))
  end
  if self.declarations ~= declarations or not self:confirm_types { type } then return self:describe(name) end
  local ok, result = scan.try(describe_type, self, type, name)
  return ok and result or error(declarations:format_error(result, type.line or 1), 0)
end

---Returns all declarations, as the device parses them. Raises an error if the layout of a named record
---differs on the device.
---@return tycho.source.Declarations
function Types:confirm_all()
  local declarations = self:get_declarations(function() end)
  if not self:confirm_types(list_named_types(declarations, math.huge)) then return self:confirm_all() end
  local _, message = next(self.mismatches)
  return message and error(message, 0) or declarations
end

---@param text string inlined source
---@param probe tycho.source.Probe
---@return tycho.source.Types
return function(text, probe) return setmetatable({ text = text, probe = probe, address_size = 8 }, Types) end
