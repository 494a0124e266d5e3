local embed = require "spec.interop.support"
local support = require "spec.support"

local device <close> = support.make_context().device
local is_cpu = device.type == "cpu"

local SHIM = support.build_directory .. "/spec/shim.so " .. (os.getenv "LD_PRELOAD" or "")

local SETUP = ([[
  engine.open()
  local cl = require "tycho"
  local ctx = cl.default()
  local memory = engine.allocate(pack_ints(1, 2, 3))
]]):gsub("\n", " ")

describe("tycho_lend_buffer", function()
  local environments =
    { ["the device"] = {}, ["a driver with a copy"] = { LD_PRELOAD = SHIM, TYCHO_MOCK = "clvk" } }
  for name, env in pairs(environments) do
    it("keeps the engine's memory and the buffer equal on " .. name, function()
      embed.run(SETUP .. [[
        local add = ctx:program "kernel void add(global int *x) { x[get_global_id(0)] += 10; }":kernel "add"
        local buffer = assert(engine.lend_buffer(memory, 3, "int"))
        for frame = 1, 3 do
          engine.write_memory(memory, pack_ints(frame))
          add:run(3, buffer)
          repeat until not engine.is_busy(memory)
          assert(engine.read_memory(memory, 12) == pack_ints(frame + 10, 10 * frame + 2, 10 * frame + 3))
        end
        assert(not pcall(buffer.append, buffer, 1))
        add:run(3, buffer)
        local view, doubled = buffer:view(1, 1), buffer * 2
        assert(engine.take_back(memory))
        assert(engine.read_memory(memory, 12) == pack_ints(23, 42, 43))
        engine.write_memory(memory, pack_ints(0, 0, 0))
        engine.free(memory)
        assert_raises("released", buffer.read, buffer)
        assert_raises("released", view.read, view)
        assert_same("46 84 86", doubled:read())
      ]], { env = env })
    end)
  end

  it("uses the memory in place on a CPU device", function()
    support.skip_unless(is_cpu, "the device is not a CPU")
    embed.run(SETUP .. [[
      local buffer = assert(engine.lend_buffer(memory, 3, "int"))
      assert(engine.to_pointer(buffer:map "read_write") == memory)
    ]])
  end)

  it("rejects misaligned or lent memory, and keeps memory that is still in use", function()
    embed.run(SETUP .. [[
      assert_fails("multiple of 128", engine.lend_buffer(engine.offset_address(memory, 4), 2, "int"))
      local buffer = assert(engine.lend_buffer(memory, 3, "int"))
      assert_fails("already lent", engine.lend_buffer(memory, 3, "int"))
      local mapping = buffer:map()
      assert_fails("mapped", engine.take_back(memory))
      mapping:release()
      local gate = ctx:user_event()
      buffer:fill(7, { after = gate })
      assert_fails("user event", engine.take_back(memory))
      gate:complete()
      assert(engine.take_back(memory))
      assert(engine.read_memory(memory, 12) == pack_ints(7, 7, 7))
    ]])
  end)
end)

describe("tycho_to_pointer", function()
  it("waits for a read, and lets the engine change the array", function()
    embed.run(SETUP .. [[
      local host = ctx:host("int", 3)
      ctx:buffer("int", { 4, 5, 6 }):read_async { into = host }
      local pointer, bytes = engine.to_const_pointer(host)
      assert(engine.read_memory(pointer, bytes) == pack_ints(4, 5, 6))
      local doubled = ctx:buffer("int", host, { share = true }) * 2
      engine.write_memory(engine.to_pointer(host), pack_ints(9))
      assert_same("9 5 6", host:read())
      assert_same("8 10 12", doubled:read())
    ]])
  end)

  it("rejects other values, and writing to a read-only array", function()
    embed.run(SETUP .. [[
      local read_only = assert(engine.lend_read_only(memory, 3, "int"))
      assert(engine.to_const_pointer(read_only) == memory)
      assert_fails("read-only", engine.to_pointer(read_only))
      assert_fails("host array", engine.to_pointer(ctx:buffer("int", 1)))
      read_only:release()
      assert_fails("released", engine.to_const_pointer(read_only))
    ]])
  end)
end)
