-- Runs the cases of operation_cases.lua on small arrays of varied types and strides, for a simulator. The
-- arguments are the device class of the small tuning, the number of rounds, and optionally the cases to run.
local cases = require "spec.array.operation_cases"
local cl = require "tycho"
local small_tuning = require "spec.array.small_tuning"

local device_class, round_count = ...
local names = { select(3, ...) }
if #names == 0 then
  for name in pairs(cases) do names[#names + 1] = name end
end

local ctx <close> = cl.context()
small_tuning.apply(ctx, device_class)
local first_seed = tonumber(os.getenv "SEED") or 1
for _, name in ipairs(names) do
  for seed = first_seed, first_seed + tonumber(round_count) - 1 do
    math.randomseed(seed)
    local ok, message = pcall(cases[name], { ctx = ctx, max_count = 600, is_varied = true })
    if not ok then error(("%s, with the seed %d: %s"):format(name, seed, message)) end
  end
end
print(ctx.device.name)
