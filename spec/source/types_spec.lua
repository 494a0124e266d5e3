local new_probe = require "tycho.program.probe"
local source = require "spec.source.support"
local support = require "spec.support"
local new_types = require "tycho.source.types"

local function get_offsets(description)
  local result = {}
  for i, field in ipairs(description.fields) do result[field.name or i] = field.offset end
  return result
end

describe("types from the source", function()
  local ctx = support.make_context()
  local probe_count

  local function read_types(text, options)
    probe_count = 0
    return new_types('#line 1 "k.cl"\n' .. text, function(...)
      probe_count = probe_count + 1
      return new_probe(ctx, options or "")(...)
    end)
  end

  it("follow OpenCL's layout, confirmed by one probe", function()
    local types = read_types [[
      #define SLOTS (2 + 3)
      typedef float real;
      typedef enum { IDLE, MOVING = 4 } Mode;
      struct Pair { int small; long big; };
      typedef struct __attribute__((packed)) { uchar kind; int value; } Tight;
      #pragma pack(push, 2)
      typedef struct { char c; int i; } Two;
      #pragma pack(pop)
      typedef struct {
        char tag; float3 normal; real weights[SLOTS]; Mode mode; struct Pair pair;
        union { float f; uint bits; }; uchar grid[sizeof(short)][MOVING - 1]; Tight tight; Two two;
        int far __attribute__((aligned(64)));
      } All;
      #define normal taken later
      int f(int x) {
      #pragma unroll
        for (int i = 0; i < 2; i++) x++;
        return x;
      }]]
    local all = types:describe "All"
    assert.same({ tag = 0, normal = 16, weights = 32, mode = 52, pair = 56, [6] = 72, grid = 76, tight = 82,
      two = 88, far = 128 }, get_offsets(all))
    assert.same({ "All", 192, 64, 1 }, { all.name, all.size, all.align, probe_count })
    assert.same({ element = "float", count = 5 }, all.fields[3].type)
    assert.same({ element = { element = "uchar", count = 3 }, count = 2 }, all.fields[7].type)
    assert.same({ "int", true, 5, 6 },
      { all.fields[4].type, all.fields[6].type.union, all.fields[8].type.size, all.fields[9].type.size })
    assert.same(types:describe "struct Pair", types:describe "Pair")
    assert.same({ "float", 1 }, { types:describe "real", probe_count })
    assert.raises({ "no type 'Al'", "All, Mode" }, types.describe, types, "Al")
  end)

  it("match the device for random structs", function()
    support.check_property(2, function()
      local declarations = read_types(source.make_random_structs(60)):confirm_all()
      assert.equal("record", declarations:find_type "S60".target.kind)
    end)
  end)

  it("describe each kind of parameter, and an error in one kernel does not affect the others", function()
    local params = read_types [[
      typedef float real;
      typedef global const real *input;
      typedef struct Node { global struct Node *next; int value; } Node;
      typedef struct { __typeof__(1) x; } Odd;
      #define MAKE(name) kernel void name(real by, input in, global float (*rows)[3], constant Node nodes[], \
        local void *scratch, write_only image2d_t out, sampler_t sampler, global Odd *odd) {}
      MAKE(good)
      kernel void bad(Odd odd) {}
      kernel void none(void) {}]]:describe_params { "good", "bad", "none" }
    local node = table.remove(params.good, 4)
    assert.same({
      { name = "by", type = "real", space = "private", const = false, kind = "value", element = "float" },
      { name = "in", type = "input", space = "global", const = true, kind = "pointer", element = "float" },
      { name = "rows", type = "float[3]*", space = "global", const = false, kind = "pointer",
        element = { element = "float", count = 3 } },
      { name = "scratch", type = "void*", space = "local", const = false, kind = "pointer" },
      { name = "out", type = "image2d_t", space = "global", const = false, kind = "image",
        image = "image2d_t", access = "write_only" },
      { name = "sampler", type = "sampler_t", space = "private", const = false, kind = "sampler" },
      { name = "odd", type = "Odd*", space = "global", const = false, kind = "pointer" },
    }, params.good)
    assert.same({ "Node*", "constant", true }, { node.type, node.space, node.const })
    assert.same({ next = 0, value = ctx.device.address_bits // 8 }, get_offsets(node.element))
    assert.same({ "k.cl:4: unknown type '__typeof__'", {}, 1 }, { params.bad, params.none, probe_count })
  end)

  it("need no probe for built-in types, even in a source with device-dependent conditionals", function()
    local types = read_types "#ifdef cl_khr_fp64\nvoid f(void) {}\n#endif\nkernel void k(unsigned short n) {}"
    local params = types:describe_params { "k" }
    assert.same({ "ushort", 0 }, { params.k[1].element, probe_count })
  end)

  it("use the device's own macros", function()
    local types = read_types [[
      #if defined(cl_khr_fp64) && __OPENCL_VERSION__ >= 110
      typedef double real;
      #else
      typedef float real;
      #endif
      typedef struct { real bits[CHAR_BIT]; } Byte;]]
    assert.same({ element = ctx.device:has "cl_khr_fp64" and "double" or "float", count = 8 },
      types:describe "Byte".fields[1].type)
    assert.equal(2, probe_count)
  end)

  it("are rejected when the device has a different layout", function()
    local types = read_types("\ntypedef struct { int a;\n#ifdef HIDDEN\nint b;\n#endif\nint c; } S;",
      "-DHIDDEN")
    source.assert_source_error("k.cl:2: the device gives", types.describe, types, "S")
  end)

  it("are rejected when the device has another type of the same size", function()
    local types = read_types("#ifdef HIDDEN\ntypedef int T;\n#else\ntypedef float T;\n#endif\n"
      .. "kernel void k(global T *x) {}", "-DHIDDEN")
    assert.mentions("k.cl:4: the device gives 0 as the compatibility of T with float",
      types:describe_params { "k" }.k)
  end)

  for description, case in pairs {
    ["an unknown type"] = { "k.cl:2: unknown type 'flaot'", "typedef struct {\nflaot x; } S;" },
    ["a size that is not constant"] = { "k.cl:1: 'N' is not a constant", "struct S { int x[N]; };" },
    ["a negative size"] = { "k.cl:1: an array cannot have -1 elements", "struct S { int x[-1]; };" },
    ["a bit-field"] = { "k.cl:1: OpenCL C has no bit-fields", "struct S { int x : 3; };" },
    ["a struct inside itself"] = { "k.cl:1: type 'struct S' has no size", "struct S { struct S x; };" },
    ["deep nesting"] = { "k.cl:1: a declaration nests", "struct S {" .. ("struct {"):rep(99)
      .. ("} x;"):rep(99) .. "};" },
  } do
    it("give the file and line of " .. description, function()
      local types = read_types(case[2])
      source.assert_source_error(case[1], types.describe, types, "S")
    end)
  end
end)
