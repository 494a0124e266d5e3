local fixtures = require "spec.array.fixtures"
local support = require "spec.support"

local list, NAN, INF = support.make_list, 0 / 0, math.huge
local PRECISIONS = { float = 24, double = 53 }

-- The terms are multiples of 2^-40 or coarser, so the sums of `units` are exact in Lua's integers.
local function check_accuracy(results, units, precision, exclusive)
  local exact = 0
  for i, unit_count in ipairs(units) do
    if not exclusive then exact = exact + unit_count end
    local ulp = 2 ^ (math.floor(math.log(math.abs(exact), 2)) + 1 - precision)
    local difference = math.abs(math.tointeger(results[i] * 2 ^ 40) - exact)
    if difference > ulp then error(("element %d is off by %g ulp"):format(i, difference / ulp)) end
    if exclusive then exact = exact + unit_count end
  end
end

fixtures.describe_each_tuning(function(ctx)
  for type, precision in pairs(PRECISIONS) do
    local function check_support()
      if type == "double" then support.require_extension(ctx, "cl_khr_fp64") end
    end

    it("scans " .. type .. "s to within an ulp, with one sign or both, and repeats bit for bit", function()
      check_support()
      local max_significand = (1 << math.min(precision, 40)) - 1
      support.check_property(2, function(round)
        for _, count in ipairs(fixtures.LENGTHS) do
          local units = list(count, function()
            local significand = math.random(round == 1 and 0 or -max_significand, max_significand)
            return significand << math.random(0, type == "float" and 10 or 7)
          end)
          local view, assert_padding_intact = fixtures.make_unaligned_view(ctx, type, list(count, function(i)
            return units[i] * 2 ^ -40
          end))
          local sums = view:scan()
          check_accuracy(sums:read(), units, precision, false)
          check_accuracy(view:scan { exclusive = true }:read(), units, precision, true)
          assert.is_true(sums:read_bytes() == view:scan { into = view }:read_bytes())
          assert_padding_intact()
        end
      end)
    end)

    it("keeps small " .. type .. "s across a large term that cancels", function()
      check_support()
      local terms = list(9001, function(i) return i == 2 and 2 ^ 80 or i == 8999 and -2 ^ 80 or 1 end)
      assert.same({ 8997, 8998, 8999 }, ctx:buffer(type, terms):scan():read { offset = 8998 })
    end)

    it("has infinities and NaN among " .. type .. " sums from their index on, and +0 for -0", function()
      check_support()
      for _, special in ipairs { { INF, 1 }, { -INF, -INF }, { INF, -INF }, { NAN, 1 } } do
        local terms, sum = list(9001, function(i) return i % 3 end), 0
        terms[702], terms[5003] = table.unpack(special)
        assert.elements(list(#terms, function(i)
          sum = sum + terms[i]
          return sum
        end), ctx:buffer(type, terms):scan())
      end
      assert.equal(INF, 1 / ctx:buffer(type, { -0.0, -0.0 }):scan():read()[2])
    end)
  end

  it("overflows to infinity, not NaN", function()
    local sums = ctx:buffer("float", list(5000, function() return 2 ^ 117 end)):scan()
    assert.elements(list(5000, function(i) return i < 2048 and i * 2 ^ 117 or INF end), sums)
  end)
end)

describe("a scan of 2^20 floats of 0.1", function()
  local ctx = support.make_context()

  it("gives each exact sum, rounded once", function()
    local terms, tenth = ctx:buffer("float", 1 << 20), fixtures.round_to_float(0.1)
    terms:fill(0.1)
    assert.elements(list(#terms, function(i) return fixtures.round_to_float(i * tenth) end), terms:scan())
  end)
end)
