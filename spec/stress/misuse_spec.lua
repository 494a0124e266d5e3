-- Checks that misuse of the API does not crash. Every function receives random arguments, and Lua code that
-- runs during a call releases the objects that the call is using.
local cl = require "tycho"
local support = require "spec.support"

local SOURCE = "kernel void ignore(global int *x, int n, float4 v) {}"

local function new_objects(ctx)
  local program = ctx:program(SOURCE)
  return {
    cl = cl, ctx = ctx, queue = ctx:new_queue(), program = program, kernel = program:kernel "ignore",
    buffer = ctx:buffer("int", 16), host = ctx:host("int", 16), event = ctx.queue:marker(),
    image = ctx:image { width = 2, height = 2, format = "rgba32i" },
  }
end

describe("misuse", function()
  it("with wrong, released, foreign and extreme values gives a result or one of Tycho's errors", function()
    local calls = os.getenv "ROUNDS" or "6000"
    local script = support.root_directory .. "/spec/stress/misuse.lua"
    local options = { cwd = support.make_directory(), args = { calls }, timeout = 900 + calls // 100 }
    assert.equal(calls .. "\n", support.get_output(support.run_script(("dofile %q"):format(script), options)))
  end)

  local calls = {
    function(objects, wrap) objects.buffer:write(wrap { 1, 2, 3 }) end,
    function(objects, wrap) objects.buffer:fill(wrap { 1, 2 }) end,
    function(objects, wrap) objects.buffer:append(wrap { 1, 2, 3 }) end,
    function(objects, wrap) objects.buffer:read(wrap { into = objects.host, queue = objects.queue }) end,
    function(objects, wrap) objects.buffer:copy_to(objects.image, wrap { after = objects.event }) end,
    function(objects, wrap) objects.host:write(wrap { 1, 2, 3 }) end,
    function(objects, wrap) objects.image:fill(wrap { 1, 2, 3, 4 }) end,
    function(objects, wrap) objects.ctx:buffer("int", wrap { 1, 2, 3 }) end,
    function(objects, wrap) objects.kernel:run(wrap { 1 }, objects.buffer, 1, wrap { 1, 2, 3, 4 }) end,
    function(objects, wrap) objects.kernel:bind(wrap { x = objects.buffer, v = wrap { 1, 2, 3, 4 } }) end,
    function(objects, wrap) objects.ctx:program(SOURCE, wrap { define = wrap {} }) end,
  }

  it("from a metamethod that releases the context gives a result or an error", function()
    for _, call in ipairs(calls) do
      local ctx <close> = cl.context()
      local function wrap(contents)
        return setmetatable({}, {
          __index = function(_, key) return ctx:release() or contents[key] end,
          __len = function() return ctx:release() or #contents end,
          __pairs = function() ctx:release() return next, contents end,
        })
      end
      local ok, message = pcall(call, new_objects(ctx), wrap)
      assert.is_true(ok or cl.error_info(message) ~= nil, message)
    end
  end)

  it("from a finalizer that releases objects in the middle of a call gives a result or an error", function()
    assert.equal("ok", support.get_output(support.run_script([[
      local cl = require "tycho"
      collectgarbage("incremental", 100, 400, 1)
      local source = "kernel void ignore(global int *x, int n, float4 v) {}"
      local ctx = cl.context()
      for round = 1, 150 do
        if ctx.released then ctx = cl.context() end
        local buffer, host = ctx:buffer("int4", 64), ctx:host("int4", 64)
        local image, queue = ctx:image { width = 8, height = 8, format = "rgba32i" }, ctx:new_queue()
        local targets, cycles = { ctx, buffer, host, image, queue }, round % 3
        local function schedule_release()
          setmetatable({}, { __gc = function()
            cycles = cycles - 1
            if cycles >= 0 then schedule_release() else targets[round % 5 + 1]:release() end
          end })
        end
        local operations = {
          function() return host:read(), host[1], host:read_bytes() end,
          function() return buffer:read { queue = queue }, buffer:read_bytes(), buffer:info() end,
          function() return buffer:read_async { into = host, queue = queue }:wait() end,
          function() return buffer:view(1):cast "int", ctx:image_formats(), ctx.devices end,
          function() local mapping <close> = buffer:map() return mapping:read() end,
          function() return image:read(), image:fill(0, { event = true, queue = queue }), image:info() end,
          function() return ctx:buffer("int4", host), ctx:host("int", 9) end,
          function() return round % 4 == 0 and ctx:program(source):kernel("ignore").params end,
        }
        schedule_release()
        repeat
          local ok, message = pcall(operations[round % #operations + 1])
          assert(ok or message:find "released", message)
          local _ = {}
        until cycles < 0
      end
      ctx:release()
      io.write "ok"
    ]])))
  end)
end)
