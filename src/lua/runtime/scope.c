/* A scope handle's private value is its `on_error` function. The state anchors the handle of each open scope,
 * so a scope lives until it is closed. */
#include "lua/runtime/scope.h"

#include "lua/runtime/watcher.h"
#include "lua/support/isolation.h"
#include "lua/support/named_options.h"
#include "lua/support/options.h"
#include "runtime/context.h"

/* Pops a handle or nil, and stores it as the handle of `scope`. */
static void set_scope_handle(lua_State *L, const ty_scope *scope) {
  lua_getiuservalue(L, lua_upvalueindex(TY_STATE_UPVALUE), TY_SCOPES_VALUE);
  lua_insert(L, -2);
  lua_rawsetp(L, -2, scope);
  lua_pop(L, 1);
}

void ty_push_new_scope(lua_State *L, size_t quota) {
  ty_handle *handle = ty_push_handle(L, &ty_scope_class, 0);
  lua_insert(L, -2);
  lua_setiuservalue(L, -2, TY_PRIVATE_VALUE);
  ty_handle_attach_or_raise(L, handle, ty_scope_new(ty_get_runtime(L), quota));
  lua_pushvalue(L, -1);
  set_scope_handle(L, (ty_scope *)ty_handle_get_object(handle));
}

static int new_scope(lua_State *L) {
  int indices[2];
  ty_read_named_options(L, 1, (const char *[]){"device_quota", "on_error"}, 2, indices);
  size_t quota = indices[0] ? ty_check_size(L, indices[0], "'device_quota'") : SIZE_MAX;
  int on_error = indices[1];
  if (on_error && !lua_isfunction(L, on_error)) ty_raise_value_error(L, on_error, "'on_error'", "a function");
  on_error ? lua_pushvalue(L, on_error) : lua_pushnil(L);
  ty_push_new_scope(L, quota);
  return 1;
}

/* Returns the scope at `index`, or null if it is closed. */
static ty_scope *check_scope(lua_State *L, int index, const char *what) {
  if (!ty_has_class(L, index, &ty_scope_class)) ty_raise_handle_error(L, index, &ty_scope_class, what);
  return (ty_scope *)ty_handle_get_object(ty_to_handle(L, index));
}

ty_scope *ty_check_open_scope(lua_State *L, int index, const char *what) {
  ty_scope *scope = check_scope(L, index, what);
  if (!scope) ty_raise_error(L, CL_INVALID_OPERATION, "the scope has been closed");
  return scope;
}

/* Never raises. */
static void close_scope_tree(lua_State *L, ty_scope *scope) {
  ty_state *state = ty_get_state(L);
  ty_scope_remove_member(&scope->membership);
  if (scope->state != TY_SCOPE_OPEN) return;
  scope->state = TY_SCOPE_CLOSING;
  ty_scope *previous = ty_enter_scope(&state->runtime, scope);
  while (!ty_list_is_empty(&scope->children))
    close_scope_tree(L, TY_CONTAINER_OF(scope->children.previous, ty_scope, membership.link));
  ty_cancel_scope_watchers(L, scope);
  scope->state = TY_SCOPE_CLOSED;
  ty_release_scope_handles(state, scope);
  TY_LIST_FOR_EACH(link, &state->runtime.contexts) {
    ty_discard_scope_failures(&TY_CONTAINER_OF(link, ty_context, link)->failures, scope);
  }
  if (ty_push_scope_handle(L, scope)) {
    ty_handle_release(state, lua_touserdata(L, -1));
    lua_pushnil(L);
    lua_setiuservalue(L, -2, TY_PRIVATE_VALUE);
    lua_pushnil(L);
    set_scope_handle(L, scope);
  }
  lua_pop(L, 1);
  ty_leave_scope(&state->runtime, previous);
}

static int close_as_script(lua_State *L) {
  ty_scope *scope = check_scope(L, 1, nullptr);
  if (scope) close_scope_tree(L, scope);
  return 0;
}

void ty_close_scope(lua_State *L, int index, const char *what) {
  if (!check_scope(L, index, what)) return;
  ty_push_closure(L, close_as_script);
  lua_pushvalue(L, index);
  ty_call_script(L, 1);
}

static int close_scope(lua_State *L) {
  ty_close_scope(L, 1, nullptr);
  return 0;
}

/* The second argument of __close is the error, if any. */
static int close_variable(lua_State *L) {
  lua_settop(L, 1);
  ty_check_call(L, 1);
  return close_scope(L);
}

/* Calls the function at index 2 in `scope`, with the values above it, and returns the number of results. */
static int call_in_scope(lua_State *L, ty_scope *scope) {
  ty_runtime *runtime = ty_get_runtime(L);
  ty_scope *previous = ty_enter_scope(runtime, scope);
  int status = lua_pcall(L, lua_gettop(L) - 2, LUA_MULTRET, 0);
  ty_leave_scope(runtime, previous);
  return status == LUA_OK ? lua_gettop(L) - 1 : lua_error(L);
}

/* Raises the error of the reset `thread`, which is on top of its stack. */
static int raise_thread_error(lua_State *L, lua_State *thread) {
  lua_xmove(thread, L, 1);
  return lua_error(L);
}

