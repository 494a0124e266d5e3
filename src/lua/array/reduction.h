/* The parts of a reduction that run in C. lua/tycho/array/reduce.lua calls them. */
#ifndef TY_LUA_ARRAY_REDUCTION_H
#define TY_LUA_ARRAY_REDUCTION_H

#include "lua/support/handle.h"

/* These implement core.array.plan_reduction and core.array.new_loop_reduction. */
int ty_plan_reduction(lua_State *L);
int ty_new_loop_reduction(lua_State *L);

/* Wraps `sum`, `min` and `max` in the member table on top of the stack, so that a small reduction along an
 * axis runs no Lua code. */
void ty_add_small_reductions(lua_State *L, const char *prefix);

#endif
