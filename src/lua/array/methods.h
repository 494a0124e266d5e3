/* The methods that buffers and expressions share, the expression binding, and cl.math. */
#ifndef TY_LUA_ARRAY_METHODS_H
#define TY_LUA_ARRAY_METHODS_H

#include "lua/support/handle.h"

/* Registers the buffer and expression bindings, each with the array methods. */
void ty_register_array_bindings(lua_State *L);
/* Adds the field `math` to the module on top of the stack. */
void ty_open_math(lua_State *L);
/* core.array.get_operation(name) returns the function that applies any operation. */
int ty_get_operation(lua_State *L);

#endif
