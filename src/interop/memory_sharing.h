/* Imports the embedder's cl_mem handles as buffers and images, and exports Tycho's own. */
#ifndef TY_INTEROP_MEMORY_SHARING_H
#define TY_INTEROP_MEMORY_SHARING_H

#include "memory/buffer.h"
#include "memory/image.h"

/* Each of these functions retains `handle`, and wraps it in a new memory object. */
ty_buffer *ty_import_buffer(ty_context *context, cl_mem handle, const ty_type *type);
ty_image *ty_import_image(ty_context *context, cl_mem handle);
/* Returns the driver handle of a buffer or image, after flushing its pending updates. The pool never reuses
 * an exported block. */
cl_mem ty_export_memory(ty_memory *memory);

#endif
