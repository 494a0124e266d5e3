local cl = require "tycho"

local ctx <close> = cl.context()

dofile(os.getenv "BENCH_SUITE" .. "/cases.lua") {
  floats = function(count) return ctx:buffer("float", count) end,
  particles = function(count) return ctx:buffer(ctx:program_file("kernels.cl"):type "Particle", count) end,
  host = function(count) return ctx:host("float", count) end,
  finish = function() ctx:finish() end,
}
