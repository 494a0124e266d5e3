local source = require "spec.source.support"
local support = require "spec.support"

local function inline_code(files, options)
  return source.normalize_whitespace(source.inline(files, options).text)
end

describe("inlining", function()
  it("searches the including file's directory first, and only the include directories for <name>", function()
    local files = { ["main.cl"] = '#include "lib/a.h"', ["lib/a.h"] = '#include "b.h"\n#include <b.h>',
      ["lib/b.h"] = "beside", ["b.h"] = "wrong", ["two/b.h"] = "second\n#include_next <b.h>",
        ["three/b.h"] = "third" }
    assert.equal("beside second third", inline_code(files, { include = { "one", "two/", "three" } }))
  end)

  it("lists every path whose content or absence decided the text", function()
    local files = { ["main.cl"] = '#include "a.h"', ["two/a.h"] = "x", ["three/a.h"] = "unread" }
    assert.same({ ["main.cl"] = files["main.cl"], ["a.h"] = false, ["one/a.h"] = false, ["two/a.h"] = "x" },
      source.inline(files, { include = { "one", "two", "three" } }).files)
  end)

  it("recognizes directives only outside comments and strings, however they are spaced", function()
    local main = '/*\n#include "no"\n*/ // \\\n#include "no"\n"/*"\n/**/ # /**/ inc\\\nlude "a.h" // e\n'
    assert.matches('"found$', inline_code { ["main.cl"] = main, ["a.h"] = "found" })
  end)

  it("includes a #pragma once file once, by whatever path", function()
    local header = "#pragma once\nonly"
    assert.equal("only", inline_code { ["main.cl"] =
      '#include "a.h"\n#include "x/../a.h"\n#include "/abs/a.h"',
      ["a.h"] = header, ["x/../a.h"] = header, ["/abs/a.h"] = header })
  end)

  it("distinguishes identical headers that include different files", function()
    local umbrella_header = '#pragma once\n#include "part.h"'
    assert.equal("one two",
      inline_code { ["main.cl"] = '#include "a/all.h"\n#include "b/all.h"', ["a/all.h"] = umbrella_header,
      ["b/all.h"] = umbrella_header, ["a/part.h"] = "one", ["b/part.h"] = "two" })
  end)

  it("copies each guarded header of a dense graph once", function()
    local files, includes = {}, ""
    for i = 1, 40 do
      files[i .. ".h"] = ("#ifndef G%d\n#define G%d\n%sbody\n#endif"):format(i, i, includes)
      includes = ('#include "%d.h"\n'):format(i) .. includes
    end
    files["main.cl"] = includes
    assert.equal(40, select(2, inline_code(files):gsub("body", "")))
  end)

  it("resolves a computed include, and tracks its file", function()
    local files = { ["main.cl"] = "#define S(x) #x\n#define PATH(x) S(x)\n#include PATH(DIR/a.h)",
      ["lib/a.h"] = "found" }
    local result = source.inline(files, { define = { { "DIR", "lib" } } })
    assert.matches("found", result.text)
    assert.equal("found", result.files["lib/a.h"])
  end)

  it("resolves __has_include before the driver", function()
    local files = { ["main.cl"] = '#if __has_include("a.h") && !__has_include(<b.h>)\n#endif', ["a.h"] = "" }
    assert.equal("#if 1&&!0#endif", inline_code(files))
  end)

  it("resolves __has_include for a macro, and lets no other form reach the driver", function()
    local function resolve_text(text) return inline_code { ["main.cl"] = text, ["a.h"] = "" } end
    assert.matches("#if 1#endif$", resolve_text '#define H "a.h"\n#if __has_include(H)\n#endif')
    assert.matches("needs_a_plain_name%(x%)$", resolve_text "#define HAS(x) __has_include(x)")
    assert.equal("#define __has_include(x)0", resolve_text "#define __has_include(x) 0")
  end)

  it("recognizes an include directive that is split over two lines", function()
    assert.equal("found", inline_code { ["main.cl"] = '#inc\\\nlude "a.h"', ["a.h"] = "found" })
  end)

  it("gives the same text for a file with a byte order mark, CRLF and no last newline", function()
    local plain_result = source.inline { ["main.cl"] = '#include "a.h"\nx\n', ["a.h"] = "#define A \\\n1\n" }
    local windows_result = source.inline { ["main.cl"] = '\239\187\191#include "a.h"\r\nx',
      ["a.h"] = "\239\187\191#define A \\ \r1" }
    assert.equal(plain_result.text, windows_result.text)
  end)

  it("keeps a define's value on its own line", function()
    local define = { { "A", "1 // one\n+ 2" }, { "B", "x\\" }, { "F(x)", '"/*" x' } }
    local text = source.inline({ ["main.cl"] = "code" }, { define = define }).text
    assert.matches('\n#define A 1 +%+ 2\n#define B x[^\\\n]*\n#define F%(x%) "/%*" x\n#line', text)
    assert.raises({ "A", "unterminated comment" }, source.inline, { ["main.cl"] = "" },
      { define = { { "A", "/*" } } })
    assert.raises("not a macro name", source.inline, { ["main.cl"] = "" }, { define = { { "A\nB", "" } } })
  end)

  it("loads no lexer for plain includes", function()
    local script = [[
      local loaded_modules = require "spec.support.private_modules"
      local files = { ["a.h"] = "#pragma once\n#if X\n#include <no.h>\n#endif" }
      local function read(path) return files[path] end
      require "tycho.source.inline" ({ { text = '#include "a.h"', name = "m" } }, { read = read })
      print(loaded_modules["tycho.source.preprocessor.lexer"])]]
    assert.equal("nil\n", support.get_output(support.run_script(script)))
  end)

  for description, case in pairs {
    ["a missing include"] = { "main.cl:2: include \"no.h\" not found", '\n#include "no.h"' },
    ["a path with backslashes"] = { "write / between directories", '#include "lib\\a.h"' },
    ["a digraph"] = { "main.cl:2: write '#' in place of '%:'", '\n %:include "a.h"' },
    ["a trigraph"] = { "a.h:3: write '#'", '#include "a.h"', '/*\n??= */\n??=include "b.h"' },
    ["a NUL byte"] = { "main.cl:3: the file has a NUL", "one\ntwo\n\0" },
    ["an unterminated comment"] = { "a.h:2: unterminated comment", '#include "a.h"', "\n/* x" },
    ["an #if that a header leaves open"] = { "a.h:1: unterminated #if", '#include "a.h"', "#if 1" },
    ["a stray #endif"] = { "main.cl:2: #endif without #if", '#include "a.h"\n#endif', "" },
    ["a UTF-16 header"] = { "a.h:1: the file is UTF-16", '#include "a.h"', "\255\254x\0" },
    ["an endless cycle"] = { "a.h:1: includes nest more than 200 deep", '#include "a.h"', '#include "a.h"' },
    ["exponentially many includes"] = { "more than 20000 files", '#include "a.h"',
      '#ifdef cl_x\n#include "a.h"\n#include "a.h"\n#endif' },
    ["a computed include that is not a path"] = { "main.cl:1: #include WHAT does not give", "#include WHAT" },
    ["a device-dependent include"] = { "main.cl:6: #include H depends on the compiler's own macros",
      '#ifdef cl_khr_fp64\n#define H "a.h"\n#else\n#define H "b.h"\n#endif\n#include H' },
  } do
    it("names the file and line of " .. description, function()
      source.assert_source_error(case[1], source.inline, { ["main.cl"] = case[2], ["a.h"] = case[3] })
    end)
  end
end)
