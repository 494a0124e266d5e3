-- The scripts of with_tycho.c for start-up, budgets and scopes. Returns the function of the named scenario.
local cl = require "tycho"

local SORTED_COUNT, CALLBACK_COUNT, CALLBACK_SECONDS = 100000, 10000, 20e-6

local scenarios = {}

-- Starts the driver, precompiles with an empty cache, and runs. The function returns the result, or nil.
function scenarios.start()
  local result
  cl.cache { folder = false }
  cl.spawn(function()
    local ctx = cl.default_async():await()
    local function compute()
      local keys = (ctx:range("uint", SORTED_COUNT) * 7919 % SORTED_COUNT):eval()
      return (keys:sort() * 2 + 1):read_async { offset = SORTED_COUNT - 1 }
    end
    cl.precompile_async(compute):await()
    result = compute():await()[1]
  end)
  return function() return result end
end

-- The function makes the callbacks due, and returns the number of those that have run.
function scenarios.budget()
  local ctx, call_count = cl.default(), 0
  local function spin()
    local deadline = cl.now() + CALLBACK_SECONDS
    repeat until cl.now() >= deadline
    call_count = call_count + 1
  end
  return function()
    for _ = 1, CALLBACK_COUNT do ctx:user_event():on_done(spin):complete() end
    return call_count
  end
end

-- The function is a script that leaves memory, a callback and a coroutine behind. It returns 1.
function scenarios.scope()
  local ctx = cl.default()
  local program = ctx:program_file(os.getenv "BENCH_SUITE" .. "/kernels.cl")
  return function()
    local values = ctx:buffer("uint", 4096)
    program:kernel "advance":run(#values, values, 0, 1)
    local result = values:read { count = 1 }[1]
    values:read_async():on_done(error)
    cl.spawn(function() ctx:user_event():await() end)
    return result
  end
end

return scenarios[...]()
