local cl = require "tycho"
local support = require "spec.support"
local values = require "spec.support.values"

local ctx = support.make_context()
local program = ctx:program [[
  #define LOCAL_ID get_local_id(0)
  size_t get_own_group_id(void) { return get_group_id(0); }
  size_t get_item_count(void) { return get_global_size(0); }

  /* get_local_id and barrier in a comment change nothing. */
  kernel void count_runs(global int *run_counts, int row, int slice) {
    run_counts[get_global_id(2) * slice + get_global_id(1) * row + get_global_id(0)] += 1;
  }
  kernel void sizes(global int *out) { out[get_global_id(0)] = get_item_count() + get_global_offset(0); }
  kernel void groups(global int *out) { out[get_global_id(0)] = get_own_group_id(); }
  kernel void local_ids(global int *out) { out[get_global_id(0)] = LOCAL_ID; }
  kernel void with_barrier(global int *out) { barrier(CLK_GLOBAL_MEM_FENCE); }
  kernel void tile(global int *out) { local int t[4]; t[0] = 1; *out = t[0]; }
  __attribute__((reqd_work_group_size(4, 1, 1)))
  kernel void required_group(global int *out) { out[get_global_id(0)] = LOCAL_ID; }
  kernel void sum(global const float *x, global float *out, local float *part) {
    part[LOCAL_ID] = x[get_global_id(0)];
    for (size_t stride = get_local_size(0) / 2; stride > 0; stride /= 2) {
      barrier(CLK_LOCAL_MEM_FENCE);
      if (LOCAL_ID < stride) part[LOCAL_ID] += part[LOCAL_ID + stride];
    }
    if (LOCAL_ID == 0) out[get_own_group_id()] = part[0];
  }
]]
local count_runs = program:kernel "count_runs"

local function run_and_read(name, range, count)
  local out = ctx:buffer("int", count)
  program:kernel(name):run(range, out)
  return out:read()
end

-- Launches inside a grid with a margin, and checks that each requested work-item ran once, and no other.
local function assert_exact(range)
  local offset, extents = range.offset or { 0 }, {}
  for axis = 1, 3 do extents[axis] = range[axis] and range[axis] + (offset[axis] or 0) + 2 or 1 end
  local row, slice = extents[1], extents[1] * extents[2]
  local run_counts, expected = ctx:buffer("int", slice * extents[3]), {}
  for index = 1, #run_counts do expected[index] = 0 end
  for _, position in ipairs(values.get_box_indices(offset, range, row, slice)) do expected[position] = 1 end
  count_runs:run(range, run_counts, row, slice)
  assert.elements(expected, run_counts, table.concat(range, " x "))
end

