/* The build primitives that lua/tycho/program/ combines. Scripts never see these objects. */
#include "program/build.h"

#include <string.h>

#include "lua/bindings.h"
#include "lua/support/embedded.h"
#include "lua/support/info.h"
#include "lua/support/options.h"
#include "lua/support/type.h"
#include "memory/image.h"
#include "os/clock.h"
#include "program/bounds_graph.h"
#include "program/signature_builder.h"

static ty_build *check_self(lua_State *L) { return ty_check_self(L, &ty_build_class); }

static ty_build *create_build_from_binaries(lua_State *L, ty_context *context) {
  const unsigned char *binaries[TY_MAX_DEVICES];
  size_t sizes[TY_MAX_DEVICES];
  for (size_t i = 0; i < context->device_count; i++, lua_pop(L, 1)) {
    luaL_argexpected(L, lua_rawgeti(L, 2, (lua_Integer)i + 1) == LUA_TSTRING, 2, "a binary for each device");
    binaries[i] = (const unsigned char *)lua_tolstring(L, -1, &sizes[i]);
  }
  return ty_build_new_from_binaries(context, binaries, sizes);
}

/* start_build(ctx, source_or_binaries, options, is_background, prepares_binaries) */
static int start_build(lua_State *L) {
  lua_settop(L, 5);
  const char *options = ty_check_string(L, 3, "'options'");
  size_t size = 0;
  const char *source = lua_istable(L, 2) ? nullptr : luaL_checklstring(L, 2, &size);
  ty_handle *handle = ty_push_handle(L, &ty_build_class, 1);
  handle->is_internal = handle->is_borrowed = true;
  ty_context *context = ty_check_self(L, &ty_context_class);
  ty_handle_attach_or_raise(L, handle,
                            source ? ty_build_new_from_source(context, source, size)
                                   : create_build_from_binaries(L, context));
  ((ty_build *)ty_handle_get_object(handle))->prepares_binaries = lua_toboolean(L, 5);
  ty_get_program_state(context)->builds_in_background |= lua_toboolean(L, 4);
  bool uses_thread = lua_toboolean(L, 4) || (source && ty_get_runtime(L)->interrupt);
  ty_raise_unless(L, ty_build_start((ty_build *)ty_handle_get_object(handle), options, uses_thread));
  return 1;
}

static int is_done(lua_State *L) {
  lua_pushboolean(L, check_self(L)->is_done);
  return 1;
}

/* Waits for the build. Returns nothing on success; otherwise the status name and the first non-empty device
 * log. */
static int wait_for_result(lua_State *L) {
  ty_raise_unless(L, ty_build_wait(check_self(L)));
  if (check_self(L)->status == CL_SUCCESS) return 0;
  lua_pushstring(L, ty_get_status_name(check_self(L)->status));
  for (size_t device = 0; device < check_self(L)->object.context->device_count; device++, lua_pop(L, 1)) {
    ty_push_property_value(L, &ty_build_info, &(ty_property){"", CL_PROGRAM_BUILD_LOG, TY_INFO_TEXT, nullptr},
                           device);
    if (lua_rawlen(L, -1) > 0) return 2;
  }
  return 1;
}

static int create_signature_builder(lua_State *L) {
  const char *name = luaL_checkstring(L, 2);
  ty_handle *handle = ty_push_handle(L, &ty_signature_builder_class, 1);
  handle->is_internal = true;
  ty_handle_attach_or_raise(L, handle, ty_signature_builder_new(check_self(L), name));
  return 1;
}

static int get_param_info(lua_State *L) {
  size_t index = ty_check_size(L, 2, "the position") - 1;
  lua_newtable(L);
  ty_add_properties(L, &ty_param_info, index);
  return 1;
}

static const char *read_string_field(lua_State *L, int table, const char *name) {
  return lua_getfield(L, table, name) == LUA_TNIL ? nullptr : ty_check_string(L, -1, name);
}

static int64_t read_enum_field(lua_State *L, int table, const char *name, const ty_enum *names) {
  return lua_getfield(L, table, name) == LUA_TNIL ? 0 : ty_check_enum(L, -1, name, names);
}

static ty_param read_param(lua_State *L, int table) {
  static const ty_enum kinds[] = {{"value", TY_VALUE_PARAM},     {"buffer", TY_BUFFER_PARAM},
                                  {"local", TY_LOCAL_PARAM},     {"image", TY_IMAGE_PARAM},
                                  {"sampler", TY_SAMPLER_PARAM}, {nullptr, 0}};
  ty_param param = {.name = (char *)read_string_field(L, table, "name"),
                    .type_name = (char *)read_string_field(L, table, "type")};
  param.kind = (ty_param_kind)read_enum_field(L, table, "kind", kinds);
  param.access = (ty_access)read_enum_field(L, table, "access", ty_access_names);
  param.image_kind = (cl_mem_object_type)read_enum_field(L, table, "image", ty_image_kinds);
  param.is_constant = lua_getfield(L, table, "constant") != LUA_TNIL && lua_toboolean(L, -1);
  param.type = lua_getfield(L, table, "element") == LUA_TNIL ? nullptr : ty_check_type(L, -1);
  luaL_argcheck(L, param.name && param.type_name && (param.type || param.kind != TY_VALUE_PARAM), 2,
                "incomplete parameter");
  return param;
}

/* declare(list of { name, symbol, grouping, problem, bounds, parameters... }). Reading the fields runs no Lua
 * code. */
