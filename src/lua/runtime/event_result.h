/* The result that an event's handle stores as its private user value. */
#ifndef TY_LUA_RUNTIME_EVENT_RESULT_H
#define TY_LUA_RUNTIME_EVENT_RESULT_H

#include "lua/support/handle.h"
#include "runtime/event.h"

/* The content of an event handle's private user value. */
typedef enum {
  TY_NO_RESULT,
  TY_PLAIN_RESULT,
  TY_STAGED_RESULT, /* a host array that is decoded to a table */
  TY_PACKED_RESULT, /* several values, from table.pack */
  TY_LUA_FAILURE,   /* the error value to raise */
} ty_result_kind;

/* Returns the event at `index`, or its latest run if it is a recorded event. */
static inline ty_event *ty_check_event(lua_State *L, int index) {
  return ty_event_get_latest_run(ty_check_object(L, index, &ty_event_class, nullptr));
}

/* Pops a value and stores it as the result of the event at the index `event`. */
void ty_set_event_result(lua_State *L, int event, ty_result_kind kind);
/* Waits for the event at the index `event`, pushes its results and returns their count. Raises if the event
 * failed. */
int ty_push_event_result(lua_State *L, int event);
/* core.get_event_result(event) */
int ty_get_event_result(lua_State *L);

#endif
