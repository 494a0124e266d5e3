/* Runs the functions of tycho.h in protected mode. An embedder calls them outside any pcall, where a Lua
 * error would abort the process. */
#ifndef TY_LUA_INTEROP_ENTRY_H
#define TY_LUA_INTEROP_ENTRY_H

#include "lua/support/handle.h"

/* A function of tycho.h. `body` is called like a public function, with the request at index 1 and a Lua value
 * at index 2. */
typedef struct {
  const char *name;
  lua_CFunction body;
  int result_count;
} ty_entry_point;

/* Calls `entry` in protected mode, so it never raises. `value` is a stack index, or 0 for nil. */
bool ty_call_protected(lua_State *L, const ty_entry_point *entry, void *request, int value);

#endif
