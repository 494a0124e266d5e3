local cl = require "tycho"
local contender = require "contender"

local ctx <close> = cl.context()
local functions = {}

local function read_input(name, type, count)
  local file <close> = assert(io.open(name .. ".bin", "rb"))
  return ctx:buffer(type, file:read(4 * count))
end

local function repeat_work(repeat_count, work)
  while contender.start_next_round() do
    for _ = 1, repeat_count do work() end
    ctx:finish()
  end
end

function functions.expression(count, repeat_count)
  local a, b = read_input("floats", "float", count), read_input("floats", "float", count)
  local c, out = read_input("floats", "float", count), ctx:buffer("float", count)
  repeat_work(repeat_count, function() out:assign(2 * a + b * c - a / 3) end)
  return out:read_bytes()
end

function functions.sum(count, repeat_count)
  local bits, total = read_input("bits", "float", count), 0
  repeat_work(repeat_count, function() total = bits:sum() end)
  return ("f"):pack(total)
end

local function time_scan(values, repeat_count)
  local out = ctx:buffer(values.type, #values)
  repeat_work(repeat_count, function() values:scan { into = out } end)
  return out:read_bytes()
end

function functions.scan(count, repeat_count)
  return time_scan(read_input("keys", "uint", count), repeat_count)
end

function functions.float_scan(count, repeat_count)
  return time_scan(read_input("bits", "float", count), repeat_count)
end

function functions.sort(count, repeat_count)
  local unsorted, keys = read_input("keys", "uint", count), ctx:buffer("uint", count)
  repeat_work(repeat_count, function()
    unsorted:copy_to(keys)
    ctx:finish()
    contender.restart_clock()
    keys:sort()
  end)
  return keys:read_bytes()
end

function functions.uniform(count, repeat_count)
  local out = ctx:buffer("float", count)
  repeat_work(repeat_count, function() out:randomize { seed = 1 } end)
  return ("f"):pack(out:mean())
end

contender.serve_requests(functions)
