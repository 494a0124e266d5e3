/* The binding of recordings. While a context records, its private table has `annotations`: lists of the
 * recorded reads and launches that lua/tycho/task needs. */
#include "command/recording.h"

#include "array/snapshot.h"
#include "lua/bindings.h"
#include "lua/command/recording.h"
#include "lua/runtime/event.h"
#include "lua/support/options.h"
#include "lua/support/reader_collection.h"
#include "runtime/queue_flush.h"

void ty_annotate_recording(lua_State *L, const char *list_name) {
  int value_index = lua_gettop(L);
  lua_getiuservalue(L, 1, TY_CONTEXT_VALUE);
  if (lua_getiuservalue(L, -1, TY_PRIVATE_VALUE) == LUA_TTABLE &&
      lua_getfield(L, -1, "annotations") == LUA_TTABLE) {
    luaL_getsubtable(L, -1, list_name);
    lua_pushvalue(L, value_index);
    lua_rawseti(L, -2, (lua_Integer)lua_rawlen(L, -2) + 1);
  }
  lua_settop(L, value_index);
}

static ty_recording *check_self(lua_State *L) { return ty_check_self(L, &ty_recording_class); }

static int begin_recording(lua_State *L) {
  ty_handle *handle = ty_push_handle(L, &ty_recording_class, 1);
  ty_handle_attach_or_raise(L, handle, ty_recording_begin(ty_check_self(L, &ty_context_class)));
  return 1;
}

/* Ends the recording, and returns its number of commands. */
static int stop_recording(lua_State *L) {
  ty_recording_end(check_self(L));
  ty_drop_unread_snapshots(check_self(L));
  lua_pushinteger(L, (lua_Integer)check_self(L)->count);
  return 1;
}

static void submit_replays(lua_State *L) {
  ty_queue *queue = ty_check_object(L, 2, &ty_queue_class, "the queue");
  ty_raise_unless(L, ty_recording_replay(check_self(L), queue, ty_check_size(L, 3, "the count")) &&
                         ty_queue_flush(queue));
}

/* Runs may overlap, so each reads into a new staging array, which `run_handle` receives. `recorded_handle`,
 * which belongs to the recorded event, is updated to the latest array. */
static void replace_staging_array(lua_State *L, ty_handle *recorded_handle, ty_handle *run_handle) {
  ty_host_array *host =
      ty_recording_replace_read_target(check_self(L), ty_check_object(L, 4, &ty_event_class, nullptr));
  run_handle->is_internal = run_handle->is_borrowed = true;
  ty_handle_attach_or_raise(L, run_handle, ty_ref(host));
  if (!ty_handle_get_object(recorded_handle)) return;
  ty_unref(recorded_handle->ref->object);
  recorded_handle->ref->object = ty_ref(host);
}

/* run(queue, count [, read_event]) replays the recording. Given the event of one of its reads, it returns an
 * event for this run's result. */
static int run_recording(lua_State *L) {
  ty_collect_readers_of_arguments(L);
  if (lua_isnoneornil(L, 4)) {
    submit_replays(L);
    return 0;
  }
  lua_settop(L, 4);
  ty_handle *event = ty_push_handle(L, &ty_event_class, 1),
            *staging = ty_push_handle(L, &ty_host_array_class, 1);
  const ty_event *read = ty_check_object(L, 4, &ty_event_class, "the recorded read");
  ty_result_kind kind = (ty_result_kind)ty_to_handle(L, 4)->private_kind;
  lua_getiuservalue(L, 4, TY_PRIVATE_VALUE);
  if (kind == TY_STAGED_RESULT) {
    replace_staging_array(L, lua_touserdata(L, -1), staging);
    lua_copy(L, -2, -1);
  }
  ty_set_event_result(L, 5, kind);
  submit_replays(L);
  event->is_internal = event->is_borrowed = true;
  ty_handle_attach_or_raise(L, event, ty_ref(read->latest_run));
  lua_settop(L, 5);
  return 1;
}

static int call_bypassing_deferral(lua_State *L) {
  ty_context *context = ty_ref(ty_check_self(L, &ty_context_class));
  ty_recording *recording = ty_ref(ty_get_recording(context));
  ty_get_command_state(context)->recording = nullptr;
  ty_get_command_state(context)->bypass_deferral = true;
  int status = lua_pcall(L, lua_gettop(L) - 2, 1, 0);
  ty_get_command_state(context)->bypass_deferral = false;
  ty_get_command_state(context)->recording = recording;
  ty_unref(recording);
  ty_unref(context);
  return status == LUA_OK ? 1 : lua_error(L);
}

static const ty_c_function methods[] = {
    {"stop", stop_recording, TY_VARIADIC}, {"run", run_recording, TY_VARIADIC}, {nullptr, nullptr}};

const ty_binding ty_recording_binding = {.kind = &ty_recording_class, .prefix = "task:", .methods = methods};

const luaL_Reg ty_recording_helpers[] = {{"begin_recording", begin_recording},
                                         {"call_bypassing_deferral", call_bypassing_deferral},
                                         {nullptr, nullptr}};
