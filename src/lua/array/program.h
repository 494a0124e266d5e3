/* Builds the program of an array kernel on a miss in the kernel cache, by describing its key to
 * lua/tycho/array/specialization.lua. */
#ifndef TY_LUA_ARRAY_PROGRAM_H
#define TY_LUA_ARRAY_PROGRAM_H

#include "array/kernel_cache.h"
#include "lua/support/handle.h"

/* Sets the specialization of `key` from the list of strings, integers and booleans at `index`. Pushes the
 * string that holds its encoding. */
void ty_push_specialization_key(lua_State *L, int index, ty_kernel_key *key);
/* Builds and caches the program for `key`, in the context of the handle at index 1. `specialization_index` is
 * 0 for the elementwise kernel, and `queue_index` is 0 for the default queue. Runs Lua code, and leaves
 * values on the stack. */
void ty_build_array_program(lua_State *L, const ty_kernel_key *key, int specialization_index,
                            int queue_index);

#endif
