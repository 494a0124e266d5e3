-- Helpers for the specs of the source layer and the command-line tools.
local assert = require "luassert"
local support = require "spec.support"

local pick_random = support.pick_random

local source = {}

-- Inlines `main.cl` from a table of files.
function source.inline(files, options)
  options = options or {}
  options.read = function(path) return files[path] end
  local chunk = { text = files["main.cl"], name = "main.cl", line = 1, path = "main.cl" }
  return require "tycho.source.inline" ({ chunk }, options)
end

-- Removes #line markers and white space from `text`, except for one space between two words.
function source.normalize_whitespace(text)
  text = text:gsub("%f[^\n\0]#line[^\n]*", ""):gsub("%s+", " ")
  return (text:gsub(" ?([^%w_ ]) ?", "%1"):gsub("^ ", ""):gsub(" $", ""))
end

-- Returns the output of `clang -E` for the file `name`, with normalized white space; nil if clang fails.
function source.preprocess_with_clang(directory, name, ...)
  local result = support.run_command({ "clang", "-x", "c", "-E", "-P", "-w", name, ... }, { cwd = directory })
  return result.status == 0 and source.normalize_whitespace(result.stdout) or nil
end

-- Asserts that `fn` raises an error whose message, including its file and line, contains `expected_text`.
function source.assert_source_error(expected_text, fn, ...)
  local ok, message = pcall(fn, ...)
  assert.is_false(ok)
  assert.mentions(expected_text, message)
end

-- Generates headers that include each other conditionally, with and without guards, and sometimes in cycles.
function source.make_random_includes()
  local files, names = {}, { "A", "B", "C", "cl_a", "cl_b" }
  local function make_lines(file_index, depth)
    local lines = {}
    for i = 1, math.random(2, 4) do
      local choice, name = math.random(depth < 2 and 8 or 5), pick_random(names)
      if choice <= 2 then
        lines[i] = ('#include "h%d.h"'):format(math.random(file_index % 3 == 0 and file_index + 1 or 1, 7))
      elseif choice == 3 then
        lines[i] = ("#undef %s\n"):format(name)
          .. pick_random { "", ("#define %s %d"):format(name, math.random(0, 2)) }
      elseif choice <= 5 then
        lines[i] = ("word%d %s; /* #include <no> */"):format(math.random(1000), name)
      else
        local condition = pick_random { "ifdef %s", "ifndef %s", "if %s > 1", "if defined(%s) || B",
          "if !%s && cl_a" }
        lines[i] = ("#%s\n%s\n#elif %s\n%s\n%s#endif"):format(condition:format(name),
          make_lines(file_index, depth + 1),
          pick_random(names), make_lines(file_index, depth + 2), pick_random { "", "#else\nother\n" })
      end
    end
    return table.concat(lines, "\n")
  end
  for i = 1, 6 do
    local guards = { "#pragma once\n%s", "#ifndef H" .. i .. "\n#define H" .. i .. "\n%s\n#endif" }
    files["h" .. i .. ".h"] = (i % 3 == 0 and "%s" or pick_random(guards)):format(make_lines(i, 1))
  end
  files["h7.h"], files["main.cl"] = "leaf", make_lines(0, 0) .. "\n" .. make_lines(0, 0)
  return files
end

-- Generates `count` structs and unions, named S1, S2 and so on, that use every layout feature.
function source.make_random_structs(count)
  local types = { "char", "uchar", "short", "unsigned short", "int", "uint", "long", "float", "float2",
    "float3", "uchar3", "short8", "int4", "ulong2", "Mode", "Small", "real" }
  local lines = { "typedef enum { IDLE, BUSY = 1 << 4 } Mode;", "typedef float real;",
    "typedef enum __attribute__((packed)) { LOW = -1, HIGH = 200 } Small;", "#define TWO (BUSY / 8)" }
  local field_count = 0
  local function make_fields(depth)
    local list = {}
    for i = 1, math.random(1, 4) do
      field_count = field_count + 1
      if depth < 2 and math.random(7) == 1 then
        list[i] = ("%s { %s }%s;"):format(pick_random { "struct", "union" }, make_fields(depth + 1),
          pick_random { "", " f" .. field_count .. "n" })
      else
        list[i] = ("%s f%d%s%s;"):format(pick_random(types), field_count,
          pick_random { "", "", "", "[3]", "[TWO][2]" },
          math.random(9) == 1 and pick_random { " __attribute__((aligned(16)))", " __attribute__((packed))" }
            or "")
      end
    end
    return table.concat(list, " ")
  end
  for i = 1, count do
    local text = ("typedef %s { %s } %s S%d;"):format(pick_random { "struct", "struct", "struct", "union" },
      make_fields(0), pick_random { "", "", "", "__attribute__((packed))", "__attribute__((aligned(32)))" },
        i)
    lines[#lines + 1] = math.random(6) == 1
      and ("#pragma pack(push, %d)\n%s\n#pragma pack(pop)"):format(1 << math.random(0, 3), text) or text
    if i <= 4 then types[#types + 1] = "S" .. i end
  end
  return table.concat(lines, "\n") .. "\n"
end

return source
