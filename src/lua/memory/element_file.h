/* Moves elements between device memory and a file, one chunk at a time. A three-component vector has no
 * padding in the file. lua/meta/core.lua describes the arguments. */
#ifndef TY_LUA_MEMORY_ELEMENT_FILE_H
#define TY_LUA_MEMORY_ELEMENT_FILE_H

#include "lua/support/handle.h"

int ty_new_chunk(lua_State *L);
int ty_read_elements(lua_State *L);
int ty_write_elements(lua_State *L);

#endif
