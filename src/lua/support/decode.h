/* The only conversion from device bytes to Lua values. */
#ifndef TY_LUA_SUPPORT_DECODE_H
#define TY_LUA_SUPPORT_DECODE_H

#include "lua/support/type.h"

/* `owner` owns the bytes at `source`. Creating a table may run a finalizer that releases `owner`, which
 * raises an error. */
void ty_decode(lua_State *L, const ty_type *type, const unsigned char *source, const ty_handle *owner);
void ty_decode_list(lua_State *L, const ty_type *type, size_t count, const unsigned char *source,
                    const ty_handle *owner);

#endif
