-- Runs one call of the catalogue in a new Lua state, while the operations numbered `first` to `last` fail.
-- Raises an error if the call misbehaves. Without `expected`, it is a reference run: it returns the number of
-- operations that can fail, and the outcome that later attempts must match.
local line, kind, first, last, expected = ...
local catalogue = require "spec.stress.catalogue"
local cl = require "tycho"

local IS_READABLE = { buffer = true, image = true, ["host array"] = true, expression = true }

local function is_tycho_error(message)
  return message:gsub("\nstack traceback:.*", ""):find "not enough memory$" or cl.error_info(message)
end

-- Returns the contents of `value` as a string. Device memory is read, and events are waited for.
local function serialize(value)
  if type(value) == "table" then
    local parts = {}
    for key, item in next, getmetatable(value) and {} or value do
      parts[#parts + 1] = ("%s=%s"):format(key, serialize(item))
    end
    table.sort(parts)
    return "{" .. table.concat(parts, " ") .. "}"
  elseif type(value) ~= "userdata" then
    return (tostring(value):gsub("0x%x+", ""):gsub("%c", string.byte))
  end
  local name = tostring(value):match "^tycho ([%a ]+) %("
  if not (IS_READABLE[name] or name == "event") then return name or "userdata" end
  local ok, result = pcall(IS_READABLE[name] and value.read or value.wait, value)
  assert(ok or is_tycho_error(result), result)
  return ok and serialize(result) or "raises"
end

local function describe_outcome(objects, results)
  local parts = { line:find "~$" and "" or serialize(results) }
  for _, result in ipairs(results) do
    if line:find ":map" then result:release() end
  end
  for _, name in ipairs { "buffer", "other", "floats", "host", "image" } do
    parts[#parts + 1] = serialize(rawget(objects, name))
  end
  return table.concat(parts, " ")
end

local function pack_results(operation_count, ok, ...) return operation_count, ok, { ... } end

-- Lua creates a metatable for its first long string buffer, and leaves it incomplete if an allocation fails.
-- Create that metatable before any fault is injected.
local _ = ("x"):rep(5000)

local objects = catalogue.objects()
local call, arguments = catalogue.prepare(line, objects)
local operation_count, ok, results = pack_results(
  with_fault(kind, tonumber(first), tonumber(last), call, table.unpack(arguments, 1, arguments.n))
)
assert(ok or is_tycho_error(results[1]), results[1])
if not expected then
  assert(ok, results[1])
  return operation_count .. " " .. describe_outcome(objects, results)
end

-- A call may recover from a fault, or a later wait may raise it. Device enumeration skips a platform whose
-- query fails.
local actual = describe_outcome(objects, ok and results or {})
local is_exempt = kind == "opencl" and (line:find "devices%(" or line:find "platforms%(")
local is_correct = actual == expected or actual:find "raises"
assert(not ok or is_correct or is_exempt, ("expected %s, got %s"):format(expected, actual))

local ctx, profile = rawget(objects, "ctx"), rawget(objects, "profile")
if rawget(objects, "blocking_event") then objects.blocking_event:release() end
if rawget(objects, "pending") then objects.pending:release() end
if profile then pcall(profile.stop, profile) end
pcall(ctx and ctx.finish or cl.poll, ctx)
objects = catalogue.objects { ctx = ctx and not ctx.released and ctx or nil }
call, arguments = catalogue.prepare(line, objects)
actual = describe_outcome(objects, { call(table.unpack(arguments, 1, arguments.n)) })
assert(actual == expected, ("after the fault, expected %s, got %s"):format(expected, actual))
