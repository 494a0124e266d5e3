/* Passes expressions, strided views and misaligned views to kernels, as temporary buffers. */
#ifndef TY_LUA_PROGRAM_ARRAY_ARGUMENT_H
#define TY_LUA_PROGRAM_ARRAY_ARGUMENT_H

#include "array/expression.h"
#include "lua/support/handle.h"

/* Whether the value at `index` is an array that a kernel receives as a temporary buffer. */
bool ty_needs_temporary(lua_State *L, int index);
/* Pushes the temporary buffer for the array at the absolute `index`, which is argument `position` of the
 * kernel at index 1. Raises an error if the kernel's writes to it would be lost. */
void ty_push_temporary_argument(lua_State *L, int index, size_t position);
/* Replaces the arrays at the stack indices `first` to `last` that need it with temporary buffers, which last
 * until the calling function returns. The value at `first` is argument `first_position`. */
void ty_prepare_array_arguments(lua_State *L, int first, int last, size_t first_position);
/* Pushes the argument for the cl.param at `index`, after ty_prepare_array_arguments: its value, or the
 * temporary buffer for it. */
void ty_push_param_argument(lua_State *L, int index);

#endif
