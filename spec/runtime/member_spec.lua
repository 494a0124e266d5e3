local cl = require "tycho"
local support = require "spec.support"

describe("an unknown method", function()
  local ctx = support.make_context()
  local a = ctx:buffer("float", 4)

  local function assert_suggestion(suggestion, object, name)
    assert.raises({ "'" .. name .. "'", suggestion }, function() return object[name](object) end)
  end

  it("gets an error with the script's line, the object and the nearest method", function()
    local message = assert.raises("no method or field 'cumsum'; did you mean 'scan'?",
      function() local _ = a:cumsum() end)
    assert.matches("member_spec.lua:%d+: buffer: ", message)
    assert.equal("CL_INVALID_VALUE", cl.error_info(message).code)
  end)

  it("is matched with NumPy's and PyOpenCL's names", function()
    assert_suggestion("'to'", a + 1, "astype")
    assert_suggestion("'read'", a, "get")
    assert_suggestion("'range'", ctx, "arange")
    assert_suggestion("'platforms'", cl, "get_platforms")
    assert_suggestion("'context'", cl, "Context")
    assert_suggestion("'clamp'", cl.math, "clip")
  end)

  it("is matched by spelling on each kind of object", function()
    local program = ctx:program "typedef struct { int a; } Pair; kernel void noop(global Pair *p) {}"
    local profile <close> = cl.profile()
    assert_suggestion("'argmax'", a, "argmxa")
    assert_suggestion("'max_compute_units'", ctx.device, "compute_units")
    assert_suggestion("'finish'", ctx.queue, "finsh")
    assert_suggestion("'read_bytes'", ctx:host("int", 1), "readBytes")
    assert_suggestion("'set_args'", program:kernel "noop", "setargs")
    assert_suggestion("'size'", program:type "Pair", "sizeof")
    assert_suggestion("'times'", cl.task(print), "time")
    assert_suggestion("'set'", cl.param(1), "sett")
    assert_suggestion("'save_trace'", profile, "trace")
    assert_suggestion("'each_device'", require "tycho.busted", "each_devices")
  end)

  it("of an array points to cl.math, # or eval", function()
    assert_suggestion("cl.math.sqrt(array)", a, "sqrt")
    assert_suggestion("cl.math.clamp(array)", a + 1, "clip")
    assert_suggestion("#array", a, "length")
    assert_suggestion("eval()", a + 1, "fill")
  end)

  it("is nil if its name starts with an underscore, as other libraries probe for those", function()
    assert.is_nil(a.__tojson)
    assert.is_nil(cl._NAME)
  end)
end)
