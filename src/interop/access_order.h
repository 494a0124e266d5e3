/* Orders the embedder's commands on a memory object against the script's commands. */
#ifndef TY_INTEROP_ACCESS_ORDER_H
#define TY_INTEROP_ACCESS_ORDER_H

#include "memory/memory.h"

/* Fails unless `queue` is a valid command queue of `context`. */
[[nodiscard]] bool ty_check_embedder_queue(ty_runtime *runtime, cl_command_queue queue, cl_context context);

/* Enqueues a barrier on the default queue that counts as a write to all of `memory`. The barrier waits for
 * the event `after`, unless that is null. If `event` is not null, it receives a new reference on success. */
[[nodiscard]] bool ty_fence_memory(ty_memory *memory, ty_event *after, ty_event **event);
/* Makes the later commands of the embedder's `queue` wait for the script's commands on `memory`. */
[[nodiscard]] bool ty_begin_access(ty_memory *memory, cl_command_queue queue);
/* Makes the script's later commands on `memory` wait for the commands now in the embedder's `queue`. */
[[nodiscard]] bool ty_end_access(ty_memory *memory, cl_command_queue queue);

#endif
