/* Each watcher is a userdata that one table anchors. It is reused after it has run, so adding one creates no
 * garbage. */
#include "lua/runtime/watcher.h"

#include "command/state.h"
#include "lua/runtime/callback_error.h"
#include "lua/runtime/event_result.h"
#include "lua/support/isolation.h"
#include "os/clock.h"
#include "program/build.h"
#include "runtime/wait.h"

/* A watcher's user values. ACTION is a function of the library to call with ARGUMENT or, for a callback, is
 * unused, and ARGUMENT is called with the event's result. */
enum { WORK = 1, ACTION, ARGUMENT, VALUE_COUNT = ARGUMENT };

/* The table stores the queue and closures under these keys, so that a dispatch allocates nothing. */
enum { QUEUE = 0, DELIVER = -1, RESUME = -2, ISOLATE = -3, REPORT = -4, DISPATCH = -5, CLOSE = -6 };

/* With a deadline, the clock is read again after examining this many watchers. */
enum { COLLECTION_LIMIT = 32 };

static int push_watcher_table(lua_State *L) {
  lua_getiuservalue(L, lua_upvalueindex(TY_STATE_UPVALUE), TY_WATCHERS_VALUE);
  return lua_gettop(L);
}

/* Calls the closure under `key` with the value on top of the stack, which it pops. Never raises. */
static void call_error_reporter(lua_State *L, int table, int key) {
  lua_rawgeti(L, table, key);
  lua_insert(L, -2);
  if (lua_pcall(L, 1, 0, 0) == LUA_OK) return;
  lua_pop(L, 1);
  ty_get_state(L)->failure_count++;
}

/* Closes the value at index 1 if it is a suspended coroutine, and reports an error of its variables. */
static int close_coroutine(lua_State *L) {
  lua_State *thread = lua_tothread(L, 1);
  if (!thread || lua_status(thread) != LUA_YIELD || lua_resetthread(thread) == LUA_OK) return 0;
  lua_xmove(thread, L, 1);
  lua_pushliteral(L, "stack traceback:\n\tin a variable that scope:close closed");
  ty_report_callback_error(L);
  return 0;
}

/* Pushes an unused watcher. Allocating one may run finalizers, which may use it first. */
static ty_watcher *push_unused_watcher(lua_State *L, int table, ty_watcher_queue *queue) {
  while (ty_list_is_empty(&queue->unused)) {
    ty_watcher *watcher = lua_newuserdatauv(L, sizeof *watcher, VALUE_COUNT);
    *watcher = (ty_watcher){.slot = queue->slot_count + 1};
    lua_rawseti(L, table, watcher->slot);
    queue->slot_count++;
    ty_list_append(&queue->unused, &watcher->waiter.link);
  }
  ty_watcher *watcher = ty_get_watcher(queue->unused.previous);
  lua_rawgeti(L, table, watcher->slot);
  return watcher;
}

/* Adds the watcher whose values are at stack indices 1 to 3 to the current scope. If that scope is not open,
 * cancels the watcher instead and returns null. */
static ty_watcher *append_watcher(lua_State *L, bool is_callback) {
  ty_state *state = ty_get_state(L);
  int table = push_watcher_table(L);
  ty_watcher *watcher = push_unused_watcher(L, table, state->watchers);
  ty_scope *scope = state->runtime.scope;
  if (scope && scope->state != TY_SCOPE_OPEN) {
    lua_pushvalue(L, ARGUMENT);
    call_error_reporter(L, table, CLOSE);
    return nullptr;
  }
  for (int value = 1; value <= VALUE_COUNT; value++) {
    lua_pushvalue(L, value);
    lua_setiuservalue(L, -2, value);
  }
  watcher->is_callback = is_callback;
  ty_watcher_queue_add(state->watchers, watcher, lua_touserdata(L, WORK), scope);
  return watcher;
}

/* Removes `watcher`, and pushes its three values in order. */
static void take_watcher(lua_State *L, int table, ty_watcher *watcher) {
  lua_rawgeti(L, table, watcher->slot);
  int index = lua_gettop(L);
  for (int value = 1; value <= VALUE_COUNT; value++) {
    lua_getiuservalue(L, index, value);
    lua_pushnil(L);
    lua_setiuservalue(L, index, value);
  }
  lua_remove(L, index);
  ty_watcher_queue_remove(ty_get_state(L)->watchers, watcher);
}

