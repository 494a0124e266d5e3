/* The OpenCL context and queue that an embedding program shares with one Lua state. */
#ifndef TY_INTEROP_EMBEDDER_H
#define TY_INTEROP_EMBEDDER_H

#include "interop/gl_import.h"

typedef struct {
  cl_context context;     /* retained; null until the embedder provides one */
  cl_command_queue queue; /* retained; may be null */
  ty_link host_imports;   /* the imported host memory; see host_import.h */
  ty_gl gl;
} ty_embedder;

/* Retains `context` and the in-order `queue`, which may be null, and releases the previous pair. */
[[nodiscard]] bool ty_embedder_set_context(ty_runtime *runtime, ty_embedder *embedder, cl_context context,
                                           cl_command_queue queue);
/* Returns a new ty_context that wraps the embedder's context and queue. */
ty_context *ty_embedder_new_context(ty_runtime *runtime, const ty_embedder *embedder);
/* Releases the embedder's handles and imports. The runtime's contexts must be closed already. */
void ty_embedder_close(ty_embedder *embedder);

#endif
