/* Resolves field paths such as "position.x" in an element type. */
#ifndef TY_LUA_ARRAY_FIELD_PATH_H
#define TY_LUA_ARRAY_FIELD_PATH_H

#include "base/type.h"
#include "lua/support/handle.h"

typedef struct {
  const ty_type *type;
  size_t offset; /* In bytes, from the start of the element. */
} ty_member;

/* Returns the member of `type` that the path at `index` names, or raises an error. */
ty_member ty_check_member(lua_State *L, int index, const ty_type *type);

#endif
