local cl = require "tycho"
local contender = require "contender"

local ctx <close> = cl.context()
local functions = {}

local function compute_squares(items, is_edited)
  local result
  while contender.start_next_round() do
    local options = is_edited and { define = { EDIT = math.random(1000, 1 << 30) } } or nil
    local out = ctx:buffer("uint", items)
    ctx:program_file("kernels.cl", options):kernel("square"):run(items, out)
    result = out:read_bytes()
  end
  return result
end

function functions.first_result(items) return compute_squares(items, false) end

function functions.edited_result(items) return compute_squares(items, true) end

local function read_file(path)
  local file <close>, problem = io.open(path, "rb")
  return file and file:read "a", problem
end

-- The public API cannot analyze source without building it, so this function calls the library's internal
-- modules.
function functions.read_source(kilobytes, structs)
  local require_private = debug.getregistry()["tycho.require"]
  local inline, usage = require_private "tycho.source.inline", require_private "tycho.source.usage"
  local types, layout = require_private "tycho.source.types", require_private "tycho.source.frontend.layout"
  local path, sizes = ("source_%d.cl"):format(kilobytes), {}
  while contender.start_next_round() do
    local chunk = { text = read_file(path), name = path, path = path, directory = "." }
    local text = inline({ chunk }, { read = read_file }).text
    usage(text, {})
    local found = types(text):get_declarations(function() return false end)
    for i = 1, structs do
      sizes[i] = ("I4"):pack((layout.measure_type(found:find_type("Body" .. 999 + i))))
    end
  end
  return table.concat(sizes)
end

contender.serve_requests(functions)
