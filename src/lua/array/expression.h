/* Builds expression nodes from Lua operands. */
#ifndef TY_LUA_ARRAY_EXPRESSION_H
#define TY_LUA_ARRAY_EXPRESSION_H

#include "base/type.h"
#include "lua/support/handle.h"

/* Applies the ty_operation in upvalue 3 to the arguments. */
int ty_apply_operation(lua_State *L);
/* Replaces the array or number at `index` with an expression of type `scalar`. A number gets the context of
 * the handle at index 1. */
void ty_convert_expression(lua_State *L, int index, ty_scalar scalar);
/* Pushes an expression of the vector `type`, whose components are the `count` scalar arrays from
 * `first_index` on. */
void ty_push_packed(lua_State *L, const ty_type *type, int first_index, size_t count);
/* Replaces the array of doubles at `index` with an expression of flexible precision. */
void ty_make_flexible(lua_State *L, int index);

#endif