/* core.add_watcher(work, action, argument) returns the arguments of core.has_watcher. Work other than an
 * event or a build is due at the next poll. */
static int add_watcher(lua_State *L) {
  lua_settop(L, VALUE_COUNT);
  luaL_checktype(L, ACTION, LUA_TFUNCTION);
  if (!ty_has_class(L, WORK, &ty_event_class) && !ty_has_class(L, WORK, &ty_build_class)) {
    lua_pushnil(L);
    lua_replace(L, WORK);
  }
  const ty_watcher *watcher = append_watcher(L, false);
  lua_pushinteger(L, watcher ? watcher->slot : 0);
  lua_pushinteger(L, watcher ? (lua_Integer)watcher->serial : 0);
  return 2;
}

/* core.has_watcher(slot, serial) */
static int has_watcher(lua_State *L) {
  lua_Integer slot = luaL_checkinteger(L, 1), serial = luaL_checkinteger(L, 2);
  lua_rawgeti(L, push_watcher_table(L), slot);
  const ty_watcher *watcher = slot > 0 ? lua_touserdata(L, -1) : nullptr;
  lua_pushboolean(L, watcher && (lua_Integer)watcher->serial == serial);
  return 1;
}

void ty_cancel_scope_watchers(lua_State *L, ty_scope *scope) {
  int table = push_watcher_table(L);
  for (; !ty_list_is_empty(&scope->watchers); lua_settop(L, table)) {
    take_watcher(L, table, TY_CONTAINER_OF(scope->watchers.previous, ty_watcher, membership.link));
    if (lua_isthread(L, -1)) call_error_reporter(L, table, CLOSE);
  }
  lua_pop(L, 1);
}

int ty_cancel_event_callbacks(lua_State *L) {
  ty_event *event = ty_check_self(L, &ty_event_class);
  int table = push_watcher_table(L);
  if (!event->waiters.next) return 0;
  TY_LIST_FOR_EACH(link, &event->waiters) {
    ty_watcher *watcher = TY_CONTAINER_OF(link, ty_watcher, waiter.event_link);
    if (watcher->is_callback && ty_is_within_scope(watcher->membership.scope, ty_get_runtime(L)->scope))
      take_watcher(L, table, watcher);
    lua_settop(L, table);
  }
  return 0;
}

int ty_add_event_callback(lua_State *L) {
  lua_settop(L, 2);
  ty_check_self(L, &ty_event_class);
  if (!lua_isfunction(L, 2)) ty_raise_value_error(L, 2, "the callback", "a function");
  lua_pushnil(L);
  lua_insert(L, ACTION);
  append_watcher(L, true);
  lua_settop(L, 1);
  return 1;
}

/* Resumes the coroutine at index 1 with the values above it, and schedules it again if it yields. If it
 * fails, closes it, pushes the error value and the traceback, and returns false. No Lua code of the library
 * runs here, so a count hook can raise only inside the coroutine. */
static bool resume_coroutine(lua_State *L) {
  lua_State *thread = lua_tothread(L, 1);
  int count = lua_gettop(L) - 1;
  if (!lua_checkstack(thread, count + 1)) {
    lua_pushliteral(L, "not enough memory");
    lua_error(L);
  }
  lua_xmove(L, thread, count);
  int status = lua_resume(thread, L, count, &count);
  if (status != LUA_OK && status != LUA_YIELD) {
    luaL_traceback(L, thread, nullptr, 0);
    lua_resetthread(thread);
    lua_xmove(thread, L, 1);
    lua_insert(L, -2);
    return false;
  }
  if (count > 1) lua_pop(thread, count - 1);
  count ? lua_xmove(thread, L, 1) : lua_pushnil(L);
  if (status == LUA_OK) return true;
  lua_rawgeti(L, push_watcher_table(L), RESUME);
  lua_replace(L, 3);
  lua_rotate(L, 1, -1); /* the yielded value, RESUME, the coroutine */
  add_watcher(L);
  lua_copy(L, ARGUMENT, 1);
  return true;
}

