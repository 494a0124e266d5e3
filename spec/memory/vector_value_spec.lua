local support = require "spec.support"

local ctx = support.make_context()

-- Returns a userdata whose fields and elements are those of `contents`. Like many bindings, it raises an
-- error for any other key.
local function make_userdata(contents, has_length)
  local userdata = io.tmpfile()
  userdata:close()
  return debug.setmetatable(userdata, {
    __index = function(_, key) return contents[key] or error("no member " .. key) end,
    __len = has_length and function() return #contents end or nil,
  })
end

local FORMS = {
  ["a table with x, y and z"] = function(x, y, z) return { z = z, x = x, y = y } end,
  ["an object with further fields"] = function(x, y, z)
    return setmetatable({ x = x, y = y, class = "vector" }, { __index = { z = z } })
  end,
  ["a userdata with x, y and z"] = function(x, y, z) return make_userdata { x = x, y = y, z = z } end,
  ["a userdata with a length"] = function(...) return make_userdata({ ... }, true) end,
  ["a userdata with elements"] = function(...) return make_userdata { ... } end,
}

describe("a vector", function()
  local program = ctx:program [[
    typedef struct { float3 position; } Body;
    kernel void store(global float3 *out, float3 value) { *out = value; }]]

  for description, make in pairs(FORMS) do
    it("converts from " .. description, function()
      local buffer = ctx:buffer("float3", { make(1, 2, 3), make(4, 5, 6) })
      assert.same({ { 1, 2, 3 }, { 4, 5, 6 } }, buffer:read())
      buffer:fill(make(7, 8, 9))
      buffer:append(make(3, 2, 1))
      program:kernel "store":run(1, buffer, make(0.5, -1, 0))
      assert.same({ { 0.5, -1, 0 }, { 7, 8, 9 }, { 3, 2, 1 } }, buffer:read())
      local bodies = ctx:host(program:type "Body", { { position = make(1, 2, 3) } })
      assert.same({ position = { 1, 2, 3 } }, bodies[1])
      assert.same({ { 1, 2, 3 } }, ctx:array("float3", { make(1, 2, 3) }):read())
    end)
  end

  local function convert(value) return function() ctx:host("int3", { value }) end end
  support.it_rejects {
    { "a missing component", "without 'y'", convert { x = 1, z = 3 } },
    { "a surplus component", { "'xyz'", "'w'" }, convert { x = 1, y = 2, z = 3, w = 4 } },
    { "a component of another type", ".y is int", convert { x = 1, y = 0.5, z = 3 } },
    { "a longer userdata", "object with 4", convert(make_userdata { x = 1, y = 2, z = 3, w = 4 }) },
    { "a shorter userdata", "object with 2", convert(make_userdata({ 1, 2 }, true)) },
    { "a userdata without components", "is int3, got a userdata", convert(io.stdout) },
  }
end)
