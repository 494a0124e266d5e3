local cl = require "tycho"
local support = require "spec.support"

local ctx = support.make_context()

-- Each entry has a class name, a function that creates an object, and a function that uses the object.
local classes = {
  { "platform", function() return cl.platforms()[1] end, function(platform) return platform:info() end },
  { "device", function() return cl.devices()[1] end, function(device) return device.name end },
  { "context", function() return cl.context() end, function(context) return context:buffer("int", 1) end },
  { "queue", function(context) return context:new_queue() end, function(queue) return queue:marker() end },
  { "program", function(context) return context:program(support.COUNT_UP_SOURCE) end,
    function(program) return program:kernel "count_up" end },
  { "kernel", function(context) return context:program(support.COUNT_UP_SOURCE):kernel "count_up" end,
    function(kernel) return kernel.params end },
  { "buffer", function(context) return context:buffer("int", 4) end, function(buffer) return #buffer end },
  { "host", function(context) return context:host("int", 4) end, function(host) return host[1] end },
  { "image", function(context) return context:image { width = 2, height = 2 } end,
    function(image) return image:read() end },
  { "sampler", function(context) return context:sampler() end, function(sampler) return sampler.filter end },
  { "event", function(context) return context.queue:marker() end, function(event) return event:wait() end },
}

for _, class in ipairs(classes) do
  local name, make, use = table.unpack(class)
  describe("a " .. name, function()
    it("can be released twice, after which any use raises an error", function()
      local object = make(ctx)
      use(object)
      assert.is_false(object.released)
      assert.mentions(name, tostring(object))
      object:release()
      object:release()
      assert.is_true(object.released)
      assert.mentions({ name, "released" }, tostring(object))
      assert.raises("released", use, object)
    end)

    it("is released at the end of a <close> scope", function()
      local object = make(ctx)
      do local _ <close> = object end
      assert.is_true(object.released)
    end)

    it("counts as an object until it is collected", function()
      local before = cl.stats().objects
      local references = { make(ctx) }
      assert.is_true(cl.stats().objects > before)
      table.remove(references)
      for _ = 1, 3 do collectgarbage() end
      assert.equal(before, cl.stats().objects)
    end)
  end)
end

describe("lifetimes", function()
  it("releases with a context everything that was made from it", function()
    local context, objects = cl.context(), {}
    for index = 4, #classes do objects[index] = classes[index][2](context) end
    context:release()
    for index, object in pairs(objects) do
      assert.is_true(object.released, classes[index][1])
      assert.raises("released", classes[index][3], object)
    end
  end)

  it("keeps a context that has a reachable object, and a kernel whose program is released", function()
    local function make()
      local context = cl.context()
      local program <close> = context:program(support.COUNT_UP_SOURCE)
      return program:kernel "count_up", context:buffer("int", { 1 })
    end
    local kernel, buffer = make()
    for _ = 1, 2 do collectgarbage() end
    kernel:run(1, buffer)
    assert.same({ 2 }, buffer:read())
    assert.same({ 5 }, buffer.context:buffer("int", { 5 }):read())
  end)

  it("keeps a context working when its device and platform objects are released", function()
    local context <close> = cl.context()
    context.device.platform:release()
    context.device:release()
    assert.same({ 3 }, context:buffer("int", { 3 }):read())
  end)

  it("keeps bound arguments alive, and those of one launch only until it ends", function()
    local kernel = ctx:program(support.COUNT_UP_SOURCE):kernel "count_up"
    local before = cl.stats().device_bytes
    kernel:set_args(ctx:buffer("int", 1 << 16))
    kernel:run(1, ctx:buffer("int", 1 << 20))
    ctx:finish()
    for _ = 1, 2 do collectgarbage() end
    kernel:run(1)
    assert.equal(4 << 16, cl.stats().device_bytes - before)
  end)

  it("survives Lua skipping its finalizer, as when out of memory, and is freed with its context", function()
    assert.equal("0 0", support.get_output(support.run_script([[
      local cl = require "tycho"
      local ctx, filler = cl.context(), {}
      for _ = 1, 100 do debug.setmetatable(ctx:buffer("int", 1), nil) end
      for _ = 1, 2 do collectgarbage() end
      for size = 1, 2000 do filler[size] = ("x"):rep(size % 200) .. size end
      ctx:release()
      io.write(cl.stats().objects, " ", cl.stats().device_bytes)
    ]])))
  end)

  it("keeps released objects alive for the queued commands that use them", function()
    local kernel, queue = ctx:program(support.COUNT_UP_SOURCE):kernel "count_up", ctx:new_queue()
    local buffer, result = ctx:buffer("int", { 1 }), ctx:buffer("int", 1)
    for _ = 1, 50 do kernel:run({ 1, queue = queue }, buffer) end
    buffer:copy_to(result, { queue = queue })
    for _, object in ipairs { kernel, buffer, queue } do object:release() end
    ctx:buffer("int", { 9 })
    assert.same({ 51 }, result:read())
  end)

  it("survives any order of use, release and collection", function()
    support.check_property(12, function()
      local context = cl.context()
      local program, queue = context:program(support.COUNT_UP_SOURCE), context:new_queue()
      local buffer = context:buffer("int", 256)
      local objects = { context, program, queue, buffer, program:kernel "count_up", buffer:view(128),
        context:host("int", 256) }
      objects[8], objects[9] =
        context:image { width = 8, height = 8, format = "rgba32i" }, context:user_event()
      objects[10], objects[11] =
        context:buffer("int", objects[7], { share = true }), context:buffer("int", 4):map()
      context, program, queue, buffer = nil, nil, nil, nil -- luacheck: ignore 311
      local operations = {
        function() objects[5]:run({ 1, queue = objects[3] }, objects[6]) end,
        function() objects[5]:set_args(objects[10]):run(1) end,
        function() objects[12] = objects[4]:read_async { into = objects[7], queue = objects[3] } end,
        function() objects[4]:view(0, 256):copy_to(objects[8]) end,
        function() objects[4]:fill(1, { queue = objects[3] }) end,
        function() objects[7][1], objects[11][1] = 1, 2 end,
        function() objects[2]:kernel("count_up"):run(1, objects[4]) end,
        function() objects[1]:buffer("int", 256):write(objects[7]) end,
        function() objects[math.random(#objects)]:release() end,
        function() objects[math.random(#objects)] = false end,
      }
      for step = 1, 60 do
        local ok, message = pcall(support.pick_random(operations))
        if not ok then assert.mentions({ { "released", "boolean", "false", "no value" } }, message) end
        if step % 30 == 0 then collectgarbage() end
      end
    end)
  end)

  it("stays safe for finalizers that run after an object's own", function()
    local resurrected
    do
      local holder = setmetatable({}, { __gc = function(self) resurrected = self end })
      holder.buffer = cl.context():buffer("int", { 1 })
    end
    for _ = 1, 2 do collectgarbage() end
    assert.raises("released", function() resurrected.buffer:read() end)
  end)
end)
