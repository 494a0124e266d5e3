local cl = require "tycho"
local start_terminal = require "spec.support.terminal"
local support = require "spec.support"

local PRELUDE = [[
  local cl = require "tycho"
  local function pause() local deadline = cl.now() + 0.06 repeat until cl.now() > deadline end
]]

describe("cl.progress", function()
  it("iterates over a count or a list", function()
    local visited = {}
    for i in cl.progress(3) do
      visited[#visited + 1] = i
    end
    for i, item in cl.progress({ "a", "b" }, "letters") do
      visited[#visited + 1] = i .. item
    end
    for _ in cl.progress(0) do
      error "unexpected iteration"
    end
    assert.same({ 1, 2, 3, "1a", "2b" }, visited)
  end)

  support.it_rejects {
    { "a negative count", "count", function() cl.progress(-1) end },
    { "a function", "rounds", function() cl.progress(print) end },
    { "a label that is not a string", "label", function() cl.progress(1, {}) end },
  }

  it("is silent without a terminal", function()
    local result = support.run_script(PRELUDE .. "for _ in cl.progress(3) do pause() end")
    assert.same({ status = 0, stdout = "", stderr = "" }, result)
  end)

  local function run_on_terminal(source, options)
    local terminal <close> = start_terminal({ "-e", PRELUDE .. source }, options)
    return select(2, terminal:wait_for_exit())
  end

  it("draws a bar with the time left, clears the line before a print, and erases itself", function()
    local text =
      run_on_terminal "for i in cl.progress(4, 'steps') do pause() if i == 3 then print 'hello' end end"
    assert.matches("steps %[" .. ("#"):rep(7) .. ("%-"):rep(23) .. "%] 25%% 1/4, 0:%d%d left", text)
    assert.mentions("\r\27[Khello\r\n", text)
    assert.matches("\r\27%[K$", text)
  end)

  it("fits a narrow terminal, draws only the outer loop, and is erased before an error", function()
    local source = "for i in cl.progress(4, 'outer') do for _ in cl.progress(2, 'inner') do pause() end "
      .. "assert(i < 2, 'boom') end"
    local text = run_on_terminal(source, { columns = 20 })
    assert.equal(19, #text:match "outer[^\r]*")
    assert.is_nil(text:find "inner")
    assert.matches("\r\27%[Ktycho: [^\n]*boom", text)
  end)

  it("draws nothing into redirected output or on a dumb terminal", function()
    local source, path = "for i in cl.progress(3) do pause() print(i) end", support.make_directory() .. "/out"
    assert.mentions("left", run_on_terminal(source, { redirect = ">" .. support.quote_word(path) }))
    assert.equal("1\n2\n3\n", support.read_file(path))
    assert.equal("1\r\n2\r\n3\r\n", run_on_terminal(source, { env = { TERM = "dumb" } }))
  end)

  it("counts completed commands, not enqueued ones", function()
    local text = run_on_terminal [[
      local ctx = cl.context()
      local x, last = ctx:buffer("int", 1 << 22), nil
      for i in cl.progress(2) do
        if last then print(last.status) else pause() end
        last = x:fill(i, { event = true })
      end
    ]]
    assert.mentions("complete", text)
  end)
end)
