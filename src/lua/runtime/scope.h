/* The binding of scopes. */
#ifndef TY_LUA_RUNTIME_SCOPE_H
#define TY_LUA_RUNTIME_SCOPE_H

#include "lua/support/handle.h"
#include "runtime/scope.h"

/* Replaces the value on top of the stack, an `on_error` function or nil, with a new scope. */
void ty_push_new_scope(lua_State *L, size_t quota);
/* Returns the scope at `index`, or raises if it is closed. `what` is as in ty_check_object. */
ty_scope *ty_check_open_scope(lua_State *L, int index, const char *what);
/* Closes the scope at `index`, unless it is closed already. Runs Lua code. */
void ty_close_scope(lua_State *L, int index, const char *what);

extern const ty_binding ty_scope_binding;
extern const ty_c_function ty_scope_functions[];
extern const luaL_Reg ty_scope_helpers[];

#endif
