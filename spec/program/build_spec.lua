local cl = require "tycho"
local support = require "spec.support"

local ctx = support.make_context()

local function run_fill(program, type, count)
  local out = ctx:buffer(type or "int", count or 1)
  program:kernel("fill"):run(1, out)
  return out:read()
end

describe("a program", function()
  local program = ctx:program {
    "kernel void fill(global int *out) { *out = 42; } // no newline",
    "kernel void all(global const float4 *in, constant uint *table, local int *tile, uchar step,\n",
    "                read_only image2d_t image, sampler_t sampler) {}",
  }

  it("is built from a list of strings, and lists its kernels", function()
    local names = program.kernels
    table.sort(names)
    assert.same({ "all", "fill" }, names)
    assert.same({ 42 }, run_fill(program))
  end)

  it("describes each parameter as the source does", function()
    local kernel = program:kernel "all"
    local params = kernel.params
    assert.equal("all", kernel.name)
    assert.same({ name = "in", type = "float4*", space = "global", const = true }, params[1])
    assert.same({ name = "table", type = "uint*", space = "constant", const = true }, params[2])
    assert.same({ name = "tile", type = "int*", space = "local", const = false }, params[3])
    assert.same({ "step", "uchar", "private" }, { params[4].name, params[4].type, params[4].space })
    assert.same({ "image2d_t", true, "sampler_t" }, { params[5].type, params[5].const, params[6].type })
  end)

  it("lists the valid names after a misspelt one", function()
    assert.raises({ "program:kernel", "fil'", "fill", "all" }, function() program:kernel "fil" end)
    assert.raises("kernel", function() program:kernel "fill\0" end)
  end)

  it("takes defines of each kind at full precision, a standard, fast math and raw options", function()
    local built_program = ctx:program([[
      kernel void fill(global long *out) {
        out[0] = COUNT; out[1] = ON; out[2] = TEXT; out[3] = 1-NEGATIVE; out[4] = BIG;
        out[5] = as_int((float)THIRD); out[6] = WHOLE / 4 * 100; out[7] = RAW;
      #ifndef OFF
        out[8] = __OPENCL_C_VERSION__;
      #endif
      }
    ]], {
      define = { COUNT = 16, ON = true, OFF = false, TEXT = "(2 + 3)", NEGATIVE = -2, BIG = 1 << 40,
        THIRD = 1 / 3, WHOLE = 2.0 },
      fast_math = true, std = "CL1.2", options = "-DRAW=9",
    })
    assert.same({ 16, 1, 5, 3, 1 << 40, 0x3eaaaaab, 50, 9, 120 }, run_fill(built_program, "long", 9))
    assert.mentions("-cl-fast-relaxed-math", built_program.build_options)
  end)

  it("writes defines the same in a locale with decimal commas", function()
    support.require_program "localedef"
    local directory = support.make_directory {
      definition = 'LC_NUMERIC\ndecimal_point ","\nthousands_sep ""\ngrouping -1\nEND LC_NUMERIC\n',
    }
    support.run_command({ "localedef", "-c", "-i", "definition", "./comma" }, { cwd = directory })
    local output = support.get_output(support.run_script([[
      if not os.setlocale("comma", "numeric") then return end
      local ctx = require("tycho").context()
      local out, options = ctx:buffer("float", 1), { define = { X = 1.5 } }
      ctx:program("kernel void fill(global float *out) { *out = (X); }", options):kernel("fill"):run(1, out)
      print(out:read()[1])
    ]], { env = { LOCPATH = directory } }))
    support.skip_unless(output ~= "", "localedef could not make a locale")
    assert.equal("1,5\n", output)
  end)

  it("still builds after the compiler is unloaded, and keeps warnings in its log", function()
    ctx.platform:unload_compiler()
    local built_program = ctx:program(("#warning example warning\nkernel void k() {} // %s")
      :format(support.make_directory()))
    support.skip_unless(ctx.platform.name ~= "rusticl", "rusticl gives no log for a successful build")
    assert.mentions("example warning", built_program.log)
  end)

  support.it_rejects {
    { "source that is not a string", { "program", "string" }, function() ctx:program(true) end },
    { "a list that contains a table", "string", function() ctx:program { "", {} } end },
    { "a define that is a table", { "define", "N" },
      function() ctx:program("", { define = { N = {} } }) end },
    { "a define with a bad name", "a b", function() ctx:program("", { define = { ["a b"] = 1 } }) end },
    { "a missing file", { "program_file", "absent.cl" }, function() ctx:program_file "absent.cl" end },
    { "a directory as a file", "directory",
      function() ctx:program_file(support.make_directory { ["directory/x"] = "" } .. "/directory") end },
  }
end)

