-- The script of with_tycho.c. Returns the function for a frame, the context, and a function that gives
-- the sum of the values that were read back and the number of frames.
local frame_mode, directory, items, launches = ...
local cl = require "tycho"

local ctx = cl.default()
local program = ctx:program_file(directory .. "/kernels.cl")
local advance = program:kernel "advance"
local values, into = ctx:buffer("uint", items), { into = ctx:host("uint", items) }
local number, total = 0, 0

local function launch()
  number = number + 1
  for pass = 1, launches do advance:run(items, values, number, pass) end
end

local function accumulate(results) total = total + results[1] end

local frame_modes = {}

function frame_modes.callback()
  return function()
    launch()
    values:read_async(into):on_done(accumulate)
  end
end

function frame_modes.coroutine()
  local pending_read
  cl.spawn(function()
    while true do
      coroutine.yield()
      if pending_read then accumulate(pending_read:await()) end
    end
  end)
  return function()
    launch()
    pending_read = values:read_async(into)
  end
end

-- The host program passes the number of steps and its own memory.
function frame_modes.slow()
  local count_slowly = program:kernel "count_slowly"
  return function(steps, host_array)
    count_slowly:run(1, values, steps)
    values:read_async { into = host_array }
  end
end

-- Edits the kernel file and starts a reload whenever the previous reload has finished. The frame function
-- returns true in those frames.
function frame_modes.reloading()
  local source = assert(io.open(directory .. "/kernels.cl")):read "a"
  local edits, frame, reload = 0, frame_modes.callback(), nil
  local function edit()
    edits = edits + 1
    local file <close> = assert(io.open("edited.cl", "w"))
    file:write(("typedef struct { uint a[%d]; } Unused;\n"):format(edits), source,
      "kernel void other(global Unused *u) {}\n")
  end
  edit()
  program = ctx:program_file "edited.cl"
  advance = program:kernel "advance"
  return function()
    local ended = reload and reload:done() and assert(reload:wait())
    if ended then
      reload = nil
    elseif not reload then
      edit()
      reload = program:reload_async()
    end
    frame()
    return ended
  end
end

return frame_modes[frame_mode](), ctx, function() return total, number end
