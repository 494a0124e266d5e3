-- Adds two vectors with a kernel from a .cl file.
local cl = require "tycho"

local ctx <close> = cl.context()
local vector_add = ctx:program_file("../../kernels/examples/vector_add.cl"):kernel "vector_add"

local a = ctx:buffer("float", { 1, 2, 3, 4, 5 })
local b = ctx:buffer("float", { 10, 20, 30, 40, 50 })
local sum = ctx:buffer("float", #a)
vector_add:run(#sum, a, b, sum)

local result = sum:read()
print("device: " .. ctx.device.name)
print("a + b = " .. table.concat(result, " "))
for i = 1, #sum do assert(result[i] == 11 * i) end
