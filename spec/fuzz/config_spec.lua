local config = require "tycho.cli.structs.config"
local fuzz = require "spec.fuzz.support"
local support = require "spec.support"

local SAMPLES = {
  ["c.yaml"] = [[
input: [a.cl, "b.cl"]
define:
  - N=1
output:
	folder: out # a comment
	single_file: true
namespace: Game.Compute
pack: 4
mappings:
  size_t: &wide UIntPtr
  ulong: *wide
  float3: { cs: Vector3, import: System.Numerics, size: 12 }
]],
  ["c.json"] = [[{ "input": ["a.cl"], "output": { "folder": "out", "single_file": true }, "pack": 4,
  "lang": "c", "namespace": null,
  "mappings": { "bool": "bool", "float3": { "cs": "V", "import": "M", "size": 12 } } }]],
}
local WORDS = { "\n", "\t", "  ", ":", ": ", "- ", "? ", "[", "]", "{", "}", "[]", "{}", ",", '"', "'", "|",
  ">", "&a ", "*a", "*wide", "<<: ", "!!int ", "---\n", "...\n", "%", "~", "null", "true", "1e999", "nan",
  "-1", "0.5", "\\u0000", "\\n", "input", "output", "mappings", "cs", "size", "\255" }

describe("the converter's config", function()
  it("gives settings of the right types, or an error with its file and line", function()
    fuzz.check_property(1000, function()
      local path = support.pick_random { "c.yaml", "c.json" }
      local text = support.pick_random { fuzz.mutate, fuzz.mutate_words } (SAMPLES[path], WORDS)
      local settings, message = fuzz.try_with_location(config.parse, text, path)
      if not settings then return assert(message:find(path, 1, true) == 1, message) end
      for _, name in pairs(settings.input or {}) do assert(name:find "^%C+$") end
      for _, mapping in pairs(settings.mappings) do assert(mapping.cs:find "^[%w_.<>]+$") end
      assert(settings.pack == nil or math.type(settings.pack) == "integer")
    end)
  end)

  for expected_message, case in pairs {
    ["c.yaml:1: a config has at most 1 MiB"] = { "c.yaml", ("#"):rep((1 << 20) + 1) },
    ["c.yaml:1: the values nest more than 20 deep"] = { "c.yaml", ("["):rep(1000000) },
    ["c.yaml:2: the values nest more than 20 deep"] = { "c.yaml", "a:\n" .. ("- "):rep(400000) },
    ["c.json:1: bad JSON"] = { "c.json", ("["):rep(1000000) },
    ["c.yaml:1: 'namespace' must be"] = { "c.yaml", "namespace: " .. ("a"):rep(1000000) .. "-" },
  } do
    it("is rejected with " .. expected_message, function()
      assert.mentions(expected_message, select(2, fuzz.try_with_location(config.parse, case[2], case[1])))
    end)
  end
end)
