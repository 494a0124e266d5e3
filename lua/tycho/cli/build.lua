-- tycho build: compiles kernel files, and prints the log and each kernel's signature.
local argparse = require "argparse"
local check = require "tycho.check"
local cl = require "tycho"
local input = require "tycho.cli.preprocess.input"
local reader = require "tycho.source.preprocessor.reader"

local IMAGE_ACCESS = { read = "read_only ", write = "write_only ", read_write = "read_write " }

local function parse_arguments(argv, program_name)
  local parser = argparse(program_name,
    "Compile OpenCL C files for the default device, and print the log and each kernel's signature.")
  parser:argument("file", "A kernel file; each is built as a separate program."):args "+"
  input.add_options(parser)
  parser:option("--std", "The language standard, such as CL1.2."):argname "NAME"
  parser:flag("--fast-math", "Allow faster, less exact arithmetic.")
  parser:option("--options", "More compiler options, as in --options=-Werror."):argname "TEXT"
  return parser:parse(argv)
end

local function format_signature(kernel, declared)
  local params = {}
  for i, param in ipairs(kernel.params) do
    local prefix = ""
    if param.type:find "^image%dd" then
      prefix = IMAGE_ACCESS[declared[i].access]
    elseif param.space ~= "private" then
      local is_const = declared[i].is_declared_const and param.space ~= "constant"
      prefix = param.space .. (is_const and " const " or " ")
    end
    params[i] = ("%s%s %s"):format(prefix, param.type, param.name)
  end
  return ("kernel void %s(%s)"):format(kernel.name, table.concat(params, ", "))
end

local function build_file(ctx, path, options, arguments)
  input.check_macros(reader.new_unit(input.load({ path }, arguments).text))
  local program <close> = ctx:program_file(path, options)
  if arguments.file[2] then print(path .. ":") end
  if program.log:find "%S" then print(program.log:match "^.*%S") end
  for _, declared in ipairs(check.expect_object(program, "program").compiled.kernels) do
    print(format_signature(program:kernel(declared.name), declared))
  end
  if #program.kernels == 0 then print "(no kernels)" end
end

---@param argv string[]
---@param program_name string
---@return integer
return function(argv, program_name)
  local arguments, status = parse_arguments(argv, program_name), 0
  local options = { include = arguments.include, define = {}, std = arguments.std,
    fast_math = arguments.fast_math, options = arguments.options }
  for _, define in ipairs(input.parse_defines(arguments.define)) do options.define[define[1]] = define[2] end
  local ctx = cl.default()
  for _, path in ipairs(arguments.file) do
    local ok, error_message = pcall(build_file, ctx, path, options, arguments)
    if not ok then
      local info = require "tycho.core".get_raised_error(error_message)
      io.stdout:flush()
      io.stderr:write(program_name, ": ", info and (info.log or info.message) or error_message, "\n")
      status = 1
    end
  end
  return status
end
