local fuzz = require "spec.fuzz.support"
local scaling_sources = require "spec.fuzz.scaling_sources"
local source = require "spec.source.support"
local stages = require "spec.fuzz.stages"
local support = require "spec.support"

local STAGES = { "flatten", "expand", "usage", "writes", "convert" }

-- Returns the Lua instructions (in hundreds) and the memory used to read a generated source. Unlike timings,
-- both are deterministic.
local function measure_cost(generate_source, count)
  local main, files = generate_source(count)
  files = files or {}
  files["main.cl"] = main
  local instruction_count = 1
  collectgarbage "stop"
  local initial_kb = collectgarbage "count"
  debug.sethook(function() instruction_count = instruction_count + 1 end, "", 100)
  local inlined = fuzz.try_with_location(source.inline, files)
  for _, stage in ipairs(files.only and { files.only } or STAGES) do pcall(stages[stage], inlined.text) end
  debug.sethook()
  local allocated_kb = collectgarbage "count" - initial_kb
  collectgarbage "restart"
  return instruction_count, allocated_kb
end

describe("ten times the source takes about ten times the work and memory, for", function()
  for name, generate_source in pairs(scaling_sources) do
    it(name, function()
      local count = name:find "conditions" and 70 or 30 -- more than the 64 alternatives that a macro may have
      measure_cost(generate_source, 1)
      local instruction_count, allocated_kb = measure_cost(generate_source, count)
      local large_instruction_count, large_allocated_kb = measure_cost(generate_source, 10 * count)
      assert(large_instruction_count < 20 * instruction_count, large_instruction_count / instruction_count)
      assert(large_allocated_kb < 20 * allocated_kb + 64, large_allocated_kb / allocated_kb)
    end)
  end
end)

local function make_chain(count, text, template)
  for i = 1, count do text = text .. template:gsub("[@`]", { ["@"] = i, ["`"] = i - 1 }) end
  return text
end

local function make_nested_call(call, inner) return (call .. "("):rep(60) .. inner .. (")"):rep(60) end

local LONG_STRING = '"' .. ("x"):rep(100000) .. '"'

describe("source past a limit is rejected within 256 MiB:", function()
  for expected_message, text in pairs {
    ["a token of more than 4096 characters"] = "#define P(x) x ## x\n#define D(x) P(x)\n"
      .. make_nested_call("D", "a"),
    ["'D' expands to more than"] = "#define Q(x) #x\n#define D(x) Q(x x)\n" .. make_nested_call("D", "a"),
    ["'T' expands to more than"] = "#define T(x) x x\n" .. make_nested_call("T", LONG_STRING),
    ["macros expand to a total of more than"] = "#define L " .. LONG_STRING
      .. "\n#define I(x)\n#define J(x) I(x)\n"
      .. ("J(L)\n"):rep(4000),
    ["__VA_OPT__ cannot be nested"] = "#define F(...) " .. make_nested_call("__VA_OPT__", "a") .. "\nF(1)",
    ["more than 200 typedefs"] = make_chain(200, "typedef int T0;", "typedef T` T@;")
      .. "struct S { T200 a; };",
    ["pointers and arrays"] = "typedef int " .. ("*"):rep(300) .. "T; struct S { T a; };",
    ["arrays nest more than 60"] = make_chain(70, "struct S0 { int a; };", "struct S@ { struct S` a; };"),
    ["more than 100000 members"] = make_chain(50, "union U0 { int a; };", "union U@ { union U` a, b; };"),
    ["more than 1 TiB"] = "struct S { char a[1L << 40], b; };",
    ["too large for C#"] = "struct S { char a[1L << 32]; };",
    ["a power of two up to 65536"] = "struct S { char a, b __attribute__((aligned(1 << 30))); };",
    ["an alignment of 4096"] = "struct S { char a, b __attribute__((aligned(8192))); };",
    ["parentheses nest"] = "struct S { int " .. ("("):rep(300) .. "a" .. (")"):rep(300) .. "; };",
    ["a declaration nests"] = ("enum : "):rep(300) .. "int { A };",
    ["an include's name has more than"] = "#include " .. LONG_STRING,
  } do
    it(expected_message, function()
      local directory = support.make_directory { ["k.cl"] = text }
      -- The sanitizer reserves terabytes.
      local limit_command = support.is_sanitized and "" or "ulimit -v 262144; "
      local result = support.run_command({ "sh", "-c", limit_command .. 'exec "$0" structs k.cl',
        support.executable },
        { cwd = directory, env = { OCL_ICD_VENDORS = "/nonexistent", OCL_ICD_FILENAMES = false } })
      assert.equal(1, result.status)
      assert.mentions({ "k.cl:", expected_message }, result.stderr)
    end)
  end

  it("more than 64 MiB", function()
    source.assert_source_error("main.cl:1: the source has more than 64 MiB", source.inline,
      { ["main.cl"] = (" "):rep(1 << 10):rep((64 << 10) + 1) })
  end)
end)
