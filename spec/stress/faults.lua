-- Usage: fault_host faults.lua KIND MAX_FAULTS [FILTER]
-- For each call in the catalogue that contains FILTER, fails up to MAX_FAULTS of its operations of one KIND,
-- first each alone and then with all later ones. Prints each failure, then the number of injected faults.
local kind, max_faults, filter = ...
local attempt = assert(loadfile(assert(package.searchpath("spec.stress.attempt", package.path))))
attempt = string.dump(attempt)

local function run_attempt(is_interruptible, ...)
  local ok, result, block_count, reference_count = in_new_state(is_interruptible, attempt, ...)
  if not ok then return nil, result end
  if block_count ~= 0 or reference_count ~= 0 then
    return nil, ("%d blocks and %d OpenCL references leaked"):format(block_count, reference_count)
  end
  return result or true
end

local _, lines = in_new_state(false, 'return table.concat(require("spec.stress.catalogue").lines, "\\n")')
local injected_count = 0
math.randomseed(tonumber(os.getenv "SEED" or "1"))

local function inject_faults(line, is_persistent)
  local reference = assert(run_attempt(is_persistent, line, kind, 0, 0))
  local count, expected = reference:match "^(%d+) (.*)"
  local step = math.max(math.ceil(count / max_faults), 1)
  for first = math.random(step), tonumber(count), step do
    -- Lua retries a failed allocation once after a collection, so the retry must fail too.
    local last = is_persistent and math.maxinteger or first + (kind == "lua" and 1 or 0)
    local ok, message = run_attempt(is_persistent, line, kind, first, last, expected)
    injected_count = injected_count + 1
    if not ok then
      local suffix = is_persistent and " onward" or ""
      return print(("%s, at operation %d%s: %s"):format(line, first, suffix, message))
    end
  end
end

for line in lines:gmatch "[^\n]+" do
  if line:find(filter or "", 1, true) then
    -- A program is cached only at its second build, so this warm-up run makes the later runs repeatable.
    local ok, message = run_attempt(false, line, kind, 0, 0)
    if ok then ok, message = pcall(inject_faults, line, false) end
    if ok then ok, message = pcall(inject_faults, line, true) end
    if not ok then print(line, message) end
  end
end
print(injected_count)