/* Resumes a coroutine of cl.spawn, unless the script has already finished or closed it. */
static int resume_spawned_coroutine(lua_State *L) {
  if (lua_status(lua_tothread(L, 1)) != LUA_YIELD || resume_coroutine(L)) return 0;
  ty_report_callback_error(L);
  return 0;
}

/* start_coroutine(coroutine, ...). An error before the first yield propagates to the caller of cl.spawn. */
static int start_coroutine(lua_State *L) {
  if (resume_coroutine(L)) {
    lua_settop(L, 1);
    return 1;
  }
  if (lua_type(L, -2) == LUA_TSTRING) {
    lua_pushliteral(L, "\n");
    lua_insert(L, -2);
    lua_concat(L, 3);
  } else
    lua_pop(L, 1);
  return lua_error(L);
}

int ty_spawn(lua_State *L) {
  if (!lua_isfunction(L, 1)) ty_raise_value_error(L, 1, "the coroutine's body", "a function");
  lua_State *thread = lua_newthread(L);
  lua_pushvalue(L, 1);
  lua_xmove(L, thread, 1);
  lua_replace(L, 1);
  ty_push_closure(L, start_coroutine);
  lua_insert(L, 1);
  ty_call_script(L, lua_gettop(L) - 1);
  return 1;
}

/* deliver_result(callback, event) handles a failure, or a result that must be decoded or unpacked. */
static int deliver_result(lua_State *L) {
  ty_push_closure(L, ty_get_event_result);
  lua_insert(L, 2);
  if (lua_pcall(L, 1, LUA_MULTRET, 0) != LUA_OK) {
    lua_pushnil(L);
    lua_insert(L, 2);
  }
  lua_call(L, lua_gettop(L) - 1, 0);
  return 0;
}

/* Replaces a callback's three values on top of the stack with the function to call and its arguments. */
static void prepare_callback(lua_State *L, int table, const ty_handle *work) {
  int first = lua_gettop(L) - VALUE_COUNT + 1;
  ty_event *event = (ty_event *)ty_handle_get_object(work);
  if (event) event = ty_event_get_latest_run(event);
  if (event && event->state == TY_COMPLETE && work->private_kind <= TY_PLAIN_RESULT) {
    ty_event_release_if_complete(event);
    lua_getiuservalue(L, first, TY_PRIVATE_VALUE);
    lua_replace(L, first + 1);
    lua_replace(L, first);
  } else {
    lua_rawgeti(L, table, DELIVER);
    lua_replace(L, first + 1);
    lua_rotate(L, first, -1);
  }
}

/* Runs `watcher` in its scope. Allocates nothing outside a protected call, so that the dispatch always
 * completes. The message handler is on top of the stack. */
static void run_watcher(lua_State *L, int table, ty_watcher *watcher) {
  ty_runtime *runtime = ty_get_runtime(L);
  int handler = lua_gettop(L);
  const ty_handle *work = watcher->work;
  ty_scope *previous_scope = ty_enter_scope(runtime, watcher->membership.scope);
  take_watcher(L, table, watcher);
  if (watcher->is_callback) {
    prepare_callback(L, table, work);
  } else if (lua_iscfunction(L, handler + ACTION)) {
    lua_remove(L, handler + WORK);
  } else {
    lua_rawgeti(L, table, ISOLATE);
    lua_replace(L, handler + WORK);
  }
  if (lua_pcall(L, lua_gettop(L) - handler - 1, 0, handler) != LUA_OK) call_error_reporter(L, table, REPORT);
  ty_leave_scope(runtime, previous_scope);
}

static bool has_notifications(const ty_state *state) {
  TY_LIST_FOR_EACH(link, &state->runtime.contexts) {
    if (TY_CONTAINER_OF(link, ty_context, link)->notifications.count) return true;
  }
  return false;
}

/* Watchers must not run while a context is recording, because the recording would capture their commands, nor
 * while precompiling, which would drop them. */
static bool is_capturing_commands(const ty_state *state) {
  if (state->runtime.is_precompiling) return true;
  TY_LIST_FOR_EACH(link, &state->runtime.contexts) {
    if (ty_get_recording(TY_CONTAINER_OF(link, ty_context, link))) return true;
  }
  return false;
}

/* dispatch_watchers(deadline) returns whether any watcher ran. The watchers that an earlier dispatch left
 * due run first. A watcher may dispatch again, and so make watchers due that this dispatch must not run. */
