-- Each stage that reads kernel source, as a function of the inlined text. No stage needs a device.
local Declarations = require "tycho.source.frontend.declarations"
local State = require "tycho.source.preprocessor.state"
local archive = require "tycho.program.archive"
local flatten = require "tycho.cli.preprocess.flatten"
local model = require "tycho.cli.structs.model"
local reader = require "tycho.source.preprocessor.reader"
local scan = require "tycho.source.preprocessor.scan"

local stages = {}

local function list_kernel_names(text)
  local names = {}
  for name in text:gmatch "kernel void ([%w_]+)" do names[#names + 1] = name end
  for i = 1, #names // 2 do names[i], names[#names + 1 - i] = names[#names + 1 - i], names[i] end
  return names
end

function stages.flatten(text)
  return flatten.to_portable(reader.new_unit(text), { strip_comments = #text % 2 == 0,
    keep_line_directives = #text % 3 == 0 })
end

function stages.expand(text)
  local state = State.new()
  state.has_all_macros = true
  return flatten.to_expanded(reader.new_unit(text), state, { keep_line_directives = #text % 3 == 0 })
end

function stages.usage(text)
  require "tycho.source.usage.references" (text) -- the usage analysis would catch the errors of this module
  return require "tycho.source.usage" (text, list_kernel_names(text))
end

function stages.writes(text)
  local params = {}
  for i, name in ipairs(list_kernel_names(text)) do params[i] = { kernel_name = name, position = 1 } end
  return require "tycho.source.writes" (text, params)
end

function stages.declarations(text)
  local declarations = Declarations.read(reader.new_unit(text), State.new_opencl(), 8)
  for name in pairs(declarations.functions) do
    local _, message = declarations:parse_parameters(name)
    declarations.error_message = declarations.error_message or message
  end
  return declarations.error_message and error(declarations.error_message, 0) or declarations
end

-- A probe that returns zeros contradicts every layout, so the mismatches are discarded.
function stages.describe(text)
  local types = require "tycho.source.types" (text, function()
    return setmetatable({}, { __index = function() return 0 end })
  end)
  scan.try(types.confirm_all, types)
  types.mismatches = {}
  local compiled = { devices = "", flags = "", log = "", kernels = {}, types = {} }
  for _, name in ipairs(types:get_declarations(function() end):list_type_names()) do
    compiled.types[name] = types:describe(name)
  end
  types:describe_params(list_kernel_names(text))
  return assert(archive.unpack(archive.pack(compiled)))
end

function stages.convert(text)
  local types = model.collect_types(stages.declarations(text))
  local options = { file_name = "out.h", unsafe_vectors = #text % 2 == 0, pack = #text % 3 == 0 and 4 or nil,
    mappings = #text % 5 == 0 and { float3 = { cs = "Vec" }, S1 = { cs = "byte" } } or {} }
  for _, lang in ipairs { "csharp", "c", "lua" } do
    require("tycho.cli.structs." .. lang)(types, options)
  end
end

return stages
