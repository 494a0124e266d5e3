local cl = require "tycho"
local report = require "tycho.profile.report"
local support = require "spec.support"

local ctx = support.make_context()

describe("the profile of a first launch on pocl", function()
  it("shows the compilation as a build, and not as device time", function()
    local platform <close> = ctx.platform
    support.skip_unless(platform.name:find "Portable Computing Language", "needs pocl")
    local directory = support.make_directory()
    local output = support.get_output(support.run_script([[
      local cl = require "tycho"
      local ctx = cl.context()
      local kernel = ctx:program "kernel void k(global int *x) { x[get_global_id(0)]++; }":kernel "k"
      local x, event = ctx:buffer("int", 10007), nil
      local profile = cl.profile(function() event = kernel:run({ #x, event = true }, x) end)
      profile:save_trace(arg[1] .. "/trace.json")
      local seconds = event:duration()
      assert(#profile.builds == 1 and seconds < profile.builds[1].seconds / 2, tostring(profile))
      for _, row in ipairs(profile.rows) do assert(row.name ~= "k" or row.seconds == seconds) end
      print(profile)
    ]], { args = { directory }, env = { POCL_CACHE_DIR = directory, TYCHO_CACHE = "off" } }))
    assert.mentions({ "build k (first launch)" }, output)
    assert.mentions({ '"name":"k (first launch)","cat":"build"' },
      support.read_file(directory .. "/trace.json"))
  end)
end)

describe("a trace", function()
  local function assert_disjoint(trace, expected_count)
    local track_ends, count = {}, 0
    for track, start, duration in trace:gmatch '"tid":(%d+),"ts":([%d.]+),"dur":([%d.]+)' do
      assert.is_true(tonumber(start) >= (track_ends[track] or 0) - 1e-4)
      track_ends[track], count = start + duration, count + 1
    end
    assert.equal(expected_count, count)
  end

  it("puts overlapping commands of one queue, and overlapping builds, on separate tracks", function()
    support.check_property(20, function()
      local function make_span(kind)
        local start, seconds = math.random(), math.random() / 5
        return { name = "k", kind = kind, queue = math.random(2), start = start, seconds = seconds }
      end
      local samples = support.make_list(30, function() return make_span "kernel" end)
      assert_disjoint(report.format_trace(samples, support.make_list(5, function() return make_span() end)),
        35)
    end)
  end)

  it("keeps an in-order queue on one track", function()
    local path = support.make_directory() .. "/trace.json"
    local x = ctx:buffer("int", 1000, { zero = false })
    cl.profile(function() for i = 1, 20 do x:fill(i) end end):save_trace(path)
    assert.equal(1, select(2, support.read_file(path):gsub("thread_name", "")))
  end)
end)
