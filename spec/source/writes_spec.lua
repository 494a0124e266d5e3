local find_writes = require "tycho.source.writes"
local support = require "spec.support"

local PRELUDE = [[
typedef struct { float mass, history[SLOTS], grid[2 * N][SLOTS]; float4 position; } Particle;
typedef global float *output;
typedef const global float *input;
#ifdef cl_khr_fp64
#define REAL double
#else
#define REAL float
#endif
#define WRITABLE(p) ((global float *)(p))
float load(const global float *restrict p, int i) { return p[i]; }
void store(global float *p) { *p = 1; }
void forward(int i, const global float *p) { store((global float *)p); }
const global float *get_row(const global float *p, int row) { return p + 4 * row; }
output remove_const(input p) { return (output)p; }
global float *global saved;
]]

local function is_written(body, type)
  local text = ("%skernel void k(global float *y, const global %s *x, int i) {\n%s\n}\n"):format(PRELUDE,
    type or "float", body)
  return find_writes(text, { { kernel_name = "k", position = 2 } })[1]
end

local DEVICE_CONDITIONAL = "\n#ifdef cl_khr_fp16\n%s\n#else\n%s\n#endif\n"

local READS = {
  "", "y[i] = x[i] * x[i + 1] - *x + *(x + 1) + (x - 1)[2] + (i + x)[0];", "y[i] = i & (int)x[0] & x[1];",
  "y[(int)x[0]] += -x[i];", "if (x && !x && x != 0) y[0] = x ? x[0] : 0;", "y[0] = sizeof x + sizeof(*x);",
  "vstore4(vload4(0, x + i), 0, y); y[0] = vload2(0, &x[i]).x;", "y[0] = load(x, i) + get_row(x, 1)[2];",
  "const global float *a = x + i, *b = &x[1]; y[0] = *a++ + b[0];", "input p; p = i ? x : x + 1; y[0] = *p;",
  "for (const global float *p = x; p < x + 4; p++, i++) y[i] = *p;", "x += 4; if (i) x++; y[0] = *x;",
  "y[0] = ((const global float4 *)x)[i].y + (*(global float4 *)(x + 4)).x;", "(void)x;",
  "const global REAL *p = (const global REAL *)x; REAL v = (REAL)p[0] * (REAL)x[1]; y[0] = v;",
  "local float t[4]; async_work_group_copy(t, x, 4, 0);", "store(y); float v[2] = { x[0], x[1] };",
  DEVICE_CONDITIONAL:format("y[0] = x[0];", "y[0] = 2 * x[1];"), "struct { float x; } s; s.x = 1;",
}

local WRITES = {
  "((global float *)x)[i] = 1;", "*(global float *)(x + i) += 1;", "(*(output)x)++;", "--*(output)x;",
  "WRITABLE(x)[i] = 1;", "global float *p = x; p[0] = 1;", "output p, q; p = q = (output)x; *p = 1;",
  "output p; *(p = (output)x) = 1;", "output p = (output)x; i++, *p = 1;", "output p = (output)x; *p++ = 1;",
  "output p = (output)x; *(p += 1) = 1;", "output p = (output)x; if (i) *p = 1;", "store(x);",
    "forward(0, x);",
  "forward(0, i ? y : &x[1]);", "remove_const(x)[0] = 1;", "size_t a = (size_t)x; *(output)a = 1;",
  "size_t a = x; *(output)a = 1;", "*(output)(size_t)&x[i] = 1;", "*(output)&(x[i]) = 1;",
  "union { input from; output to; } u; u.from = x; *u.to = 1;",
  "union { input from; output to; } u = { x }; *u.to = 1;", "input list[] = { y, x, y }; store(list[1]);",
  "(*(output *)&x)[0] = 1;", "output p, *pp = &p; *pp = x; *p = 1;", "saved = x;", "vstore4(0, 0, x);",
  "atomic_xchg(x, 1);", "fract(1.5f, x);", "vendor_function(x);", "y[x - y] = 1;", "i[(output)x] = 1;",
  "((global float4 *)x)->y = 1;", "((global float4 *)x)[0].s01 = 1;", "store((0, x));", "store(({ x; }));",
  "store(((global float (*)[4])x)[1]);", "store(((global Particle *)x)->history);",
  '__asm__("st.f32 [%0], 0;" : : "l"(x));', "void (^f)(void) = ^{ store(x); }; f();",
  "local float t[4]; async_work_group_copy(x, t, 4, 0);", "((output)x)<:0:> = 1;",
  DEVICE_CONDITIONAL:format("y[0] = x[0];", "store(x);"), "((output)x)[0]"
    .. DEVICE_CONDITIONAL:format("= 1;", ";"),
  "store(" .. DEVICE_CONDITIONAL:format("&", "y + (int)") .. "x[0]);", "{",
  "store(x ?: y);", "store(__extension__ &x[0]);", "_Generic(i, int: ((output)x)[0]) = 1;",
  "output p = x; switch (i) { case 1: *p = 1; }", "output p; if ((p = x) != 0) *p = 1;",
    "store((output){ x });",
}

describe("a const pointer parameter", function()
  for expected, bodies in pairs { [false] = READS, [true] = WRITES } do
    for _, body in ipairs(bodies) do
      it(("is %s by `%s`"):format(expected and "written" or "only read", (body:gsub("\n", " "))), function()
        assert.equal(expected, is_written(body))
      end)
    end
  end

  it("is written exactly if the last use of a pointer derived from it is a write", function()
    local derivations = { "(@ + i)", "(2 * i + @)", "(@ - 1)", "(&@[i])", "(&*@)", "((output)@)",
      "WRITABLE(@)", "(i ? @ : y)", "(i > 1 ? y : @)", "remove_const(@)", "get_row(@, i)", "(p = @)" }
    local uses = { [false] = { "y[0] = @[i];", "y[0] = 2 * *@;", "load(@, 0);", "vload4(0, @);" },
      [true] = { "@[i] = 1;", "*@ += 1;", "@[0]++;", "store(@);", "vstore4(0, 0, @);" } }
    support.check_property(200, function(round)
      local pointer, expected = "x", round % 2 == 0
      for _ = 1, math.random(5) do pointer = support.pick_random(derivations):gsub("@", pointer) end
      local body = "output p; " .. support.pick_random(uses[expected]):gsub("@", pointer)
      assert.equal(expected, is_written(body), body)
    end)
  end)

  it("is followed through the array members of a struct", function()
    assert.is_false(is_written("Particle p = x[i]; y[0] = x->mass * x[i].history[1] * x[i].grid[1][0]"
      .. " * x[i].position.x * load(x[i].history, 0);", "Particle"))
    for _, member in ipairs { "x[i].history", "x->grid[1]", "*x->grid", "&x[i].mass", "(*x).history + 1" } do
      assert.is_true(is_written(("store(%s);"):format(member), "Particle"), member)
    end
  end)

  it("is written if its kernel is not in the source, or the source is C++", function()
    local params, text = { { kernel_name = "k", position = 1 } }, "kernel void k(const global int *x) {}"
    assert.same({ false }, find_writes(text, params))
    assert.same({ true }, find_writes(text, params, "-cl-std=CLC++"))
    assert.same({ true }, find_writes("", params))
  end)
end)
