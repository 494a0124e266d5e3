local cl = require "tycho"
local support = require "spec.support"

local ctx = support.make_context()

local function make_source(value) return ("kernel void set(global int *x) { *x = %s; }\n"):format(value) end

local function run_and_read(kernel)
  local x <close> = ctx:buffer("int", 1)
  kernel:run(1, x)
  return x:read()[1]
end

-- Polls as a frame loop does, without any blocking call.
local function poll_until_done(event)
  local poll_count, deadline = 0, cl.now() + 50
  while not event:done() do
    assert(cl.now() < deadline, "the build never ended")
    cl.poll()
    poll_count = poll_count + 1
  end
  return poll_count
end

describe("a background build", function()
  it("returns before the compiler does, and polls alone finish it", function()
    local build = ctx:program_async(make_source "N", { define = { N = 7 } })
    assert.is_true(poll_until_done(build) > 0)
    assert.equal(7, run_and_read(build:wait():kernel "set"))
  end)

  it("reads a file with includes and structs, for a coroutine that awaits it", function()
    local directory = support.make_directory {
      ["main.cl"] = '#include "pair.h"\nkernel void sum(global Pair *p) { p->a += p->b; }',
      ["pair.h"] = "typedef struct { char a; long b; } Pair;",
    }
    local program
    cl.spawn(function() program = ctx:program_file_async(directory .. "/main.cl"):await() end)
    repeat until cl.poll() == 0
    local builds = cl.stats().builds
    local pairs = ctx:buffer(program:type "Pair", { { a = 1, b = 2 } })
    assert.equal(builds, cl.stats().builds)
    program:kernel "sum":run(1, pairs)
    assert.same({ { a = 3, b = 2 } }, pairs:read())
  end)

  it("gives its error, with the log, to the callback, and lets the next build run", function()
    local failure
    ctx:program_async(make_source "missing_name"):on_done(function(_, err) failure = err end)
    assert.equal(7, run_and_read(ctx:program_async(make_source(7)):wait():kernel "set"))
    cl.poll()
    assert.mentions({ "background_spec.lua:", "ctx:program_async", "missing_name" }, failure)
    assert.equal("CL_BUILD_PROGRAM_FAILURE", cl.error_info(failure).code)
  end)

  it("rejects bad arguments and a missing file at the call", function()
    assert.raises({ "ctx:program_async", "colour" }, ctx.program_async, ctx, make_source(7), { colour = 1 })
    assert.raises({ "ctx:program_file_async", "absent.cl" }, ctx.program_file_async, ctx, "absent.cl")
  end)

  it("fails when its context is released, and continues when its event is released", function()
    local own_context = cl.context()
    local build = own_context:program_async(make_source(8))
    own_context:release()
    assert.raises("released", build.wait, build)
    ctx:program_async(make_source(7)):release()
    repeat until cl.poll() == 0
  end)
end)

describe("a background reload", function()
  local path, program, set
  before_each(function()
    path = support.make_directory { ["set.cl"] = make_source(1) } .. "/set.cl"
    program = ctx:program_file(path)
    set = program:kernel "set"
  end)

  it("completes immediately when nothing has changed", function()
    local reload = program:reload_async()
    assert.is_true(reload:done())
    assert.is_false(reload:wait())
  end)

  it("leaves the old code running until a poll installs the new code", function()
    support.write_file(path, make_source(2))
    local reload = program:reload_async()
    assert.equal(reload, program:reload_async())
    assert.equal(1, run_and_read(set))
    poll_until_done(reload)
    assert.is_true(reload:wait())
    assert.equal(2, run_and_read(set))
  end)

  it("keeps the old code after a broken edit, which it compiles only once", function()
    support.write_file(path, make_source "oops")
    assert.raises({ "set.cl:1", "oops" }, function() program:reload_async():wait() end)
    local builds = cl.stats().builds
    assert.raises({ "set.cl:1", "oops" }, function() program:reload_async():wait() end)
    assert.equal(builds, cl.stats().builds)
    assert.equal(1, run_and_read(set))
    support.write_file(path, make_source(2))
    assert.is_true(program:reload_async():wait())
    assert.equal(2, run_and_read(set))
  end)

  it("does not undo a later edit that a blocking reload has loaded", function()
    support.write_file(path, make_source(2))
    local reload = program:reload_async()
    support.write_file(path, make_source(7))
    assert.is_true(program:reload())
    reload:wait()
    assert.equal(7, run_and_read(set))
  end)

  it("fails when its program is released", function()
    support.write_file(path, make_source(2))
    local reload = program:reload_async()
    program:release()
    assert.raises("released", reload.wait, reload)
    assert.equal(1, run_and_read(set))
  end)
end)