describe("a launch", function()
  for _, range in ipairs { { 1 }, { 4096 }, { 65537 }, { 257, 131 }, { 1, 4099 }, { 37, 19, 23 }, { 0 },
    { 5, 0, 5 } } do
    it("runs exactly the work-items of " .. table.concat(range, " x "), function() assert_exact(range) end)
  end

  it("runs exactly the work-items of any size and offset", function()
    support.check_property(12, function(round)
      local dimensions = round % 3 + 1
      local range = support.make_list(dimensions,
        function() return math.random(({ 9000, 150, 30 })[dimensions]) end)
      range.offset = support.make_list(dimensions, function() return math.random(0, 3) end)
      assert_exact(range)
    end)
  end)

  it("shows the whole size to a kernel that queries it, even if it is prime", function()
    assert.elements(support.make_list(4099, function() return 4099 end), run_and_read("sizes", 4099, 4099))
  end)

  it("uses the group given, or the one that the kernel requires", function()
    assert.same({ 0, 0, 0, 1, 1, 1 }, run_and_read("groups", { 6, group = 3 }, 6))
    assert.same({ 0, 1, 2, 3, 0, 1, 2, 3 }, run_and_read("required_group", 8, 8))
    assert.same({ 4, 1, 1 }, program:kernel("required_group").compile_work_group_size)
    assert_exact { 4, 6, 2, group = { 2, 3, 2 }, offset = { 0, 0, 8 } }
  end)

  it("rounds up to whole groups when asked to pad", function()
    assert.same({ 0, 0, 0, 1, 1, 1, 0 }, run_and_read("groups", { 4, group = 3, pad = true }, 7))
    assert.same({ 0, 1, 2, 3, 0, 1, 2, 3, 0 }, run_and_read("required_group", { 5, pad = true }, 9))
  end)

  it("reduces in local memory", function()
    local x, out = ctx:buffer("float", support.make_list(128, function(i) return i end)), ctx:buffer("float",
      2)
    program:kernel("sum"):run({ 128, group = 64 }, x, out, cl.scratch("float", 64))
    assert.same({ 64 * 65 / 2, 128 * 129 / 2 - 64 * 65 / 2 }, out:read())
  end)

  it("gives an event for all of its work, even when there is none", function()
    local run_counts = ctx:buffer("int", 65537)
    assert.is_nil((count_runs:run(1, run_counts, 0, 0)))
    for _, size in ipairs { 0, 65537 } do
      local event = count_runs:run({ size, event = true }, run_counts, 0, 0)
      event:wait()
      assert.equal("complete", event.status)
    end
    count_runs:run(0, ctx:buffer("int", 0), 0, 0)
  end)

  for _, name in ipairs { "groups", "local_ids", "tile" } do
    it("requires a group when the kernel depends on it, as " .. name .. " does", function()
      assert.raises({ "kernel:run", name, "group" }, run_and_read, name, 8, 8)
    end)
  end

  local run_counts, limit = ctx:buffer("int", 8), ctx.device.max_work_group_size
  local function make_launch(range) return function() count_runs:run(range, run_counts, 0, 0) end end

  support.it_rejects({
    { "a group that does not divide the size", { "10", "4", "pad" }, make_launch { 10, group = 4 } },
    { "a group that exceeds the limit", { limit, limit * 2 }, make_launch { limit * 2, group = limit * 2 } },
    { "a group whose volume exceeds the limit", limit, make_launch { limit, 2, group = { limit, 2 } } },
    { "a group of 0", { "group", "0" }, make_launch { 8, group = 0 } },
    { "a group with more dimensions", "group", make_launch { 8, group = { 2, 2 } } },
    { "a size that the required group does not divide", { "6", "4" },
      function() run_and_read("required_group", 6, 8) end },
    { "another group than the required one", { "2", "4" },
      function() run_and_read("required_group", { 8, group = 2 }, 8) end },
    { "a negative size", "-1", make_launch(-1) },
    { "a fractional size", "1.5", make_launch { 2, 1.5 } },
    { "a size of NaN", "nan", make_launch(0 / 0) },
    { "a size whose product overflows", "kernel:run", make_launch { 1 << 32, 1 << 32, 1 << 32 } },
    { "a negative offset", { "offset", "-1" }, make_launch { 1, offset = -1 } },
    { "no dimension", "kernel:run", make_launch {} },
    { "four dimensions", "kernel:run", make_launch { 1, 1, 1, 1 } },
    { "a buffer for the size", { "size", "buffer" }, function() count_runs:run(run_counts, 0, 0) end },
  }, function() assert.same({ 0, 0, 0, 0, 0, 0, 0, 0 }, run_counts:read()) end)

  it("rejects a local array that exceeds the device's limit", function()
    assert.raises({ { "local", "shared" } }, function()
      ctx:program([[
        kernel void huge(global int *x) {
          local int t[N]; t[*x] = 1; barrier(CLK_LOCAL_MEM_FENCE); *x = t[1];
        }
      ]], { define = { N = ctx.device.local_mem_size } }):kernel("huge"):run({ 1, group = 1 }, run_counts)
    end)
  end)
end)
