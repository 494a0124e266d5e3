local source = require "spec.source.support"

local MAIN = '#include "a.h"\n#include "a.h"\n'

describe('_Pragma("once")', function()
  it("on a line of its own includes its file once", function()
    for _, line in ipairs { '_Pragma("once")', '  _Pragma ( "once" ) // guard' } do
      local text = source.inline({ ["main.cl"] = MAIN, ["a.h"] = line .. "\nint marker;\n" }).text
      assert.equal(1, select(2, text:gsub("int marker", "")))
    end
  end)

  it("in a macro makes a repeated include an error", function()
    local header = '#define ONCE \\\n_Pragma("once")\nONCE\nint marker;\n'
    assert.mentions({ "int marker" }, source.inline({ ["main.cl"] = '#include "a.h"',
      ["a.h"] = header }).text)
    local ok, message = pcall(source.inline, { ["main.cl"] = MAIN, ["a.h"] = header })
    assert.is_false(ok)
    assert.matches("^main.cl:2: .*write #pragma once", message)
  end)
end)
