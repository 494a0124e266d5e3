-- Finds the best tile size for a matrix product.   tycho matrix_tune.lua [n, a multiple of 32]
local cl = require "tycho"

local ctx <close> = cl.context()
local program = ctx:program_file("../../kernels/examples/tiled.cl", { define = { TILE = 8 } })

local n = tonumber(arg[1]) or 256
local a, b = ctx:random("float", n * n, { seed = 1 }), ctx:random("float", n * n, { seed = 2 })
local c = ctx:buffer("float", n * n)

local best, all = cl.tune(program:kernel "multiply", {
  define = { TILE = { 4, 8, 16, 32 } },
  size = function(define) return { n, n, group = { define.TILE, define.TILE } } end,
  args = { a, b, c, n },
  tolerance = { relative = 1e-5 },
})
print(all)

best.kernel:run(best.range, a, b, c, n)
local corner = a:view(0, n):dot(b:gather(ctx:range("int", n) * n))
assert(math.abs(c:read({ count = 1 })[1] / corner - 1) < 1e-5)
print(("best: TILE = %d, at %.1f GFLOP/s"):format(best.define.TILE, 2 * n ^ 3 / best.time.median / 1e9))