static int dispatch_watchers(lua_State *L) {
  ty_state *state = ty_get_state(L);
  ty_watcher_queue *queue = state->watchers;
  double deadline = lua_tonumber(L, 1);
  bool has_deadline = deadline != TY_NO_DEADLINE, has_run = false, may_find_more = true;
  int table = push_watcher_table(L);
  lua_pushcfunction(L, ty_capture_callback_error);
  uint64_t last_serial = queue->serial;
  ty_watcher_queue_begin(queue);
  state->dispatch_depth++;
  while (!has_deadline || !has_run || ty_get_time() < deadline) {
    if (!ty_list_is_empty(&queue->due)) {
      if (ty_get_watcher(queue->due.next)->serial > last_serial) break;
      run_watcher(L, table, ty_get_watcher(queue->due.next));
      has_run = true;
    } else if (may_find_more || !ty_list_is_empty(&queue->unchecked)) {
      may_find_more = ty_watcher_queue_collect(queue, has_deadline ? COLLECTION_LIMIT : SIZE_MAX);
    } else {
      break;
    }
  }
  state->dispatch_depth--;
  lua_pushboolean(L, has_run);
  return 1;
}

bool ty_run_watchers_until(lua_State *L, double deadline) {
  ty_state *state = ty_get_state(L);
  if (is_capturing_commands(state)) return false;
  if (has_notifications(state)) {
    ty_push_lua_function(L, "task.scheduler", "take_notifications");
    lua_call(L, 0, 0);
  }
  if (!state->watchers->watcher_count && !state->failure_count) return false;
  luaL_checkstack(L, 6, nullptr);
  lua_rawgeti(L, push_watcher_table(L), DISPATCH);
  lua_pushnumber(L, deadline);
  ty_call_script(L, 1);
  bool has_run = lua_toboolean(L, -1);
  lua_pop(L, 2);
  if (!state->is_embedded && !state->dispatch_depth) ty_raise_callback_errors(L);
  return has_run;
}

bool ty_has_active_watchers(lua_State *L, bool *should_spin) {
  ty_state *state = ty_get_state(L);
  *should_spin = false;
  return !is_capturing_commands(state) && ty_watcher_queue_has_active_work(state->watchers, should_spin);
}

/* core.drain_watchers() runs watchers until none depends on running device work. It is called at a normal
 * exit. */
static int drain_watchers(lua_State *L) {
  for (double start = ty_get_time();;) {
    bool has_run = ty_run_watchers(L), should_spin;
    if (!ty_has_active_watchers(L, &should_spin)) return 0;
    if (!has_run) ty_raise_unless(L, ty_wait_briefly(ty_get_runtime(L), start, should_spin));
  }
}

void ty_open_watchers(lua_State *L) {
  static const struct {
    int key;
    const char *name;
    lua_CFunction function;
  } closures[] = {
      {DELIVER, "event:on_done", deliver_result},      {RESUME, "cl.spawn", resume_spawned_coroutine},
      {ISOLATE, "cl.poll", ty_call_isolated_function}, {REPORT, "cl.poll", ty_report_captured_error},
      {CLOSE, "scope:close", close_coroutine},         {DISPATCH, "cl.poll", dispatch_watchers}};
  ty_state *state = ty_push_state(L);
  if (state->watchers) {
    lua_pop(L, 1);
    return;
  }
  lua_newtable(L);
  ty_watcher_queue *queue = lua_newuserdatauv(L, sizeof *queue, 0);
  ty_watcher_queue_init(queue);
  lua_rawseti(L, -2, QUEUE);
  for (size_t i = 0; i < TY_ARRAY_LENGTH(closures); i++) {
    lua_pushvalue(L, -2);
    lua_pushstring(L, closures[i].name);
    lua_pushcclosure(L, closures[i].function, 2);
    lua_rawseti(L, -2, closures[i].key);
  }
  lua_setiuservalue(L, -2, TY_WATCHERS_VALUE);
  state->watchers = queue;
  lua_pop(L, 1);
}

const luaL_Reg ty_watcher_helpers[] = {{"add_watcher", add_watcher},
                                       {"has_watcher", has_watcher},
                                       {"drain_watchers", drain_watchers},
                                       {nullptr, nullptr}};
