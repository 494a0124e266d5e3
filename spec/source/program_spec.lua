local source = require "spec.source.support"
local support = require "spec.support"

describe("a program in several files", function()
  local ctx = support.make_context()

  local function build(files, options)
    return ctx:program_file(support.make_directory(files) .. "/main.cl", options)
  end

  it("builds with unusual paths, encodings and line endings, and a missing include in a dead branch",
    function()
    local directory = support.make_directory {
      ['my "kernels" -g\\/main.cl'] = '\239\187\191#include "общие/a.h"\r\n#ifndef __OPENCL_VERSION__\r\n'
        .. '#include <stdint.h>\r\n#endif\r\n#include <b.h>\r\n'
        .. 'kernel void fill(global P *p) { p->b = A + B; }',
      ['my "kernels" -g\\/общие/a.h'] = "#pragma once\n// \241\235\238\nenum { A = 40 };",
      ["in c/b.h"] = "#define B \\\r\n 2\r\ntypedef struct { char a; long b; } P; // no newline",
    }
    local program = ctx:program_file(directory .. '/my "kernels" -g\\/main.cl',
      { include = { directory .. "/in c" } })
    local out = ctx:buffer(program:type "P", 1)
    program:kernel "fill":run(1, out)
    assert.same({ { a = 0, b = 42 } }, out:read())
  end)

  it("reports errors in a header, and after it, at their own lines", function()
    source.assert_source_error({ "a.h:3:", "main.cl:6:" }, build,
      { ["a.h"] = "\n\nconstant int a = wrong_a;", ["b.h"] = "\n\n\n\n",
      ["main.cl"] = '#include "a.h"\n#if 0\n#include "b.h"\n#endif\n\nconstant int b = wrong_b;' })
  end)

  it("reports a missing include in a live branch at its line", function()
    source.assert_source_error({ "main.cl:2:", '"no.h" not found' }, build,
      { ["main.cl"] = '#if 1\n#include "no.h"\n#endif' })
  end)

  it("applies a header and a -D option to a kernel's grouping and types", function()
    local main = '#include "a.h"\nkernel void k(global T *a) { a[0] = id(); }'
    local program = build({ ["main.cl"] = main, ["a.h"] = [[
      #ifdef TILED
      typedef short T;
      int id(void) { return get_local_id(0); }
      #else
      typedef int T;
      int id(void) { return 0; }
      #endif]] }, { options = "-D TILED" })
    local k = program:kernel "k"
    assert.raises("group", k.run, k, 4, ctx:buffer("short", 1))
  end)
end)
