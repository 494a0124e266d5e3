local fuzz = require "spec.fuzz.support"
local source = require "spec.source.support"
local stages = require "spec.fuzz.stages"
local support = require "spec.support"
local analyze_usage = require "tycho.source.usage"

local pick_random, random = support.pick_random, math.random

local DIRECTIVE_WORDS = { "\n", "\\\n", "\r", "#", "##", "(", ")", ",", "...", "/*", "*/", "//", '"', "'",
  "\\", "{", "}", "\194\160", "\n#if ", "\n#ifdef cl_a\n", "\n#elif ", "\n#else\n", "\n#endif\n",
  "\n#define ", "\n#undef ", "\n#include ", "\n#include_next ", "\n#line ", "\n# 7 ", "\n#error ",
  "\n#pragma once\n", "defined", "_Pragma", '\n#pragma push_macro("A")\n', '\n#pragma pop_macro("A")\n',
  '_Pragma("pack(1)")', "__has_include(", "<h1.h>", "__VA_ARGS__", "__VA_OPT__(", "__LINE__", "__FILE__",
  "__COUNTER__", "A", "F", "cl_a", "0", "/ 0", "?", ":", "<<", "-", "'\\x", "1e+", "0x",
  "99999999999999999999", "-9223372036854775807-1" }
local DECLARATION_WORDS = { "struct", "union", "enum", "typedef", "const", "global", "local", "unsigned",
  "long", "void", "bool", "half", "size_t", "image2d_t", "sampler_t", "S1", "S2", "Mode", "real", "*", "(",
  ")", "[", "]", "[]", "[0]", "[-1]", "[1 << 38]", "{", "}", "{}", ";", ",", ":", ": 3", "=", "0", "1",
  "sizeof", "sizeof(S1)", "(int)", "(*p)", "(void)", "_Alignas(8)", "_Alignof", "_Static_assert", "struct S1",
  "struct T {", "enum T", "struct T", "enum : S1", "struct {}", "__attribute__((", "__attribute__((aligned))",
  "aligned(1 << 62)", "__attribute__((vector_size(8)))", "__attribute__((ext_vector_type(3)))",
  "\n#pragma pack(3)\n", "INT_MAX", "\n#pragma pack(pop)\n", "\n#ifdef cl_a\nint\n#else\nchar\n#endif\n",
  "0xFFFFFFFFFFFFFFFF", "kernel void k(" }

-- Generates kernels, and macros that call, drop, paste and stringify each other, some of them
-- device-dependent.
local function make_random_program()
  local function make_words(depth, extra_words)
    return table.concat(support.make_list(random(0, 3), function()
      local choice = random(depth > 1 and 3 or 6)
      return choice == 1 and pick_random { "A", "B", "F", "1", "+", "get_", "local_id", "helper", "(0)" }
        or choice == 2 and pick_random(extra_words)
        or choice == 3 and pick_random { "x", "y", "w", ";", "barrier(0)" }
        or ("%s(%s,%s)"):format(pick_random { "F", "G", "H" }, make_words(depth + 1, extra_words),
        make_words(depth + 1, extra_words))
    end), " ")
  end
  local function make_define(signature)
    local body = make_words(1, signature:find "%(" and { "x", "y", "#y", "x ## y", "x(0)", "get_ ## x" }
      or { "z" })
    return ("#undef %s\n#define %s %s\n"):format(signature:sub(1, 1), signature, body)
  end
  local lines = {}
  for _, name in ipairs { "helper", "k1", "k2" } do
    for _, signature in ipairs { "A", "B", "F(x,y)", "G(x,y)", "H(x,y...)" } do
      if name == "helper" or random(6) == 1 then
        lines[#lines + 1] = random(6) > 1 and make_define(signature)
          or ("#if %s\n%s#else\n%s#endif\n"):format(pick_random { "cl_a", "defined A", "1" },
          make_define(signature),
            make_define(signature))
      end
    end
    lines[#lines + 1] = ("kernel void %s(global int *a) { %s; }\n"):format(name, make_words(0, { "u" }))
  end
  return table.concat(lines)
end

local function run_stages(files, ...)
  local inlined = fuzz.try_with_location(source.inline, files, { include = { "." } })
  for _, stage in ipairs(inlined and { ... } or {}) do fuzz.try_with_location(stages[stage], inlined.text) end
end

describe("generated and mutated source gives a result, or an error with a file and line,", function()
  it("for includes", function()
    fuzz.check_property(100, function()
      local files = source.make_random_includes()
      local name = pick_random { "main.cl", "h" .. random(7) .. ".h" }
      files[name] = pick_random { fuzz.mutate, fuzz.mutate_words } (files[name], DIRECTIVE_WORDS)
      run_stages(files, "flatten", "expand")
    end)
  end)

  it("for macros", function()
    fuzz.check_property(300, function()
      local text = pick_random { fuzz.mutate, fuzz.mutate_words } (make_random_program(), DIRECTIVE_WORDS)
      run_stages({ ["main.cl"] = text }, "flatten", "expand", "usage", "declarations")
    end)
  end)

  it("for declarations", function()
    fuzz.check_property(150, function()
      local text = source.make_random_structs(random(3))
        .. "kernel void k(global S1 *a, const S1 b, Mode c[2]) {}\n"
      run_stages({ ["main.cl"] = fuzz.mutate_words(text, DECLARATION_WORDS) }, "convert", "describe", "usage")
    end)
  end)
end)

describe("a kernel's launches", function()
  it("are never less restricted than they are with every macro expanded", function()
    local ranks = { split = 1, whole = 2, grouped = 3 }
    fuzz.check_property(200, function()
      local text = make_random_program()
      local estimated = analyze_usage(text, { "k1", "k2" })
      for _, device in ipairs { "", "#define cl_a 1\n" } do
        local expanded = fuzz.try_with_location(stages.expand, device .. text)
        for name, exact in pairs(expanded and analyze_usage(expanded, { "k1", "k2" }) or {}) do
          -- Device-dependent macros may hide a call, which is then only guaranteed to prevent a split.
          local min_rank = text:find "#if cl_a" and math.min(ranks[exact.grouping], ranks.whole)
          assert(ranks[estimated[name].grouping] >= (min_rank or ranks[exact.grouping]), text)
        end
      end
    end)
  end)
end)
