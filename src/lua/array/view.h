/* The binding of strided views, and the methods that they share with buffers but not with expressions. */
#ifndef TY_LUA_ARRAY_VIEW_H
#define TY_LUA_ARRAY_VIEW_H

#include "lua/support/handle.h"

extern const ty_binding ty_strided_view_binding;

/* Implements buffer:view, which takes the path of a field or a range of elements. */
int ty_create_view(lua_State *L);

#endif
