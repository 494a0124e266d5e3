local contender = require "contender"

local functions = {}

for name, run_pattern in pairs(dofile(os.getenv "BENCH_SUITE" .. "/patterns.lua")) do
  functions[name] = function(count)
    local result
    while contender.start_next_round() do result = run_pattern(count):read_bytes() end
    return result
  end
end

contender.serve_requests(functions)
