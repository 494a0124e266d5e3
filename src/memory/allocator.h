/* Allocates blocks, from the pool or else from the driver, within the device's limits and the quota. */
#ifndef TY_MEMORY_ALLOCATOR_H
#define TY_MEMORY_ALLOCATOR_H

#include "memory/block.h"

/* Returns a block with undefined contents. Commands on it run after those of its previous owner. */
ty_block *ty_block_allocate_device(ty_context *context, size_t bytes, cl_mem_flags flags);
/* Returns a block with undefined contents, which no command is using. */
ty_block *ty_block_allocate_host(ty_context *context, size_t bytes);

/* Checks a new device allocation of `bytes` against the limits, and trims the pools if that is needed. */
[[nodiscard]] bool ty_check_device_allocation(ty_context *context, size_t bytes);
/* Sets the error for a failed device allocation, with the requested and the live bytes. */
void ty_set_allocation_error(ty_context *context, cl_int status, size_t bytes);

#endif
