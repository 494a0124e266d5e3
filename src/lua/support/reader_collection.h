/* A write to a buffer must preserve the old values for each expression that reads it, unless the script can
 * no longer reach that expression. These functions run the collector to find out, where that costs less than
 * preserving the values. They run finalizers, so a binding calls them before it fetches its objects. */
#ifndef TY_LUA_SUPPORT_READER_COLLECTION_H
#define TY_LUA_SUPPORT_READER_COLLECTION_H

#include "lua/support/handle.h"

/* Call before writing or releasing the object at `index`, which may be any value. `value`, which may be null,
 * is the expression being assigned, whose handle on the stack is private to the call. */
void ty_collect_readers(lua_State *L, int index, const ty_handle *value);
/* Call before a command of the object at index 1, which may write any array on the stack. */
void ty_collect_readers_of_arguments(lua_State *L);

#endif
