/* Builds the metatable of a userdata type from its ty_binding. */
#ifndef TY_LUA_SUPPORT_BINDING_H
#define TY_LUA_SUPPORT_BINDING_H

#include "lua/support/handle.h"

/* Lets a higher layer add members to a binding, whose metatable and member table are on top of the stack. */
typedef void ty_binding_extension(lua_State *L, const char *prefix);

void ty_register_binding(lua_State *L, const ty_binding *binding, ty_binding_extension *extend);
/* These two add to the metatable and the member table that are on top of the stack, in that order. */
void ty_set_getters(lua_State *L, const ty_getter *getters);
void ty_set_metamethods(lua_State *L, const luaL_Reg *functions);
/* The default __tostring of a handle. */
int ty_format_handle(lua_State *L);
/* The default __index of a handle. A binding's own __index calls it for the keys that it does not handle. */
int ty_index_handle(lua_State *L);

#endif
