local support = require "spec.support"

local ctx = support.make_context()

describe("kernel:bind with __index", function()
  local program

  setup(function()
    program = ctx:program "kernel void combine(global int *out, int a, int b) { out[0] = 10 * a + b; }"
  end)

  local function run_bound(own_arguments, defaults)
    local out, kernel = ctx:buffer("int", 1), program:kernel "combine"
    own_arguments.out = out
    kernel:bind(setmetatable(own_arguments, { __index = defaults })):run(1)
    return out:read()[1]
  end

  it("takes inherited arguments by name and by position", function()
    assert.equal(12, run_bound({}, { a = 1, b = 2 }))
    assert.equal(34, run_bound({}, { [2] = 3, [3] = 4 }))
    assert.equal(77, run_bound({}, function(_, key) return type(key) == "string" and 7 or nil end))
  end)

  it("prefers the table's own arguments", function()
    assert.equal(52, run_bound({ [2] = 5 }, { a = 1, b = 2 }))
    assert.equal(54, run_bound({ a = 5 }, { [2] = 3, [3] = 4 }))
  end)

  it("reports an invalid inherited argument, and an error in __index", function()
    assert.raises("'a'", run_bound, {}, { a = "text", b = 2 })
    assert.raises({ "the argument table", "no default" }, run_bound, {}, function() error "no default" end)
  end)
end)
