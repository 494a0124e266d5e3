/* The transfer methods that buffers and images share. The object is at stack index 1. */
#ifndef TY_LUA_MEMORY_TRANSFER_H
#define TY_LUA_MEMORY_TRANSFER_H

#include "lua/command/call.h"
#include "memory/image_format.h"

int ty_read(lua_State *L);
int ty_read_bytes(lua_State *L);
int ty_read_async(lua_State *L);
int ty_write(lua_State *L);
int ty_copy_to(lua_State *L);

/* Validates the options 'offset' and 'count' against a buffer or host array. Stores the offset in `offset`,
 * and returns the count, which defaults to all remaining elements. */
size_t ty_check_range_options(lua_State *L, const ty_options *options, const ty_memory *memory,
                              size_t *offset);

/* Raises an error unless the data at `index` holds exactly `count` pixels of `format`. */
void ty_check_pixels(lua_State *L, int index, const ty_format *format, size_t count);
/* Uploads the data at stack index `data_index` to the new memory of `handle`. On failure, releases `handle`
 * and raises the error. */
void ty_write_initial_data(lua_State *L, ty_handle *handle, int data_index);

#endif
