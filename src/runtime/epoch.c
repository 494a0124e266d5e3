#include "runtime/epoch.h"

#include "runtime/event.h"

/* A single-queue epoch avoids creating an event for each command, but a later command on another queue that
 * uses the epoch's memory waits for the whole epoch. So an epoch begins only after this many consecutive
 * commands on the default queue. */
static constexpr size_t MIN_CONSECUTIVE_COMMANDS = 512;

static bool end_epoch(ty_context *context) {
  TY_ASSERT(!context->epoch.marker);
  if (!ty_queue_ensure_last_event(context->queue)) return false;
  context->epoch.marker = ty_ref(context->queue->last_event);
  return true;
}

static void begin_epoch_if_others_idle(ty_context *context) {
  TY_ASSERT(context->epoch.marker);
  TY_LIST_FOR_EACH(link, &context->queues) {
    ty_queue *queue = TY_CONTAINER_OF(link, ty_queue, link);
    if (queue != context->queue && !ty_queue_is_empty(queue)) return;
  }
  if (!ty_event_is_done(context->epoch.marker)) return;
  ty_unref(context->epoch.marker);
  context->epoch.marker = nullptr;
  context->epoch.number++;
}

bool ty_queue_update_epoch(const ty_queue *queue) {
  ty_context *context = queue->object.context;
  if (queue != context->queue) {
    context->epoch.consecutive_command_count = 0;
    return context->epoch.marker || end_epoch(context);
  }
  if (++context->epoch.consecutive_command_count % MIN_CONSECUTIVE_COMMANDS == 0)
    begin_epoch_if_others_idle(context);
  return true;
}
