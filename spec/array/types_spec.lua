local cl = require "tycho"
local support = require "spec.support"

describe("an expression's type", function()
  local ctx = support.make_context()
  local function of(type) return ctx:buffer(type, 4) end

  it("is the narrowest of at least 32 bits that holds both operands", function()
    for _, case in ipairs {
      { "uchar", "uchar", "int" }, { "short", "int", "int" }, { "ushort", "uint", "uint" },
      { "int", "uint", "long" }, { "char", "uint", "long" }, { "uint", "ulong", "ulong" },
      { "uint", "long", "long" }, { "long", "float", "float" }, { "half", "half", "float" },
      { "int4", "float", "float4" },
    } do
      assert.equal(case[3], (of(case[1]) + of(case[2])).type)
      assert.equal(case[3], (of(case[2]) * of(case[1])).type)
    end
  end)

  it("is the array's when the other operand is a number, unless a float meets integers", function()
    assert.equal("uint", (of "uint" + 1).type)
    assert.equal("float", (0.1 * of "float").type)
    assert.equal("float", (of "int" * 2.0).type)
    assert.equal("int", cl.math.where(of "float", 1, 0).type)
    assert.equal("float", cl.math.where(of "int", 1, 0.5).type)
  end)

  it("is real after / and ^, and double for 64-bit integers", function()
    assert.equal("float", (of "int" / 2).type)
    assert.equal("float", (2 ^ of "uchar").type)
    support.require_extension(ctx, "cl_khr_fp64")
    assert.equal("double", (of "long" / 2).type)
    assert.equal("double", (of "float" + of "double").type)
  end)

  it("stays narrow in an integer function, which saturates or counts bits there", function()
    assert.equal("uchar", cl.math.add_sat(of "uchar", 1).type)
    assert.equal("int", cl.math.add_sat(of "uchar", of "short").type)
  end)

  it("is bool for a comparison, and the left operand's for a shift", function()
    assert.equal("bool", of "float":gt(0).type)
    assert.equal("uint", (of "uint" << of "int").type)
  end)
end)

describe("an array operation rejects", function()
  local ctx = support.make_context()
  local floats, ints = ctx:buffer("float", 4), ctx:buffer("int", 4)

  it("lengths that differ, and gives both", function()
    local longer = ctx:buffer("float", 5)
    assert.raises({ "shape", "{ 4 }", "{ 5 }" }, function() return floats + longer end)
    assert.raises({ "shape", "{ 4 }", "{ 5 }" }, function() return floats:assign(longer * 2) end)
    assert.raises({ "length", "4", "5" }, function() return floats:dot(longer) end)
    assert.raises({ "length", "4", "5" }, function() return floats:filter(longer:gt(0)) end)
    assert.raises({ "length", "4", "5" }, function() return floats:sort { values = longer } end)
    assert.raises({ "length", "4", "5" }, function() return floats:scan { into = longer } end)
  end)

  it("Lua's own comparisons, and says what to write", function()
    assert.raises({ ":lt" }, function() return floats < 1 end)
    assert.raises({ ":le" }, function() return floats + 1 <= floats end)
    assert.raises({ "boolean", ":eq" }, cl.math.where, floats == 0, 1, 2)
    assert.raises({ "boolean", ":eq" }, floats.filter, floats, floats == 0)
  end)

  it("types that an operation has no meaning for", function()
    assert.raises({ "integer", "float" }, function() return floats & 1 end)
    assert.raises({ "integer", "float" }, function() return ints << 1.5 end)
    assert.raises({ "integer", "float" }, function() return ints:gather(floats) end)
    assert.raises({ "ulong", "int" }, function() return ctx:buffer("ulong", 4) + ints end)
    assert.raises({ "float2", "float4" },
      function() return ctx:buffer("float2", 4) + ctx:buffer("float4", 4) end)
    assert.raises({ "short2", "field" }, function() return ctx:buffer("short2", 4):sort() end)
    assert.raises({ "flaot" }, function() return ints:to "flaot" end)
    assert.raises({ "string" }, function() return floats * "2" end)
    assert.raises({ "nil" }, function() return floats + nil end)
    assert.raises({ "array" }, cl.math.sqrt, 2)
    assert.raises({ "2 arguments" }, cl.math.atan2, floats)
  end)

  it("a number that the array's type cannot hold", function()
    assert.raises({ "-1", "uint" }, function() return ctx:buffer("uint", 4) + -1 end)
    assert.raises({ "int", ":to" }, function() return ints + (1 << 40) end)
  end)

  it("to drop fractions silently", function()
    assert.raises({ "float", "int", ":to" }, function() ints:assign(ints / 2) end)
  end)

  it("an unknown option or field, and lists the valid ones", function()
    assert.raises({ "decending", "descending" }, floats.sort, floats, { decending = true })
    assert.raises({ "exclusiv", "queue" }, floats.scan, floats, { exclusiv = true })
    assert.raises({ "boolean" }, floats.scan, floats, { exclusive = "no" })
    assert.raises({ "table" }, floats.sum, floats, 3)
    assert.raises({ "'q'", "float2" }, function() return ctx:buffer("float2", 4):field "q" end)
  end)

  it("arrays of another context, and released ones", function()
    local other <close> = cl.context()
    local foreign = other:buffer("float", 4)
    assert.raises("context", function() return floats + foreign end)
    assert.raises("context", function() return floats:assign(foreign) end)
    assert.raises("context", function() return floats:sort { values = foreign } end)
    local orphan, released = foreign + 1, floats + 1
    other:release()
    released:release()
    assert.raises("released", function() return orphan:read() end)
    assert.raises("released", function() return released * 2 end)
    assert.raises("released", function() return foreign:sum() end)
  end)

  it("a method called with a dot, and names the method", function()
    assert.equal("buffer:sum", cl.error_info(assert.raises("array", floats.sum)).operation)
    assert.matches("types_spec.lua:%d+:",
      select(2, pcall(function() local _ = floats:histogram(0, 0, 1) end)))
  end)
end)
