-- Describes the buffer accesses that each kernel is certain to make, for the bounds check at each launch.
local Interpreter = require "tycho.source.bounds.interpreter"
local constant = require "tycho.source.preprocessor.constant"
local layout = require "tycho.source.frontend.layout"
local parse_function = require "tycho.source.bounds.tree"
local scan = require "tycho.source.preprocessor.scan"
local syntax = require "tycho.source.frontend.syntax"

-- The number of tokens that a kernel's calls may inline is limited, which keeps the time linear in the size
-- of the source.
local BASE_BUDGET, BUDGET_PER_TOKEN = 4000, 8
local MAX_PARAMS = 256

---Whether all of `flags` are known to preserve the meaning of the source.
local function are_options_known(flags)
  for flag in flags:gmatch "%S+" do
    if not (flag:find "^%-cl%-" or flag:find "^%-[wgO]%d?$" or flag:find "^%-W[%w-]+$") then return false end
  end
  return true
end

---Adds a declaration like `constant int SIDE = 64` to the parser's constants.
local function read_constant(parser, item)
  local type, properties = parser:parse_full_declarator(parser:start(item, item.line):parse_specifiers())
  local canonical, qualifiers = layout.strip_aliases(type)
  local bits, is_unsigned = layout.measure_integer(canonical.kind == "builtin" and canonical.element or nil)
  if not (bits and bits >= 32 and (qualifiers.const or qualifiers.space == "constant")) then return end
  local number = parser:expect "=" and parser:parse_integer()
  if not number or parser.position <= #item then return end
  parser.constants[properties.name] = constant.make_value(number, bits, is_unsigned)
  parser.constants[properties.name].is_typed = true
end

local function is_overloaded(item)
  for _, token in ipairs(item) do
    if token.text:find "overloadable" then return true end
  end
  return item.is_redefined
end

---@param declarations tycho.source.Declarations
---@return fun(name: string): tycho.bounds.Function|false|nil
local function make_function_finder(declarations)
  local functions = {}
  return function(name)
    local item = declarations.functions[name]
    if item and functions[name] == nil then
      local ok, parsed = scan.try(parse_function, declarations.parser, item, name)
      functions[name] = ok and not item.is_device_dependent and not is_overloaded(item) and parsed
    end
    return functions[name]
  end
end

---Whether `type`, as read from the source, is the `element` that the device has confirmed.
local function is_confirmed(type, element)
  local canonical = layout.strip_aliases(type)
  if element == nil then return canonical.kind == "void" end
  if element == canonical.element then return true end
  if canonical.kind == "array" then
    return element.count == canonical.count and is_confirmed(canonical.target, element.element)
  end
  return canonical.size ~= nil and element.size == canonical.size
end

local function describe_kernel(kernel, declarations, find_function)
  local parsed = find_function(kernel.name)
  if not parsed or #parsed.params ~= #kernel or #kernel > MAX_PARAMS then return nil end
  local interpreter = Interpreter.new(declarations.parser.address_size, find_function,
    BASE_BUDGET + BUDGET_PER_TOKEN * parsed.token_count)
  local graph, arguments = interpreter.graph, {}
  for i, param in ipairs(kernel) do
    local type = parsed.params[i].type
    local target = layout.strip_aliases(type).target
    if param.kind == "buffer" and target and is_confirmed(target, param.element) then
      arguments[i] = { param = i, node = graph:make_constant("long", 0), target = target }
    elseif param.kind == "value" and is_confirmed(type, param.element) then
      arguments[i] = interpreter.values:read_argument(type, i, 0)
    end
  end
  interpreter:call_function(parsed, arguments, graph.always)
  return graph:encode(declarations.unit.locate_line)
end

---Sets `bounds` in each of `kernels` that has an access to check. Source that cannot be parsed gets no
---bounds.
---@param kernels tycho.program.Kernel[]
---@param types tycho.source.Types
---@param flags string the compiler's options
---@param address_size integer
return function(kernels, types, flags, address_size)
  if not (kernels[1] and are_options_known(flags) and syntax.is_supported(types.text, flags)) then return end
  local is_read, declarations = scan.try(types.read_with_bodies, types, address_size)
  if not is_read then return end
  for _, item in ipairs(declarations.items) do
    if item.is_data and not item.may_define_type and not item.is_device_dependent then
      scan.try(read_constant, declarations.parser, item)
    end
  end
  local find_function = make_function_finder(declarations)
  for _, kernel in ipairs(kernels) do
    local ok, description = scan.try(describe_kernel, kernel, declarations, find_function)
    kernel.bounds = ok and description or nil
  end
end
