local support = require "spec.support"

local KERNELS_PER_PROCESS = 100

describe("the bounds check, on generated kernels", function()
  it("rejects only launches in which Oclgrind sees that work-item overrun, and most of those", function()
    support.require_oclgrind()
    local first_seed = math.tointeger(tonumber(os.getenv "SEED")) or 1
    local rounds = math.tointeger(tonumber(os.getenv "ROUNDS")) or 25
    local counts = { valid = 0, rejected = 0, missed = 0 }
    for seed = first_seed, first_seed + rounds - 1, KERNELS_PER_PROCESS do
      local result = support.run_command({
        "oclgrind", "--max-errors", 1000000000, support.executable, "spec/program/bounds/run_generated.lua",
        seed, math.min(KERNELS_PER_PROCESS, first_seed + rounds - seed),
      }, { env = { TYCHO_DEVICE = false, TYCHO_CACHE = "off" }, timeout = 600 })
      assert.equal(0, result.status, result.stderr:sub(-2000))
      local overruns, is_invalid = {}, false
      for line in result.stderr:gmatch "[^\n]+" do
        local label, kernel_seed, outcome = line:match "^(%l+) (%d+) (.*)"
        if label == "launch" or label == "boundary" then
          if outcome ~= "accepted" then
            local ids = (outcome:match "in work%-item %((.*)%)" or ""):gsub(" ", "")
            assert(overruns[ids .. (ids:find "," and ",0" or ",0,0")],
              ("with SEED=%s, Oclgrind does not confirm: %s"):format(kernel_seed, outcome))
          end
          local class = outcome ~= "accepted" and "rejected" or next(overruns) and "missed" or "valid"
          counts[class], overruns = counts[class] + (label == "launch" and 1 or 0), {}
        elseif line:find "^%S" then
          is_invalid = line:find "^Invalid %a+ of size %d+ at global" ~= nil
        elseif is_invalid and line:find "Entity: Global" then
          overruns[line:match "Global%((.-)%)"] = true
        end
      end
    end
    local rejected_fraction = counts.rejected / (counts.rejected + counts.missed)
    if os.getenv "ROUNDS" then
      print(("%d valid launches accepted; %d of %d overruns rejected (%.1f%%)"):format(counts.valid,
        counts.rejected, counts.rejected + counts.missed, 100 * rejected_fraction))
    end
    assert.is_true(counts.valid > 0 and rejected_fraction > 0.7,
      ("only %.0f%% of overruns were rejected"):format(100 * rejected_fraction))
  end)
end)
