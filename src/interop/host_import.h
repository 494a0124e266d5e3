/* Host arrays and buffers that wrap the embedder's memory. */
#ifndef TY_INTEROP_HOST_IMPORT_H
#define TY_INTEROP_HOST_IMPORT_H

#include "interop/embedder.h"
#include "memory/buffer.h"

/* Wraps `count` elements at `data` in a host array. The import pins the array, so the array's transfers stay
 * tracked after the script has released it. */
ty_host_array *ty_import_host_memory(ty_embedder *embedder, ty_context *context, const ty_type *type,
                                     size_t count, void *data, ty_access access);
/* Imports `data` in the same way, and returns a buffer that shares the host array. `data` must be a multiple
 * of `alignment`. */
ty_buffer *ty_import_host_buffer(ty_embedder *embedder, ty_context *context, const ty_type *type,
                                 size_t count, void *data, size_t alignment);
/* Returns the host array that was imported at address `data`, or null if there is none. */
ty_host_array *ty_find_host_import(ty_embedder *embedder, const void *data);
/* Waits for the transfers of the import at `data`, and ends the import. The import must exist, and its host
 * array must be closed. */
[[nodiscard]] bool ty_release_host_import(ty_embedder *embedder, const void *data);
void ty_release_host_imports(ty_embedder *embedder);

#endif
