/* The binding of components and of complex arrays. lua/tycho/array/complex.lua expands the operations on
 * them. */
#ifndef TY_LUA_ARRAY_COMPONENT_H
#define TY_LUA_ARRAY_COMPONENT_H

#include "lua/support/handle.h"

/* Pushes component `component` of the vector elements of the array at `index`. */
void ty_push_component(lua_State *L, int index, size_t component);
/* Replaces the value at `index` with its conversion to `type`. One of the two is complex, and index 1 holds
 * an array of the context. */
void ty_convert_complex(lua_State *L, int index, const ty_type *type);

/* The getters of `real` and `imag`. */
void ty_push_real_part(lua_State *L, void *array);
void ty_push_imaginary_part(lua_State *L, void *array);
/* cl.complex */
int ty_new_complex(lua_State *L);

/* Functions of core.array. */
extern const ty_c_function ty_component_helpers[];

#endif
