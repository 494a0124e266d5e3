local support = require "spec.support"

local ROUND_COUNT = os.getenv "ROUNDS" or "3"

describe("under Oclgrind's race checker", function()
  for _, kind in ipairs { "cpu", "gpu" } do
    for _, script in ipairs { { "every_kernel.lua", kind }, { "every_operation.lua", kind, ROUND_COUNT } } do
      it(("the %s variant of each kernel in %s is correct, and causes no report"):format(kind, script[1]),
        function()
        support.require_oclgrind()
        local result = support.run_command({
          "oclgrind", "--data-races", "--uniform-writes",
          support.executable, "spec/array/" .. script[1], table.unpack(script, 2),
        }, { env = { TYCHO_DEVICE = false, TYCHO_CACHE = "off" }, timeout = 300 * tonumber(ROUND_COUNT) })
        assert.mentions("Oclgrind", support.get_output(result))
        assert.equal("", result.stderr)
      end)
    end
  end
end)
