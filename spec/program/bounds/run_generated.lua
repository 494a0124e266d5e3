-- Usage, under Oclgrind: run_generated.lua FIRST_SEED COUNT. Launches a generated kernel for each seed. After
-- Oclgrind's reports of a launch, it writes to stderr "launch SEED" and "accepted" or the error.
local cl = require "tycho"
require "spec.support.private_modules"
local generator = require "spec.program.bounds.generator"

local LAUNCHES_PER_KERNEL = 8

require("tycho.core").allocate_exactly()
local ctx = cl.context()
local data = ctx:buffer("int", { 0, 3, 1, 9, 2, 0, 17, 5 })

local function make_range()
  local range = { math.random(12), math.random(2) == 1 and math.random(3) or nil }
  range.group, range.pad = { math.random(4), range[2] and 1 }, true
  range.offset = math.random(4) == 1 and { math.random(3), range[2] and math.random(0, 2) } or nil
  return range
end

for seed = math.tointeger(arg[1]), arg[1] + arg[2] - 1 do
  math.randomseed(seed)
  -- The bounds check ignores accesses after a return that depends on a buffer's contents, so it never rejects
  -- the kernel `unchecked`.
  local source = generator.PRELUDE .. ([[
    kernel void checked($params) { $body }
    kernel void unchecked($params) { if (data[0]) return; $body }
  ]]):gsub("%$(%l+)", { params = generator.PARAMS, body = generator.make_body() })
  local program <close> = ctx:program(source, { options = "-cl-opt-disable -w" })

  for _ = 1, LAUNCHES_PER_KERNEL do
    local range, lengths = make_range(), { a = math.random(0, 40), b = math.random(0, 40) }
    local scalars = { math.random(0, 9), math.random(0, 9), math.random(-4, 12), { 0, math.random(0, 9) } }
    local function launch(label)
      local a <close>, b = ctx:buffer("int", lengths.a), ctx:buffer("int", lengths.b)
      local function run(name) program:kernel(name):run(range, a, b, data, table.unpack(scalars)) end
      local is_accepted, message = pcall(run, "checked")
      if not is_accepted then run "unchecked" end
      ctx:finish()
      b:release()
      io.stderr:write(("\n%s %d %s\n"):format(label, seed, is_accepted and "accepted" or message))
      return message or ""
    end
    local name, index = launch("launch"):match "'(%l)' of .* index (%d+)"
    if name and tonumber(index) < 1000 then -- relaunch with a buffer that ends just before `index`
      lengths[name] = tonumber(index)
      launch "boundary"
    end
  end
end
