local support = require "spec.support"

describe("a split launch whose second enqueue fails for lack of memory", function()
  it("runs each work-item once", function()
    assert.equal("1 1 2 2", support.get_output(support.run_script([[
      local shim = require "spec.shim"
      local ctx = require("tycho").context()
      local increment = ctx:program "kernel void k(global int *x) { x[get_global_id(0)]++; }":kernel "k"
      local x, extremes = ctx:buffer("int", 10007), {}
      for _, has_event in ipairs { false, true } do
        local before = shim.get_counts().clEnqueueNDRangeKernel or 0
        shim.configure_mock "fail_launch=2"
        increment:run({ #x, event = has_event }, x)
        assert(shim.get_counts().clEnqueueNDRangeKernel - before >= 3, "the launch was not split")
        local values = x:read()
        table.sort(values)
        extremes[#extremes + 1] = values[1] .. " " .. values[#values]
      end
      io.write(table.concat(extremes, " "))
    ]], { shim = true })))
  end)
end)
