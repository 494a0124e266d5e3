local support = require "spec.support"

local ctx = support.make_context()

describe("a recording that reads a host array", function()
  for name, read_second in pairs {
    ["an index"] = function(host) return host[2] end,
    read = function(host) return host:read({ offset = 1, count = 1 })[1] end,
    read_bytes = function(host) return (string.unpack("i4", host:read_bytes { offset = 1, count = 1 })) end,
  } do
    it("raises while an element differs from the value that " .. name .. " returned", function()
      local buffer, host = ctx:buffer("int", 1), ctx:host("int", { 1, 2, 3 })
      local task <close> = ctx:record(function() buffer:fill(read_second(host)) end)
      host[2] = 5
      assert.raises({ "elements 2 to 2", "changed" }, task.run, task)
      host:write { 7, 2, 9 }
      task:run()
      assert.same({ 2 }, buffer:read())
    end)
  end

  it("raises if an earlier replay has changed the element", function()
    local buffer, host = ctx:buffer("int", 1), ctx:host("int", { 1 })
    local task <close> = ctx:record(function()
      buffer:fill(host[1] + 1)
      buffer:read_async { into = host }
    end)
    assert.raises("changed", function() task:times(2):run() end)
    assert.equal(2, host[1])
  end)

  it("still runs after the array is released", function()
    local buffer, host = ctx:buffer("int", 1), ctx:host("int", { 4 })
    local task <close> = ctx:record(function() buffer:fill(host[1]) end)
    host:release()
    task:run()
    assert.same({ 4 }, buffer:read())
  end)
end)
