/* The base of buffers, host arrays and images. A root owns a block; a view refers to a byte range of a
 * root. */
#ifndef TY_MEMORY_MEMORY_H
#define TY_MEMORY_MEMORY_H

#include "base/enum.h"
#include "base/type.h"
#include "memory/block.h"

typedef enum : uint8_t { TY_READ = 1, TY_WRITE = 2, TY_READ_WRITE = 3 } ty_access;
extern const ty_enum ty_access_names[];

typedef struct ty_memory ty_memory;

/* The callbacks through which a higher layer sees a root's contents before they change. */
typedef struct {
  /* Called before a command on `queue` writes `range` or, with `is_recorded`, before that command is
   * recorded. */
  bool (*before_command)(ty_memory *root, ty_byte_range range, ty_queue *queue, bool is_recorded);
  /* Called before the bytes from `begin` to `end` are changed or discarded other than by a command. */
  bool (*before_write)(ty_memory *root, size_t begin, size_t end);
  void (*before_release)(ty_memory *root);
} ty_write_observer;

struct ty_memory {
  ty_object object;
  ty_memory *root; /* the object itself or, for a view, the buffer that owns the bytes (referenced) */
  const ty_type *type;
  size_t offset; /* in bytes from the start of the root */
  size_t count;
  ty_access access;
  size_t *live_memory_count; /* the `live_memory_count` of its struct type, or null if not counted there */

  /* The remaining fields are used on a root only. */
  ty_block *block;  /* null if the root has no capacity */
  size_t pin_count; /* the number of users that keep the block allocated after a release */
  size_t mapping_count;
  bool is_mapped_for_writing;
  bool is_placeholder;     /* created while precompiling */
  bool has_dropped_write;  /* a placeholder that lacks the result of a command, and is unusable afterwards */
  ty_access denied_access; /* the accesses that are reserved for OpenGL, which commands may not make */
  bool is_volatile;        /* a host array that the embedder may change whenever no command uses it */

  /* Pending updates: changes to the contents that are made only once a command needs them. */
  bool needs_zero_fill;
  ty_memory *appended_elements; /* a host array with the last elements, which are not yet uploaded */
  /* For a shared buffer, its host array (referenced and pinned); for that host array, the buffer (not
   * referenced). */
  ty_memory *shared_peer;

  const ty_write_observer *observer; /* may be null */
  ty_subsystem_states subsystem_states;
};

[[nodiscard]] static inline bool ty_notify_before_write(ty_memory *root, size_t begin, size_t end) {
  return !root->observer || root->observer->before_write(root, begin, end);
}

void *ty_memory_new(const ty_class *object_class, size_t size, ty_context *context, const ty_type *type,
                    size_t count, ty_access access);
/* Returns a view of `count` elements of `type` that starts `offset` bytes into `parent`. */
void *ty_memory_new_view(const ty_memory *parent, size_t size, const ty_type *type, size_t offset,
                         size_t count);
void ty_memory_close(void *memory);
void ty_memory_destroy(void *memory);
void *ty_memory_get_driver_handle(const void *memory);
/* Decrements `pin_count`, and frees the contents of a released root when the count reaches 0. */
void ty_memory_unpin(ty_memory *root);

static inline size_t ty_memory_get_bytes(const ty_memory *memory) {
  return memory->count * memory->type->size;
}
cl_mem_flags ty_get_access_flags(ty_access access);

/* On a CPU device, creating a small memory object with its contents is several times faster than an
 * upload. */
enum { TY_MAX_INITIAL_DATA_BYTES = 16384 };
static inline bool ty_is_created_with_data(const ty_context *context, size_t bytes) {
  return bytes > 0 && bytes <= TY_MAX_INITIAL_DATA_BYTES && ty_is_cpu(context->devices);
}

/* Fails if `root` has been released, or has shrunk below `end`, the byte offset at which a view of it ends.
 */
[[nodiscard]] bool ty_check_view_root(const ty_memory *root, size_t end);
/* Fails unless `memory` and its root are usable in `context`, and `memory` still lies within its root. */
[[nodiscard]] bool ty_check_memory(const ty_memory *memory, const ty_context *context);
[[nodiscard]] bool ty_check_range(const ty_memory *memory, size_t offset, size_t count);

static inline ty_byte_range ty_memory_get_byte_range(const ty_memory *buffer) {
  return (ty_byte_range){buffer->offset, buffer->offset + ty_memory_get_bytes(buffer), false};
}

#endif
