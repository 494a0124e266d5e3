local support = require "spec.support"

-- The conversion to float hides the index from the launch-time bounds check.
local KERNELS = [[
kernel void shift(global int *x, int by) {
  x[(int)get_global_id(0) + (int)(float)by] = 1;
}
kernel void collide(global int *x) {
  x[0] += get_global_id(0);
}
kernel void forget_barrier(global int *x) {
  local int shared[4];
  shared[get_local_id(0)] = 1;
  x[get_global_id(0)] = shared[3 - get_local_id(0)];
}
kernel void diverge() {
  if (get_local_id(0) < 2) barrier(CLK_LOCAL_MEM_FENCE);
}
]]

local PRELUDE = [[
  local ctx = require("tycho").context()
  local program = ctx:program_file "my kernels.cl"
  local function run(name, ...) program:kernel(name):run(...) end
]]

local function make_project(body)
  return support.make_directory { ["my kernels.cl"] = KERNELS, ["main.lua"] = PRELUDE .. body }
end

describe("--check", function()
  local function run_check(body, ...)
    support.require_oclgrind()
    return support.run_tycho(
      { "--check", "--device", "no such device", "main.lua", ... },
      { cwd = make_project(body) }
    )
  end

  it("passes a correct script, with its arguments and output", function()
    local result =
      run_check("local x = ctx:buffer('int', 4) run('shift', 4, x, 0) print(x:read()[4], ...)", "word")
    assert.same({ status = 0, stdout = "1\tword\n", stderr = "tycho: --check found no faults\n" }, result)
  end)

  it("reports each fault once, with the kernel's file and line", function()
    local result = run_check [[
      run("shift", 100, ctx:buffer("int", 50), 0)
      run("collide", 8, ctx:buffer("int", 1))
      run("forget_barrier", { 4, group = 4 }, ctx:buffer("int", 4))
    ]]
    assert.equal(1, result.status)
    assert.mentions({
      "my kernels.cl:2: out-of-bounds write of 4 bytes at byte ",
      "in kernel 'shift', work-item (",
      "    x[(int)get_global_id(0) + (int)(float)by] = 1;\n",
      "my kernels.cl:5: ",
      "data race at byte 0 of a buffer, in kernel 'collide'",
      "of a local array, in kernel 'forget_barrier'",
      "my kernels.cl:9: ",
      "my kernels.cl:10: ",
      "found 3 faults",
    }, result.stderr)
  end)

  for _, case in ipairs {
    { "the pool", "ctx:buffer('int', 12):release() local x = ctx:buffer('int', 11)" },
    { "growth", "local x = ctx:buffer('int', 0) for i = 1, 11 do x:append(i) end" },
    { "shrinking", "local x = ctx:buffer('int', 64):resize(11)" },
    { "clearing", "local x = ctx:buffer('int', 64):clear() for i = 1, 11 do x:append(i) end" },
    { "a reservation", "local x = ctx:buffer('int', 11):reserve(64)" },
  } do
    it("finds an overrun by one element that " .. case[1] .. " would hide", function()
      local result = run_check(case[2] .. " run('shift', 11, x, 1)")
      assert.equal(1, result.status)
      assert.mentions("at byte 44 of a buffer", result.stderr)
    end)
  end

  it("finds a barrier that only part of a group reaches", function()
    local result = run_check "run('diverge', { 4, group = 4 })"
    assert.equal(1, result.status)
    assert.mentions("my kernels.cl:13: work-group divergence", result.stderr)
  end)

  it("reports the script's own exit status", function()
    local result = run_check "os.exit(127)"
    assert.equal(127, result.status)
    assert.mentions("before the script failed", result.stderr)
  end)

  it("explains how to install Oclgrind", function()
    local result = support.run_tycho({ "--check", "-e", "" }, { env = { PATH = support.make_directory() } })
    assert.equal(1, result.status)
    assert.mentions("apt install oclgrind", result.stderr)
  end)
end)

describe("a kernel that crashes a CPU device's process", function()
  it("gets an explanation that suggests --check", function()
    support.skip_unless(require("tycho").devices({ type = "cpu" })[1], "there is no CPU device")
    support.require_real_device(require("tycho").context { type = "cpu" })
    local directory = make_project "run('shift', 1, require('tycho').null, 1) ctx:finish()"
    local command = { "sh", "-c", 'ulimit -c 0; exec "$0" --device cpu main.lua', support.executable }
    local result = support.run_command(command, { cwd = directory })
    assert.is_not.equal(0, result.status)
    assert.mentions({ "a kernel or the driver crashed (segmentation fault)", "tycho --check" }, result.stderr)
  end)
end)
