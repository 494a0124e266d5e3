-- Shared by the commands that read kernel source: the -I and -D options, and file input.
local State = require "tycho.source.preprocessor.state"
local core = require "tycho.core"
local inline = require "tycho.source.inline"
local path_syntax = require "tycho.file.path"
local reader = require "tycho.source.preprocessor.reader"
local scan = require "tycho.source.preprocessor.scan"

local input = {}

---@param parser any an argparse parser
function input.add_options(parser)
  parser:option("-I --include", "Look for includes in this directory."):argname "DIR":count "*"
  parser:option("-D --define", "Define a macro, as 1 by default."):argname "NAME[=VALUE]":count "*"
end

---@param arguments string[] each NAME or NAME=VALUE
---@return string[][] pairs
function input.parse_defines(arguments)
  local defines = {}
  for i, argument in ipairs(arguments) do
    defines[i] = { argument:match "^[^=]*", argument:match "=(.*)" or "1" }
  end
  return defines
end

---Reads `stream` to its end, or until it exceeds the source size limit.
local function read_stream(stream, name)
  local blocks, size = {}, 0
  repeat
    local block, error_message = stream:read(1 << 20)
    if error_message then error(name .. ": " .. error_message, 0) end
    blocks[#blocks + 1], size = block, size + #(block or "")
  until not block or size > scan.MAX_BYTES
  return table.concat(blocks)
end

---@param path string may name a pipe
---@return string
function input.read(path)
  local file <close>, error_message = io.open(path, "rb")
  return read_stream(file or error(error_message, 0), path)
end

---@param paths string[] "-" is standard input
---@param options { include: string[], define: string[], undefine: string[]? }
---@return { text: string, files: table<string, string|false> }
function input.load(paths, options)
  local chunks = {}
  for _, name in ipairs(options.undefine or {}) do
    if not name:find "^[%a_][%w_]*$" then error(("-U needs a macro name, got '%s'"):format(name), 0) end
    chunks[#chunks + 1] = { text = "#undef " .. name, name = "<define>" }
  end
  for _, path in ipairs(paths) do
    chunks[#chunks + 1] = path == "-" and { text = read_stream(io.stdin, "<stdin>"), name = "<stdin>" }
      or { text = input.read(path), name = path, path = path, directory = path_syntax.get_prefix(path) }
  end
  return inline(chunks, { include = options.include, define = input.parse_defines(options.define),
    read = core.read_file })
end

---Raises if a macro expands beyond the limits, which would exhaust the compiler's time and memory.
---@param unit tycho.source.Unit
function input.check_macros(unit)
  if not unit.text:find("define", 1, true) then return end
  local state = State.new()
  state.has_all_macros = true
  local tokens = reader.open(unit, state)
  local ok, error_message = scan.try(function()
    repeat until not tokens.next()
  end)
  if not ok and not error_message:find "^#error" and error_message:find " more than %d+ %a+$" then
    unit.raise_error(tokens.get_line(), error_message)
  end
end

---Returns a function that runs probe kernels on the default device. The device is opened at the function's
---first call.
---@return tycho.source.Probe
function input.make_probe()
  return function(source, count)
    return require "tycho.program.probe" (require "tycho".default(), "")(source, count)
  end
end

return input
