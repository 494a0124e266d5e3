local support = require "spec.support"

local ctx = support.make_context()
local MAIN = '#include "part.h"\nkernel void fill(global Cell *out, int n) { out->value = n * FACTOR; }'
local PART = "typedef struct { int value; } Cell;\n#define FACTOR "

describe("program:reload", function()
  local directory = support.make_directory()
  local program, kernel, out

  local function write_source(name, text) support.write_file(directory .. "/" .. name, text) end

  local function run_and_read()
    kernel:run(1)
    return out:read()[1].value
  end

  before_each(function()
    write_source("main.cl", MAIN)
    write_source("part.h", PART .. 2)
    program = ctx:program_file(directory .. "/main.cl")
    out = ctx:buffer(program:type "Cell", 1)
    kernel = program:kernel("fill"):set_args(out, 10)
  end)

  it("does nothing while the files are unchanged", function()
    write_source("part.h", PART .. 2)
    assert.is_false(program:reload())
    assert.equal(20, run_and_read())
  end)

  it("sees an edit of the same length in the same second, and kernels and recordings use it", function()
    local task = ctx:record(function() kernel:run(1, out, 100) end)
    assert.equal(20, run_and_read())
    write_source("part.h", PART .. 3)
    assert.is_true(program:reload())
    assert.is_false(program:reload())
    assert.equal(30, run_and_read())
    task:run()
    assert.equal(300, out:read()[1].value)
  end)

  it("leaves the last good code running after a failed build or a deleted file", function()
    write_source("part.h", '#include "absent.h"')
    assert.raises({ "program:reload", "absent.h" }, function() program:reload() end)
    assert.equal(20, run_and_read())
    os.remove(directory .. "/main.cl")
    assert.raises("main.cl", function() program:reload() end)
    assert.equal(20, run_and_read())
    write_source("main.cl", MAIN)
    write_source("part.h", PART .. 3)
    assert.is_true(program:reload())
    assert.equal(30, run_and_read())
  end)

  it("rejects a new layout for a struct while a buffer holds it", function()
    write_source("part.h", "typedef struct { int extra, value; } Cell;\n#define FACTOR 3")
    assert.raises({ "program:reload", "Cell" }, function() program:reload() end)
    assert.equal(20, run_and_read())
    out:release()
    assert.is_true(program:reload())
    out = ctx:buffer(program:type "Cell", 1)
    kernel:set_arg("out", out)
    assert.equal(30, run_and_read())
  end)

  it("drops a bound argument whose type has changed, and reports a removed kernel", function()
    write_source("main.cl", (MAIN:gsub("int n", "float n")))
    program:reload()
    assert.raises("'n'", run_and_read)
    kernel:set_arg("n", 1.5)
    assert.equal(3, run_and_read())
    write_source("main.cl", (MAIN:gsub("fill", "renamed")))
    program:reload()
    assert.same({ "renamed" }, program.kernels)
    assert.raises("fill", run_and_read)
  end)
end)
