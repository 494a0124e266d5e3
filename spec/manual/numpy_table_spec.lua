local cl = require "tycho"
local support = require "spec.support"

-- The functions of the Python array API standard, version 2024.12, without its optional extensions.
local STANDARD_NAMES = [[
  __array_namespace_info__ abs acos acosh add all any arange argmax argmin argsort asarray asin asinh astype
  atan atan2 atanh bitwise_and bitwise_invert bitwise_left_shift bitwise_or bitwise_right_shift bitwise_xor
  broadcast_arrays broadcast_to can_cast ceil clip concat conj copysign cos cosh count_nonzero
  cumulative_prod cumulative_sum diff divide empty empty_like equal exp expand_dims expm1 eye finfo flip floor
  floor_divide from_dlpack full full_like greater greater_equal hypot iinfo imag isdtype isfinite isinf isnan
  less less_equal linspace log log10 log1p log2 logaddexp logical_and logical_not logical_or logical_xor
  matmul matrix_transpose max maximum mean meshgrid min minimum moveaxis multiply negative nextafter nonzero
  not_equal ones ones_like permute_dims positive pow prod real reciprocal remainder repeat reshape result_type
  roll round searchsorted sign signbit sin sinh sort sqrt square squeeze stack std subtract sum take
  take_along_axis tan tanh tensordot tile tril triu trunc unique_all unique_counts unique_inverse
  unique_values unstack var vecdot where zeros zeros_like
]]

describe("the NumPy table", function()
  local ctx = support.make_context()
  local listed_names, spellings = {}, {}
  local section = support.read_file "docs/porting.md":match "\n## NumPy\n(.-)\n## "
  for names, cell in section:gmatch "\n| ([^|\n]+) | ([^\n]-) |" do
    for name in names:gmatch "`(.-)`" do listed_names[name] = true end
    for spelling in cell:gmatch "`(.-)`" do spellings[#spellings + 1] = spelling:gsub("\\|", "|") end
  end

  local function make_environment()
    local function make_matrix(type) return ctx:zeros(type, { 2, 2 }) end
    local x, i, p = make_matrix "float", make_matrix "int", make_matrix "bool"
    local v, z = ctx:zeros("float", 2), make_matrix "complex64"
    return { cl = cl, ctx = ctx, x = x, y = x, v = v, z = z, i = i, j = i, p = p, q = p }
  end

  it("lists every function of the standard", function()
    for name in STANDARD_NAMES:gmatch "%S+" do assert(listed_names[name], name .. " is missing") end
  end)

  -- Running a spelling may compile kernels, so only the long form does.
  it("has spellings that are valid Lua, and name members that exist", function()
    local environment = make_environment()
    assert(#spellings > 100)
    for _, spelling in ipairs(spellings) do
      local run = assert(load("return " .. spelling, spelling, "t", environment))
      for receiver, name in spelling:gmatch "([%a.]*)[:.]([%a_][%w_]*)" do
        local object = receiver == "cl.math" and cl.math or environment[receiver] or environment.x
        assert(object[name], spelling)
      end
      if os.getenv "ROUNDS" then assert.is_not_nil((run())) end
    end
  end)
end)
