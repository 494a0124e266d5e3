#ifndef TY_MEMORY_HOST_ARRAY_H
#define TY_MEMORY_HOST_ARRAY_H

#include "base/shape.h"
#include "memory/memory.h"

/* A typed array in host memory: a script's array, the staging memory of a transfer, or a mapping of a
 * buffer. */
typedef struct ty_host_array {
  ty_memory memory;
  /* The access that the host has without synchronizing. Each command on the array resets this field to 0. */
  ty_access granted_access;
  bool is_dirty;                                /* changed since it was last copied to its shared buffer */
  ty_memory *mapped_buffer;                     /* for a mapping: the buffer's root, referenced and pinned */
  ty_queue *queue;                              /* for a mapping: the queue that unmaps it, referenced */
  void (*unmap)(struct ty_host_array *mapping); /* ends the mapping, when the array is closed */
  bool has_shape; /* for the staging memory of a read: whether it is decoded as `shape` */
  ty_shape shape;
} ty_host_array;

extern const ty_class ty_host_array_class;

/* Returns a host array with undefined contents. */
ty_host_array *ty_host_array_new(ty_context *context, const ty_type *type, size_t count);
/* Wraps the caller's memory at `data`, which must stay valid until ty_host_array_synchronize with TY_WRITE
 * has succeeded. */
ty_host_array *ty_host_array_wrap(ty_context *context, const ty_type *type, size_t count, void *data);
static inline unsigned char *ty_host_array_get_data(const ty_host_array *host) {
  return host->memory.block->data;
}

static inline bool ty_is_host_array(const ty_memory *memory) {
  return memory->object.object_class == &ty_host_array_class;
}

#endif
