-- ROUNDS=N fails up to N operations of each call; `make stress` fails every operation.
local cl = require "tycho"
local lfs = require "lfs"
local support = require "spec.support"

describe("a fault gives one of Tycho's errors, leaks nothing and leaves the state working:", function()
  for kind, name in pairs { lua = "Lua's allocator", malloc = "Tycho's allocations", opencl = "OpenCL" } do
    it("in " .. name, function()
      local rounds = os.getenv "ROUNDS"
      local script = support.root_directory .. "/spec/stress/faults.lua"
      local command = { support.build_directory .. "/spec/fault_host", script, kind, rounds or 1 }
      local options = { cwd = support.make_directory(),
        env = { [support.PATH_VARIABLE] = support.root_directory .. "/?.lua" } }
      -- Each fault gets a new context, which takes a large fraction of a second on a GPU.
      options.env.TYCHO_DEVICE = cl.devices { type = "cpu" }[1] and "cpu"
      options.timeout = rounds and 7200 or 1200
      local output = support.get_output(support.run_command(command, options))
      assert.matches("^[1-9]%d+\n$", output)
      if rounds then print(("%d faults in %s"):format(output, name)) end
    end)
  end
end)

describe("the catalogue of calls", function()
  it("has every function of the public definitions", function()
    local is_called, missing = {}, {}
    for _, line in ipairs(require("spec.stress.catalogue").lines) do
      is_called[line:match "([%w_]+)%("] = true
    end
    for file in lfs.dir "lua/meta" do
      local is_public = file:find "%.lua$" and file ~= "core.lua" and file ~= "host.lua"
      local text = is_public and support.read_file("lua/meta/" .. file) or ""
      for name in text:gmatch "\nfunction %w+[.:]([%w_]+)" do
        if not is_called[name] then missing[#missing + 1] = file .. ": " .. name end
      end
    end
    assert.same({}, missing)
  end)
end)
