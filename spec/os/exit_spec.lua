local support = require "spec.support"

-- The driver compiles a kernel when it first runs, so unique source keeps its threads busy during the exit.
local ENQUEUE_WORK = [[
  local ctx = require("tycho").context()
  local source = "kernel void k(global int *x) { x[get_global_id(0)] += %s; }"
  local kernel = ctx:program(source:format(...)):kernel "k"
  local buffer, queue = ctx:buffer("int", 4096), ctx:new_queue()
  for _ = 1, 20 do kernel:run({ 4096, queue = queue }, buffer) end
  buffer:read_async { into = ctx:host("int", 4096) }
  ctx:buffer("int", 4):map()
  ctx:buffer("int", 4):fill(1, { after = ctx:user_event(), queue = ctx:new_queue() })
]]

local RUNS_PER_INTERPRETER = tonumber(os.getenv "ROUNDS" or 2) // 2

describe("an exit with commands in flight", function()
  for index, exit_case in ipairs {
    { "a return", "", 0 },
    { "an error", "error 'boom'", 1 },
    { "os.exit", "os.exit(3)", 3 },
    { "os.exit that closes the state", "os.exit(4, true)", 4 },
    { "os.exit in a callback", "ctx.queue:marker():on_done(function() os.exit(5) end):wait()", 5 },
  } do
    for _, is_stock in ipairs { false, true } do
      local interpreter = is_stock and "stock Lua" or "the executable"
      it(("is clean after %s, in %s"):format(exit_case[1], interpreter), function()
        for round = 1, RUNS_PER_INTERPRETER do
          local unique_term = ("%d + %d + %d + %s"):format(os.time(), index, round, is_stock)
          local result = support.run_script(ENQUEUE_WORK .. exit_case[2],
            { stock = is_stock, args = { unique_term } })
          assert.equal(exit_case[3], result.status, result.stderr)
          if exit_case[3] ~= 1 then assert.equal("", result.stderr) end
        end
      end)
    end
  end

  it("is clean every time", function()
    for round = 1, 20 do
      assert.equal("",
        support.get_output(support.run_script(ENQUEUE_WORK, { stock = round % 2 == 0, args = { 1 } })))
    end
  end)

  it("is clean when a finalizer uses the API while the state closes", function()
    assert.equal("done", support.get_output(support.run_script([[
      local early = setmetatable({}, { __gc = function(self)
        pcall(function() self.buffer:read() end)
        pcall(function() self.cl.context():buffer("int", 1024):fill(1) end)
        pcall(self.cl.poll)
        io.write "done"
      end })
      early.cl = require "tycho"
      early.buffer = early.cl.context():buffer("int", 4)
      _G.early = early
    ]], { stock = true })))
  end)
end)