/* The stack of scope:run in a coroutine. The function runs in a coroutine of its own, so that the scope is
 * left at each yield. The guard is a to-be-closed list of that coroutine and the scope. */
enum { SCOPE = 1, THREAD, GUARD };

/* The __close of the guard. It closes the function's coroutine if the caller's is closed or fails. */
static int close_guard(lua_State *L) {
  lua_rawgeti(L, 1, THREAD);
  lua_State *thread = lua_tothread(L, -1);
  if (lua_status(thread) != LUA_YIELD) return 0;
  lua_rawgeti(L, 1, SCOPE);
  ty_runtime *runtime = ty_get_runtime(L);
  ty_scope *scope = check_scope(L, -1, nullptr),
           *previous = ty_enter_scope(runtime, scope ? scope : runtime->scope);
  int status = lua_resetthread(thread);
  ty_leave_scope(runtime, previous);
  return status == LUA_OK ? 0 : raise_thread_error(L, thread);
}

/* Resumes the function's coroutine with the values above GUARD, and passes on what it yields or returns. */
static int resume_in_scope(lua_State *L, int, lua_KContext is_started) {
  ty_runtime *runtime = ty_get_runtime(L);
  lua_State *thread = lua_tothread(L, THREAD);
  int count = lua_gettop(L) - GUARD;
  luaL_checkstack(L, LUA_MINSTACK, nullptr);
  if (is_started && lua_status(thread) != LUA_YIELD)
    ty_raise_error(L, CL_INVALID_OPERATION,
                   "the function's coroutine was resumed or closed by another caller");
  if (!lua_checkstack(thread, count + 1)) ty_raise_error(L, CL_OUT_OF_HOST_MEMORY, "not enough memory");
  ty_scope *previous = ty_enter_scope(runtime, ty_check_open_scope(L, SCOPE, nullptr));
  lua_xmove(L, thread, count);
  int status = lua_resume(thread, L, count, &count);
  if (status != LUA_OK && status != LUA_YIELD) lua_resetthread(thread);
  ty_leave_scope(runtime, previous);
  if (status != LUA_OK && status != LUA_YIELD) return raise_thread_error(L, thread);
  luaL_checkstack(L, count + 1, nullptr);
  lua_xmove(thread, L, count);
  return status == LUA_OK ? count : lua_yieldk(L, count, true, resume_in_scope);
}

static int run_in_scope(lua_State *L) {
  ty_scope *scope = ty_check_open_scope(L, SCOPE, nullptr);
  if (!lua_isfunction(L, 2)) ty_raise_value_error(L, 2, "the body", "a function");
  if (!lua_isyieldable(L)) return call_in_scope(L, scope);
  lua_State *thread = lua_newthread(L);
  lua_pushvalue(L, 2);
  lua_xmove(L, thread, 1);
  lua_replace(L, THREAD);
  lua_createtable(L, 2, 0);
  for (int index = SCOPE; index <= THREAD; index++) {
    lua_pushvalue(L, index);
    lua_rawseti(L, -2, index);
  }
  lua_createtable(L, 0, 1);
  ty_push_closure(L, close_guard);
  lua_setfield(L, -2, "__close");
  lua_setmetatable(L, -2);
  lua_insert(L, GUARD);
  lua_toclose(L, GUARD);
  return resume_in_scope(L, LUA_OK, false);
}

static void push_device_bytes(lua_State *L, void *scope) {
  lua_pushinteger(L, (lua_Integer)((const ty_scope *)scope)->device_bytes);
}

static void push_device_quota(lua_State *L, void *scope) {
  size_t quota = ((const ty_scope *)scope)->quota;
  quota == SIZE_MAX ? lua_pushnil(L) : lua_pushinteger(L, (lua_Integer)quota);
}

static const ty_c_function methods[] = {{"run", run_in_scope, TY_VARIADIC, .can_yield = true},
                                        {"close", close_scope, 0},
                                        {"release", close_scope, 0},
                                        {nullptr, nullptr}};
static const luaL_Reg metamethods[] = {{"__close", close_variable}, {nullptr, nullptr}};
static const ty_getter getters[] = {
    {"device_bytes", push_device_bytes}, {"device_quota", push_device_quota}, {nullptr, nullptr}};

const ty_binding ty_scope_binding = {.kind = &ty_scope_class,
                                     .prefix = "scope:",
                                     .methods = methods,
                                     .metamethods = metamethods,
                                     .getters = getters};

const ty_c_function ty_scope_functions[] = {{"new_scope", new_scope, 1}, {nullptr, nullptr}};

/* core.get_scope() returns the current scope, or nil if there is none. */
static int get_scope(lua_State *L) {
  const ty_scope *scope = ty_get_runtime(L)->scope;
  if (!ty_push_scope_handle(L, scope) && scope) ty_raise_closed_scope_error(L);
  return 1;
}

/* core.call_in_scope(scope or nil, fn, ...) */
static int call_in_given_scope(lua_State *L) {
  luaL_checktype(L, 2, LUA_TFUNCTION);
  return call_in_scope(L, lua_isnil(L, 1) ? nullptr : ty_check_open_scope(L, 1, nullptr));
}

const luaL_Reg ty_scope_helpers[] = {
    {"get_scope", get_scope}, {"call_in_scope", call_in_given_scope}, {nullptr, nullptr}};
