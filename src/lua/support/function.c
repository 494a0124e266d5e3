#include "lua/support/function.h"

#include <limits.h>
#include <string.h>

#include "lua/support/embedded.h"
#include "lua/support/error.h"
#include "lua/support/isolation.h"

enum { TARGET_UPVALUE = 3 };

/* The upvalue that identifies the C function to call. It also holds the state pointer, which saves one Lua
 * API call on every call. */
typedef struct {
  const ty_state *state;
  lua_CFunction function;
  int max_arguments; /* including `self` */
  bool can_yield;
} c_target;

void ty_check_call(lua_State *L, int max_arguments) {
  if (ty_get_state(L)->is_in_metamethod)
    ty_raise_error(L, CL_INVALID_OPERATION,
                   "cannot be called from the __index or __len of a table that another call is reading");
  int count = lua_gettop(L);
  while (count > max_arguments && lua_isnil(L, count)) count--;
  if (count <= max_arguments) return;
  int self_count = strchr(lua_tostring(L, lua_upvalueindex(TY_NAME_UPVALUE)), ':') != nullptr;
  int limit = max_arguments - self_count;
  ty_raise_error(L, CL_INVALID_VALUE, "takes at most %d argument%s, got %d; the last is %s", limit,
                 limit == 1 ? "" : "s", count - self_count, ty_describe_value(L, count).text);
}

static int call_c_function(lua_State *L) {
  const c_target *target = lua_touserdata(L, lua_upvalueindex(TARGET_UPVALUE));
  if (lua_gettop(L) > target->max_arguments || target->state->is_in_metamethod)
    ty_check_call(L, target->max_arguments);
  if (ty_is_float_environment_default() || target->can_yield) return target->function(L);
  lua_Debug frame;
  lua_getstack(L, 0, &frame);
  lua_getinfo(L, "f", &frame);
  lua_insert(L, 1);
  ty_call_isolated(L, lua_gettop(L) - 1, TY_HOST_FLOAT_ENVIRONMENT);
  return lua_gettop(L);
}

void ty_set_functions(lua_State *L, const char *prefix, const ty_c_function *functions) {
  for (; functions && functions->name; functions++) {
    const ty_state *state = ty_push_state(L);
    lua_pushfstring(L, "%s%s", prefix, functions->name);
    c_target *target = lua_newuserdatauv(L, sizeof *target, 0);
    bool is_method = strchr(prefix, ':');
    *target =
        (c_target){state, functions->function, functions->parameter_count + is_method, functions->can_yield};
    lua_pushcclosure(L, call_c_function, 3);
    lua_setfield(L, -2, functions->name);
  }
}

void ty_set_helpers(lua_State *L, const luaL_Reg *functions) {
  for (; functions->name; functions++) {
    ty_push_state(L);
    lua_pushfstring(L, "tycho.%s", functions->name);
    lua_pushcclosure(L, functions->func, 2);
    lua_setfield(L, -2, functions->name);
  }
}

static void push_module_field(lua_State *L, const char *module, const char *name, unsigned settings) {
  lua_getfield(L, LUA_REGISTRYINDEX, TY_REQUIRE_KEY);
  lua_pushfstring(L, "tycho.%s", module);
  ty_call_isolated(L, 1, settings);
  lua_getfield(L, -1, name);
  lua_remove(L, -2);
}

static int return_all_results(lua_State *L, int, lua_KContext) { return lua_gettop(L); }

/* Inserts the target function below the arguments. The target upvalue is a ty_lua_function until the first
 * call, which loads the function and replaces the upvalue. */
static void push_lua_target(lua_State *L) {
  const ty_lua_function *entry = lua_touserdata(L, lua_upvalueindex(TARGET_UPVALUE));
  if (entry) {
    push_module_field(L, entry->module, entry->name, ty_get_host_settings(L));
    lua_replace(L, lua_upvalueindex(TARGET_UPVALUE));
  }
  lua_Debug function;
  lua_pushvalue(L, lua_upvalueindex(TARGET_UPVALUE));
  lua_getinfo(L, ">u", &function);
  ty_check_call(L, function.isvararg ? INT_MAX : function.nparams);
  lua_pushvalue(L, lua_upvalueindex(TARGET_UPVALUE));
  lua_insert(L, 1);
}

static int call_lua_function(lua_State *L) {
  push_lua_target(L);
  return ty_call_isolated_function(L);
}

static int call_yielding_lua_function(lua_State *L) {
  push_lua_target(L);
  lua_callk(L, lua_gettop(L) - 1, LUA_MULTRET, 0, return_all_results);
  return lua_gettop(L);
}

void ty_wrap_lua_function(lua_State *L, bool can_yield) {
  lua_pushcclosure(L, can_yield ? call_yielding_lua_function : call_lua_function, 3);
}

void ty_push_closure(lua_State *L, lua_CFunction function) {
  lua_pushvalue(L, lua_upvalueindex(TY_STATE_UPVALUE));
  lua_pushvalue(L, lua_upvalueindex(TY_NAME_UPVALUE));
  lua_pushcclosure(L, function, 2);
}

void ty_push_lua_function(lua_State *L, const char *module, const char *name) {
  unsigned settings = ty_get_host_settings(L);
  push_module_field(L, module, name, settings);
  if (!settings) return;
  lua_pushvalue(L, lua_upvalueindex(TY_STATE_UPVALUE));
  lua_pushvalue(L, lua_upvalueindex(TY_NAME_UPVALUE));
  lua_rotate(L, -3, 2);
  lua_pushcclosure(L, call_lua_function, 3);
}

void ty_set_lua_functions(lua_State *L, const char *prefix, const ty_lua_function *functions) {
  for (; functions && functions->name; functions++) {
    ty_push_state(L);
    lua_pushfstring(L, "%s%s", prefix, functions->name);
    lua_pushlightuserdata(L, (void *)functions);
    ty_wrap_lua_function(L, functions->can_yield);
    lua_setfield(L, -2, functions->name);
  }
}
