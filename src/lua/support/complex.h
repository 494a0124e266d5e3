/* Complex numbers as Lua values: tables { real, imaginary } whose metatable has the arithmetic operators. */
#ifndef TY_LUA_SUPPORT_COMPLEX_H
#define TY_LUA_SUPPORT_COMPLEX_H

#include "lua/support/state.h"

/* Creates the metatable. */
void ty_open_complex_numbers(lua_State *L);
/* Makes the table on top of the stack, which holds two numbers, a complex number. Allocates nothing. */
void ty_set_complex_metatable(lua_State *L);
void ty_push_complex_number(lua_State *L, double real, double imaginary);
bool ty_is_complex_number(lua_State *L, int index);
/* Stores the real and the imaginary part of the number or complex number at `index`, or raises an error. */
void ty_check_complex_parts(lua_State *L, int index, double parts[2]);

#endif
