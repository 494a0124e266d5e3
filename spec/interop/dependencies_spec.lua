local embed = require "spec.interop.support"
local support = require "spec.support"

local SHARED_LIBRARIES = { "libtycho.so", "tycho.so" }

-- Runs `command` on the build output `name`, and returns the set of the captures of `pattern` in its output.
local function collect_matches(command, name, pattern)
  support.require_linux "the libraries are not ELF files"
  support.skip_unless(not support.is_sanitized, "a sanitizer adds its own libraries and symbols")
  command[#command + 1] = support.build_directory .. "/" .. name
  local matches = {}
  for match in support.get_output(support.run_command(command)):gmatch(pattern) do matches[match] = true end
  return matches
end

-- Returns an environment in which the system's loader cannot be loaded, by the dynamic linker or by dlopen.
local function make_environment_without_loader()
  return { LD_LIBRARY_PATH = support.make_directory { ["libOpenCL.so.1"] = "" }, LD_PRELOAD = false }
end

describe("the libraries", function()
  it("need only libc and libm", function()
    for _, name in ipairs(SHARED_LIBRARIES) do
      local needed = collect_matches({ "readelf", "--dynamic" }, name, "%(NEEDED%)[^\n]*%[(.-)%]")
      needed["ld-linux-x86-64.so.2"], needed["ld-linux-aarch64.so.1"] = nil, nil
      assert.same({ ["libc.so.6"] = true, ["libm.so.6"] = true }, needed)
    end
  end)

  it("export exactly the functions of tycho.h", function()
    local declared = {}
    for name in support.read_file "src/tycho.h":gmatch "\nTYCHO_API [^(]-([%w_]+)%(" do
      declared[name] = true
    end
    assert.is_true(declared.tycho_open)
    for _, name in ipairs(SHARED_LIBRARIES) do
      assert.same(declared, collect_matches({ "nm", "--dynamic", "--defined-only" }, name, " %a (%S+)\n"))
    end
  end)

  it("define only prefixed symbols, and need no OpenCL symbol, when linked statically", function()
    local defined = collect_matches({ "nm", "--extern-only", "--defined-only" }, "libtycho.a", " %a (%S+)\n")
    assert.is_true(defined.tycho_open)
    for name in pairs(defined) do
      assert.truthy(name:find "^ty_" or name:find "^tycho_" or name:find "^luaopen_tycho", name)
    end
    assert.same({}, collect_matches({ "nm", "--undefined-only" }, "libtycho.a", " U (cl%u%w+)\n"))
  end)
end)

describe("without an OpenCL loader", function()
  it("the executable and the module start, list nothing, and say what to install", function()
    support.require_linux "spec/windows hides the loader in another way"
    for _, stock in ipairs { false, true } do
      local result = support.run_script([[
        local cl = require "tycho"
        print(#cl.platforms(), #cl.devices(), cl.poll())
        print(cl.error_info(select(2, pcall(cl.default))).code)
        cl.context()
      ]], { env = make_environment_without_loader(), stock = stock })
      assert.same({ 1, "0\t0\t0\nCL_PLATFORM_NOT_FOUND_KHR\n" }, { result.status, result.stdout })
      assert.mentions({ "cl.context", "libOpenCL.so.1", "apt install ocl-icd-libopencl1" }, result.stderr)
    end
  end)
end)

describe("the option opencl_library", function()
  it("names the loader, which may be Tycho's first use of OpenCL when a context is imported", function()
    embed.run [[
      local cl = engine.open { opencl_library = "libOpenCL.so.1" }
      assert(engine.use_context(engine.new_context()))
      assert_same("1 2", cl.default():buffer("int", { 1, 2 }):read())
    ]]
  end)

  it("is reported if the file is missing or is no loader, and a later attempt can succeed", function()
    embed.run [[
      local cl = engine.open { opencl_library = "./missing.so" }
      assert_same(0, #cl.devices())
      assert_mentions(select(2, pcall(cl.context)), "'./missing.so'", "No such file", "'opencl_library'")
      assert_fails("'./missing.so'", engine.use_context(engine.new_context()))
      assert_fails("'./missing.so'", engine.lend(engine.allocate(4), 1, "int"))
      engine.open { opencl_library = "libm.so.6" }
      assert_raises("lacks the OpenCL 1.2 function", cl.context)
      engine.open {}
      assert(cl.context())
    ]]
  end)
end)
