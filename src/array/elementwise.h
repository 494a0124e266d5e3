/* Divides the work of an elementwise kernel among its work-groups; see kernels/elementwise/map.cl. */
#ifndef TY_ARRAY_ELEMENTWISE_H
#define TY_ARRAY_ELEMENTWISE_H

#include "array/kernel_cache.h"

typedef struct {
  size_t group_count, argument_count;
  uint64_t arguments[5]; /* The kernel's own, which precede those of the generated code. */
} ty_elementwise_launch;

ty_elementwise_launch ty_partition_elementwise_launch(const ty_indexing *indexing,
                                                      const ty_cached_program *program);

#endif
