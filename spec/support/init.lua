-- Helpers shared by the project's specs. See docs/testing.md.
local busted = require "busted"
local lfs = require "lfs"
require "spec.support.raises"

local support = {}

support.is_windows = package.config:sub(1, 1) == "\\"
if support.is_windows then require "spec.support.wine" end

local function to_absolute_path(path)
  return path:sub(1, 1) == "/" and path or lfs.currentdir() .. "/" .. path
end

support.root_directory = lfs.currentdir()
support.build_directory = to_absolute_path(os.getenv "BUILD" or "build")
support.executable = support.build_directory .. "/tycho"
support.lua = os.getenv "LUA" or "lua5.4"
if support.lua:find "/" then support.lua = to_absolute_path(support.lua) end

-- These variables take precedence over LUA_PATH and LUA_CPATH.
support.PATH_VARIABLE = "LUA_PATH_5_" .. _VERSION:match "%d+$"
support.CPATH_VARIABLE = "LUA_CPATH_5_" .. _VERSION:match "%d+$"

support.is_sanitized = support.build_directory:find "sanitize$" ~= nil

function support.quote_word(word) return "'" .. tostring(word):gsub("'", [['\'']]) .. "'" end

-- Files

function support.read_file(path)
  local file <close> = assert(io.open(path, "rb"))
  return file:read "a"
end

-- Writes `contents` to `path`, creating missing parent directories, and returns `path`.
function support.write_file(path, contents)
  for slash in path:gmatch "()/" do lfs.mkdir(path:sub(1, slash)) end
  local file <close> = assert(io.open(path, "wb"))
  assert(file:write(contents))
  return path
end

local temporary_root, directory_count = nil, 0

-- Returns a new temporary directory that contains `files` (name = contents). It is removed when busted exits.
function support.make_directory(files)
  if not temporary_root then
    local mktemp <close> = assert(io.popen "mktemp -d")
    temporary_root = assert(mktemp:read "l")
  end
  directory_count = directory_count + 1
  local path = temporary_root .. "/" .. directory_count
  assert(lfs.mkdir(path))
  for name, contents in pairs(files or {}) do support.write_file(path .. "/" .. name, contents) end
  return path
end

busted.subscribe({ "exit" }, function()
  local path = temporary_root and support.quote_word(temporary_root)
  if path then os.execute(("chmod -R u+rwx %s; rm -rf %s"):format(path, path)) end
  return nil, true
end)

-- Processes

