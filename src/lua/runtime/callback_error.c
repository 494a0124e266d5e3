#include "lua/runtime/callback_error.h"

#include "lua/support/handle.h"
#include "runtime/scope.h"

/* Further errors are only logged and counted, so that memory stays bounded in a host that never polls. */
enum { MAX_STORED_ERRORS = 100 };

/* The keys of a stored error. The serial number of each scope that contains the error is also a key. */
enum { ORIGINAL_VALUE = -1, MESSAGE = -2 };

#define STATE lua_upvalueindex(TY_STATE_UPVALUE)

/* The error's original value and its message are on top of the stack. */
static void store_error(lua_State *L, const ty_scope *scope) {
  ty_state *state = ty_get_state(L);
  int top = lua_gettop(L);
  ty_log(state, TYCHO_LOG_ERROR, lua_tostring(L, top));
  lua_createtable(L, 0, 2);
  lua_pushvalue(L, top - 1);
  lua_rawseti(L, -2, ORIGINAL_VALUE);
  lua_pushvalue(L, top);
  lua_rawseti(L, -2, MESSAGE);
  for (; scope; scope = scope->parent) {
    lua_pushboolean(L, true);
    lua_rawseti(L, -2, (lua_Integer)scope->serial);
  }
  if (lua_getiuservalue(L, STATE, TY_FAILURES_VALUE) != LUA_TTABLE) {
    lua_createtable(L, 1, 0);
    lua_pushvalue(L, -1);
    lua_setiuservalue(L, STATE, TY_FAILURES_VALUE);
  }
  lua_Integer count = (lua_Integer)lua_rawlen(L, -1);
  lua_pushvalue(L, top + 1);
  if (count < MAX_STORED_ERRORS) lua_rawseti(L, -2, count + 1);
  state->failure_count++;
}

int ty_capture_callback_error(lua_State *L) {
  lua_settop(L, 1);
  lua_createtable(L, 2, 0);
  lua_insert(L, 1);
  lua_rawseti(L, 1, 1);
  luaL_traceback(L, L, nullptr, 1);
  lua_rawseti(L, 1, 2);
  return 1;
}

/* Replaces the captured error on top of the stack with its value and its traceback. */
static void unpack_captured_error(lua_State *L) {
  if (!lua_istable(L, -1)) {
    lua_pushliteral(L, "stack traceback: none");
    return;
  }
  lua_rawgeti(L, -1, 1);
  lua_rawgeti(L, -2, 2);
  lua_remove(L, -3);
}

/* Pushes the `on_error` function and the handle of the nearest scope from `scope` outwards that has one, and
 * returns that scope. Pushes nothing and returns null if there is none. */
static ty_scope *push_error_handler(lua_State *L, ty_scope *scope) {
  for (int top = lua_gettop(L); scope; scope = scope->parent, lua_settop(L, top))
    if (ty_push_scope_handle(L, scope) && lua_getiuservalue(L, -1, TY_PRIVATE_VALUE) == LUA_TFUNCTION) {
      lua_insert(L, -2);
      return scope;
    }
  return nullptr;
}

/* A handler runs in the parent of its scope, so its own error is an error of that parent. Each scope here is
 * an ancestor of the current one, which keeps it allocated. */
void ty_report_callback_error(lua_State *L) {
  ty_runtime *runtime = ty_get_runtime(L);
  int value = lua_gettop(L) - 1;
  luaL_checkstack(L, LUA_MINSTACK, nullptr);
  for (ty_scope *scope = runtime->scope;;) {
    luaL_tolstring(L, value, nullptr);
    lua_pushliteral(L, "\n");
    lua_pushvalue(L, value + 1);
    lua_concat(L, 3);
    lua_replace(L, value + 1);
    lua_pushcfunction(L, ty_capture_callback_error);
    const ty_scope *handling_scope = push_error_handler(L, scope);
    if (!handling_scope) {
      lua_pop(L, 1);
      store_error(L, scope);
      break;
    }
    lua_pushvalue(L, value + 1);
    lua_insert(L, -2);
    scope = handling_scope->parent;
    ty_scope *previous = ty_enter_scope(runtime, scope);
    int status = lua_pcall(L, 2, 0, value + 2);
    ty_leave_scope(runtime, previous);
    if (status == LUA_OK) break;
    lua_replace(L, value);
    lua_settop(L, value);
    unpack_captured_error(L);
  }
  lua_settop(L, value - 1);
}

int ty_report_captured_error(lua_State *L) {
  unpack_captured_error(L);
  ty_report_callback_error(L);
  return 0;
}

/* Removes the errors of the current scope from the state's list, pushes a list of them, and returns its
 * length. */
static lua_Integer take_stored_errors(lua_State *L) {
  const ty_scope *scope = ty_get_runtime(L)->scope;
  lua_createtable(L, MAX_STORED_ERRORS, 0);
  int taken = lua_gettop(L), stored = taken + 1;
  bool has_list = lua_getiuservalue(L, STATE, TY_FAILURES_VALUE) == LUA_TTABLE;
  lua_Integer taken_count = 0, stored_count = has_list ? (lua_Integer)lua_rawlen(L, stored) : 0;
  for (lua_Integer i = 1; i <= stored_count; i++) {
    lua_rawgeti(L, stored, i);
    bool is_taken = !scope || lua_rawgeti(L, -1, (lua_Integer)scope->serial) != LUA_TNIL;
    lua_settop(L, stored + 1);
    lua_pushnil(L);
    lua_rawseti(L, stored, i);
    taken_count += is_taken;
    lua_rawseti(L, is_taken ? taken : stored, is_taken ? taken_count : i - taken_count);
  }
  lua_settop(L, taken);
  return taken_count;
}

void ty_raise_callback_errors(lua_State *L) {
  ty_state *state = ty_get_state(L);
  if (!state->failure_count) return;
  luaL_checkstack(L, LUA_MINSTACK, nullptr);
  lua_Integer stored_count = take_stored_errors(L),
              count = state->runtime.scope ? stored_count : (lua_Integer)state->failure_count;
  int list = lua_gettop(L);
  if (!count) {
    lua_pop(L, 1);
    return;
  }
  state->failure_count -= (size_t)count;
  state->is_error_logged = stored_count > 0;
  /* An error was counted, but storing its message failed. */
  if (!stored_count) {
    lua_pushliteral(L, "not enough memory");
    lua_error(L);
  }
  lua_rawgeti(L, list, 1);
  if (count == 1 && lua_rawgeti(L, -1, ORIGINAL_VALUE) != LUA_TSTRING) lua_error(L);
  luaL_Buffer message;
  luaL_buffinit(L, &message);
  for (lua_Integer i = 1; i <= stored_count; i++) {
    if (i > 1) luaL_addchar(&message, '\n');
    lua_rawgeti(L, list, i);
    lua_rawgeti(L, -1, MESSAGE);
    lua_remove(L, -2);
    luaL_addvalue(&message);
  }
  if (count > stored_count) {
    lua_pushfstring(L, "\nand %I more failures", count - stored_count);
    luaL_addvalue(&message);
  }
  luaL_pushresult(&message);
  lua_error(L);
}
