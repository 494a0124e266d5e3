local cl = require "tycho"
local support = require "spec.support"

local PRELUDE = [[
#define STRIDE 3
#define STORE(index) do { if ((index) >= n) return; x[index] = 1; } while (0)
#ifndef M_PI
#define M_PI 3.14
#endif
enum { PAIR = 2 };
constant int HALO = 4;
typedef struct { int first, rest[3]; } Record;
int get_last(int length) { return length - 1; }
void store(global int *target, int index) { target[index] = 1; }
void reset(int *value) { *value = 0; }
__attribute__((overloadable)) int get_index(float value) { return 0; }
__attribute__((overloadable)) int get_index(int value) { return 1000; }
]]

-- Each case has a kernel body, and the length that `x` certainly needs for 16 work-items with n = 10.
local CASES = {
  { "x[i * STRIDE + PAIR + HALO] = M_PI;", 52 },
  { "x[get_global_size(0) * 2 - i] = 1;", 33 },
  { "x[i + shape.y + settings.first] = 1;", 16 + 6 + 7 },
  { "if (i > 2 && i <= n) x[i - 3] = 1;", 8 },
  { "if (i >= n || i < 1) return; x[n - i] = 1;", 10 },
  { "if (i < n) { } else x[i * 2] = 1;", 31 },
  { "x[0] = i < n ? x[i + 1] : 0;", 11 },
  { "if (i == 5) x[100 + i] = 1;", 106 },
  { "if (i >= n) i = n - 1; x[i] = 1;", 10 },
  { "x[clamp(i - 1, 0, n)] = 1;", 11 },
  { "STORE(i); x[2 * i] = 1;", 19 },
  { "if (get_local_id(0) == 0) x[get_group_id(0)] = 1;", 4 },
  { "global int *row = x + n; row++; *(row + i) = 1;", 27 },
  { "atomic_add(&x[i + 1], 1);", 17 },
  { "vstore3((int3)(1), i, x);", 48 },
  { "x[0] = vload4(i, x + 1).x;", 65 },
  { "((global int4 *)x)[i].y = 1;", 62 },
  { "((global Record *)x)[i].rest[1] = 1;", 63 },
  { "store(x + 1, i + get_last(n));", 26 },
  { "for (int k = 0; k < n; k += 4) x[i * n + k] = 1;", 159 },
  { "for (int k = n; k >= 0; k--) for (uint j = 0; j <= 2; j++) x[k + j] = 1;", 13 },
  { "for (int k = 0; k < n; k++) { x[k + 1] = 1; if (x[0] == 0) break; }", 2 },
  { "x[(uchar)(i + 256)] = 1;", 16 },
  { "if (get_global_id(0) - 1 < n) x[i - 1] = 1;", 10 },
  { "x[0] = 0; if (x[0]) x[1000] = 1;", 1 },
  { "if (x[0] == 0) return; x[1000] = 1;", 1 },
  { "int j = 1000; reset(&j); x[0] = x[j];", 1 },
  { "int j = 1000; for (int k = 0; k < n; k++) j -= 100; x[0] = x[j];", 1 },
  { "x[0] = 0; goto end; x[1000] = 1; end:;", 1 },
  { "x[0] = sizeof(x[1000]) + (&x[1000] != x); x[0] = vec_step(x[1000]);", 1 },
  { "x[0] = x[get_index(1.0f)];", 1 },
  { "x[0] = 0; for (int k = -1; k < (uint)n; k++) x[k] = 1;", 1 },
  { "x[0] = 0; { int i = 0; x[i] = 1; }", 1 },
  { "x[0] = 0;\n#ifdef __OPENCL_C_VERSION__\nreturn;\n#endif\nx[1000] = 1;", 1 },
}

