-- `make sanitize-threads` runs this under ThreadSanitizer.
local embed = require "spec.interop.support"
local support = require "spec.support"

local device_context = support.make_context()

describe("Lua states on different threads", function()
  it("are independent, share one cache, and may move to another thread", function()
    support.require_real_device(device_context)
    local directory = support.make_directory {
      ["script.lua"] = [[
        local number, cl = ..., require "tycho"
        local ctx = cl.default()
        local x = ctx:buffer("int", 100 * number)
        local objects, total = cl.stats().objects, 0
        assert(objects == 1 and cl.stats().device_bytes < 4096)
        assert(select(2, pcall(x.view, x, 1000 + number)):find(1000 + number))
        local image = ctx:image { width = number, height = 1, format = "rgba8" }
        image:save(number .. ".png")
        assert(ctx:load_image(number .. ".png").width == number)
        local count_up
        cl.spawn(function()
          count_up = ctx:program_async "]] .. support.COUNT_UP_SOURCE .. [[":await():kernel "count_up"
          local second_queue = ctx:new_queue()
          for i = 1, 50 do
            count_up:run({ #x, group = 4, queue = i % 2 == 0 and second_queue or nil }, x)
            total = total + x:read_async():await()[#x]
          end
        end)
        return function()
          assert(total == 50 * 51 // 2)
          count_up:run({ #x, group = 4 }, x)
          assert(x:read()[1] == 51)
          count_up:run({ #x, group = 4 }, x)
        end
      ]],
    }
    local host = os.getenv "THREADS_HOST" or support.build_directory .. "/spec/interop/threads"
    local options = { cwd = directory, env = { TYCHO_CACHE = directory } }
    local result = embed.execute({ host, "script.lua" }, options)
    assert.same({ status = 0, stdout = "", stderr = "" }, result)
  end)
end)
