local cl = require "tycho"
local json = require "dkjson"
local support = require "spec.support"

local ctx = support.make_context()
local count_up = ctx:program(support.COUNT_UP_SOURCE):kernel "count_up"

local function index_by_name(rows)
  local rows_by_name = {}
  for _, row in ipairs(rows) do rows_by_name[row.name] = row end
  return rows_by_name
end

local function read_complete_events(path)
  local trace, events = assert(json.decode(support.read_file(path))), {}
  for _, event in ipairs(trace.traceEvents or trace) do
    if event.ph == "X" then events[#events + 1] = event end
  end
  return events
end

describe("a profile", function()
  local buffer = ctx:buffer("int", 1000)

  it("counts the kernels and transfers of the profiled function, on every queue", function()
    local queue = ctx:new_queue()
    count_up:run(1, buffer)
    local profile = cl.profile(function()
      buffer:write(("x"):rep(400))
      for _ = 1, 3 do count_up:run({ 1, queue = queue }, buffer) end
      ctx:record(function() count_up:run(1, buffer) end):times(2):run()
      buffer:read()
    end)
    count_up:run(1, buffer)
    local rows, total_share = index_by_name(profile.rows), 0
    assert.same({ 5, "kernel" }, { rows.count_up.calls, rows.count_up.kind })
    assert.same({ 400, 4000, "transfer" }, { rows.upload.bytes, rows.download.bytes, rows.upload.kind })
    for index, row in ipairs(profile.rows) do
      total_share = total_share + row.share
      assert.is_true(index == 1 or row.seconds <= profile.rows[index - 1].seconds)
    end
    assert.near(1, total_share, 1e-9)
    assert.mentions({ "count_up", "upload", "GB/s" }, tostring(profile))
  end)

  it("names the build of an array operation after it", function()
    assert.equal("array map", cl.profile(function() (buffer ~ 5):eval() end).builds[1].name)
  end)

  it("ends when its function fails", function()
    assert.raises("expected failure", cl.profile, function() error "expected failure" end)
    assert.same({}, cl.profile():stop().rows)
  end)

  it("ends when it is collected, and creates no events for later commands", function()
    assert.equal("0", support.get_output(support.run_script(([[
      local cl, shim = require "tycho", require "spec.shim"
      local ctx = cl.context()
      local kernel, x = ctx:program(%q):kernel "count_up", ctx:buffer("int", 1)
      cl.profile()
      kernel:run(1, x)
      collectgarbage()
      local events = shim.get_counts().events
      for _ = 1, 10 do kernel:run(1, x) end
      io.write(shim.get_counts().events - events)
      assert(cl.profile(function() kernel:run(1, x) end).rows[1].calls == 1)
    ]]):format(support.COUNT_UP_SOURCE), { shim = true })))
  end)

  it("saves a timeline for each queue, with builds under any name", function()
    support.require_linux "file names cannot contain quotes"
    local name = 'odd "name" \\ \t.cl'
    local directory = support.make_directory { [name] = support.COUNT_UP_SOURCE }
    local profile = cl.profile()
    ctx:program_file(directory .. "/" .. name)
    count_up:run(1, buffer)
    buffer:fill(0, { queue = ctx:new_queue() })
    profile:stop():save_trace(directory .. "/trace.json")
    assert.mentions(name, profile.builds[1].name)
    local events = index_by_name(read_complete_events(directory .. "/trace.json"))
    assert.not_equal(events.count_up.tid, events.fill.tid)
    assert.is_true(events.fill.ts >= events.count_up.ts and events.fill.dur >= 0)
    assert.raises("absent", function() profile:save_trace(directory .. "/absent/trace.json") end)
  end)

  it("is printed by --profile and saved by --trace", function()
    local directory = support.make_directory { ["script.lua"] = ([[
      local ctx <close> = require("tycho").context()
      ctx:program(%q):kernel("count_up"):run(1, ctx:buffer("int", 1))
    ]]):format(support.COUNT_UP_SOURCE) }
    local result =
      support.run_tycho({ "--profile", "--trace", "trace.json", "script.lua" }, { cwd = directory })
    assert.mentions({ "count_up", "calls", "build" }, support.get_output(result) .. result.stderr)
    assert.is_table(index_by_name(read_complete_events(directory .. "/trace.json")).count_up)
  end)
end)
