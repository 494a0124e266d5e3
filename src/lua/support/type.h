/* Tokens are the userdata other than handles: types, bit patterns, local memory and the null pointer. */
#ifndef TY_LUA_SUPPORT_TYPE_H
#define TY_LUA_SUPPORT_TYPE_H

#include "base/type.h"
#include "lua/support/handle.h"

typedef struct {
  const void *tag;
  const ty_type *type; /* the type itself, or the element type of local memory */
  uint64_t number;     /* the bit pattern; the count of local elements */
} ty_token;

/* Returns the type at `index`, which is a built-in type's name or a program's type. */
const ty_type *ty_check_type(lua_State *L, int index);
/* Like ty_check_type, but raises for a type of size 0. */
const ty_type *ty_check_element_type(lua_State *L, int index);

/* Adds cl.bits, cl.scratch and cl.null to the table on top. */
void ty_open_tokens(lua_State *L);
extern const luaL_Reg ty_type_helpers[];

#endif
