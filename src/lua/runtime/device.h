/* The bindings of platforms and devices. */
#ifndef TY_LUA_RUNTIME_DEVICE_H
#define TY_LUA_RUNTIME_DEVICE_H

#include "lua/support/handle.h"

void ty_push_device(lua_State *L, cl_device_id id);
void ty_push_platform(lua_State *L, cl_platform_id id);
/* Returns the position, in the device list of `context`, of the device at stack index `index`. */
size_t ty_check_context_device(lua_State *L, int index, ty_context *context);

#endif
