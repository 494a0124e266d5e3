#ifndef TY_OS_PARALLEL_COPY_H
#define TY_OS_PARALLEL_COPY_H

#include <stddef.h>

/* Copies as memcpy does, but on several threads if `bytes` is large, since one core cannot saturate a GPU's
 * bus. */
void ty_copy_in_parallel(void *destination, const void *source, size_t bytes);

#endif
