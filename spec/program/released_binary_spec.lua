-- format_1.program is what program:binary() of release 0.1.0 returns for SOURCE after program:type "Extra",
-- with placeholders for the device identity and the machine code. Never regenerate it with a later release.
local archive = require "tycho.program.archive"
local core = require "tycho.core"
local support = require "spec.support"

local SOURCE = [[
  typedef struct { int count; float weights[2]; } Item;
  typedef struct { long id; } Extra;
  kernel void scale(global Item *items, const global float *factors, local int *scratch, int step) {
    size_t i = get_global_id(0);
    items[i].count += step;
    items[i].weights[1] *= factors[i];
  }
  kernel void add(global int *x, constant int *y) { x[get_global_id(0)] += y[0]; }
]]
local HEADER, CHECKSUM_SIZE = "TYCHO PROGRAM 1\n", 32
local FIXTURE = support.read_file "spec/program/format_1.program"

local ctx = support.make_context()

local function replace_string(body, placeholder, value)
  local first, last = assert(body:find(("<s4"):pack(placeholder), 1, true))
  return body:sub(1, first - 1) .. ("<s4"):pack(value) .. body:sub(last + 1)
end

-- Fills in the placeholders without archive.pack, so that the encoding stays the released one.
local function load_fixture()
  local platform, device = ctx.platform, ctx.device
  local identity = ("%s, %s, %s (%s, driver %s)"):format(platform.name, platform.version, device.name,
    device.version, device.driver_version)
  local body = replace_string(FIXTURE:sub(#HEADER + CHECKSUM_SIZE + 1), "<devices>", identity)
  body = replace_string(body, "<code>", archive.unpack(ctx:program(SOURCE):binary()).binaries[1])
  return ctx:program_binary(HEADER .. core.compute_hash(body) .. body)
end

describe("a program binary of release 0.1.0", function()
  it("passes the checksum and the validation", function()
    assert.same({ "<code>" }, assert(archive.unpack(FIXTURE)).binaries)
  end)

  it("loads with its types and signatures, runs, and can be saved again", function()
    local loaded = load_fixture()
    for _, program in ipairs { loaded, ctx:program_binary(loaded:binary()) } do
      assert.same({ "scale", "add" }, program.kernels)
      assert.equal(8, program:type("Extra").size)
      local items = ctx:buffer(program:type "Item", { { count = 1, weights = { 2, 3 } } })
      program:kernel("scale"):run({ 1, group = 1 }, items, ctx:buffer("float", { 4 }),
        require("tycho").scratch("int", 1), 10)
      assert.same({ { count = 11, weights = { 2, 12 } } }, items:read())
      local x = ctx:buffer("int", { 1, 2, 3 })
      program:kernel("add"):run(#x, x, ctx:buffer("int", { 5 }))
      assert.same({ 6, 7, 8 }, x:read())
    end
  end)
end)
