-- Helpers for the fuzz specs. The environment variable ROUNDS sets the number of inputs for each spec.
local cl = require "tycho"
local scan = require "tycho.source.preprocessor.scan"
local support = require "spec.support"

local fuzz = {}

local pick_random, random = support.pick_random, math.random
local LUA_ERROR_PATTERNS = { "attempt to ", "bad argument #", "stack overflow", "assertion failed",
  "not enough memory",
  "has no integer representation", "table index is", "invalid key", "too complex", "malformed pattern" }

-- Fails if `message` comes from the Lua runtime, not from a check in Tycho.
local function check_message(message)
  if type(message) == "table" then message = message[1] end
  assert(type(message) == "string", "the error is not a string")
  for _, pattern in ipairs(LUA_ERROR_PATTERNS) do
    if message:find(pattern, 1, true) then error("an internal error: " .. message, 0) end
  end
  return message
end

-- Calls check(round) with a seed for each round. Also checks the errors that the source layer catches.
function fuzz.check_property(round_count, check)
  local original_try, caught_errors = scan.try, {}
  local function record_error(ok, ...)
    if not ok then caught_errors[#caught_errors + 1] = ... end
    return ok, ...
  end
  scan.try = function(...) return record_error(original_try(...)) end
  local _ <close> = setmetatable({}, { __close = function() scan.try = original_try end })
  support.check_property(math.tointeger(tonumber(os.getenv "ROUNDS" or "")) or round_count, function(round)
    check(round)
    while caught_errors[1] do check_message(table.remove(caught_errors)) end
  end)
end

-- Returns the result of fn(...), or nil and an error message, which must start with a file and a line.
function fuzz.try_with_location(fn, ...)
  local ok, result = pcall(fn, ...)
  if ok then return result end
  if not check_message(result):find "^.-:%-?%d+: ." then error("no file and line in: " .. result, 0) end
  return nil, result
end

-- Returns the result of fn(), or nil and an error message, which must be in Tycho's format.
function fuzz.try_with_error_info(fn)
  local ok, result = pcall(fn)
  if ok then return result end
  if not cl.error_info(check_message(result)) then error("not in Tycho's format: " .. result, 0) end
  return nil, result
end

local EDGE_BYTES = { "\0", "\1", "\x7f", "\x80", "\xff", "\xff\xff", "\0\0\0\0", "\x7f\xff\xff\xff",
  "\xff\xff\xff\x7f" }

-- Applies a few random edits to `bytes`, some of which insert an entry of `dictionary`.
function fuzz.mutate(bytes, dictionary)
  for _ = 1, pick_random { 1, 1, 2, 3, 6 } do
    local position, from = random(#bytes + 1), random(#bytes + 1)
    local inserted = pick_random { "", pick_random(dictionary or EDGE_BYTES),
      pick_random(dictionary or EDGE_BYTES), string.char(random(dictionary and 1 or 0, 255)),
      bytes:sub(from, from + random(0, 30)):rep(pick_random { 1, 1, 3 }) }
    local removed_count = random(40) == 1 and #bytes or pick_random { 0, #inserted, #inserted, random(8) }
    bytes = bytes:sub(1, position - 1) .. inserted .. bytes:sub(position + removed_count)
  end
  return bytes
end

-- Applies a few edits of whole words and punctuation to `text`, which exercise more of a parser.
function fuzz.mutate_words(text, dictionary)
  local parts = {}
  for word, separator in text:gmatch "([%w_]*)([^%w_]?)" do
    parts[#parts + 1] = word ~= "" and word or nil
    parts[#parts + 1] = separator
  end
  for _ = 1, pick_random { 1, 1, 2, 4 } do
    local position = random(#parts)
    parts[position] = pick_random { "", pick_random(dictionary), pick_random(parts),
      pick_random(dictionary) .. " " .. parts[position] }
  end
  return table.concat(parts)
end

return fuzz
