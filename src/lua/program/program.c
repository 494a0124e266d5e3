/* The binding of programs. A program handle's private value is the state table of lua/tycho/program/. */
#include "lua/bindings.h"
#include "lua/support/info.h"
#include "lua/support/options.h"
#include "program/kernel.h"

static ty_program *check_self(lua_State *L) { return ty_check_self(L, &ty_program_class); }

/* new_program(build, private table) */
static int new_program(lua_State *L) {
  lua_settop(L, 2);
  ty_handle *handle = ty_push_handle(L, &ty_program_class, 1);
  lua_pushvalue(L, 2);
  lua_setiuservalue(L, -2, TY_PRIVATE_VALUE);
  ty_handle_attach_or_raise(L, handle, ty_program_new(ty_check_self(L, &ty_build_class)));
  return 1;
}

/* replace_build(program, build, guarded_build). `guarded_build` is required once the program has one. */
static int replace_build(lua_State *L) {
  ty_program *program = check_self(L);
  ty_build *build = ty_check_object(L, 2, &ty_build_class, "the build");
  if (program->guarded_program)
    ty_program_replace(program->guarded_program, ty_check_object(L, 3, &ty_build_class, "the guarded build"));
  ty_program_replace(program, build);
  return 0;
}

static int set_guarded_build(lua_State *L) {
  ty_program *program = check_self(L);
  if (!program->guarded_program)
    program->guarded_program = ty_program_new(ty_check_object(L, 2, &ty_build_class, "the build"));
  ty_raise_unless(L, program->guarded_program);
  return 0;
}

static int create_kernel(lua_State *L) {
  check_self(L);
  const char *name = ty_check_string(L, 2, "the kernel's name");
  ty_handle *handle = ty_push_handle(L, &ty_kernel_class, 1);
  lua_pushvalue(L, 1);
  lua_setiuservalue(L, -2, TY_PRIVATE_VALUE);
  ty_handle_attach_or_raise(L, handle, ty_kernel_new(check_self(L), name));
  return 1;
}

static int get_info(lua_State *L) {
  static const char *const fields[] = {"source", nullptr};
  check_self(L);
  return ty_push_info(L, 0, fields);
}

/* Pushes the field of the private table whose name is at stack index 2. A list is copied, so that scripts
 * cannot modify the original. */
static void push_private_field(lua_State *L, void *) {
  lua_getiuservalue(L, 1, TY_PRIVATE_VALUE);
  lua_pushvalue(L, 2);
  if (lua_rawget(L, -2) != LUA_TTABLE) return;
  lua_newtable(L);
  for (lua_Integer i = 1; lua_rawgeti(L, -2, i) != LUA_TNIL; i++) lua_rawseti(L, -2, i);
  lua_pop(L, 1);
}

static void push_devices(lua_State *L, void *) {
  lua_getiuservalue(L, 1, TY_CONTEXT_VALUE);
  lua_getfield(L, -1, "devices");
}

static void push_binaries(lua_State *L, void *) {
  ty_push_lua_function(L, "core", "get_binaries");
  lua_pushvalue(L, 1);
  lua_call(L, 1, 1);
}

static void summarize_program(const void *program, char *text, size_t size) {
  size_t count = ((const ty_program *)program)->build->signature_count;
  snprintf(text, size, "%zu kernel%s", count, count == 1 ? "" : "s");
}

static const ty_c_function methods[] = {
    {"kernel", create_kernel, 1}, {"info", get_info, 0}, {nullptr, nullptr}};

static const ty_lua_function lua_methods[] = {{"type", "program.methods"},
                                              {"binary", "program.methods"},
                                              {"reload", "program.methods"},
                                              {"reload_async", "program.methods"},
                                              {nullptr, nullptr}};

static const ty_getter getters[] = {
    {"kernels", push_private_field}, {"log", push_private_field},
    {"files", push_private_field},   {"cached", push_private_field},
    {"source", push_private_field},  {"devices", push_devices},
    {"binaries", push_binaries},     {nullptr, nullptr},
};

const ty_binding ty_program_binding = {
    .kind = &ty_program_class,
    .prefix = "program:",
    .methods = methods,
    .lua_methods = lua_methods,
    .getters = getters,
    .info = {&ty_program_info, &ty_build_info},
    .summarize = summarize_program,
};

const luaL_Reg ty_program_helpers[] = {{"new_program", new_program},
                                       {"replace_build", replace_build},
                                       {"set_guarded_build", set_guarded_build},
                                       {nullptr, nullptr}};
