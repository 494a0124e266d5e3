/* Options that a single function takes, and that therefore have no ty_option. */
#ifndef TY_LUA_SUPPORT_NAMED_OPTIONS_H
#define TY_LUA_SUPPORT_NAMED_OPTIONS_H

#include <lua.h>

/* Like ty_read_options, for `count` option names. Stores the stack index of each value in `indices`, or 0. */
void ty_read_named_options(lua_State *L, int index, const char *const *option_names, size_t count,
                           int *indices);

#endif
