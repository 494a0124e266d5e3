/* A context's free lists, which keep released blocks of device and host memory for reuse. */
#ifndef TY_MEMORY_POOL_H
#define TY_MEMORY_POOL_H

#include "memory/block.h"

extern const ty_subsystem ty_memory_subsystem;

/* Returns a pooled device block that matches `descriptor`, charged with `bytes`. Returns null, and sets no
 * error, if there is none or the quota would be exceeded. */
ty_block *ty_pool_take_device_block(ty_context *context, size_t bytes,
                                    const ty_allocation_descriptor *descriptor);
/* Returns an idle pooled host block, not yet charged. Returns null, and sets no error, if there is none. */
ty_block *ty_pool_take_host_block(ty_context *context, size_t bytes);
/* Moves `block`, which may be null, to the pool, or destroys it if it is not reusable. Never waits. */
void ty_block_release(ty_context *context, ty_block *block);

/* Waits for transfers until the pooled host memory is within its limit, so that a script that uploads faster
 * than the device copies cannot fill host memory with staging arrays. */
[[nodiscard]] bool ty_pool_throttle_host_memory(ty_context *context);
/* Returns the queue that maps pinned host memory, which is created on first use and owned by the pool. */
cl_command_queue ty_pool_get_mapping_queue(ty_context *context, cl_int *status);

/* Frees the context's pooled blocks, except host blocks that are in use, and returns the bytes freed. */
size_t ty_pool_trim(ty_context *context);
/* Recovers from a driver's out-of-memory error: drains every queue and releases the completed events, both of
 * which keep freed memory allocated, then trims every pool. This invalidates the handles in a wait list. */
void ty_pool_reclaim(ty_runtime *runtime);

#endif
