/* Converts shapes and axes between Lua and C. No function here releases an object. */
#ifndef TY_LUA_SUPPORT_SHAPE_H
#define TY_LUA_SUPPORT_SHAPE_H

#include "base/shape.h"
#include "lua/support/error.h"

/* The integers of a shape or a list of axes, before their ranges are checked. */
typedef struct {
  size_t count;
  int64_t values[TY_MAX_RANK];
} ty_integer_list;

/* Errors of these functions name the value at `index` as `what`. */
int64_t ty_check_integer(lua_State *L, int index, const char *what);
/* Reads a list of integers, or one integer as a list of one. */
ty_integer_list ty_check_integer_list(lua_State *L, int index, const char *what);
/* Reads a list of extents, or one extent as a one-dimensional shape. */
ty_shape ty_check_shape(lua_State *L, int index, const char *what);

/* Returns the shape with `extents`. Raises an error if one is negative, or their product is too large. */
ty_shape ty_check_extents(lua_State *L, const ty_integer_list *extents, const char *what);
/* Returns `axis` of `shape` counted from the start, or raises an error if it is out of range. */
size_t ty_check_axis(lua_State *L, int64_t axis, const ty_shape *shape);
/* Reads distinct axes of `shape`, and counts them from the start. Nil gives all axes, from the last. */
ty_integer_list ty_check_axes(lua_State *L, int index, const ty_shape *shape, const char *what);

/* Pushes a list of the extents. Allocates, so `shape` must not point into an object. */
void ty_push_shape(lua_State *L, const ty_shape *shape);

#endif
