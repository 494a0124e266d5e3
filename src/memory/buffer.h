#ifndef TY_MEMORY_BUFFER_H
#define TY_MEMORY_BUFFER_H

#include "base/shape.h"
#include "memory/host_array.h"
#include "memory/sub_buffer.h"

/* The alignment in bytes of a view that a kernel receives in place. This value satisfies every known driver.
 */
enum { TY_VIEW_ALIGNMENT = 512 };

typedef struct ty_staging ty_staging;

typedef struct {
  ty_memory memory;
  size_t capacity;          /* in elements; only a root has spare capacity */
  ty_sub_buffer sub_buffer; /* created when a kernel needs it, and again after the root is reallocated */
  bool has_shape;           /* otherwise the buffer is one-dimensional, and `shape` is unused */
  ty_shape shape;
  ty_staging *staging; /* referenced; null unless the buffer replaces a view as a kernel argument */
} ty_buffer;

/* Whether a sub-buffer can start where `buffer` does. */
static inline bool ty_buffer_is_aligned(const ty_buffer *buffer) {
  const ty_memory *memory = &buffer->memory;
  return memory->offset == 0 || memory->count == 0 ||
         memory->offset % ty_max(TY_VIEW_ALIGNMENT, memory->object.context->devices->base_align_bits / 8) ==
             0;
}

static inline ty_shape ty_buffer_get_shape(const ty_buffer *buffer) {
  return buffer->has_shape ? buffer->shape : ty_make_flat_shape(buffer->memory.count);
}

/* `shape` must have as many elements as `buffer`. */
static inline void ty_buffer_set_shape(ty_buffer *buffer, const ty_shape *shape) {
  buffer->has_shape = shape->rank != 1;
  if (buffer->has_shape) buffer->shape = *shape;
}

extern const ty_class ty_buffer_class;

/* Returns whether a shared buffer uses its host array's memory directly, rather than a copy. */
static inline bool ty_has_zero_copy_sharing(const ty_context *context) {
  return context->device_count == 1 && ty_runs_in_host_memory(context->devices);
}

ty_buffer *ty_buffer_new(ty_context *context, const ty_type *type, size_t count, ty_access access,
                         bool needs_zero_fill);
/* Creates a buffer that holds a copy of `data`, without the pool and without a command. `count` must not be
 * 0. */
ty_buffer *ty_buffer_new_with_data(ty_context *context, const ty_type *type, size_t count, ty_access access,
                                   void *data);
ty_buffer *ty_buffer_new_shared(ty_host_array *host, const ty_type *type, size_t count, ty_access access);
/* Returns a view that starts `offset` bytes into `parent`. The caller has checked the range. */
ty_buffer *ty_buffer_new_view(ty_buffer *parent, const ty_type *type, size_t offset, size_t count);

/* Stores the cl_mem that a kernel receives for `buffer` (null if it has no memory), and a serial number that
 * changes whenever that handle does. The handle includes spare capacity, unless it would then exceed
 * `max_bytes`. */
[[nodiscard]] bool ty_buffer_get_handle(ty_buffer *buffer, size_t max_bytes, cl_mem *handle,
                                        uint64_t *serial);

#endif
