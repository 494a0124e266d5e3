/* Assembles the modules "tycho" and "tycho.core". */
#include "lua/array/helpers.h"
#include "lua/array/methods.h"
#include "lua/bindings.h"
#include "lua/interop/embedder.h"
#include "lua/program/argument.h"
#include "lua/program/warm_up.h"
#include "lua/runtime/scope.h"
#include "lua/runtime/wait.h"
#include "lua/runtime/watcher.h"
#include "lua/support/binding.h"
#include "lua/support/embedded.h"
#include "lua/support/isolation.h"
#include "lua/support/member.h"
#include "lua/support/options.h"
#include "lua/support/table.h"
#include "lua/support/type.h"
#include "os/clock.h"

static const ty_binding *const bindings[] = {
    &ty_platform_binding,     &ty_device_binding,  &ty_context_binding,
    &ty_queue_binding,        &ty_event_binding,   &ty_scope_binding,
    &ty_driver_start_binding, &ty_build_binding,   &ty_signature_builder_binding,
    &ty_program_binding,      &ty_kernel_binding,  &ty_host_array_binding,
    &ty_image_binding,        &ty_sampler_binding, &ty_recording_binding,
};

static const luaL_Reg general_helpers[] = {
    {"get_kernel_source", ty_get_kernel_source}, {"collect_garbage", ty_collect_garbage}, {nullptr, nullptr}};

/* The function lists of the private module "tycho.core", which lua/meta/core.lua describes. */
static const luaL_Reg *const helpers[] = {
    general_helpers,       ty_error_helpers,   ty_handle_helpers,    ty_type_helpers,
    ty_device_helpers,     ty_context_helpers, ty_event_helpers,     ty_build_helpers,
    ty_program_helpers,    ty_kernel_helpers,  ty_param_helpers,     ty_recording_helpers,
    ty_profile_helpers,    ty_system_helpers,  ty_embedder_helpers,  ty_watcher_helpers,
    ty_image_file_helpers, ty_image_helpers,   ty_workbench_helpers, ty_member_helpers,
    ty_isolation_helpers,  ty_table_helpers,   ty_option_helpers,    ty_scope_helpers,
    ty_warm_up_helpers,
};

static int get_time(lua_State *L) {
  lua_pushnumber(L, ty_get_time());
  return 1;
}

static int get_stats(lua_State *L) {
  const ty_state *state = ty_get_state(L);
  const ty_runtime *runtime = &state->runtime;
  const ty_enum counts[] = {
      {"objects", (int64_t)state->object_count},         {"device_bytes", (int64_t)runtime->device_bytes},
      {"host_bytes", (int64_t)runtime->host_bytes},      {"pool_bytes", (int64_t)runtime->pool_bytes},
      {"collections", (int64_t)state->collection_count}, {"builds", (int64_t)runtime->build_count},
  };
  lua_createtable(L, 0, TY_ARRAY_LENGTH(counts));
  for (size_t i = 0; i < TY_ARRAY_LENGTH(counts); i++) {
    lua_pushinteger(L, counts[i].value);
    lua_setfield(L, -2, counts[i].name);
  }
  return 1;
}

static const ty_c_function functions[] = {
    {"now", get_time, 0}, {"stats", get_stats, 0}, {"spawn", ty_spawn, TY_VARIADIC}, {nullptr, nullptr}};

static const ty_lua_function lua_functions[] = {
    {"platforms", "device.choose"},
    {"devices", "device.choose"},
    {"context", "device.choose"},
    {"default", "device.choose"},
    {"default_async", "device.start"},
    {"precompile_async", "program.precompile"},
    {"error_info", "error_info"},
    {"cache", "program.cache"},
    {"task", "task.build"},
    {"param", "task.param"},
    {"profile", "profile.collect", .can_yield = true},
    {"tune", "workbench.tune"},
    {"progress", "workbench.progress"},
    {"concat", "array.join"},
    {"stack", "array.join"},
    {"meshgrid", "array.manipulate"},
    {"broadcast_arrays", "array.manipulate"},
    {nullptr, nullptr},
};

static void install_core(lua_State *L) {
  lua_newtable(L);
  for (size_t i = 0; i < TY_ARRAY_LENGTH(helpers); i++) ty_set_helpers(L, helpers[i]);
  lua_pushstring(L, ty_embedded_fingerprint);
  lua_setfield(L, -2, "fingerprint");
  ty_open_array_helpers(L);
  ty_install_modules(L);
}

/* Creates the module once per Lua state, and returns the same table on later calls. */
int luaopen_tycho(lua_State *L) {
  luaL_checkversion(L);
  if (lua_rawgetp(L, LUA_REGISTRYINDEX, functions) == LUA_TTABLE) return 1;
  ty_push_state(L);
  for (size_t i = 0; i < TY_ARRAY_LENGTH(bindings); i++) ty_register_binding(L, bindings[i], nullptr);
  ty_register_array_bindings(L);
  lua_newtable(L);
  install_core(L);
  ty_set_functions(L, "cl.", functions);
  ty_set_functions(L, "cl.", ty_wait_functions);
  ty_set_functions(L, "cl.", ty_scope_functions);
  ty_set_lua_functions(L, "cl.", lua_functions);
  ty_open_watchers(L);
  ty_open_tokens(L);
  ty_open_math(L);
  lua_pushliteral(L, TYCHO_VERSION);
  lua_setfield(L, -2, "version");
  ty_set_strict_index(L, "cl");
  lua_pushvalue(L, -1);
  lua_rawsetp(L, LUA_REGISTRYINDEX, functions);
  return 1;
}

int luaopen_tycho_busted(lua_State *L) {
  lua_pushcfunction(L, luaopen_tycho);
  lua_call(L, 0, 0);
  lua_getfield(L, LUA_REGISTRYINDEX, TY_REQUIRE_KEY);
  lua_pushliteral(L, "tycho.busted");
  lua_call(L, 1, 1);
  return 1;
}