static int declare_signatures(lua_State *L) {
  static const ty_enum groupings[] = {
      {"split", TY_SPLITTABLE}, {"whole", TY_SINGLE_LAUNCH}, {"grouped", TY_NEEDS_GROUP}, {nullptr, 0}};
  ty_build *build = check_self(L);
  size_t count = lua_rawlen(L, 2);
  luaL_argcheck(L, lua_istable(L, 2) && !build->signatures, 2, "declare a list of kernels, once");
  ty_raise_unless(L, ty_build_reserve_signatures(build, count));
  for (size_t i = 0; i < count; i++) {
    lua_settop(L, 2);
    lua_rawgeti(L, 2, (lua_Integer)i + 1);
    size_t param_count = lua_rawlen(L, 3);
    const char *name = read_string_field(L, 3, "name"), *symbol = read_string_field(L, 3, "symbol");
    luaL_argcheck(L, name && symbol, 2, "incomplete kernel");
    ty_signature *signature =
        ty_build_add_signature(build, name, symbol, read_string_field(L, 3, "problem"), param_count);
    ty_raise_unless(L, signature);
    signature->grouping = (ty_grouping)read_enum_field(L, 3, "grouping", groupings);
    for (size_t p = 0; p < param_count; p++) {
      lua_settop(L, 3);
      lua_rawgeti(L, 3, (lua_Integer)p + 1);
      ty_raise_unless(L, ty_signature_add(ty_get_runtime(L), signature, read_param(L, 4)));
    }
    size_t size;
    const char *bounds = lua_getfield(L, 3, "bounds") == LUA_TSTRING ? lua_tolstring(L, -1, &size) : nullptr;
    ty_raise_unless(L, !bounds || ty_signature_set_bounds(ty_get_runtime(L), signature, bounds, size));
  }
  return 0;
}

static const ty_c_function methods[] = {{"done", is_done, 0},
                                        {"wait", wait_for_result, 0},
                                        {"new_signature_builder", create_signature_builder, TY_VARIADIC},
                                        {"declare", declare_signatures, TY_VARIADIC},
                                        {nullptr, nullptr}};

const ty_binding ty_build_binding = {.kind = &ty_build_class,
                                     .prefix = "build:",
                                     .methods = methods,
                                     .info = {&ty_program_info, &ty_build_info}};

static const ty_c_function signature_builder_methods[] = {{"param", get_param_info, TY_VARIADIC},
                                                          {nullptr, nullptr}};

const ty_binding ty_signature_builder_binding = {.kind = &ty_signature_builder_class,
                                                 .prefix = "signature_builder:",
                                                 .methods = signature_builder_methods,
                                                 .info = {&ty_kernel_info}};

/* Returns a list with the binary for each device of the build or program at stack index 1. */
static int get_binaries(lua_State *L) {
  const ty_class *self_class = ty_has_class(L, 1, &ty_build_class) ? &ty_build_class : &ty_program_class;
  size_t sizes[TY_MAX_DEVICES],
      total_size = 0, count = ((const ty_object *)ty_check_self(L, self_class))->context->device_count;
  ty_raise_unless(L, ty_program_get_binaries(ty_check_self(L, self_class), sizes, nullptr));
  for (size_t i = 0; i < count; i++) total_size += sizes[i];
  unsigned char *binaries[TY_MAX_DEVICES] = {lua_newuserdatauv(L, total_size, 0)};
  for (size_t i = 1; i < count; i++) binaries[i] = binaries[i - 1] + sizes[i - 1];
  size_t current_sizes[TY_MAX_DEVICES];
  ty_raise_unless(L, ty_program_get_binaries(ty_check_self(L, self_class), current_sizes, nullptr));
  if (memcmp(sizes, current_sizes, count * sizeof *sizes) != 0)
    ty_raise_error(L, CL_INVALID_PROGRAM, "the program was reloaded while its binaries were being read");
  ty_raise_unless(L, ty_program_get_binaries(ty_check_self(L, self_class), nullptr, binaries));
  lua_createtable(L, (int)count, 0);
  for (size_t i = 0; i < count; i++) {
    lua_pushlstring(L, (const char *)binaries[i], sizes[i]);
    lua_rawseti(L, -2, (lua_Integer)i + 1);
  }
  return 1;
}

/* A count hook that yields when the time slice has expired. Only tycho.source is suspended, since it keeps no
 * shared state that another build could see half updated. */
static void yield_if_slice_expired(lua_State *L, lua_Debug *frame) {
  static const char chunk_name_prefix[] = TY_CHUNK_PREFIX " source.";
  double deadline = ty_find_state(L)->time_slice_end;
  lua_pop(L, 1);
  if (ty_get_time() > deadline && lua_isyieldable(L) && lua_getinfo(L, "S", frame) &&
      strncmp(frame->source, chunk_name_prefix, strlen(chunk_name_prefix)) == 0)
    lua_yield(L, 0);
}

/* limit_time_slice(coroutine, seconds) makes `coroutine` yield once it has run for `seconds`. */
static int limit_time_slice(lua_State *L) {
  enum { HOOK_INSTRUCTION_COUNT = 1000 };
  luaL_checktype(L, 1, LUA_TTHREAD);
  ty_get_state(L)->time_slice_end = ty_get_time() + luaL_checknumber(L, 2);
  lua_sethook(lua_tothread(L, 1), yield_if_slice_expired, LUA_MASKCOUNT, HOOK_INSTRUCTION_COUNT);
  return 0;
}

const luaL_Reg ty_build_helpers[] = {{"limit_time_slice", limit_time_slice},
                                     {"start_build", start_build},
                                     {"get_binaries", get_binaries},
                                     {nullptr, nullptr}};
