-- `make test-windows` runs these specs under Wine.
local cl = require "tycho"
local support = require "spec.support"

local NAME = "é日本😀"

local function to_windows_path(path) return "Z:" .. path:gsub("/", "\\") end
local function list_files(directory)
  return support.get_output(support.run_command({ "find", "-type", "f" }, { cwd = directory }))
end

describe("on Windows,", function()
  it("a program for Microsoft's ABI links the import library and runs a script", function()
    assert.equal(42, support.run_command { "wine", support.build_directory .. "/msvc_host.exe" }.status)
  end)

  it("the DLL imports only Lua and the system's libraries", function()
    local headers =
      support.get_output(support.run_command { "objdump", "-p", support.build_directory .. "/tycho.dll" })
    assert.mentions("DLL Name: lua54.dll", headers)
    for name in headers:gmatch "DLL Name: (%S+)" do
      assert.truthy(name == "lua54.dll" or name == "KERNEL32.dll" or name:find "^api%-ms%-win%-crt%-", name)
    end
  end)

  it("a script runs without OpenCL.dll, and is told what to install", function()
    local result = support.run_script("print(#require 'tycho'.devices()) require 'tycho'.context()",
      { env = { WINEDLLOVERRIDES = "opencl=" } })
    assert.same({ 1, "0\n" }, { result.status, result.stdout })
    assert.mentions({ "OpenCL.dll", "install the driver" }, result.stderr)
  end)

  it("files have UTF-8 paths, also past 260 characters, and a save replaces its target", function()
    local relative_path = (NAME .. ("x"):rep(100) .. "/"):rep(3) .. NAME .. ".npy"
    local directory = support.make_directory()
    local path = to_windows_path(directory .. "/" .. relative_path)
    require "tycho.core".make_directory(path:match "^(.*)\\")
    local ctx <close> = cl.context()
    ctx:buffer("int", { 1 }):save(path)
    ctx:buffer("int", { 2, 3 }):save(path)
    assert.same({ 2, 3 }, ctx:load_buffer(path):read())
    assert.equal("./" .. relative_path .. "\n", list_files(directory))
  end)

  it("a script's path may have a drive and backslashes, and the cache is under LOCALAPPDATA", function()
    local directory = support.make_directory {
      [NAME .. "/script.lua"] = [[
        local cl = require "tycho"
        local x = cl.default():buffer("int", 1)
        cl.default():program_file "kernels\\set.cl":kernel "set":run(1, x)
        print(..., x:read()[1], cl.cache().folder == os.getenv "LOCALAPPDATA" .. "\\tycho\\cache")
      ]],
      [NAME .. "/kernels/set.cl"] = '#include "n.h"\nkernel void set(global int *x) { *x = N; }',
      [NAME .. "/kernels/n.h"] = "#define N 7",
    }
    local result = support.run_tycho({ to_windows_path(directory .. "/" .. NAME .. "/script.lua"), NAME },
      { env = { TYCHO_CACHE = false } })
    assert.equal(NAME .. "\t7\ttrue\n", support.get_output(result))
  end)

  it("--watch passes arguments on unchanged, and restarts when a module changes", function()
    local argument = 'a "b\\" c\\'
    local directory = support.make_directory {
      ["value.lua"] = "return 1",
      ["script.lua"] = [[
        local value = dofile "value.lua"
        print(value, ...)
        io.stdout:flush()
        io.open("value.lua", "w"):write "return 2":close()
        if value == 2 then io.open("finished", "w"):close() end
      ]],
    }
    local result = support.run_command({
      "sh", "-c", '"$@" & until [ -e finished ]; do sleep 0.1; done; kill $!', "sh",
      support.executable, "--watch", "script.lua", argument,
    }, { cwd = directory })
    assert.equal(("1\t%s\n2\t%s\n"):format(argument, argument), result.stdout)
    assert.mentions("value.lua changed", result.stderr)
  end)
end)
