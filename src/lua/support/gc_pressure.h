/* Lua's collector sees only the small handles, so these functions trigger collections from the device and
 * host memory in use. */
#ifndef TY_LUA_SUPPORT_GC_PRESSURE_H
#define TY_LUA_SUPPORT_GC_PRESSURE_H

#include "lua/support/state.h"

/* Call before allocating `bytes` of device or host memory. Collects garbage if usage has grown past a
 * threshold since the last collection. */
void ty_collect_if_needed(lua_State *L, size_t bytes);
/* Call after a failure. If memory ran out and `*has_retried` is false, collects garbage, sets `*has_retried`
 * and returns true. */
bool ty_collect_to_retry(lua_State *L, bool *has_retried);
/* core.collect_garbage(), which does nothing if the embedder has set `no_collection`. */
int ty_collect_garbage(lua_State *L);

#endif
