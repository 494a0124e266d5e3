local support = require "spec.support"

describe("the executable", function()
  it("gives a script its arguments, also those that look like options", function()
    local result = support.run_script("print(#arg, arg[0]:match '[^/]*$', arg[1], ...)",
      { args = { "-e", "a b", "" } })
    assert.same({ status = 0, stdout = "3\tscript.lua\t-e\t-e\ta b\t\n", stderr = "" }, result)
  end)

  it("leaves the standard input to the script", function()
    assert.equal("TEXT",
      support.get_output(support.run_script("io.write(io.read('a'):upper())", { stdin = "text" })))
  end)

  it("runs a script that starts with a byte order mark or #!", function()
    local source = "\239\187\191#!/usr/bin/env tycho\r\nprint(debug.getinfo(1).currentline)"
    assert.equal("2\n", support.get_output(support.run_script(source)))
  end)

  for _, case in ipairs {
    { "statements in order", { "-e", "x = 1", "-ex = x + 1", "-e", "print(x)" }, "", "2\n" },
    { "a script from the standard input, with arguments", { "-", "a" }, "print(...)", "a\n" },
    { "piped input", {}, "print(1 + 1)", "2\n" },
    { "a module for -l", { "-l", "tycho", "-e", "print(type(tycho.context))" }, "", "function\n" },
  } do
    it("runs " .. case[1], function()
      assert.equal(case[4], support.get_output(support.run_tycho(case[2], { stdin = case[3] })))
    end)
  end

  it("needs no other files, and runs from any directory", function()
    support.require_linux "the executable needs Lua's DLL"
    local directory = support.make_directory()
    support.get_output(support.run_command { "cp", support.executable, directory })
    assert.equal("k\n", support.get_output(support.run_command({ "./tycho", "-e", [[
      print(require("tycho").context():program("kernel void k() {}").kernels[1])
    ]] }, { cwd = directory, env = { [support.PATH_VARIABLE] = "", [support.CPATH_VARIABLE] = "" } })))
  end)

  for _, case in ipairs {
    { "an error", "local function inner() error 'boom' end\ninner()", 1,
      { "script.lua:1: boom", "traceback", "inner" } },
    { "an error object", "error(setmetatable({}, { __tostring = function() return 'custom' end }))", 1,
      "custom" },
    { "a syntax error", "x = = 1", 1, "script.lua:1:" },
    { "os.exit", "os.exit(7)", 7, "" },
  } do
    it("reports " .. case[1] .. " by its status and on the standard error", function()
      local result = support.run_script(case[2])
      assert.same({ case[3], "" }, { result.status, result.stdout })
      assert.mentions(case[4], result.stderr)
    end)
  end

  it("names a missing script and an unknown option", function()
    for _, argument in ipairs { "absent.lua", "--no-such-option" } do
      local result = support.run_tycho { argument }
      assert.is_true(result.status == 1 or result.status == 2)
      assert.mentions(argument, result.stderr)
    end
  end)

  it("runs the callbacks that are still pending at a normal exit", function()
    assert.equal("5\n", support.get_output(support.run_script [[
      local ctx = require("tycho").context()
      ctx:buffer("int", { 5 }):read_async():on_done(function(result) print(result[1]) end)
      ctx:user_event():on_done(function() end)
    ]]))
  end)
end)

describe("a stock interpreter", function()
  it("gets the same API, and keeps its globals, locale and collector mode", function()
    local source = [[
      local function keys(t)
        local list = {}
        for key in pairs(t) do list[#list + 1] = key end
        table.sort(list)
        return table.concat(list, " ")
      end
      collectgarbage "incremental"
      local before = keys(_G) .. os.setlocale()
      local cl = require "tycho"
      cl.context():program "kernel void k() {}"
      assert(before == keys(_G) .. os.setlocale() and collectgarbage "incremental" == "incremental")
      print(keys(cl))
    ]]
    local stock = support.get_output(support.run_script(source, { stock = true }))
    assert.mentions("context", stock)
    assert.equal(stock, support.get_output(support.run_script(source)))
  end)
end)
