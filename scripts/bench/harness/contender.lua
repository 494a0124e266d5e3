-- Support for a contender (a benchmarked implementation) written in Lua. README.md defines the protocol.
local cl = require "tycho"

local contender = {}
local start_time, reported_figure

local function send_number(number)
  io.write(("%.17g\n"):format(number)):flush()
end

-- Excludes the work done so far in this round from its time.
function contender.restart_clock()
  start_time = cl.now()
end

-- Reports `value` for this round instead of the elapsed time.
function contender.report_figure(value)
  reported_figure = value
end

-- Ends a round and waits for the next: `while contender.start_next_round() do ... end`.
function contender.start_next_round()
  send_number(reported_figure or start_time and cl.now() - start_time or 0)
  start_time, reported_figure = nil, nil
  if io.read() ~= "round" then return false end
  contender.restart_clock()
  return true
end

-- Calls the functions that the harness names. Each returns the bytes of its result.
function contender.serve_requests(functions)
  for line in io.lines() do
    local arguments = {}
    for word in line:gmatch " (%d+)" do
      arguments[#arguments + 1] = tonumber(word)
    end
    local result = functions[line:match "%S+"](table.unpack(arguments))
    send_number(#result)
    io.write(result):flush()
    collectgarbage()
  end
end

return contender
