local cl = require "tycho"
local lfs = require "lfs"
local support = require "spec.support"

local SOURCE = [[
  typedef struct { int n; } Box;
  kernel void fill(global int *out, Box box) { *out = box.n + N; }
]]
local ctx = support.make_context()

local function run_fill(program)
  local out = ctx:buffer("int", 1)
  program:kernel("fill"):run(1, out, { n = 40 })
  return out:read()[1]
end

describe("a program binary", function()
  local binary = ctx:program(SOURCE, { define = { N = 2 } }):binary()

  it("runs with its signatures and types, and exports again", function()
    local builds = cl.stats().builds
    local program = ctx:program_binary(binary)
    assert.equal("box", program:kernel("fill").params[2].name)
    assert.equal(42, run_fill(program))
    assert.equal(4, program:type("Box").size)
    assert.equal(42, run_fill(ctx:program_binary(program:binary())))
    assert.equal(builds, cl.stats().builds)
  end)

  it("is rejected when it is truncated or damaged anywhere", function()
    support.check_property(40, function(round)
      local position = round <= 24 and round or math.random(#binary)
      local changed = binary:sub(1,
        position - 1) .. string.char(binary:byte(position) ~ 1) .. binary:sub(position + 1)
      for _, damaged in ipairs { changed, binary:sub(1, position - 1) } do
        assert.raises({ "program_binary", "CL_INVALID_BINARY" }, function() ctx:program_binary(damaged) end)
      end
    end)
  end)
end)

describe("the program cache", function()
  local SCRIPT = [[
    local cl = require "tycho"
    if os.getenv "UPDATED" then require("spec.shim").change_driver_version() end
    local ctx = cl.context()
    local program = ctx:program_file(arg[1] .. "/main.cl", { define = { N = arg[2] } })
    local out = ctx:buffer("int", 1)
    program:kernel("fill"):run(1, out)
    io.write(out:read()[1], program.cached and " cached" or " built")
  ]]
  local sources = support.make_directory {
    ["main.cl"] = '#include "value.h"\nkernel void fill(global int *out) { *out = VALUE + N; }',
    ["value.h"] = "#define VALUE 10",
  }

  local function run(env, n)
    env.TYCHO_CACHE = env.TYCHO_CACHE or false
    return support.get_output(support.run_script(SCRIPT,
      { env = env, args = { sources, n or 1 }, shim = env.UPDATED }))
  end

  -- The cache may store a program only at its second build, so that an edit-and-run loop is not slowed.
  local function run_until_cached(env)
    for _ = 1, 3 do
      if run(env) == "11 cached" then return env end
    end
    error "the program never came from the cache"
  end

  local function list_files(directory)
    local list = {}
    for path in support.get_output(support.run_command { "find", directory, "-type", "f" }):gmatch "[^\n]+" do
      list[#list + 1] = path
    end
    return list
  end

  it("is stored under XDG_CACHE_HOME, and misses after a change of include, option or driver", function()
    support.require_linux "the cache is under LOCALAPPDATA"
    local home = support.make_directory()
    local env = run_until_cached { XDG_CACHE_HOME = home }
    assert.is_true(#list_files(home .. "/tycho") > 0)
    assert.equal("12 built", run(env, 2))
    assert.equal("11 built", run { XDG_CACHE_HOME = home, UPDATED = "1" })
    finally(function() support.write_file(sources .. "/value.h", "#define VALUE 10") end)
    support.write_file(sources .. "/value.h", "#define VALUE 20")
    assert.equal("21 built", run(env))
  end)

  it("only misses when it is damaged, and then recovers", function()
    local env = run_until_cached { TYCHO_CACHE = support.make_directory() }
    for _, path in ipairs(list_files(env.TYCHO_CACHE)) do
      local contents = support.read_file(path)
      support.write_file(path, contents:sub(1, #contents // 2) .. ("x"):rep(#contents - #contents // 2))
    end
    assert.equal("11 built", run(env))
    run_until_cached(env)
  end)

  it("only misses when it cannot be written, and leaves nothing when turned off", function()
    local home = support.make_directory { file = "" }
    for _ = 1, 2 do
      assert.equal("11 built", run { TYCHO_CACHE = home .. "/file/below" })
      assert.equal("11 built", run { TYCHO_CACHE = "off", XDG_CACHE_HOME = home })
    end
    assert.is_nil(lfs.attributes(home .. "/tycho"))
  end)

  it("uses the directory and limit given to cl.cache", function()
    local saved_settings, directory = cl.cache(), support.make_directory { ["notes.txt"] = "mine" }
    finally(function() cl.cache(saved_settings) end)
    local limit = #ctx:program(SOURCE, { define = { N = 2 } }):binary() * 3 // 2
    assert.same({ folder = directory, limit = limit }, cl.cache { folder = directory, limit = limit })
    for n = 2, 4 do
      for _ = 1, 2 do
        local new_context <close> = cl.context()
        new_context:program(SOURCE, { define = { N = n } })
      end
    end
    local total = 0
    for _, path in ipairs(list_files(directory)) do total = total + lfs.attributes(path, "size") end
    assert.is_true(total > 4 and total <= limit + 4, ("%d bytes, limit %d"):format(total, limit))
    assert.equal("mine", support.read_file(directory .. "/notes.txt"))
    assert.is_false(cl.cache({ folder = false }).folder)
  end)
end)
