-- Random kernel bodies for the parameters in `PARAMS`, drawn with math.random. Every loop ends, provided that
-- `n` and `m` are small and not negative. `data` has 8 small elements and is never indexed outside them.
local generator = {}

generator.PARAMS = "global int *a, global int *b, global const int *data, int n, uint m, long w, int2 shape"

generator.PRELUDE = [[
#define SIDE 5
#define AT(row, column) ((row) * SIDE + (column))
constant int HALO = 2;
typedef struct { int key; int2 range; int items[2]; } Record;
int wrap_index(int index, int length) {
  if (index < 0) return index + length;
  return index >= length ? index - length : index;
}
bool is_inside(long index, long length) { return index >= 0 && index < length; }
void store_checked(global int *target, size_t index, size_t length) { if (index < length) target[index] = 1; }
void halve(int *value) { *value /= 2; }
]]

local TYPES = { "int", "int", "int", "uint", "size_t", "size_t", "long", "short", "uchar", "char" }

local function choose_random(choices) return choices[math.random(#choices)] end

-- Each $name in a template is replaced by an expansion of that rule.
local RULES = {
  id = { "get_global_id(0)", "get_global_id(0)", "get_global_id(0)", "get_global_id(1)", "get_local_id(0)",
    "get_group_id(0)" },
  uniform = { "n", "n", "m", "w", "shape.y", "$small", "$small", "SIDE", "HALO", "get_global_size(0)",
    "get_local_size(0)", "get_num_groups(0)", "get_global_offset(0)" },
  small = { "1", "2", "3", "4", "7", "3u", "2L" },
  limit = { "n", "m", "$small", "SIDE" },
  buffer = { "a", "b" },
  compare = { "<", "<", "<=", ">", ">=", "==", "!=" },
  index = { "$variable", "$variable", "$variable", "$variable", "$id", "$id", "$uniform",
    "($index + $uniform)",
    "($index - $uniform)", "($index * $uniform + $index)", "($uniform - $index)", "AT($variable, $variable)",
    "$nonlinear" },
  nonlinear = { "($index / $small)", "($index % $small)", "($index & $small)", "($index >> 1)",
    "($index << 2)",
    "($index ^ 1)", "(($type)$index)", "(-$index)", "(~$index & 15)", "($test ? $index : $index)", "($test)",
    "min((int)$index, n)", "max((long)$index, w)", "clamp((int)$index, 0, n)", "wrap_index($index, n)",
    "mad24((int)$index, n, 1)", "($index * 0x80000000u)", "((int2)($index, $index)).y", "$loaded" },
  loaded = { "data[$variable & 7]" },
  test = { "$variable < $uniform", "$variable < $uniform", "$index $compare $uniform",
    "$index $compare $index",
    "($test && $test)", "($test || $test)", "!($test)", "is_inside($index, $uniform)", "$loaded > 1" },
  access = { "$buffer[$index] = 1;", "$buffer[$index] = 1;", "$buffer[$index] += 1;",
    "sum += $buffer[$index];",
    "sum += $buffer[$index];", "*($buffer + $index) = 1;", "$pointer_access" },
  pointer_access = { "atomic_inc(&$buffer[$index]);", "atomic_add($buffer + $index, 2);",
    "sum += vload3($index, $buffer).x;", "vstore2((int2)(1), $index, $buffer + $small);",
    "((global int4 *)$buffer)[$index] = 1;", "sum += ((global int2 *)$buffer)[$index].y;",
    "((global Record *)$buffer)[$index].items[1] = 1;", "((global char *)$buffer)[$index] = 1;",
    "sum += ((global Record *)$buffer + $index)->key;", "store_checked($buffer, $index, $uniform);",
    "sum += $test ? $buffer[$index] : 0;", "sum += $test && $buffer[$index];",
      "sum += $test || $buffer[$index];",
    "sum += sizeof($buffer[$index]);", "sum += &$buffer[$index] != a;",
    "{ global int *row = &$buffer[$index]; row -= $uniform; row[$index] = 1; }" },
  statement = { "$access", "$access", "$access", "$access", "$declaration", "$assignment",
    "if ($test) $block",
    "if ($test) $block", "if ($test) $block else $block", "if ($test) $jump", "$loop", "$irregular" },
  assignment = { "$mutable = $index;", "$mutable += $uniform;", "$mutable--;", "$buffer[$mutable++] = 1;",
    "if ($test) $mutable = $index;", "sum += $test && ($mutable = $index);" },
  irregular = { "switch ($index & 3) { case 0: $block break; case 1: if ($test) return; default: $block }",
    "{ int j = $index; halve(&j); $buffer[j] = 1; }", "if ($test) goto done;", "do $block while (0);",
    "{ int j = 0; while (j < $limit) { $buffer[j + $index] = 1; j += 2; } }",
    "\n#ifdef cl_khr_fp64\n$assignment\n#else\nreturn;\n#endif\n" },
  loop_header = { "$type @ = 0; @ < $limit; @++", "$type @ = 0; @ < $limit; @++",
    "int @ = 1; @ <= $limit; @ += $small",
    "int @ = -HALO; @ <= $limit; ++@", "int @ = n - 1; @ >= 0; @--", "int @ = n; @ > m; @ -= 1",
    "size_t @ = get_global_id(0); @ < m; @ += get_global_size(0)", "uchar @ = 253; @ != 2; @++",
    "uint @ = 1; @ < $limit; @ *= 2" },
  type = TYPES,
}

local MAX_DEPTH, MAX_LOOP_DEPTH = 7, 2

-- Returns the statements of a body, which has the label `done`.
function generator.make_body()
  local variables, mutables, name_count, loop_depth, depth = { "i" }, { "i" }, 0, 0, 0
  local expand
  local function make_name()
    name_count = name_count + 1
    return "v" .. name_count
  end
  local actions = {}
  function actions.variable() return choose_random(variables) end
  function actions.mutable() return choose_random(mutables) end
  function actions.jump()
    return loop_depth > 0 and choose_random { "break;", "continue;", "return;" } or "return;"
  end
  function actions.declaration()
    local name = make_name()
    local text = expand("$type " .. name .. " = $index;")
    variables[#variables + 1], mutables[#mutables + 1] = name, name
    return text
  end
  function actions.block()
    local variable_count, mutable_count = #variables, #mutables
    local text = expand("{ " .. ("$statement "):rep(math.random(2)) .. "}")
    variables = table.move(variables, 1, variable_count, 1, {})
    mutables = table.move(mutables, 1, mutable_count, 1, {})
    return text
  end
  function actions.loop()
    if loop_depth == MAX_LOOP_DEPTH then return expand "$access" end
    local name = make_name()
    local header = expand("$loop_header"):gsub("@", name)
    variables[#variables + 1], loop_depth = name, loop_depth + 1
    local body = expand "$block"
    variables[#variables], loop_depth = nil, loop_depth - 1
    return ("for (%s) %s"):format(header, body)
  end
  function expand(template)
    depth = depth + 1
    local text = template:gsub("%$([%l_]+)", function(rule)
      if actions[rule] then return actions[rule]() end
      -- The first template of a rule does not recurse.
      return expand(depth < MAX_DEPTH and choose_random(RULES[rule]) or RULES[rule][1])
    end)
    depth = depth - 1
    return text
  end
  return expand("int sum = 0; $type i = get_global_id(0);\n" .. ("$statement\n"):rep(math.random(3))
    .. "$access\ndone:;")
end

return generator
