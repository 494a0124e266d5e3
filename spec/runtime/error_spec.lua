local cl = require "tycho"
local support = require "spec.support"

local ctx = support.make_context()

describe("an error", function()
  it("is a string with the script's position, the call, the cause and a code", function()
    local line = debug.getinfo(1, "l").currentline + 1
    local _, message = pcall(function() ctx:buffer("int", -1) end)
    assert.matches("error_spec.lua:" .. line .. ": %a+:buffer: .*%-1.* %[CL_[%u_]+%]$", message)
  end)

  it("gives the library its code and message as values, even after further errors", function()
    local core = require "tycho.core"
    local function fail() core.raise_error("CL_INVALID_EVENT", "a: b", "log") end
    local _, message = pcall(function() coroutine.wrap(fail)() end)
    assert.is_false(pcall(ctx.buffer, ctx, "int", -1))
    local raised = core.get_raised_error(message)
    assert.same({ "CL_INVALID_EVENT", "a: b", "log" }, { raised.code, raised.message, raised.log })
    assert.is_nil(core.get_raised_error "ctx:buffer: written by a script [CL_INVALID_VALUE]")
  end)

  it("is parsed by cl.error_info, also inside a traceback", function()
    local function fail() ctx:buffer("int", 1):read { offset = 5 } end
    local _, message = pcall(fail)
    local info = cl.error_info(message)
    assert.equal("buffer:read", info.operation)
    assert.mentions(("buffer:read: %s [%s]"):format(info.message, info.code), message)
    assert.is_nil(info.log)
    assert.equal(info.code, cl.error_info(select(2, xpcall(fail, debug.traceback))).code)
  end)

  it("makes cl.error_info return nil if Tycho did not raise it", function()
    for _, value in ipairs { "", "a.lua:1: boom", "[CL_X]", 3, {}, false } do
      assert.is_nil(cl.error_info(value))
    end
    assert.is_nil(cl.error_info(nil))
  end)

  it("quotes the user's text as text", function()
    assert.raises("%s%n%d", function() ctx:buffer("%s%n%d", 1) end)
    assert.raises("xxx", function() ctx:buffer(("x"):rep(100000), 1) end)
  end)
end)

describe("options", function()
  local kernel = ctx:program(support.COUNT_UP_SOURCE):kernel "count_up"
  local buffer, image = ctx:buffer("int", 4), ctx:image { width = 1, height = 1 }
  local calls = {
    { "cl.devices", "type", function(options) cl.devices(options) end },
    { "cl.context", "devices", function(options) cl.context(options) end },
    { "cl.cache", "folder", function(options) cl.cache(options) end },
    { "cl.wait", "timeout", function(options) cl.wait({}, options) end },
    { "new_queue", "profile", function(options) ctx:new_queue(options) end },
    { "program", "define", function(options) ctx:program(support.COUNT_UP_SOURCE, options) end },
    { "buffer", "access", function(options) ctx:buffer("int", 1, options) end },
    { "image", "format", function(options) ctx:image { width = 1, tpyo = options.tpyo } end },
    { "sampler", "filter", function(options) ctx:sampler(options) end },
    { "kernel:run", "group", function(options) kernel:run({ 1, tpyo = options.tpyo }, buffer) end },
    { "buffer:read", "count", function(options) buffer:read(options) end },
    { "buffer:read_bytes", "count", function(options) buffer:read_bytes(options) end },
    { "buffer:read_async", "into", function(options) buffer:read_async(options) end },
    { "buffer:write", "offset", function(options) buffer:write({ 1 }, options) end },
    { "buffer:fill", "queue", function(options) buffer:fill(1, options) end },
    { "buffer:copy_to", "to_offset", function(options) buffer:copy_to(ctx:buffer("int", 4), options) end },
    { "buffer:map", "wait", function(options) buffer:map("read", options) end },
    { "image:read", "origin", function(options) image:read(options) end },
    { "image:fill", "region", function(options) image:fill(0, options) end },
    { "queue:marker", "after", function(options) ctx.queue:marker(options) end },
  }
  for _, call in ipairs(calls) do
    it("of " .. call[1] .. " list the valid keys after an unknown one", function()
      assert.raises({ call[1], "tpyo", call[2] }, call[3], { tpyo = 1 })
    end)
  end

  support.it_rejects {
    { "a number in place of the table", "table", function() buffer:read(2) end },
    { "a list in place of keys", "offset", function() buffer:read { 1, 2 } end },
    { "a string as the queue", { "queue", "string" }, function() buffer:fill(0, { queue = "main" }) end },
    { "a wait list of values that are not events", "event",
      function() buffer:fill(0, { after = { buffer } }) end },
    { "a method called with a dot", "buffer", function() buffer.read() end },
    { "a method called on an object of another class", { "buffer", "kernel" },
      function() buffer.read(kernel) end },
  }
end)

describe("an object of another context", function()
  local other = support.make_context()
  local kernel, buffer = ctx:program(support.COUNT_UP_SOURCE):kernel "count_up", ctx:buffer("int", { 1 })
  support.it_rejects({
    { "as an argument", { "'x'", "context" }, function() kernel:run(1, other:buffer("int", 1)) end },
    { "as a copy's target", "context", function() buffer:copy_to(other:buffer("int", 1)) end },
    { "as the queue", "context", function() buffer:fill(0, { queue = other.queue }) end },
    { "in a wait list", "context", function() buffer:fill(0, { after = other.queue:marker() }) end },
    { "as shared memory", "context", function() ctx:buffer("int", other:host("int", 1),
      { share = true }) end },
  }, function() assert.same({ 1 }, buffer:read()) end)
end)
