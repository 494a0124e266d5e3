local support = require "spec.support"

describe("private modules", function()
  for _, stock in ipairs { false, true } do
    it("are not found by `require` in " .. (stock and "a stock interpreter" or "the executable"), function()
      assert.equal("false\tfalse\tfalse\n", support.get_output(support.run_script([[
        local cl = require "tycho"
        cl.error_info "loads a private module"
        local function is_found(name) return (pcall(require, name)) end
        print(is_found "tycho.core", is_found "tycho.error_info", is_found "tycho.cli.main")
      ]], { stock = stock })))
    end)
  end

  it("are not returned by the loader of a public module", function()
    assert.equal(require "tycho.busted", package.preload["tycho.busted"] "tycho.core")
  end)
end)
