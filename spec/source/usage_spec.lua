local analyze_usage = require "tycho.source.usage"

-- Returns the grouping of kernel `k`. `prelude` precedes the kernel with `body`, or defines `k` if `body` is
-- nil.
local function get_grouping(prelude, body)
  local text = prelude .. (body and "\nkernel void k(global int *a) {\n" .. body .. "\n}" or "")
  return analyze_usage(text
    .. "\nkernel void other(local int *s) { s[get_local_id(0)] = get_global_size(0); }\n",
    { "k" }).k.grouping
end

local DEVICE_CONDITIONAL = "#ifdef cl_khr_fp64\n%s\n#else\n%s\n#endif\n"
local CAT = "#define CAT_(a, b) a ## b\n#define CAT(a, b) CAT_(a, b)\n"

local CASES = {
  split = {
    ["calls only get_global_id"] = { "", "a[get_global_id(0)] = 1;" },
    ["names builtins in comments and strings"] = { "",
      '/* get_local_id(0) */ printf("local }"); // barrier(0)' },
    ["has variables named like builtins or other kernels"] = { "",
      "int barrier = 1, work_group_size = 2, other = 3;" },
    ["uses local memory only in a dead branch"] = { "#define TILED 0",
      "#if TILED || defined(NO)\nlocal int t;\n#endif" },
    ["passes a builtin to a macro that drops it"] = { "#define TRACE(x)", "TRACE(get_local_id(0));" },
    ["uses a macro after its harmless redefinition"] = {
      "#define ID get_local_id(0)\n#undef ID\n#define ID get_global_id(0)", "a[ID] = 1;" },
    ["pastes names that can be computed"] = { CAT, "CAT(float, 4) x = CAT(get_, global_id)(0);" },
    ["uses a type that the device chooses"] =
      { DEVICE_CONDITIONAL:format("#define REAL double", "#define REAL float"),
      "REAL x;" },
    ["is made by a macro"] = { "#define MAKE(n) kernel void n(void) { get_global_id(0); }\nMAKE(k)" },
    ["follows a block that opens in both branches of a conditional"] = {
      "void f(int x) {\n" .. DEVICE_CONDITIONAL:format("if (x) {", "if (!x) {")
        .. "barrier(0); } }", "a[0] = 1;" },
    ["calls standard functions"] = { "",
      "vstore4(native_sin(convert_float4_rte(vload4(0, a))), 0, (global float *)a); atomic_inc(a);" },
    ["uses structs, typedefs and macros for variables"] = {
      "struct S { int x; };\ntypedef struct S T;\n#define N count\n#define REAL T",
      "struct S s; T t; REAL r; int count = 1; a[0] = N;" },
    ["has a group size hint"] = { "kernel __attribute__((work_group_size_hint(8, 1, 1))) void k(void) {}" },
    ["calls a harmless function whose name is in parentheses"] = { "int (f)(void) { return 1; }",
      "a[0] = f();" },
    ["has digraphs only in comments and strings"] = { "// why?? <%", 'printf("<%d>", 1);' },
  },
  whole = {
    ["calls a function whose name is in parentheses"] = { "int (f)(void) { return get_global_size(0); }",
      "a[0] = f();" },
    ["calls an unknown builtin"] = { "", "a[0] = vendor_thread_count();" },
    ["calls an unknown builtin through macros"] = { "#define A B\n#define B vendor_count", "a[0] = A(0);" },
    ["calls an unknown builtin that a macro gives"] = { "#define B() vendor_count",
      "a[0] = B()(0);" },
    ["gets an unknown builtin's arguments from a macro"] = { "#define ARGS (0)",
      "a[0] = vendor_count ARGS;" },
    ["calls an unknown builtin through a macro of that name"] = { "#define vendor(x) vendor(x)",
      "vendor(0);" },
    ["calls a function that has no body"] = { 'int f(void) __attribute__((alias("g")));', "a[0] = f();" },
    ["has a cleanup function"] = { "void f(int *p) {}", "int x __attribute__((cleanup(f)));" },
    ["overloads a builtin"] = { "int __attribute__((overloadable)) get_work_dim(int x) { return x; }",
      "a[0] = get_work_dim();" },
    ["queries the global size"] = { "", "a[0] = get_global_size(0);" },
    ["queries the offset through two functions"] = {
      "int g(void);\nint f(void) { return g(); }\nint g(void) { return get_global_offset(0); }",
        "a[0] = f();" },
    ["has assembly"] = { "", '__asm__("mov.u32 %0, %tid.x;" : "=r"(a[0]));' },
    ["pastes a name that the device chooses"] = {
      CAT .. DEVICE_CONDITIONAL:format("#define WHAT global_size", "#define WHAT global_id"),
        "a[0] = CAT(get_, WHAT)(0);" },
    ["may call a function whose name the device chooses"] = { CAT
      .. DEVICE_CONDITIONAL:format("#define T d", "#define T f")
      .. "int CAT(size_, T)(void) { return get_global_size(0); }", "a[0] = size_d();" },
  },
  grouped = {
    -- Another kernel in the source needs a work-group, and the analysis cannot prove that these kernels do
    -- not.
    ["is not in the source"] = { "" },
    ["is in a source with a block at file scope"] = { "int (^f)(void) = ^{ return 1; };", "a[0] = 1;" },
    ["is in a source with an old-style definition"] = { "int f(x) int x; { return x; }", "a[0] = 1;" },
    ["is in a source with an unnamed function"] = { "int ((f))(void) { return 1; }", "a[0] = 1;" },
    ["is in a source with digraphs"] = { "int f(void) <% return 1; %>", "a[0] = 1;" },
    ["is in a source with trigraphs"] = { "", "a??(0??) = 1;" },
    ["is in a source that restores a macro with _Pragma"] = { '_Pragma("pop_macro(\\"A\\")")', "a[0] = 1;" },
    ["calls a function in parentheses that needs a group"] = { "int (f)(void) { return get_local_id(0); }",
      "a[0] = f();" },
    ["has a local parameter"] = { "kernel void k(__local float *s) {}" },
    ["has a local parameter through a typedef"] = { "typedef local float *tile;\nkernel void k(tile s) {}" },
    ["has a barrier"] = { "", "barrier(CLK_GLOBAL_MEM_FENCE);" },
    ["has a barrier behind a macro that gained it later"] = {
      "#define A B\nvoid f(void) { A; }\n#define B barrier(0)", "A;" },
    ["reaches a builtin through a macro with a Greek name"] = { "#define π get_group_id(0)", "a[0] = π;" },
    ["gets a builtin's arguments from a macro on some devices"] = {
      DEVICE_CONDITIONAL:format("#define ARGS(x) ;", "#define ARGS(x) (x ## u)"), "get_local_id ARGS(0);" },
    ["uses a sub-group builtin"] = { "", "a[0] = sub_group_reduce_add(1);" },
    ["calls a kernel that needs a group"] = { "", "other(0);" },
    ["reaches a builtin through macros"] = { "#define A B\n#define B get_group_id", "a[0] = A(0);" },
    ["passes a builtin to a macro that calls it"] = { "#define CALL(f, x) f x",
      "a[0] = CALL(get_num_groups, (0));" },
    ["calls a builtin in parentheses"] = { "", "a[0] = (get_local_size)(0);" },
    ["pastes a builtin's name"] = { CAT, "a[0] = CAT(get_lo, cal_id)(0);" },
    ["splices a builtin's name"] = { "", "a[0] = get_lo\\\ncal_id(0);" },
    ["needs a group on some devices"] = { "", DEVICE_CONDITIONAL:format("", "a[0] = get_local_id(0);") },
    ["has a macro that needs a group on some devices"] =
      { DEVICE_CONDITIONAL:format("#define SPACE", "#define SPACE local"),
      "SPACE int t;" },
    ["calls a function that a macro makes on some devices"] = {
      DEVICE_CONDITIONAL:format("#define MAKE(n) int n(void) { return get_local_id(0); }", "#define MAKE(n)")
        .. "MAKE(f)", "f();" },
    ["has a declaration for each kind of device"] = {
      DEVICE_CONDITIONAL:format("kernel void j(void) {", "kernel void k(void) {") .. "get_local_id(0); }" },
    ["hides its braces in macros"] = { "#define BEGIN {\n#define END }",
      "if (a) BEGIN } get_local_id(0); { END" },
    ["calls through a macro that the device chooses"] = { CAT
      .. "#define G(x) CAT(get_, x)(0)\n#define DROP(x) 0\n"
      .. "#define L(x) get_local_id(0)\n" .. DEVICE_CONDITIONAL:format("#define F L",
      "#define F DROP"), "a[0] = F(1);" },
    ["may need a group, in a source that cannot be parsed"] = { "", "{" },
  },
}

describe("a kernel's launches", function()
  for grouping, cases in pairs(CASES) do
    for name, case in pairs(cases) do
      it(("are %s if it %s"):format(grouping, name), function()
        assert.equal(grouping, get_grouping(case[1], case[2]))
      end)
    end
  end

  it("are whole under options that add source or select C++", function()
    for _, flags in ipairs { "-cl-std=CLC++", "-include other.h" } do
      assert.equal("whole",
        analyze_usage("kernel void k(global int *a) { a[0] = 1; }", { "k" }, flags).k.grouping)
    end
  end)

  it("are analyzed in a source with no builtin but get_global_id", function()
    assert.same({ k = { grouping = "split" }, absent = { grouping = "whole" } },
      analyze_usage("kernel void k(global int *a) { a[get_global_id(0)] = 1; }", { "k", "absent" }))
  end)
end)