-- Runs `command`, a list of arguments. Options: stdin, env (false unsets a variable), cwd and timeout
-- (seconds, default 300). Returns { status, stdout, stderr }; status is 128 + N after signal N, and 124 after
-- the timeout.
function support.run_command(command, options)
  options = options or {}
  local directory = support.make_directory { stdin = options.stdin or "" }
  local words = { "timeout", "-k", 5, options.timeout or 300, "env" }
  for name, value in pairs(options.env or {}) do
    if value then words[#words + 1] = name .. "=" .. value else table.insert(words, 6, "-u" .. name) end
  end
  table.move(command, 1, #command, #words + 1, words)
  for index, word in ipairs(words) do words[index] = support.quote_word(word) end
  local quoted_directory = support.quote_word(directory)
  local _, exit_kind, code = os.execute(("cd %s && exec %s <%s/stdin >%s/stdout 2>%s/stderr"):format(
    support.quote_word(options.cwd or "."), table.concat(words, " "),
    quoted_directory, quoted_directory, quoted_directory))
  local function read_output(name)
    local text = support.read_file(directory .. name)
    return support.is_windows and text:gsub("\r\n", "\n") or text
  end
  return {
    status = exit_kind == "signal" and 128 + code or code,
    stdout = read_output "/stdout",
    stderr = read_output "/stderr",
  }
end

-- Runs the tycho executable with `arguments`. The options are those of run_command.
function support.run_tycho(arguments, options)
  return support.run_command({ support.executable, table.unpack(arguments) }, options)
end

-- Runs `source` as "script.lua" in a new process. The options are those of run_command, and: args; files,
-- which are written beside the script; stock = true to use a stock interpreter instead of the executable;
-- shim = true to preload shim.c.
function support.run_script(source, options)
  options = options or {}
  local path = support.write_file(support.make_directory(options.files) .. "/script.lua", source)
  local env = {
    [support.PATH_VARIABLE] = support.root_directory .. "/?.lua;"
      .. (os.getenv(support.PATH_VARIABLE) or os.getenv "LUA_PATH" or ";"),
    [support.CPATH_VARIABLE] = support.build_directory .. "/?.so;" .. package.cpath,
  }
  if options.shim then
    support.require_linux "the shim is a preloaded library"
    env.LD_PRELOAD = support.build_directory .. "/spec/shim.so " .. (os.getenv "LD_PRELOAD" or "")
  end
  for name, value in pairs(options.env or {}) do env[name] = value end
  local interpreter = options.stock and support.lua or support.executable
  return support.run_command({ interpreter, path, table.unpack(options.args or {}) },
    setmetatable({ env = env }, { __index = options }))
end

-- Returns the standard output of `result`, and fails the spec unless its exit status is 0.
function support.get_output(result)
  if result.status ~= 0 then
    busted.fail(("exit status %d\n%s%s"):format(result.status, result.stdout, result.stderr), 2)
  end
  return result.stdout
end

-- Devices

-- Returns a context on the default device, released at the end of the calling file or describe block.
function support.make_context(options)
  local ctx = require("tycho").context(options)
  busted.teardown(function() ctx:release() end)
  return ctx
end

-- busted exposes `pending`, which skips a running spec, only in that spec's environment.
local mark_pending
busted.subscribe({ "test", "start" }, function(element)
  mark_pending = element.env and element.env.pending
  return nil, true
end)

-- Skips the remainder of the running spec with `reason`, unless `condition` is true.
function support.skip_unless(condition, reason)
  if not condition then mark_pending(reason) end
end

function support.require_linux(reason)
  support.skip_unless(not support.is_windows, "on Windows: " .. reason)
end

function support.require_extension(ctx, name)
  support.skip_unless(ctx.device:has(name), "the device lacks " .. name)
end

-- Oclgrind interprets kernels, on the calling thread and only when something waits for them.
function support.require_real_device(ctx)
  support.skip_unless(not ctx.device.name:find "Oclgrind", "the device is a simulator")
end

function support.require_program(name)
  local is_found = os.execute("command -v " .. support.quote_word(name) .. " >/dev/null")
  support.skip_unless(is_found, name .. " is not installed")
end

function support.require_oclgrind()
  support.require_linux "Oclgrind is a preloaded library"
  support.require_program "oclgrind"
  support.skip_unless(not support.is_sanitized, "Oclgrind and AddressSanitizer must each be loaded first")
end

-- Data

-- Returns { make_element(1), ..., make_element(count) }.
function support.make_list(count, make_element)
  local values = {}
  for index = 1, count do values[index] = make_element(index) end
  return values
end

function support.make_sequence(count) return support.make_list(count, function(index) return index end) end

-- Many specs share this source, so that the driver compiles it only once.
support.COUNT_UP_SOURCE = "kernel void count_up(global int *x) { x[get_global_id(0)] += 1; }"

function support.pick_random(choices) return choices[math.random(#choices)] end

-- Declares a spec for each case: { description, expected words of the error, function that must raise it }.
-- `check_state`, if given, then verifies that the failed call changed nothing.
function support.it_rejects(cases, check_state)
  for _, case in ipairs(cases) do
    busted.it("rejects " .. case[1], function()
      local message = busted.assert.raises(case[2], case[3])
      busted.assert.is_table(require("tycho").error_info(message), "not in Tycho's format: " .. message)
      if check_state then check_state() end
    end)
  end
end

-- Calls check(round) `round_count` times, and seeds math.random before each call. A failure reports its seed.
-- SEED=N in the environment sets the first seed.
function support.check_property(round_count, check)
  local first_seed = math.tointeger(tonumber(os.getenv "SEED" or "")) or 1
  for seed = first_seed, first_seed + round_count - 1 do
    math.randomseed(seed)
    local ok, error_message = pcall(check, seed - first_seed + 1)
    if not ok then busted.fail(("with SEED=%d: %s"):format(seed, error_message), 0) end
  end
end

return support