describe("a program file", function()
  it("gives the same result with a byte order mark, CRLF, a legacy comment and an odd path", function()
    support.require_linux "file names cannot contain every punctuation character"
    local name = 'my kernels -g/a\\b "c" é.cl'
    local directory = support.make_directory {
      [name] = "\239\187\191// caf\233\r\nkernel void fill(global int *out) {\r\n*out = 4\\\r\n2; }",
    }
    local program = ctx:program_file(directory .. "/" .. name)
    assert.same({ 42 }, run_fill(program))
    assert.same({ directory .. "/" .. name }, program.files)
  end)

  it("is rejected, with its name, when it is UTF-16", function()
    local directory = support.make_directory { ["wide.cl"] = "\255\254k\0e\0" }
    assert.raises({ "wide.cl", "UTF-16" }, function() ctx:program_file(directory .. "/wide.cl") end)
  end)

  it("is searched for beside the script, then in the working directory", function()
    local cwd = support.make_directory { ["a.cl"] = "kernel void wrong() {}",
      ["b.cl"] = "kernel void working() {}" }
    assert.equal("beside\tworking\n", support.get_output(support.run_script([[
      local ctx = require("tycho").context()
      print(ctx:program_file("a.cl").kernels[1], ctx:program_file("b.cl").kernels[1])
    ]], { cwd = cwd, files = { ["a.cl"] = "kernel void beside() {}" } })))
  end)
end)

describe("a failed build", function()
  it("raises the log, with the kernel file's name and line", function()
    local script_result = support.run_script([[
      local cl = require "tycho"
      local info = cl.error_info(select(2, pcall(function() cl.context():program_file "broken.cl" end)))
      print(info.code, info.log)
    ]], { files = { ["broken.cl"] = "kernel void k() {\n\n  undeclared = 1;\n}\n" } })
    assert.mentions({ "CL_BUILD_PROGRAM_FAILURE", "broken.cl:3", "undeclared" },
      support.get_output(script_result))
  end)

  it("gives the script's line for source in a string", function()
    local failed = support.run_script "local ctx = require('tycho').context()\n\z
      ctx:program [[\nkernel void k() {\n  undeclared = 1;\n}]]"
    assert.mentions({ "script.lua:4", "undeclared" }, failed.stderr)
  end)

  it("gives the user's positions also where the compiler ignores #line", function()
    local map_log_positions = require "tycho.program.log"
    local text = '#line 7 "a b.lua"\none\n#line 1 "part.h"\ntwo\nthree'
    assert.equal("a b.lua:7:2: x\npart.h:2:1: y", map_log_positions("<kernel>:2:2: x\n<kernel>:5:1: y", text))
    assert.equal("dir/input.cl:2:1: x", map_log_positions("dir/input.cl:2:1: x", text))
    assert.equal("input.cl:2:1: x", map_log_positions("input.cl:2:1: x", '#line 1 "input.cl"\n\n'))
  end)

  it("names a bad raw option", function()
    local message = assert.raises("program", function()
      ctx:program("kernel void k() {}", { options = "-no-such-option" })
    end)
    assert.mentions("no-such-option", message)
    assert.is_table(cl.error_info(message))
  end)
end)
