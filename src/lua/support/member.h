/* Errors for unknown methods and fields. lua/tycho/member.lua finds the nearest name. */
#ifndef TY_LUA_SUPPORT_MEMBER_H
#define TY_LUA_SUPPORT_MEMBER_H

#include "lua/support/state.h"

/* Call from an __index function that did not find the key at index 2. The `table_count` tables on top of the
 * stack have the valid names as keys: the object's, and for an array also a buffer's. Raises, except that it
 * pushes nil for a key that is not a string or starts with an underscore, because other libraries probe for
 * such keys. */
int ty_raise_unknown_member(lua_State *L, int table_count);

/* Gives the table on top of the stack an __index that raises for unknown keys. Errors name the table as
 * `owner`, without a trailing ':' or '.'. */
void ty_set_strict_index(lua_State *L, const char *owner);

extern const luaL_Reg ty_member_helpers[];

#endif
