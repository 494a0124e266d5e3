/* The binding of samplers. */
#ifndef TY_LUA_MEMORY_SAMPLER_H
#define TY_LUA_MEMORY_SAMPLER_H

#include <lua.h>

/* Implements ctx:sampler. */
int ty_new_sampler(lua_State *L);

#endif
