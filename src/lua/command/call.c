#include "lua/command/call.h"

#include <string.h>

#include "lua/support/reader_collection.h"
#include "lua/support/table.h"

/* Returns the event at `index`, which must not be a task's or a build's: a command deferred on a task could
 * block the commands of that same task. */
static ty_event *check_wait_event(lua_State *L, int index, const char *description) {
  ty_event *event = ty_check_object(L, index, &ty_event_class, description);
  if (!event->object.context)
    ty_raise_error(
        L, CL_INVALID_EVENT_WAIT_LIST,
        "a command cannot come 'after' a task or a build; record it as the task's next step, or use on_done");
  return event;
}

static void read_wait_list(lua_State *L, ty_command *command, int index) {
  if (!lua_istable(L, index)) {
    command->after[0] = check_wait_event(L, index, "'after'");
    return;
  }
  for (size_t i = 0; i < command->after_count; i++) {
    lua_rawgeti(L, index, (lua_Integer)i + 1);
    command->after[i] = check_wait_event(L, -1, "each of 'after'");
    lua_pop(L, 1);
  }
}

void *ty_begin_call(lua_State *L, ty_call *call, const ty_class *self_class, int index,
                    uint64_t allowed_options, bool always_returns_event) {
  ty_command *command = &call->command;
  const int *indices = call->options.indices;
  ty_collect_readers_of_arguments(L);
  ty_read_options(L, index, allowed_options, &call->options);
  memset(command, 0, sizeof *command);
  call->event = nullptr;
  call->event_output = nullptr;
  if (ty_get_boolean_option(L, &call->options, TY_OPTION_event, false) || always_returns_event) {
    call->event_handle = ty_push_handle(L, &ty_event_class, 1);
    call->event_index = lua_gettop(L);
    call->event_output = &call->event;
  }
  int after_index = indices[TY_OPTION_after];
  if (after_index) {
    command->after_count = lua_istable(L, after_index) ? ty_check_list(L, after_index, "'after'") : 1;
    command->after =
        command->after_count <= TY_ARRAY_LENGTH(call->inline_wait_list)
            ? call->inline_wait_list
            : lua_newuserdatauv(L, ty_multiply_sizes(command->after_count, sizeof(ty_event *)), 0);
    read_wait_list(L, command, after_index);
  }
  ty_object *object = ty_check_self(L, self_class);
  command->has_explicit_queue = indices[TY_OPTION_queue];
  command->queue = command->has_explicit_queue
                       ? ty_check_object(L, indices[TY_OPTION_queue], &ty_queue_class, "'queue'")
                       : ty_get_context(object)->queue;
  if (command->has_explicit_queue)
    ty_raise_unless(L, ty_check_usable(command->queue, ty_get_context(object)));
  return object;
}

int ty_end_call(lua_State *L, ty_call *call, bool ok) {
  if (!ok) {
    ty_unref(call->event);
    ty_raise_last_error(L);
  }
  if (!call->event_output) return 0;
  ty_handle_attach_or_raise(L, call->event_handle, call->event);
  lua_pushvalue(L, call->event_index);
  return 1;
}

void ty_check_may_block(lua_State *L, const ty_context *context) {
  if (ty_get_recording(context))
    ty_raise_error(L, CL_INVALID_OPERATION,
                   "a blocking call cannot be recorded; use read_async, or a host step from cl.task");
}
