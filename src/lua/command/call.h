/* The prologue and epilogue of every method that submits a command. They handle the options 'queue', 'after'
 * and 'event'. */
#ifndef TY_LUA_COMMAND_CALL_H
#define TY_LUA_COMMAND_CALL_H

#include "command/command.h"
#include "lua/bindings.h"
#include "lua/support/options.h"

#define TY_COMMAND_OPTIONS (TY_OPTION_BIT(queue) | TY_OPTION_BIT(after) | TY_OPTION_BIT(event))

typedef struct {
  ty_options options;
  ty_command command;
  ty_event *event, **event_output; /* `event_output` points to `event`, or is null if none is requested. */
  ty_handle *event_handle;
  int event_index;
  ty_event *inline_wait_list[8];
} ty_call;

/* Reads the options at `index`, sets the command's queue and wait list, and returns the object at stack index
 * 1. It may allocate Lua memory, but the caller must not until ty_end_call, since a finalizer could release
 * the objects. */
void *ty_begin_call(lua_State *L, ty_call *call, const ty_class *self_class, int index,
                    uint64_t allowed_options, bool always_returns_event);
/* Raises the runtime's error unless `ok`. Pushes the event if one was requested, and returns the number of
 * values pushed. */
int ty_end_call(lua_State *L, ty_call *call, bool ok);

/* Raises an error if `context` is recording: recorded commands do not run, so a blocking call would never
 * return. */
void ty_check_may_block(lua_State *L, const ty_context *context);

#endif
