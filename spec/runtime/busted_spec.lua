local helpers = require "tycho.busted"
local support = require "spec.support"

local ctx = support.make_context()

local function get_failure_message(...)
  local ok, failure = pcall(function(...) assert.elements(...) end, ...)
  assert.is_false(ok)
  return tostring(failure)
end

describe("assert.elements", function()
  it("compares tables, buffers, host arrays and images with each other", function()
    local data = { 1, 2, 3, 4 }
    local image = ctx:image { width = 1, height = 1, data = data }
    local forms = { data, ctx:buffer("int", data), ctx:host("float2", data), image, { { 1, 2 }, { 3, 4 } } }
    for _, expected in ipairs(forms) do
      for _, actual in ipairs(forms) do assert.elements(expected, actual) end
      assert.not_elements(expected, { 1, 2, 3, 5 })
    end
  end)

  it("rounds expected values to the stored type, and treats NaN as equal to NaN", function()
    local data = { 0.1, 0 / 0, math.huge, 1e-42, -1e300 }
    assert.elements(data, ctx:buffer("float", data))
    assert.elements({ 0.1, 2049, 1e-7 }, ctx:buffer("half", { 0.1, 2049, 1e-7 }))
    assert.not_elements({ 0.1 }, { (string.unpack("f", string.pack("f", 0.1))) })
    assert.not_elements({ math.maxinteger }, { math.maxinteger - 1 })
  end)

  for _, case in ipairs {
    { { absolute = 0.5 }, 10, 10.5, 10.6 },
    { { relative = 0.01 }, -200, -202, -202.1 },
    { { ulp = 2 }, 1, 1 + 2 ^ -22, 1 + 3 * 2 ^ -23 },
    { { ulp = 1, type = "double" }, 1, 1 + 2 ^ -52, 1 + 2 ^ -51 },
    { { absolute = 1, relative = 0.5 }, 0, 1, 0 / 0 },
    { { relative = 1 }, math.huge, math.huge, 1 },
  } do
    it(("accepts %s for %s within its tolerance, but not %s"):format(case[3], case[2], case[4]), function()
      assert.elements({ case[2] }, { case[3] }, case[1])
      assert.not_elements({ case[2] }, { case[4] }, case[1])
    end)
  end

  it("shows the count and the first elements that differ", function()
    local text = get_failure_message(support.make_list(100, function(i) return i > 70 and i or 0 end),
      ctx:buffer("int", 100))
    assert.mentions({ "30 of 100", "[71]: expected 71, got 0", "[78]" }, text)
    assert.not_mentions("[79]", text)
    assert.mentions("[1].vel[2]: expected 2, got 3",
      get_failure_message({ { vel = { 1, 2 } } }, { { vel = { 1, 3 } } }))
    assert.mentions({ "2 elements, got 1", "note" }, get_failure_message({ 1, 2 }, { 1 }, "note"))
    local pixels = support.make_list(16, function(i) return i == 14 and 1 or 0 end)
    assert.mentions("pixel (1, 1)", get_failure_message(pixels, ctx:image { width = 2, height = 2 }))
  end)

  it("takes a number, such as a reduction's result, as one element", function()
    local a = ctx:buffer("int", { 1, 2, 3 })
    assert.elements(6, a:sum())
    assert.elements(2.01, a:mean(), { absolute = 0.1 })
    assert.mentions("expected 7, got 6", get_failure_message(7, a:sum()))
    assert.mentions("1 elements, got 3", get_failure_message(1, a))
  end)

  it("takes booleans for the 0 and 1 of a bool array", function()
    local mask = ctx:buffer("bool", { true, false })
    assert.elements({ true, false }, mask)
    assert.not_elements({ true, true }, mask)
  end)

  it("rejects a misspelt tolerance, which would otherwise be ignored", function()
    assert.mentions({ "abs", "absolute" }, get_failure_message({}, {}, { abs = 1 }))
  end)
end)

describe("each_device", function()
  local contexts = {}
  helpers.each_device(function(context)
    it("gives the block a context", function()
      contexts[#contexts + 1] = context
      assert.same({ 7 }, context:buffer("int", { 7 }):read())
    end)
  end)

  it("releases each context afterwards", function()
    for _, context in ipairs(contexts) do assert.is_true(context.released) end
  end)
end)

describe("the leak check", function()
  it("fails exactly the specs that leave an object alive, in a user's project", function()
    local directory = support.make_directory { ["spec/user_spec.lua"] = [[
      local helpers = require "tycho.busted"
      helpers.check_leaks()
      local ctx, kept, fixture = require("tycho").context()
      before_each(function() fixture = ctx:buffer("int", 1) end)
      it("drops", function() ctx:buffer("int", 1) end)
      it("cleans up", function() local b = ctx:buffer("int", 1); finally(function() b:read() end) end)
      it("keeps", function() kept = helpers.keep(function() return ctx:buffer("int", 1) end) end)
      it("leaks", function() kept = { kept, fixture, ctx:buffer("int", 1) } end)
    ]] }
    local result = support.run_script([[
      arg[1], arg[2] = "-o", "TAP"
      require "busted.runner" { standalone = false }
    ]], { stock = true, cwd = directory })
    assert.mentions({ "\nok 2", "\nok 3", "not ok 4 - leaks", "leaves 1 Tycho object" }, result.stdout)
    assert.matches("^ok 1", result.stdout)
  end)
end)
