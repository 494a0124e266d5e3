-- Checks that the operation count is linear: ten times the input takes about ten times the operations.
local support = require "spec.support"

local ctx = support.make_context()

-- Prints, for each pattern, the growth in the library's basic blocks and in Lua's instructions.
local MEASURE_GROWTH = [[
  local module_path, patterns_path = ...
  package.loaded.tycho = assert(package.loadlib(module_path, "luaopen_tycho"))("tycho")
  local get_block_count = assert(package.loadlib(module_path, "get_block_count"))

  -- A hook set with debug.sethook does not follow new coroutines, which run the branches of tasks.
  local hook_count, create_coroutine = 0, coroutine.create
  local function count_hook() hook_count = hook_count + 1 end
  local function hook_thread(thread)
    debug.sethook(thread, count_hook, "", 10)
    return thread
  end
  function coroutine.create(fn) return hook_thread(create_coroutine(fn)) end
  hook_thread((coroutine.running()))

  local function count_operations(run_pattern, count)
    collectgarbage()
    local blocks_before, hooks_before = get_block_count(), hook_count
    assert(run_pattern(count):read()[1] == count, "wrong result")
    collectgarbage()
    return get_block_count() - blocks_before, hook_count - hooks_before
  end

  for name, run_pattern in pairs(dofile(patterns_path)) do
    count_operations(run_pattern, 10)
    local small_blocks, small_hooks = count_operations(run_pattern, 200)
    local large_blocks, large_hooks = count_operations(run_pattern, 2000)
    print(name, large_blocks / small_blocks, large_hooks / small_hooks)
  end
]]

describe("a job ten times the size", function()
  it("takes at most 16 times the basic blocks of C and the instructions of Lua", function()
    support.require_real_device(ctx)
    local output = support.get_output(support.run_script(MEASURE_GROWTH, {
      stock = true,
      args = { support.build_directory .. "/spec/counted.so",
        support.root_directory .. "/scripts/bench/scaling/patterns.lua" },
    }))
    local pattern_count, superlinear = 0, {}
    for name, c_growth, lua_growth in output:gmatch "(%S+)\t(%S+)\t(%S+)" do
      pattern_count = pattern_count + 1
      if math.max(tonumber(c_growth), tonumber(lua_growth)) > 16 then
        superlinear[name] = { c = c_growth, lua = lua_growth }
      end
    end
    assert.same({ 12, {} }, { pattern_count, superlinear })
  end)

  it("keeps a bounded number of driver kernels, which pocl releases by a linear search", function()
    support.require_real_device(ctx)
    local output = support.get_output(support.run_script([[
      local ctx, shim = require("tycho").context(), require "spec.shim"
      local add = ctx:program("kernel void add(global int *x, int n) { x[0] += n; }"):kernel "add"
      local total, event = ctx:buffer("int", 1), ctx:user_event()
      local function add_all() for i = 1, 2000 do add:run(1, total, i) end end
      local task = ctx:record(add_all)
      total:fill(0, { after = event })
      add_all()
      local kernel_count = shim.get_counts()["live kernel"]
      event:complete()
      task:run()
      print(kernel_count, total:read()[1])
    ]], { shim = true }))
    assert.equal(("%d\t%d\n"):format(1 + 1024, 2000 * 2001), output)
  end)
end)
