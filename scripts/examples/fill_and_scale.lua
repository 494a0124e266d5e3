-- Fills two buffers on the device, with a pattern and with one value, and computes (a + b) * scale.
local cl = require "tycho"

local ctx <close> = cl.context()
local program = ctx:program [[
  kernel void add_and_scale(global const float *a, global const float *b, global float *out, float scale) {
    size_t i = get_global_id(0);
    out[i] = (a[i] + b[i]) * scale;
  }
]]

local count, pattern, scale = 3000, { 1, 2, 3 }, 2.5
local a, b, out = ctx:buffer("float", count), ctx:buffer("float", count), ctx:buffer("float", count)
a:fill(pattern)
b:fill(10)

local add_and_scale = program:kernel "add_and_scale"
add_and_scale:bind { a = a, b = b, out = out, scale = scale }
add_and_scale:run(count)

local result = out:read()
print(("(a + b) * %g = %s ..."):format(scale, table.concat(result, " ", 1, 6)))
for i = 1, count do assert(result[i] == (pattern[(i - 1) % #pattern + 1] + 10) * scale) end
