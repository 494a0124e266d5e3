---Fails each spec that leaves an object alive.
local busted = require "busted"
local cl = require "tycho"

local leaks = {}

---Finalizers can release further objects, so one collection is not always enough.
local MAX_COLLECTIONS = 6

local allowed_count = 0 -- the number of live objects that the running spec may leave
local baseline_count = 0 -- the number of live objects when the last spec ended

---Collects garbage until the number of live objects is at most `target_count`, or has stopped falling.
---@param target_count integer
---@return integer object_count
local function collect_garbage(target_count)
  local count = cl.stats().objects
  for cycle = 1, MAX_COLLECTIONS do
    if count <= target_count then break end
    local previous_count = count
    collectgarbage()
    count = cl.stats().objects
    if count == previous_count and cycle > 1 then break end
  end
  return count
end

---Runs a spec and its `finally` functions, which would otherwise keep its objects reachable.
local function run_with_cleanup(element, body)
  local cleanups <close> = setmetatable({}, {
    __close = function(list)
      for index = #list, 1, -1 do list[index]() end
    end,
  })
  element.env.finally = function(cleanup) cleanups[#cleanups + 1] = cleanup end
  local _ <close> = setmetatable({}, { __close = function() element.env.finally = nil end })
  body()
end

local function add_leak_check(element)
  local body = element.run
  if element.descriptor ~= "it" or element.checks_leaks then return nil, true end
  element.checks_leaks = true
  element.run = function()
    allowed_count = collect_garbage(baseline_count)
    baseline_count = 0 -- if the spec fails, a baseline of 0 makes the next spec collect all garbage first
    run_with_cleanup(element, body)
    baseline_count = collect_garbage(allowed_count)
    if baseline_count > allowed_count then
      busted.fail(("%s:%d: the spec leaves %d Tycho object(s) alive"):format(
        element.trace.short_src, element.trace.currentline, baseline_count - allowed_count), 0)
    end
  end
  return nil, true
end

---Enables the leak check for the calling block or file or, when called from a busted helper script, for the
---whole run. Objects created in `describe`, `setup` and `before_each` blocks do not count as leaks.
function leaks.check()
  local subscription = busted.subscribe({ "test", "start" }, add_leak_check)
  busted.teardown(function() busted.unsubscribe(subscription.id, { "test", "start" }) end)
end

---Calls `factory`, and allows the objects that it creates to outlive the spec. Use it for fixtures created on
---first use.
---@generic T
---@param factory fun(): T
---@return T
function leaks.keep(factory)
  local previous_count = collect_garbage(0)
  local result = factory()
  allowed_count = allowed_count + collect_garbage(previous_count) - previous_count
  return result
end

return leaks
