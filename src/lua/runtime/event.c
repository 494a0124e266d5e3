#include "lua/runtime/event.h"

#include "lua/bindings.h"
#include "lua/runtime/wait.h"
#include "lua/runtime/watcher.h"
#include "lua/support/options.h"

#include "runtime/wait.h"

static int is_done(lua_State *L) {
  lua_pushboolean(L, ty_event_is_done(ty_check_event(L, 1)));
  return 1;
}

static int wait_for_result(lua_State *L) {
  lua_settop(L, 1);
  ty_check_event(L, 1);
  bool ok = ty_await_event(L, 1, TY_NO_DEADLINE) || ty_check_event(L, 1)->state == TY_FAILED;
  /* A callback may release the event, so the event's outcome is read before any callback runs. */
  int top = lua_gettop(L), status = LUA_OK;
  if (ok) {
    ty_push_closure(L, ty_get_event_result);
    lua_pushvalue(L, 1);
    status = lua_pcall(L, 1, LUA_MULTRET, 0);
  }
  luaL_checkstack(L, LUA_MINSTACK, nullptr);
  ty_end_wait(L, ok);
  return status == LUA_OK ? lua_gettop(L) - top : lua_error(L);
}

static int resume_awaiting(lua_State *L, int, lua_KContext) {
  lua_settop(L, 1);
  ty_event *event = ty_check_event(L, 1);
  if (event->is_recorded || ty_event_is_done(event)) return ty_push_event_result(L, 1);
  lua_pushvalue(L, 1);
  return lua_yieldk(L, 1, 0, resume_awaiting);
}

static int await_result(lua_State *L) {
  return lua_isyieldable(L) ? resume_awaiting(L, LUA_OK, 0) : wait_for_result(L);
}

static int get_duration(lua_State *L) {
  ty_check_event(L, 1);
  cl_ulong times[4];
  ty_raise_unless(L, ty_await_event(L, 1, TY_NO_DEADLINE) && ty_event_get_times(ty_check_event(L, 1), times));
  lua_pushnumber(L, (double)(times[3] - times[2]) * 1e-9);
  return 1;
}

static ty_event *check_pending_user_event(lua_State *L) {
  lua_settop(L, 3);
  ty_event *event = ty_check_event(L, 1);
  if (!event->is_user_event || ty_to_handle(L, 1)->private_kind == TY_PACKED_RESULT)
    ty_raise_error(L, CL_INVALID_EVENT,
                   "only a user event, from ctx:user_event(), can be completed or failed");
  if (event->state != TY_PENDING)
    ty_raise_error(L, CL_INVALID_OPERATION, "the user event is already %s", ty_event_get_status_name(event));
  return event;
}

static int complete_user_event(lua_State *L) {
  ty_event *event = check_pending_user_event(L);
  lua_pushvalue(L, 2);
  ty_set_event_result(L, 1, TY_PLAIN_RESULT);
  ty_user_event_resolve(event, nullptr);
  return 0;
}

static void fail_event(ty_event *event, const char *what, const char *cause) {
  ty_error error = {.code = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST};
  ty_error_append(&error, "%s failed%s%s", what, cause ? ": " : "", cause ? cause : "");
  ty_user_event_resolve(event, &error);
}

static int fail_user_event(lua_State *L) {
  ty_event *event = check_pending_user_event(L);
  fail_event(event, "a user event", lua_isnil(L, 2) ? nullptr : ty_check_string(L, 2, "the message"));
  return 0;
}

int ty_new_user_event(lua_State *L) {
  ty_handle *handle = ty_push_handle(L, &ty_event_class, 1);
  ty_handle_attach_or_raise(L, handle,
                            ty_user_event_new(ty_get_runtime(L), ty_check_self(L, &ty_context_class)));
  return 1;
}

static void push_status(lua_State *L, void *event) {
  lua_pushstring(L, ty_event_get_status_name(ty_event_get_latest_run(event)));
}

static void push_times(lua_State *L, void *object) {
  static const char *const names[] = {"queued", "submitted", "started", "ended"};
  ty_event *event = ty_event_get_latest_run(object);
  cl_ulong times[4];
  if (ty_event_poll(event) != TY_COMPLETE || !ty_event_get_times(event, times)) {
    lua_pushnil(L);
    return;
  }
  lua_createtable(L, 0, TY_ARRAY_LENGTH(names));
  for (size_t i = 0; i < TY_ARRAY_LENGTH(names); i++) {
    lua_pushnumber(L, (double)times[i] * 1e-9);
    lua_setfield(L, -2, names[i]);
  }
}

static void format_summary(const void *event, char *text, size_t size) {
  snprintf(text, size, "%s", ty_event_get_status_name(ty_event_get_latest_run((ty_event *)event)));
}

static const ty_c_function methods[] = {
    {"done", is_done, 0},
    {"wait", wait_for_result, 0},
    {"await", await_result, 0, .can_yield = true},
    {"duration", get_duration, 0},
    {"complete", complete_user_event, 1},
    {"fail", fail_user_event, 1},
    {"on_done", ty_add_event_callback, 1},
    {"cancel", ty_cancel_event_callbacks, 0},
    {nullptr, nullptr},
};
static const ty_getter getters[] = {{"status", push_status}, {"times", push_times}, {nullptr, nullptr}};

const ty_binding ty_event_binding = {
    .kind = &ty_event_class,
    .prefix = "event:",
    .methods = methods,
    .getters = getters,
    .summarize = format_summary,
};

/* core.new_task_event() returns an event for work that Lua code performs. It has no context, and only
 * resolve_task_event resolves it. */
static int new_task_event(lua_State *L) {
  ty_handle *handle = ty_push_handle(L, &ty_event_class, 0);
  handle->private_kind = TY_PACKED_RESULT;
  ty_handle_attach_or_raise(L, handle, ty_user_event_new(ty_get_runtime(L), nullptr));
  return 1;
}

/* core.resolve_task_event(event, true, packed results) or (event, false, error) */
static int resolve_task_event(lua_State *L) {
  lua_settop(L, 3);
  if (!ty_has_class(L, 1, &ty_event_class) || !ty_handle_get_object(ty_to_handle(L, 1))) return 0;
  bool ok = lua_toboolean(L, 2);
  if (ok)
    ty_user_event_resolve(ty_check_event(L, 1), nullptr);
  else
    fail_event(ty_check_event(L, 1), "a task", lua_type(L, 3) == LUA_TSTRING ? lua_tostring(L, 3) : nullptr);
  ty_set_event_result(L, 1, ok ? TY_PACKED_RESULT : TY_LUA_FAILURE);
  return 0;
}

static int check_interrupt(lua_State *L) {
  ty_raise_unless(L, ty_check_interrupt(ty_get_runtime(L)));
  return 0;
}

const luaL_Reg ty_event_helpers[] = {
    {"check_interrupt", check_interrupt},
    {"new_task_event", new_task_event},
    {"resolve_task_event", resolve_task_event},
    {"get_event_result", ty_get_event_result},
    {nullptr, nullptr},
};
