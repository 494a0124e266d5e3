/* A watcher is a callback, coroutine or task that waits for an event or a build. Games dispatch the watchers
 * in every frame. */
#ifndef TY_LUA_RUNTIME_WATCHER_H
#define TY_LUA_RUNTIME_WATCHER_H

#include "lua/runtime/watcher_queue.h"

/* Runs the watchers that are due, except those added meanwhile, and returns whether any ran. After the first,
 * it stops once `deadline` has passed. In a standalone state, the outermost call then raises their errors. */
bool ty_run_watchers_until(lua_State *L, double deadline);
static inline bool ty_run_watchers(lua_State *L) { return ty_run_watchers_until(L, TY_NO_DEADLINE); }
/* Removes the watchers of `scope`, which is current, and closes their coroutines. Never raises. */
void ty_cancel_scope_watchers(lua_State *L, ty_scope *scope);

/* Returns whether a watcher waits for a running command or build. `*should_spin` is set if any such work will
 * not post the runtime's semaphore. */
bool ty_has_active_watchers(lua_State *L, bool *should_spin);

void ty_open_watchers(lua_State *L);
/* Implements cl.spawn. */
int ty_spawn(lua_State *L);
/* Implements event:on_done. */
int ty_add_event_callback(lua_State *L);
/* Implements event:cancel. */
int ty_cancel_event_callbacks(lua_State *L);

extern const luaL_Reg ty_watcher_helpers[];

#endif
