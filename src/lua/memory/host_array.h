/* The binding of host arrays. */
#ifndef TY_LUA_MEMORY_HOST_ARRAY_H
#define TY_LUA_MEMORY_HOST_ARRAY_H

#include <lua.h>

/* Implements ctx:host. */
int ty_new_host_array(lua_State *L);

#endif
