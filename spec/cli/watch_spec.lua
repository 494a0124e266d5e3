local start_terminal = require "spec.support.terminal"
local support = require "spec.support"

describe("--watch", function()
  local function start_watch(files)
    local directory = support.make_directory(files)
    local env = { [support.PATH_VARIABLE] = "./?.lua" }
    local terminal = start_terminal({ "--watch", "main.lua", "word" }, { cwd = directory, env = env })
    -- Saves as editors do, by renaming a new file over the old one.
    return terminal,
      function(name, contents)
        assert(os.rename(support.write_file(directory .. "/new", contents), directory .. "/" .. name))
      end
  end

  it("runs again when the script, a module, a kernel file or an include changes", function()
    local KERNEL = '#include "n.h"\nkernel void k(global int *x) { *x = N + %d; }'
    local SCRIPT = [[
      local ctx = require("tycho").context()
      local x = ctx:buffer("int", 1)
      ctx:program_file("k.cl"):kernel("k"):run(1, x)
      print("result " .. x:read()[1] + require "extra" + %d, ...)
    ]]
    local terminal <close>, save_file = start_watch {
      ["main.lua"] = SCRIPT:format(0),
      ["extra.lua"] = "return 0",
      ["k.cl"] = KERNEL:format(0),
      ["n.h"] = "#define N 0",
    }
    terminal:expect "result 0\tword"
    for _, edit in ipairs {
      { "main.lua", SCRIPT:format(1), 1 },
      { "extra.lua", "return 10", 11 },
      { "k.cl", KERNEL:format(100), 111 },
      { "n.h", "#define N 1000", 1111 },
    } do
      terminal:expect "finished"
      save_file(edit[1], edit[2])
      terminal:expect(edit[1] .. " changed")
      terminal:expect("result " .. edit[3] .. "\tword")
    end
  end)

  it("survives errors, a missing module, a crash and an endless loop, and ends on Ctrl-C", function()
    local terminal <close>, save_file = start_watch { ["main.lua"] = "x = = 1" }
    terminal:expect "failed"
    save_file("main.lua", "require 'later'")
    terminal:expect "module 'later' not found"
    save_file("later.lua", "print 'found' os.execute 'kill -KILL $PPID'")
    terminal:expect "found\r\n"
    terminal:expect "crashed (Killed)"
    save_file("main.lua", "print 'looping' repeat until false")
    terminal:expect "looping"
    save_file("main.lua", "print 'again' repeat until false")
    terminal:expect "again"
    terminal:send_keys "\3"
    assert.equal(130, (terminal:wait_for_exit()))
  end)

  it("combines with --check", function()
    support.require_oclgrind()
    local directory =
      support.make_directory { ["main.lua"] = "print(require('tycho').context().device.name)" }
    local terminal <close> = start_terminal({ "--watch", "--check", "main.lua" }, { cwd = directory })
    assert.mentions({ "Oclgrind", "found no faults" }, terminal:expect "finished")
    support.write_file(directory .. "/main.lua", "print 'second'")
    assert.mentions({ "second", "found no faults" }, terminal:expect "finished")
  end)

  it("detects the creation of a missing kernel file", function()
    local terminal <close>, save_file =
      start_watch { ["main.lua"] = "print(require('tycho').context():program_file 'k.cl')" }
    terminal:expect "failed"
    save_file("k.cl", support.COUNT_UP_SOURCE)
    terminal:expect "finished"
  end)
end)
