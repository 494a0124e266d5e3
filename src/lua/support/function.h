/* The closures through which scripts call the library. A closure checks the number of arguments, and isolates
 * the call from the host's settings. */
#ifndef TY_LUA_SUPPORT_FUNCTION_H
#define TY_LUA_SUPPORT_FUNCTION_H

#include "lua/support/state.h"

/* The `parameter_count` of a function that accepts any number of arguments, or checks the number itself. */
enum { TY_VARIADIC = 1 << 30 };

/* A public function written in C. A list of them ends with a null name. */
typedef struct {
  const char *name;
  lua_CFunction function;
  int parameter_count; /* excluding `self` */
  bool can_yield;      /* a function that yields is not isolated from the host's settings */
} ty_c_function;

/* A function written in Lua, loaded on its first call. */
typedef struct {
  const char *name;
  const char *module; /* the module that exports `name`, without the prefix "tycho." */
  bool can_yield;     /* a function that yields is not isolated from the host's settings */
} ty_lua_function;

/* These two add `functions`, which may be null, to the table on top of the stack. Error messages name each
 * function as `prefix` followed by its name. */
void ty_set_functions(lua_State *L, const char *prefix, const ty_c_function *functions);
void ty_set_lua_functions(lua_State *L, const char *prefix, const ty_lua_function *functions);
/* Adds functions of "tycho.core" to the table on top of the stack, without argument count checks or
 * isolation. */
void ty_set_helpers(lua_State *L, const luaL_Reg *functions);
/* Raises if an argument after the first `max_arguments` is not nil, or if the caller is a table's metamethod
 * that another binding is running. */
void ty_check_call(lua_State *L, int max_arguments);
/* Pushes a field of one of the library's Lua modules. */
void ty_push_lua_function(lua_State *L, const char *module, const char *name);

/* Replaces the state, the name and the Lua function on top of the stack with a public closure. */
void ty_wrap_lua_function(lua_State *L, bool can_yield);
/* Pushes a closure of `function` with the state and the name of the running function. */
void ty_push_closure(lua_State *L, lua_CFunction function);

#endif
