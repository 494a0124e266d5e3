-- Times every array operation over types, sizes and kinds of data, to show where the gaps are.
--   build/tycho scripts/bench/arrays/sweep.lua [TEXT [SIZE...]]     only the rows whose name contains TEXT
local cl = require "tycho"

local ctx <close> = cl.context()
local name_filter = arg[1] or ""
local sizes = { 1000, 100003, 10000019, 100000007 }
if arg[2] then
  sizes = {}
  for index = 2, #arg do sizes[index - 1] = math.tointeger(arg[index]) end
end

local ROUND_ELEMENTS, MAX_REPEAT_COUNT, ROUND_COUNT = 2000000, 50, 3

-- Returns the minimum time of several rounds. `reset` is not timed.
local function measure_seconds(count, work, reset)
  local repeat_count = reset and 1 or math.min(ROUND_ELEMENTS // count + 1, MAX_REPEAT_COUNT)
  local min_seconds = math.huge
  for _ = 0, ROUND_COUNT do
    if reset then reset() end
    ctx:finish()
    local start_time = cl.now()
    for _ = 1, repeat_count do work() end
    ctx:finish()
    min_seconds = math.min(min_seconds, (cl.now() - start_time) / repeat_count)
  end
  return min_seconds
end

-- `prepare(count)` returns the function to time and, optionally, an untimed function that resets its input.
local function print_row(name, prepare)
  if not name:find(name_filter, 1, true) then return end
  local cells = {}
  for index, count in ipairs(sizes) do
    cells[index] = ("%.1f"):format(1e6 * measure_seconds(count, prepare(count)))
    collectgarbage()
  end
  print(("| %s | %s |"):format(name, table.concat(cells, " | ")))
  io.flush()
end

-- Values from 0 to 100, in a view that starts `offset` elements into its buffer.
local function create_input(type, count, offset)
  local values <close> = ctx:random("float", count, { seed = 1 })
  return ctx:buffer(type, count + (offset or 0)):view(offset or 0):assign((values * 100):to(type))
end

local operations = {
  { "copy", function(a, out) a:copy_to(out) end, "float" },
  { "a*a + a", function(a, out) out:assign(a * a + a) end, "uchar int long float double half float+1" },
  { "a = a*a + a", function(a) a:assign(a * a + a) end, "float" },
  { "a // 7", function(a, out) out:assign(a // 7) end, "int long float" },
  { "a % 7", function(a, out) out:assign(a % 7) end, "int float double" },
  { "a ^ 2", function(a, out) out:assign(a ^ 2) end, "float" },
  { "where", function(a, out) out:assign(cl.math.where(a:gt(50), a, 0)) end, "float" },
  { "sin", function(a, out) out:assign(cl.math.sin(a)) end, "float double" },
  { "exp", function(a, out) out:assign(cl.math.exp(a)) end, "float" },
  { "to int", function(a, out) out:assign(a:to "int") end, "float" },
  { "sum", function(a) a:sum() end, "uchar int long float double float+1" },
  { "max", function(a) a:max() end, "uchar int float double" },
  { "argmin", function(a) a:argmin() end, "int float double" },
  { "dot", function(a) a:dot(a) end, "int float" },
  { "reduce", function(a) a:reduce("a ^ b", 0) end, "uint" },
  { "scan", function(a, out) a:scan { into = out } end, "uint long float double uint+1" },
  { "filter", function(a) a:filter(a:gt(50)):release() end, "uchar float double" },
  { "gather", function(a) a:gather(a):release() end, "int" },
  { "histogram", function(a) a:histogram(256, 0, 256):release() end, "uchar float" },
  { "uniform", function(a) a:randomize() end, "uint float double float+1" },
  { "normal", function(a) a:randomize { distribution = "normal" } end, "float double" },
}

local function create_random(type, count) return ctx:random(type, count, { seed = 1 }) end
local function create_range(type, count) return ctx:range(type, count) end
local function create_skewed(type, count)
  return (create_random(type, count) >> create_random("uint", count) % 32):eval()
end

local keys = {
  { "random", create_random, "uint ulong float double" },
  { "sorted", create_range, "uint" },
  { "reversed", function(type, count) return (count - create_range(type, count)):eval() end, "uint" },
  { "constant", function(type, count) return ctx:buffer(type, count) end, "uint" },
  { "100 values", create_input, "uint" },
  { "skewed", create_skewed, "uint" },
}

local function print_sort_row(name, type, make, with_values)
  print_row(name, function(count)
    local unsorted, sorting = make(type, count), ctx:buffer(type, count)
    local options = { values = with_values and ctx:buffer("uint", count) or nil }
    return function() sorting:sort(options) end, function() unsorted:copy_to(sorting) end
  end)
end

print(("Microseconds on %s. A type with +1 is a view at offset 1."):format(ctx.device.name))
print "Rows of vectors have a quarter of the elements.\n"
print(("| Elements | %s |\n|---|%s"):format(table.concat(sizes, " | "), ("---:|"):rep(#sizes)))
for _, operation in ipairs(operations) do
  local name, work, types = table.unpack(operation)
  for word, type, offset in types:gmatch "((%a+)%+?(%d*))" do
    print_row(name .. ", " .. word, function(count)
      local a, out = create_input(type, count, tonumber(offset)), create_input(type, count, tonumber(offset))
      return function() work(a, out) end
    end)
  end
end
print_row("gather, random indices", function(count)
  local a, indices = create_input("int", count), (create_random("uint", count) % count):eval()
  return function() a:gather(indices):release() end
end)
for _, type in ipairs { "float3", "float4" } do
  print_row("a*a + a, " .. type, function(count)
    local a = create_random(type, count // 4)
    return function() a:assign(a * a + a) end
  end)
end
print_row("a.x = a.x + a.y, float4", function(count)
  local a = create_random("float4", count // 4)
  return function() a:assign(a:field "x" + a:field "y", { field = "x" }) end
end)
for _, kind in ipairs(keys) do
  for type in kind[3]:gmatch "%a+" do
    print_sort_row(("sort, %s %s"):format(kind[1], type), type, kind[2], false)
  end
end
print_sort_row("sort, random uint with values", "uint", create_random, true)
