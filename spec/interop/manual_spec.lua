local support = require "spec.support"

describe("the tycho_options snippet in docs/embedding.md", function()
  local WRAPPER = [[
    #include <string.h>
    #include <tycho.h>
    const void *read_asset(void *user, const char *path, size_t *size);
    void start(lua_State *L) {
    %s
    }
  ]]

  for _, case in ipairs { { "cc", "c11", "snippet.c" }, { "c++", "c++11", "snippet.cpp" } } do
    local compiler, standard, file = table.unpack(case)
    it("compiles with -std=" .. standard, function()
      support.require_program(compiler)
      local page = support.read_file(support.root_directory .. "/docs/embedding.md")
      local snippet = page:match "## Options\n+```c\n(.-)```"
      assert.mentions({ "tycho_options", "tycho_open" }, snippet)
      local result = support.run_command(
        { compiler, "-std=" .. standard, "-pedantic-errors", "-Wall", "-Wextra", "-Werror", "-fsyntax-only",
          "-I" .. support.root_directory .. "/src", file },
        { cwd = support.make_directory { [file] = WRAPPER:format(snippet) } }
      )
      assert.same({ status = 0, stdout = "", stderr = "" }, result)
    end)
  end
end)

describe("the man page", function()
  it("has each option and command of tycho --help, and no other option", function()
    local help = support.get_output(support.run_tycho { "--help" })
    local page = support.read_file(support.root_directory .. "/docs/tycho.1"):gsub("\\%-", "-")
    local function find_options(text)
      local found = {}
      for option in text:gmatch "%s(%-%-?%a+)" do found[option] = true end
      return found
    end
    assert.same(find_options(help), find_options(page:match "%.SH OPTIONS(.-)%.SH"))
    for command in help:match "Commands:(.*)":gmatch "\n  (%l+)" do
      assert.matches("%.TP\n%.B%u? " .. command, page)
    end
  end)
end)
