/* The functions that lua/tycho/array calls through core.array. lua/meta/core.lua documents them. */
#ifndef TY_LUA_ARRAY_HELPERS_H
#define TY_LUA_ARRAY_HELPERS_H

#include "lua/support/handle.h"

/* Adds the field `array` to the module "tycho.core", which is on top of the stack. */
void ty_open_array_helpers(lua_State *L);

#endif
