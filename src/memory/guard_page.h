/* A CPU device runs kernels in this process, where an overrun would change the next allocation. So large
 * allocations there are followed by guard pages. */
#ifndef TY_MEMORY_GUARD_PAGE_H
#define TY_MEMORY_GUARD_PAGE_H

#include "runtime/context.h"

/* Returns guarded memory, which ty_free_guarded frees. Returns null, and sets no error, if this allocation
 * gets no guard pages. */
void *ty_allocate_if_guarded(const ty_context *context, size_t bytes);

/* Like clCreateBuffer with no host pointer, but adds guard pages if ty_allocate_if_guarded provides them. */
cl_mem ty_create_buffer(const ty_context *context, cl_mem_flags flags, size_t bytes, cl_int *status);

#endif
