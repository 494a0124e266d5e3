local support = require "spec.support"

describe("the message after a crash", function()
  for signal, cause in pairs { ABRT = "aborted", SEGV = "segmentation fault" } do
    it("names POCL_CACHE_DIR after SIG" .. signal, function()
      local script = ("require('tycho').context() os.execute 'kill -%s $PPID; sleep 1'"):format(signal)
      local result =
        support.run_command({ "sh", "-c", 'ulimit -c 0; exec "$0" main.lua', support.executable },
        { cwd = support.make_directory { ["main.lua"] = script } })
      assert.is_not.equal(0, result.status)
      assert.mentions({ cause, "POCL_CACHE_DIR" }, result.stderr)
    end)
  end
end)
