/* Converts between nested tables and the elements of an n-dimensional array. */
#ifndef TY_LUA_MEMORY_NESTED_H
#define TY_LUA_MEMORY_NESTED_H

#include "base/shape.h"
#include "lua/support/handle.h"

/* If the value at `index` is a list of lists of elements of `type`, at any depth, replaces it with a string
 * of their bytes, stores their `shape` and returns true. Raises an error if the lists are ragged. Allocates.
 */
bool ty_pack_nested(lua_State *L, int index, const ty_type *type, ty_shape *shape);

/* Pushes the elements of `staging`, the host array of a completed read, nested as its shape. */
void ty_push_staged_elements(lua_State *L, const ty_handle *staging);

#endif
