-- Generators of sources that each grow in one way. Each takes a count and returns main.cl and any other
-- files.

-- Repeats `template` for each index from 1 to `count`, replacing @ with the index and ` with the previous
-- index.
local function repeat_template(count, template)
  local parts = {}
  for i = 1, count do parts[i] = template:gsub("[@`]", { ["@"] = i, ["`"] = i - 1 }) end
  return table.concat(parts)
end

local KERNEL = "kernel void k@(global int *a) { %s }\n"
local PASTE = "#define CAT_(a, b) a ## b\n#define CAT(a, b) CAT_(a, b)\n"

return {
  structs = function(n)
    return repeat_template(n, "typedef struct { float3 pos; int id[4]; uchar tag; } S@;\n")
  end,
  fields = function(n) return "struct S {" .. repeat_template(n, " int f@;") .. "};" end,
  ["one name for many structs"] = function(n) return repeat_template(n, "struct S { int f@; };\n") end,
  ["enum constants"] = function(n) return "enum E { E0" .. repeat_template(n, ", E@ = E` + 2") .. " };" end,
  ["names in a typedef"] = function(n) return "typedef int T0" .. repeat_template(n, ", T@") .. ";" end,
  parameters = function(n)
    return "kernel void k(int a" .. repeat_template(n, ", local int *p@") .. ") {}"
  end,
  ["invalid declarations"] = function(n)
    return repeat_template(n, "#line @\ntypedef struct { oops x; } S@;\n")
  end,
  kernels = function(n) return repeat_template(n, KERNEL:format "a[0] = 1;") end,
  ["kernels over a chain of calls"] = function(n)
    return "int f0() { return get_global_size(0); }\n" .. repeat_template(n, "int f@() { return f`(); }\n")
      .. repeat_template(n, KERNEL:format "f@();")
  end,
  pastes = function(n)
    return PASTE .. repeat_template(n, KERNEL:format "CAT(float, 4) CAT(x, @) = CAT(get_, global_id)(0);")
  end,
  macros = function(n)
    return repeat_template(n, "#define M@(x) (x + @)\n") .. repeat_template(n, KERNEL:format "M@(1);")
  end,
  ["a chain of macros"] = function(n)
    return repeat_template(n, "#define M@ M`\n") .. ("struct S { int x; }; void f() { M%d; }"):format(n)
  end,
  ["kernels over a chain of macros"] = function(n)
    return repeat_template(n, "#define M@ M`\n")
      .. repeat_template(n, KERNEL:format "M@; barrier(0);"), { only = "usage" }
  end,
  ["macro parameters"] = function(n)
    return "#define F(p" .. repeat_template(n, ", p@") .. ") p\nF(1" .. repeat_template(n, ",") .. ");"
  end,
  ["device-dependent branches"] = function(n)
    return "#if cl_a\n" .. repeat_template(n, "#elif cl_a@\n#define M@\n#define SAME @\n") .. "#endif\n"
  end,
  conditions = function(n) return repeat_template(n, "#ifdef cl_a@\n#define M @\n#endif\n") end,
  ["terms of a condition"] = function(n) return "#if 1" .. repeat_template(n, " + @") .. "\n#endif\n" end,
  ["continued lines"] = function(n) return "#define A " .. repeat_template(n, "x@ \\\n") .. "\nA;" end,
  comments = function(n)
    return repeat_template(n, "/* @ */ ") .. "#define A\n" .. repeat_template(n, "// @\n")
  end,
  ["spaces in a parameter list"] = function(n) return "#define F(" .. (" "):rep(20 * n) .. "?)\n" end,
  ["open __has_include calls"] = function(n)
    return "#if " .. repeat_template(n, "__has_include(<") .. "\n#endif\n"
  end,
  quotes = function(n)
    return "void f() {" .. repeat_template(n, "'\"' \"\\\"\" ") .. repeat_template(n, "\"\n") .. "}"
  end,
  ["includes of one guarded header"] = function(n)
    return repeat_template(n, '#include "a.h"\n'), { ["a.h"] = "#pragma once\r\n"
      .. repeat_template(n, "int x@;\r\n") }
  end,
  headers = function(n)
    local files = {}
    for i = 1, n // 2 do
      files[i .. ".h"] = ('#ifndef G%d\n#define G%d\n#include "1.h"\n#endif'):format(i, i)
    end
    return repeat_template(n // 2, '#include "@.h"\n'), files
  end,
}
