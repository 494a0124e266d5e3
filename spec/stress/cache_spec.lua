local lfs = require "lfs"
local support = require "spec.support"

local WORKER = [[
  if arg[1] % 3 == 0 then require("spec.shim").kill_during_write() end
  local ctx = require("tycho").context()
  for _, n in ipairs { 1, 2, 1, 2, 1 } do
    local out, source = ctx:buffer("int", 1), "kernel void set(global int *out) { *out = N; }"
    ctx:program(source, { define = { N = n } }):kernel("set"):run(1, out)
    assert(out:read()[1] == n)
  end
]]

describe("the cache", function()
  it("serves eight processes concurrently, while some are killed in the middle of a write", function()
    local worker, killed_count = support.write_file(support.make_directory() .. "/worker.lua", WORKER), 0
    local launcher = [[for i in 3 6 1 2 4 5 7 8; do ("$0" "$1" $i; echo $i $?) & done; wait; "$0" "$1" 1]]
    for _ = 1, math.max(tonumber(os.getenv "ROUNDS" or 0) // 10, 1) do
      local directory = support.make_directory()
      local result = support.run_script("os.exit(os.execute(...))", {
        shim = true,
        args = { ("sh -c %s %s %s"):format(support.quote_word(launcher),
          support.quote_word(support.executable), worker) },
        env = { TYCHO_CACHE = directory },
      })
      for number, status in support.get_output(result):gmatch "(%d) (%d+)" do
        assert(status == "0" or number % 3 == 0 and status == "153", result.stdout .. result.stderr)
        killed_count = killed_count + (status == "153" and 1 or 0)
      end
      for name in lfs.dir(directory) do
        local is_partial = lfs.attributes(directory .. "/" .. name, "size") == 100
        assert.is_false(is_partial and name ~= "." and name ~= "..", name)
      end
    end
    assert.is_true(killed_count > 0, "no process was killed")
  end)
end)
