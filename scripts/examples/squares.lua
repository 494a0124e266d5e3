-- Squares 1,024 numbers in place.
local cl = require "tycho"

local ctx <close> = cl.context()
local program = ctx:program [[
  kernel void square(global int *numbers) {
    size_t i = get_global_id(0);
    numbers[i] *= numbers[i];
  }
]]

local numbers = {}
for i = 1, 1024 do numbers[i] = i end
local buffer = ctx:buffer("int", numbers)
program:kernel("square"):run(#buffer, buffer)

local squares = buffer:read()
print(("squares: %s ... %d"):format(table.concat(squares, " ", 1, 5), squares[#squares]))
for i = 1, #numbers do assert(squares[i] == i * i) end
