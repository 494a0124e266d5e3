-- Draws the Mandelbrot set.   tycho mandelbrot.lua [out.png]
local cl = require "tycho"

local ctx <close> = cl.context()
local escape = ctx:program [[
  kernel void escape(global float *shade, int width, float2 corner, float pixel) {
    int x = get_global_id(0), y = get_global_id(1), steps = 0;
    float2 c = corner + pixel * (float2)(x, y), z = 0;
    for (; steps < 500 && dot(z, z) < 256; steps++) z = (float2)(z.x * z.x - z.y * z.y, 2 * z.x * z.y) + c;
    // A fractional count of steps avoids bands. 0 means inside the set.
    shade[y * width + x] = steps == 500 ? 0 : log(steps + 2 - log2(log2(dot(z, z)) / 8));
  }
]]:kernel "escape"

local width, height, pixel, path = 960, 720, 1 / 288, arg[1] or "mandelbrot.png"
local shade = ctx:buffer("float", width * height)
escape:run({ width, height }, shade, width, { -2.3, -height / 2 * pixel }, pixel)
shade:save(path, { shape = { height, width }, colormap = "inferno", range = { 1.5, 5 } })

print(("the set's area is about %.2f; wrote %s"):format(shade:eq(0):sum() * pixel ^ 2, path))
