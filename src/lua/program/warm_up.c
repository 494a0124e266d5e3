#include "lua/program/warm_up.h"

#include "runtime/driver_start.h"

/* core.start_driver() */
static int start_driver(lua_State *L) {
  ty_handle *handle = ty_push_handle(L, &ty_driver_start_class, 0);
  handle->is_internal = true;
  ty_handle_attach_or_raise(L, handle, ty_driver_start_new(ty_get_runtime(L)));
  return 1;
}

static int is_done(lua_State *L) {
  lua_pushboolean(L, ((const ty_driver_start *)ty_check_self(L, &ty_driver_start_class))->is_done);
  return 1;
}

static const ty_c_function methods[] = {{"done", is_done, 0}, {nullptr, nullptr}};

const ty_binding ty_driver_start_binding = {
    .kind = &ty_driver_start_class, .prefix = "driver_start:", .methods = methods};

/* core.call_without_commands(fn) returns whether `fn` succeeded, and its error. `fn` cannot yield. */
static int call_without_commands(lua_State *L) {
  ty_runtime *runtime = ty_get_runtime(L);
  lua_settop(L, 1);
  runtime->is_precompiling = true;
  bool ok = lua_pcall(L, 0, 1, 0) == LUA_OK;
  runtime->is_precompiling = false;
  lua_pushboolean(L, ok);
  lua_insert(L, 1);
  return 2;
}

static int is_precompiling(lua_State *L) {
  lua_pushboolean(L, ty_get_runtime(L)->is_precompiling);
  return 1;
}

const luaL_Reg ty_warm_up_helpers[] = {{"is_precompiling", is_precompiling},
                                       {"start_driver", start_driver},
                                       {"call_without_commands", call_without_commands},
                                       {nullptr, nullptr}};
