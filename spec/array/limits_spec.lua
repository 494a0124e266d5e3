-- Array operations on devices with small limits. Each run is a process of its own, with its own driver.
local support = require "spec.support"

local PRELUDE = [[
  local cl, assert = require "tycho", require "luassert"
  require "spec.support.raises"
  local ctx <close> = cl.context()
]]

-- A real driver takes seconds to compile each kernel, so by default the mock runs on top of Oclgrind, which
-- interprets them. `make stress` sets ROUNDS, and the mock then runs on top of the default device.
local function run_with_mock(settings, source)
  if os.getenv "ROUNDS" or support.is_sanitized then
    return support.get_output(support.run_script(PRELUDE .. source,
      { shim = true, env = { TYCHO_MOCK = settings }, timeout = 900 }))
  end
  support.require_oclgrind()
  local directory = support.make_directory { ["script.lua"] = PRELUDE .. source }
  return support.get_output(support.run_command({
    "oclgrind", "sh", "-c", 'LD_PRELOAD="$0 $LD_PRELOAD" exec "$@"',
    support.build_directory .. "/spec/shim.so", support.executable, directory .. "/script.lua",
  }, { env = { TYCHO_MOCK = settings, TYCHO_DEVICE = false, TYCHO_CACHE = "off" } }))
end

local SORT_AND_SCAN = [[
  local count = 3001
  require "spec.array.small_tuning".apply(ctx, "gpu") -- pocl is slow to compile the full-sized kernels.
  local keys = (ctx:range("uint", count) * 7919 % count):eval()
  local sums = keys:scan { into = ctx:buffer("uint", count) }
  assert.same({ count * (count - 1) // 2 }, sums:read { offset = count - 1 })
  assert.is_true(keys:sort():read_bytes() == ctx:range("uint", count):read_bytes())
]]

describe("array kernels", function()
  it("take a smaller group if the built kernel allows no more", function()
    run_with_mock("gpu,kernel_group_size=16", SORT_AND_SCAN .. [[
      local group_size = require "tycho.core".array.get_group_size(ctx, nil, { "sort", "uint", false, 4 })
      assert.equal(16, group_size)
    ]])
  end)

  it("take a smaller group if the built kernel needs too much local memory", function()
    support.require_oclgrind()
    local source = PRELUDE .. [[
      local keys = ctx:buffer("uint", { 3, 1, 2 })
      require "spec.array.small_tuning".use_class(ctx, "gpu")
      assert.same({ 1, 2, 3 }, keys:sort():read())
    ]]
    local directory = support.make_directory { ["sort.lua"] = source }
    local result = support.run_command(
      { "oclgrind", "--local-mem-size", "16384", support.executable, directory .. "/sort.lua" },
      { env = { TYCHO_DEVICE = false, TYCHO_CACHE = "off" } })
    assert.same({ 0, "" }, { result.status, result.stderr })
  end)

  it("pass no null buffer to the driver", function()
    run_with_mock("clvk", [[
      local a, empty = ctx:buffer("int", { 2, 0, 1 }), ctx:buffer("int", 0)
      assert.same({ 3, 0, 5 }, { a:sum(), empty:sum(), empty:reduce("a + b", 5) })
      assert.same({ 2, 2, 3 }, a:scan():read())
      assert.same({ 1, 2, 0 }, a:gather(a, { check = false }):read())
      assert.same({ 0, 0, 0 }, empty:gather(a, { check = false }):read())
      assert.same({}, (empty + 1):read())
      assert.same({ 0x6627e8d5 }, ctx:random("uint", 1, { seed = 0 }):read())
      assert.same({ 0, 1, 2 }, a:sort():read())
    ]])
  end)

  it("take no more parameters than the embedded profile allows", function()
    run_with_mock("parameter_bytes=256", [[
      local total = ctx:buffer("int", { 0, 0 })
      for i = 1, 16 do total = total + ctx:buffer("int", { i, 1 }) end
      assert.same({ 1, 1 }, total:histogram(2, 16, 136):read())
    ]])
  end)

  it("reject a device without 64-bit integers", function()
    run_with_mock("no_long", [[
      local a = ctx:buffer("int", 4)
      assert.raises({ "64-bit integers", "cles_khr_int64" }, function() return (a + 1):read() end)
    ]])
  end)
end)

describe("on a driver that ends long loops", function()
  local ctx = require "spec.array.fixtures".make_context("gpu", { max_loop_iterations = 65535 })

  it("an expression whose remainders could reach the limit is refused", function()
    local a = ctx:buffer("float", { 5, 7 })
    local x = a % 4
    assert.same({ 1, 3 }, x:read())
    for _ = 1, 30 do x = x % a end
    assert.raises({ "65535 iterations", "eval()" }, x.read, x)
  end)
end)
