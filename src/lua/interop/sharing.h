/* The steps that the importing functions of tycho.h have in common. */
#ifndef TY_LUA_INTEROP_SHARING_H
#define TY_LUA_INTEROP_SHARING_H

#include "lua/interop/entry.h"

/* Returns the `value` argument of ty_call_protected for a function of tycho.h that takes a `type`. */
static inline int ty_get_type_index(lua_State *L, const char *type) { return type ? 0 : lua_gettop(L); }
/* In the body of an entry point, returns the element type `name`, or the entry's value if `name` is null. */
const ty_type *ty_check_entry_type(lua_State *L, const char *name);
/* In the body of an entry point, pushes cl.default() at index 3, and then an empty handle in that context. */
ty_handle *ty_push_handle_in_default_context(lua_State *L, const ty_class *kind);
ty_context *ty_check_default_context(lua_State *L);

#endif
