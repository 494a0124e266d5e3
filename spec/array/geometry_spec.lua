local cl = require "tycho"
local fixtures = require "spec.array.fixtures"
local support = require "spec.support"

local m, list = cl.math, support.make_list

local COUNT = 21
local A = list(COUNT, function(i) return { i - 1, (i - 1) % 3, 2 - 2 * i } end)
local B = list(COUNT, function(i) return { 2, -i, i % 4 } end)

local function dot(a, b) return a[1] * b[1] + a[2] * b[2] + a[3] * b[3] end

fixtures.describe_each_tuning(function(ctx)
  it("normalizes cross products in place, and leaves a zero vector", function()
    local a = ctx:buffer("float3", A)
    assert.elements(list(COUNT, function(i)
      local p, q = A[i], B[i]
      local product = { p[2] * q[3] - p[3] * q[2], p[3] * q[1] - p[1] * q[3], p[1] * q[2] - p[2] * q[1] }
      return list(3, function(k) return i == 1 and 0 or product[k] / math.sqrt(dot(product, product)) end)
    end), a:assign(m.normalize(m.cross(a, ctx:buffer("float3", B)))), { absolute = 1e-6 })
  end)
end)

describe("the geometric functions", function()
  local ctx = support.make_context()

  it("measure vectors, in one kernel and without reading their padding", function()
    local a, b = ctx:buffer("float3", A), ctx:buffer("float3", B)
    a:cast "float4":assign(0 / 0, { field = "w" })
    local expression = m.dot(a, b) + m.length(2 * a) + 3 * m.distance(a, b)
    assert.equal(1, #cl.profile(function() expression:eval() end).rows)
    assert.elements(list(COUNT, function(i)
      local p, q = A[i], B[i]
      return dot(p, q) + 2 * math.sqrt(dot(p, p)) + 3 * math.sqrt(dot(p, p) - 2 * dot(p, q) + dot(q, q))
    end), expression, { absolute = 1e-4 })
  end)

  it("keep integers in products, broadcast, and give a fourth component of 0", function()
    local axes = ctx:buffer("int4", { { 1, 0, 0, 9 }, { 0, 1, 0, 9 } })
    local z = ctx:buffer("int4", { { 0, 0, 1, 9 } })
    assert.same({ { 0, -1, 0, 0 }, { 1, 0, 0, 0 } }, m.cross(axes, z):read())
    assert.equal("int", m.dot(axes, z).type)
  end)

  it("measure unsigned vectors without wrapping around", function()
    assert.same({ 500000 },
      m.distance(ctx:buffer("uint2", 1), ctx:buffer("uint2", { 300000, 400000 })):read())
  end)

  support.it_rejects {
    { "scalars", { "vectors", "float" }, function() return m.length(ctx:buffer("float", 3)) end },
    { "a table", { "array", "table" }, function() return m.normalize { 1, 2 } end },
    { "different widths", { "float2", "float3" },
      function() return m.dot(ctx:buffer("float2", 1), ctx:buffer("float3", 1)) end },
    { "a cross product in the plane", { "3 or 4", "float2" },
      function() return m.cross(ctx:buffer("float2", 1), ctx:buffer("float2", 1)) end },
  }
end)
