#include "lua/interop/entry.h"

#include "lua/runtime/wait.h"
#include "os/clock.h"
#include "runtime/event.h"

enum { STACK_SLOT_COUNT = 5 };

/* The C closure is cached in the registry, so that tycho_poll creates no garbage. */
static int call_body(lua_State *L) {
  const ty_entry_point *entry = lua_touserdata(L, 1);
  if (lua_rawgetp(L, LUA_REGISTRYINDEX, entry) == LUA_TNIL) {
    luaopen_tycho(L);
    lua_settop(L, 3);
    ty_push_state(L)->is_embedded = true;
    lua_newtable(L);
    ty_set_functions(L, "", (ty_c_function[]){{entry->name, entry->body, TY_VARIADIC}, {nullptr, nullptr}});
    lua_getfield(L, -1, entry->name);
    lua_pushvalue(L, -1);
    lua_rawsetp(L, LUA_REGISTRYINDEX, entry);
  }
  lua_replace(L, 1);
  lua_settop(L, 3);
  lua_call(L, 2, entry->result_count);
  return entry->result_count;
}

static int convert_error_to_string(lua_State *L) {
  if (lua_type(L, 1) != LUA_TSTRING) luaL_tolstring(L, 1, nullptr);
  return 1;
}

/* Pops the error message and stores it for tycho_last_error. Allocates nothing. */
static void store_last_error(lua_State *L) {
  const ty_state *state = ty_find_state(L);
  lua_insert(L, -2);
  if (state) {
    if (!state->is_error_logged) ty_log(state, TYCHO_LOG_ERROR, lua_tostring(L, -1));
    lua_setiuservalue(L, -2, TY_LAST_ERROR_VALUE);
  }
  lua_pop(L, state ? 1 : 2);
}

bool ty_call_protected(lua_State *L, const ty_entry_point *entry, void *request, int value) {
  if (!lua_checkstack(L, STACK_SLOT_COUNT)) return false;
  ty_state *state = ty_find_state(L);
  lua_pop(L, 1);
  if (state) state->is_error_logged = false;
  int handler = lua_gettop(L) + 1;
  if (value) value = lua_type(L, value) == LUA_TNONE ? 0 : lua_absindex(L, value);
  lua_pushcfunction(L, convert_error_to_string);
  lua_pushcfunction(L, call_body);
  lua_pushlightuserdata(L, (void *)entry);
  lua_pushlightuserdata(L, request);
  if (value)
    lua_pushvalue(L, value);
  else
    lua_pushnil(L);
  bool ok = lua_pcall(L, 3, entry->result_count, handler) == LUA_OK;
  lua_remove(L, handler);
  if (!ok) store_last_error(L);
  return ok;
}

const char *tycho_last_error(lua_State *L) {
  if (!lua_checkstack(L, STACK_SLOT_COUNT)) return "not enough memory";
  int top = lua_gettop(L);
  const char *message = nullptr;
  if (ty_find_state(L) && lua_getiuservalue(L, -1, TY_LAST_ERROR_VALUE) == LUA_TSTRING)
    message = lua_tostring(L, -1);
  lua_settop(L, top);
  return message ? message : "";
}

/* The request is a budget in seconds, or null for none. */
static int poll_watchers(lua_State *L) {
  const double *budget = lua_touserdata(L, 1);
  if (budget && (isnan(*budget) || *budget < 0))
    ty_raise_error(L, CL_INVALID_VALUE, "'seconds' must not be negative, got %g", *budget);
  return ty_poll(L, budget ? ty_get_time() + *budget : TY_NO_DEADLINE);
}

static int call_poll(lua_State *L, const ty_entry_point *entry, double *budget) {
  if (!ty_call_protected(L, entry, budget, 0)) return -1;
  int watcher_count = (int)lua_tointeger(L, -1);
  lua_pop(L, 1);
  return watcher_count;
}

int tycho_poll(lua_State *L) {
  static const ty_entry_point entry = {"tycho_poll", poll_watchers, 1};
  return call_poll(L, &entry, nullptr);
}

int tycho_poll_with_budget(lua_State *L, double seconds) {
  static const ty_entry_point entry = {"tycho_poll_with_budget", poll_watchers, 1};
  return call_poll(L, &entry, &seconds);
}
