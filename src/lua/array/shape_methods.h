/* The shape of an array as scripts see it, and the methods that index the same elements in another way. Each
 * gives a view of a buffer or of a strided view, and an expression of an expression. */
#ifndef TY_LUA_ARRAY_SHAPE_METHODS_H
#define TY_LUA_ARRAY_SHAPE_METHODS_H

#include "array/strided_view.h"
#include "lua/support/handle.h"

/* Returns the elements of the buffer or strided view at `index`, or raises an error if they are unusable. */
ty_view ty_check_view(lua_State *L, int index);
/* Pushes a buffer or a strided view for `view`, whose root is that of the array at the absolute `index`. */
void ty_push_view(lua_State *L, int index, const ty_view *view);

/* Adds the shape's fields, the transforms and slicing by a string key to the metatable and the member table
 * of a binding, which are on top of the stack. */
void ty_add_transform_members(lua_State *L, const char *prefix);

#endif
