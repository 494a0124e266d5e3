#ifndef TY_LUA_PROGRAM_COPY_KERNEL_H
#define TY_LUA_PROGRAM_COPY_KERNEL_H

#include "lua/support/handle.h"

/* Builds the kernel of array/view_copy.h for the context of the object at `index`, unless it has it. */
void ty_build_copy_kernel(lua_State *L, int index);

#endif