describe("the bounds analysis", function()
  local ctx = support.make_context()

  -- The launch waits for an event that never completes, so it is checked but neither compiled nor run.
  local blocking_event = ctx:user_event()
  local function launch(kernel, range, ...)
    range.after = blocking_event
    kernel:run(range, ...)
  end

  describe("finds the length that is needed by", function()
    local sources = { PRELUDE }
    for index, case in ipairs(CASES) do
      sources[index + 1] = ([[
        kernel void case%d(global int *x, int n, int2 shape, Record settings) { int i = get_global_id(0); %s }
      ]]):format(index, case[1])
    end
    local program = ctx:program(table.concat(sources), { options = "-w" })
    for index, case in ipairs(CASES) do
      it(case[1]:gsub("\n", " "), function()
        local function launch_with(length)
          launch(program:kernel("case" .. index), { 16, group = 4 }, ctx:buffer("int", length), 10, { 5, 6 },
            { first = 7 })
        end
        launch_with(case[2])
        assert.raises(("index %d in"):format(case[2] - 1), function() launch_with(case[2] - 1) end)
      end)
    end
  end)

  describe("covers the example", function()
    -- Each case has a kernel's file, name, range and arguments. An argument wrapped in a list is the length
    -- that a buffer argument needs.
    local WORLD = { cursor = 0, goal = 0, goal_radius = 0, dt = 0 }
    local EXAMPLES = {
      { "kernels/examples/heat.cl", "diffuse", { 6, 6, 6, offset = { 1, 1, 1 } }, { 503 }, { 439 }, 0.1 },
      { "kernels/examples/matrix.cl", "multiply", { 2, 3 }, { 15 }, { 10 }, { 6 }, 5, 2 },
      { "kernels/examples/nbody.cl", "advance", { 5 }, { 7 }, { 5 }, 7, { dt = 0, softening = 1 } },
      { "kernels/examples/nbody.cl", "plot", { 5 }, { 5 }, cl.null, 8 },
      { "kernels/examples/reduce.cl", "sum_groups", { 21, group = 8, pad = true }, { 21 }, 21, { 3 },
        cl.scratch("long", 8) },
      { "kernels/examples/tiled.cl", "multiply", { 8, 8, group = { 4, 4 } }, { 64 }, { 64 }, { 64 }, 8 },
      { "kernels/examples/vector_add.cl", "vector_add", { 5 }, { 5 }, { 5 }, { 5 } },
      { "scripts/examples/fill_and_scale.lua", "add_and_scale", { 5 }, { 5 }, { 5 }, { 5 }, 2 },
      { "scripts/examples/life.lua", "live", { 6, 6, offset = { 1, 1 } }, { 64 }, { 55 } },
      { "scripts/examples/mandelbrot.lua", "escape", { 4, 3 }, { 12 }, 4, 0, 1 },
      { "scripts/examples/squares.lua", "square", { 5 }, { 5 } },
      { "scripts/examples/game/sparks.cl", "move", { 5 }, { 5 }, WORLD, cl.null },
      { "scripts/examples/game/sparks.cl", "draw_sparks", { 5 }, { 5 }, { 5 } },
      { "scripts/examples/game/sparks.cl", "draw_goal", { 5 }, WORLD, { 5 } },
    }
    for _, example in ipairs(EXAMPLES) do
      local path, name, range = table.unpack(example)
      it(("'%s' of %s"):format(name, path), function()
        local text = support.read_file(path)
        local program = ctx:program(text:match "%[%[(%s*kernel.-)\n%]%]" or text,
          { define = { SIDE = 8, TILE = 4, WIDTH = 4, HEIGHT = 3 } })
        local kernel, arguments, buffers = program:kernel(name), { table.unpack(example, 4) }, {}
        for index, argument in ipairs(arguments) do
          if type(argument) == "table" and argument[1] then
            local element = program:type((kernel.params[index].type:gsub("%*", "")))
            arguments[index] = ctx:buffer(element, argument[1])
            buffers[index] = arguments[index]
          end
        end
        for index, buffer in pairs(buffers) do
          arguments[index] = buffer:view(0, #buffer - 1)
          assert.raises({ ("argument %d "):format(index), ("index %d in"):format(#buffer - 1) },
            function() launch(kernel, range, table.unpack(arguments)) end)
          arguments[index] = buffer
        end
        launch(kernel, range, table.unpack(arguments))
      end)
    end
  end)

  it("stops inlining calls that grow exponentially, and still checks the kernel's own accesses", function()
    local lines = { "int level0(int i) { return i + 1; }" }
    for level = 1, 6 do
      lines[level + 1] = ("__attribute__((noinline)) int level%d(int i) { return %s0; }"):format(level,
        ("level%d(i) + "):format(level - 1):rep(30))
    end
    lines[#lines + 1] = "kernel void deep(global int *x) { x[level6(1)] = 1; x[get_global_id(0)] = 1; }"
    local kernel = ctx:program(table.concat(lines, "\n")):kernel "deep"
    assert.raises("index 4", function() launch(kernel, { 5 }, ctx:buffer("int", 4)) end)
  end)
end)
