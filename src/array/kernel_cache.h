/* The kernel cache holds a context's programs for array operations. The key is a device, a kernel
 * specialization, and the instructions and the indexing key of an expression. */
#ifndef TY_ARRAY_KERNEL_CACHE_H
#define TY_ARRAY_KERNEL_CACHE_H

#include "array/indexing.h"
#include "program/kernel.h"

typedef struct {
  const ty_device_limits *device;
  const void *specialization; /* The encoded values that select and configure the kernel's template. */
  size_t specialization_size;
  const ty_fusion *fusion;
  const ty_indexing *indexing;
} ty_kernel_key;

typedef struct {
  ty_program *program;
  size_t group_size, vector_width;
  size_t span; /* The scalars that a group of an elementwise kernel writes, or the size of its tile. */
} ty_cached_program;

/* These two functions return borrowed pointers, which are valid until the next ty_kernel_cache_add. */
const ty_cached_program *ty_kernel_cache_find(const ty_context *context, const ty_kernel_key *key);
ty_kernel *ty_cached_program_find_kernel(const ty_cached_program *program, const char *name);

[[nodiscard]] bool ty_kernel_cache_add(const ty_kernel_key *key, const ty_cached_program *program);
void ty_kernel_cache_clear(ty_context *context);

#endif
