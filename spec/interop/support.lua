-- Runs Lua source inside the C and C++ host programs of this directory.
local busted = require "busted"
local support = require "spec.support"

local embed = {}

-- Runs a host program. Skips the spec if a shared library that the program needs is not installed.
function embed.execute(command, options)
  support.require_linux "the host is a POSIX program"
  local result = support.run_command(command, options)
  support.skip_unless(not result.stderr:find "error while loading shared libraries", result.stderr)
  return result
end

-- Assertion helpers for the script. They are joined into one line to preserve the script's line numbers.
local PRELUDE = ([[
  local engine, argument = ...
  local function assert_mentions(text, ...)
    for _, word in ipairs { ... } do
      if not tostring(text):find(word, 1, true) then error(("expected '%s' in: %s"):format(word, text), 2) end
    end
  end
  local function assert_fails(word, ok, message)
    assert(not ok, "expected a failure")
    assert_mentions(message, word)
  end
  local function assert_raises(word, ...) assert_fails(word, pcall(...)) end
  local function assert_same(expected, actual)
    if type(actual) == "table" then actual = table.concat(actual, " ") end
    if actual ~= expected then error(("expected %s, got %s"):format(expected, actual), 2) end
  end
  local function pack_ints(...) return string.pack(("i4"):rep(select("#", ...)), ...) end
  local COUNT_UP = "]] .. support.COUNT_UP_SOURCE .. [["
]]):gsub("\n", " ")

-- Runs `source` in the program built from host.c, in a new directory that contains `options.files`. Asserts
-- that the program succeeds and prints nothing, and returns the directory.
function embed.run(source, options)
  options = options or {}
  local directory = support.make_directory(options.files)
  support.write_file(directory .. "/script.lua", PRELUDE .. source)
  local result =
    embed.execute({ support.build_directory .. "/spec/interop/host", "script.lua", options.argument },
    { cwd = directory, env = options.env, timeout = options.timeout })
  busted.assert.equal("", support.get_output(result))
  if not options.allows_stderr then busted.assert.equal("", result.stderr) end
  return directory
end

return embed
