/* Begins and ends a context's single-queue epochs; see ty_epoch. */
#ifndef TY_RUNTIME_EPOCH_H
#define TY_RUNTIME_EPOCH_H

#include "runtime/queue.h"

/* Called before a command on `queue`, except on the default queue during an epoch. A command on another queue
 * ends the epoch, and enough consecutive commands on the default queue begin the next. */
[[nodiscard]] bool ty_queue_update_epoch(const ty_queue *queue);

#endif
