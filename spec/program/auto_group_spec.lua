local cl = require "tycho"
local support = require "spec.support"

local ctx = support.make_context()
local program = ctx:program [[
  kernel void describe(global int *out) {
    if (get_global_id(0) || get_global_id(1)) return;
    out[0] = get_local_size(0), out[1] = get_local_size(1), out[2] = get_global_size(0);
  }
  kernel void sum_groups(const global int *x, int count, global int *total, local int *partial) {
    size_t id = get_local_id(0);
    partial[id] = get_global_id(0) < count ? x[get_global_id(0)] : 0;
    for (size_t stride = get_local_size(0) / 2; stride > 0; stride /= 2) {
      barrier(CLK_LOCAL_MEM_FENCE);
      if (id < stride) partial[id] += partial[id + stride];
    }
    if (id == 0) atomic_add(total, partial[0]), atomic_max(total + 1, (int)get_local_size(0));
  }
  kernel __attribute__((reqd_work_group_size(3, 1, 1))) void required(global int *out) {
    out[0] = get_local_size(0);
  }
]]

local function describe_launch(range, kernel_name)
  local out = ctx:buffer("int", 3)
  range.group = "auto"
  program:kernel(kernel_name or "describe"):run(range, out)
  return out:read()
end

describe('group = "auto"', function()
  local sum_groups, x = program:kernel "sum_groups", ctx:buffer("int", support.make_sequence(1000))
  local max_items = math.min(256, sum_groups.work_group_size)

  it("chooses powers of two that divide the size", function()
    assert.same({ max_items, 1, 4096 }, describe_launch { 4096 })
    assert.same({ 8, 1, 1000 }, describe_launch { 1000 })
    assert.same({ 8, 4, 24 }, describe_launch { 24, 12 })
    assert.same({ 0, 0, 0 }, describe_launch { 0 })
  end)

  it("rounds the size up with pad, and defers to reqd_work_group_size", function()
    assert.same({ max_items, 1, 1024 }, describe_launch { 1009, pad = true })
    assert.equal(3, describe_launch({ 12 }, "required")[1])
  end)

  it("stays within the elements of a scratch argument", function()
    local total = ctx:buffer("int", 2)
    sum_groups:run({ #x, group = "auto", pad = true }, x, #x, total, cl.scratch("int", 12))
    assert.same({ 500500, 8 }, total:read())
  end)

  it("is named by the error for a missing group, and is the only string", function()
    local out = ctx:buffer("int", 3)
    assert.raises({ 'group = "auto"' }, function() program:kernel("describe"):run(8, out) end)
    assert.raises({ "'group'", "'auto'" }, function() program:kernel("describe"):run({ 8, group = "8" },
      out) end)
  end)

  it("works in a recording, bench and tune", function()
    local total, range = ctx:buffer("int", 2), { #x, group = "auto", pad = true }
    local arguments = { x, #x, total, cl.scratch("int", 256) }
    ctx:record(function() sum_groups:run(range, table.unpack(arguments)) end):times(2):run()
    assert.same({ 2 * 500500, max_items }, total:read())
    assert.equal(2, sum_groups:bench({ #x, group = "auto", pad = true, runs = 2 },
      table.unpack(arguments)).runs)
    local best, all = cl.tune(sum_groups, { size = range, args = arguments, runs = 1,
      expect = { total = { 3 * 500500, max_items } } })
    assert.same({ "auto", "auto", 1 }, { best.group, best.range.group, #all })
    all = select(2, cl.tune(sum_groups, { size = { #x, pad = true }, groups = { "auto", max_items },
      args = arguments, runs = 1 }))
    assert.is_truthy(all[1].time and all[2].time)
  end)
end)
