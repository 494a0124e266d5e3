/* Converts Lua values to kernel arguments. The conversion cannot release an object. */
#ifndef TY_LUA_PROGRAM_ARGUMENT_H
#define TY_LUA_PROGRAM_ARGUMENT_H

#include "lua/support/handle.h"
#include "program/kernel.h"

/* Converts the value at `index` to the argument for parameter `position` (from 0), in the kernel instance's
 * `scratch_arguments`. Raises an error if the value is invalid. */
void ty_convert_argument(lua_State *L, int index, ty_kernel *kernel, size_t position);

/* Pushes a table with the kernel of the last recorded launch at index 1, for the caller to add that launch's
 * params by name. Returns false if the context of the object at stack index 1 is not recording. */
bool ty_push_recorded_launch(lua_State *L);

/* The tag of a cl.param userdata. Its user values are the current argument, a table for
 * lua/tycho/task/param.lua, and the temporary buffer that replaces the argument in the current launch. */
enum { TY_PARAM_TEMPORARY_VALUE = 3 };
extern const char ty_param_tag;
extern const luaL_Reg ty_param_helpers[];

#endif
