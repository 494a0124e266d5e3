/* Explicit waits, which also run the watchers. */
#ifndef TY_LUA_RUNTIME_WAIT_H
#define TY_LUA_RUNTIME_WAIT_H

#include "lua/support/handle.h"

/* Runs watchers while `is_blocked` holds for the object at `index`, because only they can resolve the user
 * event that it waits for. Also returns when no watcher can make progress, or at `deadline`. Runs Lua code.
 */
void ty_run_watchers_while(lua_State *L, int index, bool (*is_blocked)(const void *object), double deadline);
/* Ends a wait: runs the callbacks that are due, and raises the runtime's error unless `ok`. */
void ty_end_wait(lua_State *L, bool ok);
/* Waits for the event at `index`, until the deadline. Fails if the event does. Runs Lua code. */
[[nodiscard]] bool ty_await_event(lua_State *L, int index, double deadline);

/* Implements cl.poll. It starts no further watcher once `deadline` has passed. */
int ty_poll(lua_State *L, double deadline);

extern const ty_c_function ty_wait_functions[];

#endif
