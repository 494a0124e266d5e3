-- On a CPU device, an overrun that no analysis can predict faults before it reaches another allocation.
local support = require "spec.support"

local ctx = support.make_context()

local PRELUDE = [[
  local cl = require "tycho"
  local ctx = cl.context()
  local clear = ctx:program([=[
    kernel void clear(global volatile uchar *x, global const uint *range) {
      for (uint i = range[0]; i < range[1]; i++) x[i] = 0;
    }]=]):kernel "clear"
  -- Zeroes the last byte of `x`, and `excess` bytes past its end.
  local function clear_end(x, excess)
    clear:run(1, x, ctx:buffer("uint", { #x - 1, #x + excess }))
    ctx:finish()
  end
]]

local function require_guard_pages()
  support.skip_unless(ctx.device.type == "cpu", "the device is not a CPU")
  support.skip_unless(not require("tycho.core").get_quirks(ctx.device).caches_host_memory,
    "buffers are copies")
end

describe("a guard page", function()
  for _, case in ipairs {
    { "a buffer of 64 KiB", "local x = ctx:buffer('uchar', 65536)", 4096 },
    { "a buffer of an odd size", "local x = ctx:buffer('uchar', ('x'):rep(1000003))", 4096 },
    { "a buffer that has grown", "local x = ctx:buffer('uchar', 1) x:resize(100000)", 4096 },
    { "a shared host array",
      "local x = ctx:buffer('uchar', ctx:host('uchar', 70000), { share = true })", 8192 },
    { "a larger block from the pool",
      "ctx:buffer('uchar', 120000):release() local x = ctx:buffer('uchar', 100000)", 20000 + 4096 },
    { "a buffer in the pages of a freed one",
      "ctx:buffer('uchar', 1 << 20):release() ctx:trim() local x = ctx:buffer('uchar', 100000)", 4096 },
  } do
    it("follows " .. case[1], function()
      support.require_linux "Wine has no destructor callbacks, which guarded buffers need"
      require_guard_pages()
      local result = support.run_script(PRELUDE .. case[2] .. ([[

        clear_end(x, 0)
        io.stdout:write("in bounds"):flush()
        clear_end(x, %d)
        io.stdout:write(", overrun"):flush()
      ]]):format(case[3]))
      assert.equal("in bounds", result.stdout)
      assert.mentions({ "segmentation fault", "tycho --check" }, result.stderr)
    end)
  end

  it("uses a bounded number of the process's mappings, and frees them", function()
    require_guard_pages()
    support.get_output(support.run_script [[
      local ctx, buffers = require("tycho").context(), {}
      local function count_mappings()
        local count = 0
        for _ in io.lines "/proc/self/maps" do count = count + 1 end
        return count
      end
      local initial_count = count_mappings()
      for index = 1, 10000 do buffers[index] = ctx:buffer("uchar", 65536) end
      assert(count_mappings() - initial_count < 18000)
      buffers[#buffers]:fill(7)
      assert(buffers[#buffers]:read({ offset = 65535 })[1] == 7)
      ctx:release()
      assert(count_mappings() - initial_count < 1000)
    ]])
  end)
end)
