#include "runtime/queue_flush.h"

bool ty_queue_flush(ty_queue *queue) {
  if (!queue->needs_flush) return true;
  queue->needs_flush = false;
  return ty_check_status(queue->object.runtime, ty_cl.clFlush(queue->handle), "flush the queue");
}
