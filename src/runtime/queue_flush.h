/* Flushes a queue. This is separate from queue.c, which calls event.c, because polling an event also
 * flushes. */
#ifndef TY_RUNTIME_QUEUE_FLUSH_H
#define TY_RUNTIME_QUEUE_FLUSH_H

#include "runtime/queue.h"

/* Submits the queue's commands to the device, if any have been enqueued since the last flush. */
bool ty_queue_flush(ty_queue *queue);

#endif
