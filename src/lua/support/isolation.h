/* Isolates the library's code from three settings of the host: the debug hook, which may raise at any
 * instruction; the floating-point environment; and the string methods. While all three have their defaults,
 * an isolated call is a plain call. */
#ifndef TY_LUA_SUPPORT_ISOLATION_H
#define TY_LUA_SUPPORT_ISOLATION_H

#include "lua/support/state.h"
#include "os/float_environment.h"

/* ty_get_host_settings returns a bitwise OR of the settings that differ from their defaults. */
enum { TY_HOST_HOOK = 1, TY_HOST_FLOAT_ENVIRONMENT = 2, TY_HOST_STRING_METHODS = 4 };
unsigned ty_get_host_settings(lua_State *L);

/* As lua_call with LUA_MULTRET, with `settings` at their defaults until the function returns or raises. */
void ty_call_isolated(lua_State *L, int argument_count, unsigned settings);
/* Calls a script's function like lua_call, with the host's settings that the innermost isolated call
 * replaced. */
void ty_call_script(lua_State *L, int argument_count);
/* Returns the coroutine whose isolated call runs on the worker coroutine `thread`, or null. */
lua_State *ty_get_calling_thread(const ty_state *state, const lua_State *thread);

/* core.call_isolated(fn, ...) */
int ty_call_isolated_function(lua_State *L);
/* Records the methods of strings from the library's copy of the `string` table, which it pops. */
void ty_save_string_methods(lua_State *L);

extern const luaL_Reg ty_isolation_helpers[];

#endif
