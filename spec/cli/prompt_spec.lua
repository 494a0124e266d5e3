local start_terminal = require "spec.support.terminal"
local support = require "spec.support"

local UP, LEFT, CTRL_A, CTRL_C, CTRL_D, CTRL_U = "\27[A", "\27[D", "\1", "\3", "\4", "\21"

describe("the prompt", function()
  local function run_lines(lines)
    local result = support.run_tycho({ "-i" }, { stdin = table.concat(lines, "\n") .. "\n" })
    return support.get_output(result):match "^[^\n]*\n[^\n]*\n(.*)\n$":gsub(">>? ", ""), result.stderr
  end

  it(
    "prints memory as its type, size and some values",
    function()
      assert.equal(
        table.concat({
          "buffer float[3] { 0.1, 2.0, 3.0 }",
          "buffer int[1000] { 0, 0, 0, ..., 0, 0, 0 }",
          "buffer int[0] {}",
          "host int2[1] { { 1, 2 } }",
          "expression int[2] { 2, 4 }",
          "rgba8 image 2x3 { { 0, 0, 0, 0 }, { 0, 0, 0, 0 }, ... }",
          "tycho buffer (released)\n",
        }, "\n"),
        (
          run_lines {
            "ctx:buffer('float', { 0.1, 2, 3 })",
            "ctx:buffer('int', 1000)",
            "ctx:buffer('int', 0)",
            "ctx:host('int2', { 1, 2 })",
            "2 * ctx:buffer('int', { 1, 2 })",
            "ctx:image { width = 2, height = 3, format = 'rgba8' }",
            "b = ctx:buffer('int', 1) b:release() return b",
          }
        )
      )
    end
  )

  it("prints tables, keeps locals, joins unfinished lines and continues after errors", function()
    local output, errors = run_lines {
      "local n = 20",
      "local function twice(x)",
      "  return 2 * x",
      "end",
      "error 'boom'",
      "x = = 1",
      "twice(n) + 2, { 'a', k = { true } }, nil",
      "t = {} t[1] = t return t",
    }
    assert.equal('42\t{ "a", k = { true } }\tnil\n{ { { {...} } } }\n', output)
    assert.mentions({ "boom", "unexpected symbol" }, errors)
  end)

  it("starts after a script with -i, and without a driver", function()
    local directory = support.make_directory { ["script.lua"] = "answer = 42" }
    support.skip_unless(not os.getenv "LD_PRELOAD", "a preloaded driver cannot be hidden")
    local env = { OCL_ICD_VENDORS = support.make_directory(), OCL_ICD_FILENAMES = false }
    local result = support.run_tycho({ "-i", "script.lua" },
      { cwd = directory, stdin = "answer\n", env = env })
    assert.mentions({ "There is no ctx", "apt install", "> 42\n" }, support.get_output(result))
  end)
end)

describe("the prompt on a terminal", function()
  local function open_prompt(options)
    local terminal = start_terminal({}, options)
    terminal:expect "> "
    terminal:wait_until_blocked()
    return terminal
  end

  local function assert_response(terminal, keys, expected)
    terminal:send_keys(keys .. "\r")
    terminal:expect("\n" .. expected .. "\r\n")
    terminal:expect "> "
    terminal:wait_until_blocked()
  end

  it("edits lines, and restores the history in the next session", function()
    local options = { env = { XDG_STATE_HOME = support.make_directory() } }
    local first <close> = open_prompt(options)
    assert_response(first, "13" .. LEFT .. "2" .. CTRL_A .. "1000 + ", "1123")
    assert_response(first, UP .. " + 1", "1124")
    assert_response(first, "#'é'", "2")
    first:send_keys(CTRL_D)
    assert.equal(0, (first:wait_for_exit()))

    local second <close> = open_prompt(options)
    assert_response(second, UP .. UP .. " + 1", "1125")
  end)

  it("completes globals, fields and methods, and lists the choices", function()
    local terminal <close> = open_prompt()
    assert_response(terminal, "#ctx:buf\t('int', 7)", "7")
    assert_response(terminal, "tostr\t(ctx.device.max_work_item_d\t)", "3")
    terminal:send_keys "ctx.queue:f\t"
    assert.mentions("finish", terminal:expect "flush")
    assert_response(terminal, CTRL_U .. "nothing.here\t" .. CTRL_U .. "1 + 1", "2")
  end)

  it("survives Ctrl-C on a line, in a loop and in a wait", function()
    local terminal <close> = open_prompt()
    terminal:send_keys "half a li"
    terminal:expect "half a li"
    terminal:wait_until_blocked()
    terminal:send_keys(CTRL_C)
    terminal:expect "> "
    for _, endless_statement in ipairs { "repeat until false",
      "cl.wait({ ctx:user_event() }, { timeout = 99 })" } do
      terminal:send_keys("print(6 * 7) " .. endless_statement .. "\r")
      terminal:expect "42\r\n"
      terminal:send_keys(CTRL_C)
      terminal:expect "interrupted!"
      terminal:expect "\n> "
    end
    assert_response(terminal, "1 + 1", "2")
    terminal:send_keys(CTRL_D)
    assert.equal(0, (terminal:wait_for_exit()))
  end)
end)
