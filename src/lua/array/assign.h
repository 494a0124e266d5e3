/* Stores an array or a number in an existing buffer or strided view. */
#ifndef TY_LUA_ARRAY_ASSIGN_H
#define TY_LUA_ARRAY_ASSIGN_H

#include "lua/support/handle.h"

/* Implements buffer:assign. */
int ty_assign(lua_State *L);

#endif
