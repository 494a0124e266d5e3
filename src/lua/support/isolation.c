#include "lua/support/isolation.h"

struct ty_isolation {
  struct ty_isolation *outer;
  unsigned settings;
  lua_State *caller, *worker;
  fenv_t host_float_environment;
};

static const char *const string_methods[TY_STRING_METHOD_COUNT] = {
    "byte",  "find", "format", "gmatch",  "gsub", "len",    "lower",
    "match", "pack", "rep",    "reverse", "sub",  "unpack", "upper"};

/* The stack index of a string through which to access the metatable that all strings share. Using the name
 * upvalue avoids an allocation. */
#define ANY_STRING lua_upvalueindex(TY_NAME_UPVALUE)

void ty_save_string_methods(lua_State *L) {
  ty_state *state = ty_push_state(L);
  for (size_t i = 0; i < TY_STRING_METHOD_COUNT; i++, lua_pop(L, 1)) {
    lua_getfield(L, -2, string_methods[i]);
    state->string_methods[i] = lua_topointer(L, -1);
  }
  lua_createtable(L, 0, 1);
  lua_pushvalue(L, -3);
  lua_setfield(L, -2, "__index");
  lua_setiuservalue(L, -2, TY_STRING_METATABLE_VALUE);
  lua_pop(L, 2);
}

static bool has_original_string_methods(lua_State *L) {
  const ty_state *state = ty_get_state(L);
  int top = lua_gettop(L);
  luaL_checkstack(L, TY_STRING_METHOD_COUNT + 2, nullptr);
  bool is_original = luaL_getmetafield(L, ANY_STRING, "__index") == LUA_TTABLE && !lua_getmetatable(L, -1);
  for (size_t i = 0; is_original && i < TY_STRING_METHOD_COUNT; i++) {
    lua_getfield(L, top + 1, string_methods[i]);
    is_original = lua_topointer(L, -1) == state->string_methods[i];
  }
  lua_settop(L, top);
  return is_original;
}

unsigned ty_get_host_settings(lua_State *L) {
  return (lua_gethook(L) ? TY_HOST_HOOK : 0) |
         (ty_is_float_environment_default() ? 0 : TY_HOST_FLOAT_ENVIRONMENT) |
         (has_original_string_methods(L) ? 0 : TY_HOST_STRING_METHODS);
}

/* Exchanges the metatable of strings with the one that the state keeps. Needs two free stack slots. */
static void swap_string_metatables(lua_State *L) {
  if (!lua_getmetatable(L, ANY_STRING)) lua_pushnil(L);
  lua_getiuservalue(L, lua_upvalueindex(TY_STATE_UPVALUE), TY_STRING_METATABLE_VALUE);
  lua_setmetatable(L, ANY_STRING);
  lua_setiuservalue(L, lua_upvalueindex(TY_STATE_UPVALUE), TY_STRING_METATABLE_VALUE);
}

static void enter_isolation(lua_State *L, struct ty_isolation *isolation) {
  ty_get_state(L)->isolation = isolation;
  if (isolation->settings & TY_HOST_FLOAT_ENVIRONMENT)
    ty_reset_float_environment(&isolation->host_float_environment);
  if (isolation->settings & TY_HOST_STRING_METHODS) swap_string_metatables(L);
}

static void leave_isolation(lua_State *L, const struct ty_isolation *isolation) {
  ty_get_state(L)->isolation = isolation->outer;
  if (isolation->settings & TY_HOST_FLOAT_ENVIRONMENT) fesetenv(&isolation->host_float_environment);
  if (isolation->settings & TY_HOST_STRING_METHODS) swap_string_metatables(L);
}

/* Returns the results or the error, and then whether the call succeeded. */
static int call_protected(lua_State *L) {
  bool ok = lua_pcall(L, lua_gettop(L) - 1, LUA_MULTRET, 0) == LUA_OK;
  luaL_checkstack(L, 1, nullptr);
  lua_pushboolean(L, ok);
  return lua_gettop(L);
}

/* Like lua_pcall with LUA_MULTRET, but runs on `thread`, which is new or is suspended in a C function. The
 * stack of `thread` must have space for the call. Leaves two free slots on the stack of L. */
