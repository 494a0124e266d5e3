/* Functions that the bindings of buffers, images and host arrays share. */
#ifndef TY_LUA_MEMORY_MEMORY_H
#define TY_LUA_MEMORY_MEMORY_H

#include "lua/support/handle.h"
#include "memory/host_array.h"

void ty_push_element_type(lua_State *L, void *memory);
void ty_push_bytes(lua_State *L, void *memory);
void ty_push_offset(lua_State *L, void *memory);
void ty_push_access(lua_State *L, void *memory);
int ty_get_length(lua_State *L);
/* Writes, for example, "float[480, 640]". */
void ty_summarize_shaped(const ty_type *type, const ty_shape *shape, char *text, size_t size);
void ty_summarize_array(const void *array, char *text, size_t size);

/* Attaches the new allocation `root` to `handle`, or raises the runtime's error if `root` is null. While
 * recording, the allocation outlives the handle's release, and each replay restores its initial contents if
 * `has_contents` is set. A replay thus behaves like a direct call of the recorded function, which would
 * allocate new memory. */
void ty_adopt_new_memory(lua_State *L, ty_handle *handle, void *root, bool has_contents);

/* Pushes a new, uninitialized host array in the context at stack index 1. */
ty_host_array *ty_push_host_array(lua_State *L, const ty_type *type, size_t count);

#endif
