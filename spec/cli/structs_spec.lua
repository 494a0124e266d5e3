local lfs = require "lfs"
local source = require "spec.source.support"
local support = require "spec.support"

local SCENE = [[
typedef enum { IDLE, MOVING = 4 } Mode;
typedef struct { char tag; float3 pos; size_t id; bool on; Mode mode; float3 path[2]; int params; } Body;
typedef struct { short a; union { float f; uchar bytes[4]; }; } Cell;
]]
local NO_DEVICE = { OCL_ICD_VENDORS = "/nonexistent", OCL_ICD_FILENAMES = false }

local function run_structs(files, ...)
  files["scene.cl"] = files["scene.cl"] or SCENE
  local directory = support.make_directory(files)
  return support.run_tycho({ "structs", ... }, { cwd = directory, env = NO_DEVICE }), directory
end

local function generate_scene(...) return support.get_output((run_structs({}, "scene.cl", ...))) end

local function list_files(directory)
  local names = {}
  for name in lfs.dir(directory) do names[#names + 1] = name:match "^[^.].*" end
  table.sort(names)
  return names
end

-- Returns the sizes and offsets that a kernel measures for S1, S2, ..., keyed by "Type" and "Type.field".
local function measure_on_device(ctx, text, count)
  local labels, code = {}, {}
  local function add_measurement(label, expression)
    code[#code + 1], labels[#labels + 1] = ("out[%d] = %s;"):format(#labels, expression), label
  end
  for body, i in text:gmatch "typedef %a+ (%b{})[^\n]* S(%d+);" do
    add_measurement("S" .. i, ("sizeof(S%d)"):format(i))
    for field in body:sub(2, -2):gsub("%b{}", ""):gmatch " (f%d+n?)" do
      add_measurement(("S%d.%s"):format(i, field), ("__builtin_offsetof(S%d, %s)"):format(i, field))
    end
  end
  assert.is_true(#labels > 2 * count)
  local out = ctx:buffer("int", #labels)
  ctx:program(text .. "kernel void k(global int *out) {" .. table.concat(code) .. "}"):kernel "k":run(1, out)
  local expected = {}
  for i, value in ipairs(out:read()) do expected[labels[i]] = value end
  return expected
end

-- Prints each size and offset in Mono. An array or vector that is split into fields has its first field's
-- offset.
local MEASURE_SOURCE = [[
using System; using System.Runtime.InteropServices;
class Measure { static void Main() {
  foreach (var type in typeof(Measure).Assembly.GetTypes()) {
    if (!type.IsValueType || type.IsEnum) continue;
    Console.WriteLine(type.Name + " " + Marshal.SizeOf(type));
    foreach (var field in type.GetFields())
      Console.WriteLine(type.Name + "." + field.Name + " " + Marshal.OffsetOf(type, field.Name));
  }
} }
namespace Maths {
  public struct Vector3 { public float x, y, z; }
  public struct Vec { public float x, y, z; }
}]]

local function measure_with_mono(...)
  local directory, layout = support.make_directory { ["measure.cs"] = MEASURE_SOURCE }, {}
  local command = { "mcs", "-out:measure.exe", "measure.cs" }
  for i, text in ipairs { ... } do
    command[#command + 1] = support.write_file(("%s/%d.cs"):format(directory, i), text)
  end
  support.get_output(support.run_command(command, { cwd = directory }))
  for label, value in support.get_output(support.run_command({ "mono", "measure.exe" },
    { cwd = directory })):gmatch "(%S+) (%d+)" do
    local field_label = label:match "^(S%d+%.f%d+n?)_"
    layout[label] = tonumber(value)
    if field_label then layout[field_label] = layout[field_label] or layout[label] end
  end
  return layout
end

describe("tycho structs", function()
  it("writes a file for each type, also as convert_cl_structs in the short form", function()
    local directory = support.make_directory { ["scene.cl"] = SCENE }
    support.get_output(support.run_command({ support.build_directory .. "/convert_cl_structs", "scene.cl",
      "a/b", "Game.Sim" },
      { cwd = directory, env = NO_DEVICE }))
    assert.same({ "Body.cs", "Cell.cs", "Cell_Union4.cs", "Float3.cs", "Mode.cs" },
      list_files(directory .. "/a/b"))
    assert.mentions({ "namespace Game.Sim", "[StructLayout(LayoutKind.Sequential, Pack = 16)]",
      "public byte tag;", "public Float3 pos;", "public ulong id;", "public int @params;",
      "[MarshalAs(UnmanagedType.ByValArray, SizeConst = 2)]" }, support.read_file(directory
        .. "/a/b/Body.cs"))
  end)

  it("splits vectors on request", function()
    assert.mentions({ "public float pos_x;", "public float pos_z;", "SizeConst = 8", "Pack = 4" },
      generate_scene("--unsafe-vectors", "--pack", "4"))
  end)

  it("reads YAML with tabs and JSON alike, resolves their paths, and lets flags override them", function()
    local yaml = table.concat({ "\239\187\191input: scene.cl", "output:", "\tfolder: out",
      "\tsingle_file: true", "\tfile_name: All.cs", "namespace:\194\160Old", "pack: 2", "mappings:",
      "\tsize_t: UIntPtr", "\tfloat3:", "\t\tcs: Vector3", "\t\timport: Maths" }, "\r\n")
    local json = [[{ "input": "scene.cl", "namespace": null, "pack": 2,
      "output": { "folder": "out", "single_file": true, "file_name": "All.cs" },
      "mappings": { "size_t": "UIntPtr", "float3": { "cs": "Vector3", "import": "Maths" } } }]]
    local files = { ["c/scene.cl"] = SCENE, ["c/a.yaml"] = yaml, ["c/a.json"] = json }
    local texts = {}
    for i, name in ipairs { "c/a.yaml", "c/a.json" } do
      local result, directory = run_structs(files, "--config", name, "--namespace", "New")
      support.get_output(result)
      texts[i] = support.read_file(directory .. "/c/out/All.cs")
    end
    assert.equal(texts[1], texts[2])
    assert.mentions({ "using Maths;", "namespace New", "Pack = 2", "public UIntPtr id;",
      "public Vector3 pos;" }, texts[1])
  end)

  describe("given YAML indented with both tabs and spaces,", function()
    local function convert_with_config(yaml)
      return (run_structs({ ["c.yaml"] = yaml }, "scene.cl", "--config", "c.yaml"))
    end
    local LAYOUT = "mappings:\n%sfloat3:\n%scs: Vector3\n%simport: Maths\n%ssize_t: UIntPtr\n"

    it("reads it as it reads spaces, whatever width the tabs had", function()
      local expected = support.get_output(convert_with_config(LAYOUT:format("  ", "    ", "    ", "  ")))
      assert.mentions({ "using Maths;", "public Vector3 pos;", "public UIntPtr id;" }, expected)
      for _, indents in ipairs { { "\t", "\t\t", "    ", "  " }, { "    ", "\t\t", "\t    ", "\t" },
        { "\t", "\t  ", "\t  ", "\t" }, { "  ", "\t", "    ", "  " },
        { "    ", "\t", "        ", "    " } } do
        assert.equal(expected, support.get_output(convert_with_config(LAYOUT:format(table.unpack(indents)))))
      end
    end)

    it("rejects it if the result depends on the tab width", function()
      local result = convert_with_config "mappings:\n  float3:\n    cs: Vector3\n\timport: Maths\n"
      assert.mentions("c.yaml:4: the meaning depends on the width of a tab", result.stderr)
    end)
  end)

  it("takes YAML's scalars as they are written", function()
    local result = run_structs({ ["c.yaml"] = "---\nnamespace: No\npack: 4\n---\n" }, "scene.cl", "-c",
      "c.yaml")
    assert.mentions({ "namespace No\n", "Pack = 4" }, support.get_output(result))
  end)

  it("renames a field that is a keyword in C++", function()
    local result = run_structs({ ["scene.cl"] = "struct S { int class; };" }, "scene.cl", "--lang", "c")
    assert.mentions({ "int32_t class_;", "offsetof(S, class_)" }, support.get_output(result))
  end)

  it("writes LuaLS classes", function()
    assert.mentions({ "---@class Body", "---@field path? number[][] # float3[2] at offset 48",
      "---@field on? boolean",
      "---@field f? number # float at offset 4", "---| 4 # MOVING" }, generate_scene("--lang", "lua"))
  end)

  it("warns of its assumptions if the layout depends on the device and there is none", function()
    local result =
      run_structs({ ["scene.cl"] = "struct S {\n#ifdef cl_khr_fp64\ndouble x;\n#endif\nint y; };" },
      "scene.cl")
    assert.mentions("public double x;", support.get_output(result))
    assert.mentions("assuming OpenCL 1.2 with doubles", result.stderr)
  end)

  for description, case in pairs {
    ["an unknown key"] = { "c.yaml:2: unknown key 'namspace'", "input: scene.cl\nnamspace: A" },
    ["a bad value"] = { "c.yaml:2: 'pack' must be", "input: scene.cl\npack: 3" },
    ["code in a name"] = { "c.yaml:3: 'mappings.int.cs' must be",
      "input: scene.cl\nmappings:\n  int: int x; //" },
    ["a repeated key"] = { "c.yaml:3: the key 'pack' is given twice", "input: scene.cl\npack: 4\npack: 8" },
    ["a repeated JSON key"] = { "c.json:2: the key 'pack' is given twice",
      '{ "pack": 4, "input": "}\\"", "mappings": { "input": "A" },\n "pack": 8 }', name = "c.json" },
    ["bad YAML"] = { "c.yaml:2: bad YAML", "input: scene.cl\na: b: c" },
    ["a trailing comma"] = { "c.json:2: bad JSON: no comma may follow", '// a comment\n{ "input": "a",\n}',
      name = "c.json" },
    ["a code fence"] = { "in: ```yaml", "```yaml\ninput: scene.cl\n```" },
    ["bad JSON"] = { "c.json:2: bad JSON", '{ "input":\n oops }', name = "c.json" },
    ["a mapping that is too wide"] = { "scene.cl:2: bool has 1 bytes",
      "input: scene.cl\nmappings: { bool: int }" },
    ["a struct that cannot be read"] = { "scene.cl:5: unknown type 'oops'", "input: scene.cl",
      source = SCENE .. "\nstruct B { oops x; };" },
  } do
    it("gives the file and line of " .. description .. ", and writes nothing", function()
      local name = case.name or "c.yaml"
      local result, directory = run_structs({ [name] = case[2], ["scene.cl"] = case.source }, "--config",
        name, "--output", "out")
      assert.mentions(case[1], result.stderr)
      assert.same({ 1, { name, "scene.cl" } }, { result.status, list_files(directory) })
    end)
  end

  it("pads around mapped types that are smaller than the device's", function()
    support.require_program "mcs"
    for _, name in ipairs { "Vector3", "Vec" } do
      local config = ("mappings: { bool: bool, float3: { cs: %s, import: Maths } }"):format(name)
      local layout = measure_with_mono(support.get_output(
        (run_structs({ ["c.yaml"] = config }, "scene.cl", "--config", "c.yaml"))))
      assert.same({ 96, 16, 32, 44, 48, 80 }, { layout.Body, layout["Body.pos"], layout["Body.id"],
        layout["Body.mode"], layout["Body.path"], layout["Body.params"] })
    end
  end)

  it("uses explicit offsets beside a mapped three-vector of unknown size", function()
    support.require_program "mcs"
    local text = support.get_output((run_structs({ ["c.yaml"] = "mappings: { float3: Maths.Vec }",
      ["scene.cl"] = "struct P { float3 pos; int id; };" }, "scene.cl", "--config", "c.yaml")))
    local layout = measure_with_mono(text)
    assert.mentions("public Maths.Vec pos;", text)
    assert.same({ 32, 16 }, { layout.P, layout["P.id"] })
  end)

  describe("on random structs", function()
    local ctx, text, expected = support.make_context(), nil, nil

    setup(function()
      math.randomseed(tonumber(os.getenv "SEED") or 1)
      text = source.make_random_structs(40)
      expected = measure_on_device(ctx, text, 40)
    end)

    it("gives C# that Mono lays out as the device does", function()
      support.require_program "mcs"
      for _, flags in ipairs { {}, { "--pack", "8", "--unsafe-vectors" } } do
        local layout = measure_with_mono(support.get_output(
          (run_structs({ ["scene.cl"] = text }, "scene.cl", table.unpack(flags)))))
        for label, value in pairs(expected) do assert.equal(value, layout[label], label) end
      end
    end)

    it("gives a header that C and C++ lay out as the device does", function()
      support.require_program "clang"
      local result, directory = run_structs({ ["scene.cl"] = text }, "scene.cl", "--output", "scene.h")
      support.get_output(result)
      local lines = { '#include "scene.h"' }
      for label, value in pairs(expected) do
        local expression = label:find "%." and "offsetof(" .. label:gsub("%.", ", ") or "sizeof(" .. label
        lines[#lines + 1] = ('static_assert(%s) == %d, "");'):format(expression, value)
      end
      support.write_file(directory .. "/check.c", table.concat(lines, "\n"))
      for _, compiler in ipairs { { "cc", "-std=c11" }, { "clang", "-xc++" } } do
        support.get_output(support.run_command({ compiler[1], compiler[2], "-fsyntax-only", "check.c" },
          { cwd = directory }))
      end
    end)
  end)
end)
