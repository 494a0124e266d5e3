/* The only conversion from Lua values to device bytes. It never raises or releases an object. A failure sets
 * the runtime's error to the path and the cause, as in "[3].vel[2] is float, got nil", which the caller
 * prefixes with a name. */
#ifndef TY_LUA_SUPPORT_ENCODE_H
#define TY_LUA_SUPPORT_ENCODE_H

#include "lua/support/type.h"

/* Encodes the value at `index` into exactly type->size bytes. Padding and missing fields are zero-filled. */
[[nodiscard]] bool ty_encode(lua_State *L, int index, const ty_type *type, unsigned char *destination);
/* Encodes `count` elements from the table at `index`. If `is_flat`, the table lists their scalar components
 * individually. */
[[nodiscard]] bool ty_encode_list(lua_State *L, int index, const ty_type *type, size_t count, bool is_flat,
                                  unsigned char *destination);

/* Prefixes the runtime's error with `name`, and returns false. */
bool ty_prefix_error(lua_State *L, const char *name);

/* Returns whether the table at `table` may give a vector of `type` as fields such as x and y. */
bool ty_may_have_named_components(lua_State *L, int table, const ty_type *type);

#endif
