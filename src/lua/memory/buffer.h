/* The binding of buffers. */
#ifndef TY_LUA_MEMORY_BUFFER_H
#define TY_LUA_MEMORY_BUFFER_H

#include "base/type.h"
#include "lua/support/handle.h"

/* These implement ctx:buffer, ctx:array, ctx:zeros, and buffer:view with an offset and a count. */
int ty_new_buffer(lua_State *L);
int ty_new_array(lua_State *L);
int ty_new_zeros(lua_State *L);
int ty_create_range_view(lua_State *L);

/* Pushes an empty handle of `kind` for a view of the buffer or strided view at the absolute `index`. Its
 * private value is the root buffer's handle. */
ty_handle *ty_push_view_handle(lua_State *L, const ty_class *kind, int index);

/* Pushes an uninitialized buffer in the context of the handle at index 1. Releasing a temporary buffer only
 * drops the handle's reference, so that a recording or a bound argument can keep the buffer. */
void ty_push_result_buffer(lua_State *L, const ty_type *type, size_t count, bool is_temporary);

#endif