static bool call_on_thread(lua_State *L, lua_State *thread, int argument_count, bool is_new) {
  int base = lua_gettop(thread) - (thread == L ? argument_count + 1 : 0), count = 0;
  if (is_new) lua_pushcfunction(thread, call_protected);
  lua_xmove(L, thread, argument_count + 1);
  bool ok;
  if (is_new) { /* lua_resume carries the depth of C calls over to the new thread */
    ok = lua_resume(thread, L, argument_count + 1, &count) == LUA_OK;
    if (ok) {
      ok = lua_toboolean(thread, -1);
      lua_pop(thread, 1);
    }
  } else {
    ok = lua_pcall(thread, argument_count, LUA_MULTRET, 0) == LUA_OK;
  }
  count = ok ? lua_gettop(thread) - base : 1;
  if (lua_checkstack(L, (thread == L ? 0 : count) + 2)) {
    lua_xmove(thread, L, count);
    return ok;
  }
  lua_settop(thread, base);
  lua_pushvalue(L,
                ANY_STRING); /* the results overflow the stack, so the function's name serves as the error */
  return false;
}

static void reserve_stacks(lua_State *L, lua_State *thread, int argument_count) {
  luaL_checkstack(L, 3, nullptr);
  if (!lua_checkstack(thread, argument_count + 2)) {
    lua_pushliteral(L, "not enough memory");
    lua_error(L);
  }
}

/* The function runs on a worker coroutine that has no debug hook. Removing and restoring the caller's hook
 * would reset its instruction count, so a count hook would never fire in a loop of library calls. */
void ty_call_isolated(lua_State *L, int argument_count, unsigned settings) {
  if (!settings) {
    lua_call(L, argument_count, LUA_MULTRET);
    return;
  }
  struct ty_isolation isolation = {.settings = settings, .caller = L, .worker = L};
  int function = lua_gettop(L) - argument_count;
  bool has_worker = settings & TY_HOST_HOOK;
  if (has_worker) {
    luaL_checkstack(L, 1, nullptr);
    isolation.worker = lua_newthread(L);
    lua_sethook(isolation.worker, nullptr, 0, 0);
    lua_insert(L, function);
  }
  reserve_stacks(L, isolation.worker, argument_count);
  isolation.outer = ty_get_state(L)->isolation;
  enter_isolation(L, &isolation);
  bool ok = call_on_thread(L, isolation.worker, argument_count, has_worker);
  leave_isolation(L, &isolation);
  if (!ok) lua_error(L);
  if (has_worker) lua_remove(L, function);
}

void ty_call_script(lua_State *L, int argument_count) {
  ty_state *state = ty_get_state(L);
  struct ty_isolation *isolation = state->isolation;
  if (!isolation) {
    lua_call(L, argument_count, LUA_MULTRET);
    return;
  }
  lua_State *thread = L == isolation->worker ? isolation->caller : L;
  reserve_stacks(L, thread, argument_count);
  leave_isolation(L, isolation);
  state->isolation = nullptr;
  bool ok = call_on_thread(L, thread, argument_count, false);
  enter_isolation(L, isolation);
  if (!ok) lua_error(L);
}

lua_State *ty_get_calling_thread(const ty_state *state, const lua_State *thread) {
  for (const struct ty_isolation *isolation = state->isolation; isolation; isolation = isolation->outer)
    if (isolation->worker == thread && isolation->caller != thread) return isolation->caller;
  return nullptr;
}

int ty_call_isolated_function(lua_State *L) {
  luaL_checkany(L, 1);
  ty_call_isolated(L, lua_gettop(L) - 1, ty_get_host_settings(L));
  return lua_gettop(L);
}

static int call_script(lua_State *L) {
  luaL_checkany(L, 1);
  ty_call_script(L, lua_gettop(L) - 1);
  return lua_gettop(L);
}

const luaL_Reg ty_isolation_helpers[] = {
    {"call_isolated", ty_call_isolated_function}, {"call_script", call_script}, {nullptr, nullptr}};
