#include "lua/runtime/wait.h"

#include "lua/command/call.h"
#include "lua/runtime/callback_error.h"
#include "lua/runtime/event_result.h"
#include "lua/runtime/watcher.h"
#include "lua/support/named_options.h"
#include "lua/support/table.h"
#include "os/clock.h"
#include "runtime/queue_flush.h"
#include "runtime/wait.h"

void ty_run_watchers_while(lua_State *L, int index, bool (*is_blocked)(const void *object), double deadline) {
  ty_state *state = ty_get_state(L);
  if (!is_blocked(ty_handle_get_object(ty_check_handle(L, index)))) return;
  double start = ty_get_time();
  do {
    bool should_spin = false, has_run = ty_run_watchers(L),
         has_active_work = !has_run && ty_has_active_watchers(L, &should_spin);
    if (!has_run && !has_active_work && deadline == TY_NO_DEADLINE) return;
    if (!has_run) ty_raise_unless(L, ty_wait_briefly(&state->runtime, start, should_spin));
  } while (is_blocked(ty_handle_get_object(ty_check_handle(L, index))) && ty_get_time() < deadline);
}

void ty_end_wait(lua_State *L, bool ok) {
  ty_runtime *runtime = ty_get_runtime(L);
  if (!ok && runtime->error.code == TY_INTERRUPTED) ty_raise_last_error(L);
  if (!ok) ty_push_error(L);
  ty_run_watchers(L);
  if (!ok) lua_error(L);
}

static bool is_pending(const void *object) {
  const ty_event *event = ty_event_get_latest_run((ty_event *)object);
  return event->state == TY_PENDING && !event->is_recorded;
}

bool ty_await_event(lua_State *L, int index, double deadline) {
  ty_run_watchers_while(L, index, is_pending, deadline);
  ty_event *event = ty_check_object(L, index, &ty_event_class, nullptr);
  return (is_pending(event) && deadline != TY_NO_DEADLINE) ||
         ty_event_wait(ty_event_get_latest_run(event), deadline);
}

/* Returns the time at which the duration in `option` will have passed. `what` names it in an error. */
static double read_deadline(lua_State *L, int index, const char *option, const char *what) {
  int duration;
  ty_read_named_options(L, index, &option, 1, &duration);
  if (!duration) return TY_NO_DEADLINE;
  if (lua_type(L, duration) != LUA_TNUMBER || !(lua_tonumber(L, duration) >= 0))
    ty_raise_value_error(L, duration, what, "a number of seconds, not negative");
  return ty_get_time() + lua_tonumber(L, duration);
}

static ty_event *push_event_at(lua_State *L, lua_Integer position) {
  lua_rawgeti(L, 1, position);
  return ty_event_get_latest_run(ty_check_object(L, -1, &ty_event_class, "each of the events"));
}

static int wait_for_all(lua_State *L) {
  lua_settop(L, 2);
  if (!lua_istable(L, 1)) ty_raise_value_error(L, 1, "the events", "a list of events");
  double deadline = read_deadline(L, 2, "timeout", "'timeout'");
  lua_Integer count = (lua_Integer)ty_check_list(L, 1, "the events"), first_failed_index = 0;
  for (lua_Integer i = 1; i <= count; i++, lua_pop(L, 1)) ty_event_poll(push_event_at(L, i));
  bool are_all_done = true;
  for (lua_Integer i = 1; i <= count; i++, lua_pop(L, 1)) {
    push_event_at(L, i);
    bool ok = ty_await_event(L, lua_gettop(L), deadline);
    ty_event_state state = ty_event_get_latest_run(ty_check_object(L, -1, &ty_event_class, nullptr))->state;
    if (!ok && state != TY_FAILED) ty_end_wait(L, false);
    if (!ok && !first_failed_index) first_failed_index = i;
    are_all_done &= state >= TY_COMPLETE;
  }
  ty_end_wait(L, true);
  if (first_failed_index) {
    push_event_at(L, first_failed_index);
    ty_push_event_result(L, lua_gettop(L));
  }
  lua_pushboolean(L, are_all_done);
  return 1;
}

int ty_poll(lua_State *L, double deadline) {
  ty_state *state = ty_get_state(L);
  TY_LIST_FOR_EACH(context_link, &state->runtime.contexts) {
    TY_LIST_FOR_EACH(link, &TY_CONTAINER_OF(context_link, ty_context, link)->queues)
    ty_queue_flush(TY_CONTAINER_OF(link, ty_queue, link));
    ty_join_builds(TY_CONTAINER_OF(context_link, ty_context, link), false);
  }
  ty_run_watchers_until(L, deadline);
  if (!state->dispatch_depth) ty_raise_callback_errors(L);
  lua_pushinteger(L, (lua_Integer)state->watchers->watcher_count);
  return 1;
}

static int poll_with_options(lua_State *L) { return ty_poll(L, read_deadline(L, 1, "budget", "'budget'")); }

const ty_c_function ty_wait_functions[] = {
    {"poll", poll_with_options, 1}, {"wait", wait_for_all, 2}, {nullptr, nullptr}};
