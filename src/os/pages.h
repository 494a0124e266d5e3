/* Memory from the operating system that is followed by guard pages, so that an overrun faults. */
#ifndef TY_OS_PAGES_H
#define TY_OS_PAGES_H

#include <stddef.h>

/* The offset of each allocation in its first page, which is also its alignment. It is the same for all, as in
 * pocl's own large allocations: glibc's memcpy is four times slower into a slightly higher page offset. */
constexpr size_t TY_GUARDED_OFFSET = 128;
/* The guard is a multiple of every page size, and wide enough that a loop over the rows of a matrix cannot
 * skip it. */
constexpr size_t TY_GUARD_BYTES = 65536;

/* Allocates from the heap, without a guard. `bytes` must be a multiple of `alignment`. */
[[nodiscard]] void *ty_allocate_aligned(size_t alignment, size_t bytes);
void ty_free_aligned(void *data);

/* The guard pages begin at the first page boundary at or after the end of the allocation. Returns null if the
 * mapping fails, or if the process already has the maximum number of guarded allocations. */
[[nodiscard]] void *ty_allocate_guarded(size_t bytes);
/* `bytes` is the size that was allocated. Any thread may free an allocation. */
void ty_free_guarded(void *data, size_t bytes);

#endif
