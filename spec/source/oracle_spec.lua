-- Compares inlining, flattening, macros and conditions with clang's preprocessor.
local State = require "tycho.source.preprocessor.state"
local flatten = require "tycho.cli.preprocess.flatten"
local reader = require "tycho.source.preprocessor.reader"
local source = require "spec.source.support"
local support = require "spec.support"

local pick_random = support.pick_random

local function expand(text)
  local state = State.new()
  state.has_all_macros = true
  return flatten.to_expanded(reader.new_unit(text), state, {})
end

local function assert_like_clang(text)
  support.require_program "clang"
  local expected = assert(source.preprocess_with_clang(support.make_directory { ["main.cl"] = text },
    "main.cl"))
  assert.equal(expected, source.normalize_whitespace(expand(text)))
end

describe("like clang's preprocessor", function()
  it("inlined and flat text read as the original does, whatever the compiler defines", function()
    support.require_program "clang"
    support.check_property(20, function()
      local files = source.make_random_includes()
      local text = source.inline(files).text
      files["inlined.cl"], files["flat.cl"] = text, flatten.to_portable(reader.new_unit(text), {})
      local directory, flags = support.make_directory(files),
        pick_random { {}, { "-Dcl_a" }, { "-Dcl_a=2", "-Dcl_b" }, { "-Dcl_b=0" } }
      local expected = assert(source.preprocess_with_clang(directory, "main.cl", table.unpack(flags)))
      assert.equal(expected, source.preprocess_with_clang(directory, "inlined.cl", table.unpack(flags)))
      assert.equal(expected, source.preprocess_with_clang(directory, "flat.cl", table.unpack(flags)))
    end)
  end)

  it("a header that both branches of a conditional include is not included again", function()
    support.require_program "clang"
    local files = { ["a.h"] = '#pragma once\n#include "b.h"', ["b.h"] = "b",
      ["main.cl"] = ('#ifdef cl_x\n#include "a.h"\n#else\n#include "a.h"\n#endif\n'):rep(3)
        .. '#include "a.h"' }
    assert.equal("b", source.preprocess_with_clang(support.make_directory { ["x.cl"] =
      source.inline(files).text }, "x.cl"))
  end)

  it("a header may include itself until a condition stops it", function()
    support.require_program "clang"
    local files = { ["main.cl"] = '#include "a.h"',
      ["a.h"] = '#ifndef N\n#define N 1\n#include "a.h"\n#elif N == 1\n'
        .. '#undef N\n#define N 2\n#include "a.h"\n#endif\nat N' }
    assert.equal("at 2 at 2 at 2",
      source.preprocess_with_clang(support.make_directory { ["x.cl"] = source.inline(files).text }, "x.cl"))
  end)

  it("macros paste, stringify, recurse and take any number of arguments", function()
    assert_like_clang [[
#define CAT(a, b) a ## b
#define XCAT(a, b) CAT(a, b)
#define STR(...) #__VA_ARGS__
#define XSTR(...) STR(__VA_ARGS__)
#define SELF (1 + SELF)
#define PING(x) PONG(x) ping
#define PONG(x) PING(x) pong
#define NOTHING
#define ID(x) x
#define LOG(format, ...) printf(format, ## __VA_ARGS__)
#define NAMED(first, rest...) first(rest)
#define OPTIONAL(a, ...) f(a __VA_OPT__(, __VA_ARGS__ +) 1)
#define THREE(a, b, c) <a ## b ## c>
#define LATE(x) x * NEXT
#define NEXT(x) LATE(x)
#define NONE() none
CAT(flo, at) XCAT(float, XCAT(1, 6)) CAT(<, <=) CAT(,) CAT(1., e3) CAT(S, ELF)
STR( a  +b "q\n" '\\' ) XSTR(SELF, ID( x )NOTHING y) STR()
SELF ID(SELF) PING(1) ID(ID)(2) ID NOTHING (3) ID(ID(ID(4))) LATE(2)(9) NONE() NONE
LOG("a") LOG("a", 1, (2, 3)) NAMED(f, 1, 2) OPTIONAL(0) OPTIONAL(0, NOTHING) OPTIONAL(0, 5, 6)
THREE(,,) THREE(a,,) THREE(,b,) THREE(,,c) THREE(a,,c) THREE(a b, c d, e f)
ID(over
  two lines) __LINE__ __COUNTER__ __COUNTER__ spl\
iced
#pragma push_macro("ID")
#undef ID
ID(5)
#pragma pop_macro("ID")
ID(6)
]]
  end)

  it("random macros have the same expansion", function()
    local names, lines = { "A", "B", "F", "G", "H" }, {}
    local function make_words(depth, extra_words)
      local words = {}
      for i = 1, math.random(0, 3) do
        local choice = math.random(depth > 1 and 2 or 4)
        words[i] = choice == 1 and pick_random { "A", "B", "1", "+", "w" }
          or choice == 2 and pick_random(extra_words)
          or ("%s(%s,%s)"):format(names[math.random(3, 5)], make_words(depth + 1, extra_words),
          make_words(depth + 1, extra_words))
      end
      return table.concat(words, " ")
    end
    support.check_property(60, function()
      for i, name in ipairs(names) do
        lines[#lines + 1] = ("#undef %s\n#define %s%s %s"):format(name, name, i > 2 and "(x,y)" or "",
          make_words(1, i > 2 and { "x", "y", "x", "#y", "p ## q" } or { "z" }))
      end
      lines[#lines + 1] = make_words(0, { "u" }) .. ";"
    end)
    assert_like_clang(table.concat(lines, "\n") .. "\n")
  end)

  it("random conditions have the same value", function()
    local lines = {}
    local function make_expression(depth)
      local choice = math.random(depth > 3 and 1 or 6)
      if choice == 1 then
        return pick_random { "0", "1", "7", "010", "0xFFu", "3UL", "'a'", "'\\n'", "0xFFFFFFFFFFFFFFFF", "NO",
          "defined NO" }
      end
      local a, b = make_expression(depth + 1), make_expression(depth + 1)
      return pick_random { ("%s (%s)"):format(pick_random { "-", "~", "!", "+" }, a),
        ("(%s) ? %s : -2"):format(a, b),
        ("((%s) %s)"):format(a, pick_random { "<< 3", ">> 2", "/ -3", "% 5", "/ 7u" }),
        ("%s %s %s"):format(a, pick_random { "+", "-", "*", "&", "|", "^", "<", ">=", "==", "!=", "&&",
          "||" }, b) }
    end
    support.check_property(300, function(round)
      local value = make_expression(0)
      lines[round] = ("#if (%s) < 0\nnegative\n#elif (%s) & 5\nset\n#else\nclear\n#endif\n"):format(value,
        value)
    end)
    assert_like_clang(table.concat(lines) .. "#if 0 && 1 / 0 || (1 ? 2 : 1 % 0)\nlazy\n#endif\n")
  end)
end)

describe("expanding", function()
  it("reads a no-break space as a space, outside strings", function()
    assert.equal('1 "\194\160"\n', expand '\194\160#define\194\160A 1\nA\194\160"\194\160"\n')
  end)

  it("separates tokens that would merge", function()
    assert.equal("- -1 + + a 1\n", expand "#define N -1\n#define ID(x) x\n-N +ID(+) ID(a)ID(1)\n")
  end)

  local doubling_macros = { "#define M0 x x" }
  for i = 1, 40 do doubling_macros[i + 1] = ("#define M%d M%d M%d"):format(i, i - 1, i - 1) end
  for description, case in pairs {
    ["an exponential expansion"] =
      { ":42: macro 'M40' expands to more than", table.concat(doubling_macros, "\n")
      .. "\nM40" },
    ["calls nested too deeply"] = { ":2: macro calls nest", "#define F(x) x\n" .. ("F("):rep(300)
      .. (")"):rep(300) },
    ["an unterminated argument list"] =
      { ":2: the argument list of macro 'F' is unterminated", "#define F(x) x\nF(1" },
    ["too many arguments"] = { ":2: macro 'F' takes 1 arguments, got 2", "#define F(x) x\nF(1, 2)" },
    ["a bad paste"] = { ":2: pasting", "#define F(x) x ## +\nF(a)" },
    ["a bad condition"] = { ":2: expected an integer", "\n#if 1 +\n#endif" },
    ["a division by zero"] = { ":1: division by zero", "#if 1 / 0\n#endif" },
    ["a condition nested too deeply"] = { ":1: an expression nests", "#if " .. ("("):rep(300) .. "\n#endif" },
    ["conditionals nested too deeply"] = { ":1001: conditions nest", ("#if 1\n"):rep(1001)
      .. ("#endif\n"):rep(1001) },
    ["a live #error"] = { "x.cl:7: #error stop", '#line 7 "x.cl"\n#error stop' },
  } do
    it("gives the line of " .. description,
      function() source.assert_source_error(case[1], expand, case[2]) end)
  end
end)
