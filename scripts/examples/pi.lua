-- Estimates pi from the fraction of random points in a quarter circle, using only array operations.
local cl = require "tycho"

local ctx <close> = cl.context()
local count = 1 << 22
local x, y = ctx:random("float", count, { seed = 1 }), ctx:random("float", count, { seed = 2 })
local fraction = (x * x + y * y):lt(1):mean()

local standard_error = math.sqrt(fraction * (1 - fraction) / count)
print(("pi is about %.4f, give or take %.4f"):format(4 * fraction, 4 * standard_error))
