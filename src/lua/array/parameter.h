/* Maps each constant node that was created from a cl.param to that cl.param. */
#ifndef TY_LUA_ARRAY_PARAMETER_H
#define TY_LUA_ARRAY_PARAMETER_H

#include "lua/support/handle.h"

/* Associates `constant` with the cl.param at `index`. */
void ty_set_constant_parameter(lua_State *L, int index, const void *constant);
/* Pushes the cl.param that `constant` was created from, or nil. */
void ty_push_constant_parameter(lua_State *L, const void *constant);

#endif
