-- Sums numbers in local memory: each pass writes one partial sum per work-group.
local cl = require "tycho"

local ctx <close> = cl.context()
local sum_groups = ctx:program_file("../../kernels/examples/reduce.cl"):kernel "sum_groups"

local count, group_size = 100000, 64
local numbers = {}
for i = 1, count do numbers[i] = i end

local buffer = ctx:buffer("long", numbers)
while #buffer > 1 do
  local sums = ctx:buffer("long", (#buffer + group_size - 1) // group_size)
  local range = { #buffer, group = group_size, pad = true }
  sum_groups:run(range, buffer, #buffer, sums, cl.scratch("long", group_size))
  buffer = sums
end

local sum = buffer:read()[1]
print(("1 + 2 + ... + %d = %d"):format(count, sum))
assert(sum == count * (count + 1) // 2)
