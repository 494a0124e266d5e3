#ifndef TY_RUNTIME_CONTEXT_H
#define TY_RUNTIME_CONTEXT_H

#include "runtime/device.h"
#include "runtime/failure.h"
#include "runtime/notification.h"

typedef struct ty_queue ty_queue;

/* In a single-queue epoch only the default queue is in use, so commands need no events to order them. */
typedef struct {
  ty_event *marker; /* null during an epoch; afterwards, an event that follows the epoch's commands */
  size_t number;    /* identifies the current or latest epoch; starts at 1 */
  /* the number of commands on the default queue since the last command on another queue */
  size_t consecutive_command_count;
} ty_epoch;

/* A context references its queues and running builds, and they reference it. Only closing the context breaks
 * these cycles. */
struct ty_context {
  ty_object object;
  ty_link link; /* in the runtime's `contexts` */
  cl_context handle;
  ty_device_limits *devices;
  size_t device_count;
  ty_queue *queue; /* the default queue */
  ty_link queues;
  ty_link issued_events; /* the events that have driver handles; not referenced */
  bool is_closing;       /* all of its objects are being released, so no contents need to be preserved */
  ty_epoch epoch;
  /* Device memory that was returned to the driver since the last checkpoint, and that queued commands may
   * still use. */
  size_t freed_bytes;
  ty_failures failures;
  ty_notifications notifications;
  ty_subsystem_states subsystem_states;
};

extern const ty_class ty_context_class;

static inline ty_context *ty_get_context(ty_object *object) {
  return object->object_class == &ty_context_class ? (ty_context *)object : object->context;
}

ty_context *ty_context_new(ty_runtime *runtime, const cl_device_id *device_ids, size_t device_count,
                           bool has_notifications);
/* Wraps and retains the embedder's handles. `queue` may be null; otherwise it must run on `device_ids[0]`. */
ty_context *ty_context_import(ty_runtime *runtime, cl_context handle, cl_command_queue queue,
                              const cl_device_id *device_ids, size_t device_count);
/* Waits for all queues, then fails with the oldest unreported cause of a skipped command, if any. */
[[nodiscard]] bool ty_context_finish(ty_context *context);
/* Returns the limits of device `id`, or fails if that device is not one of the context's. */
const ty_device_limits *ty_context_find_device(ty_context *context, cl_device_id id);

#endif
