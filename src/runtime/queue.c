#include "runtime/queue.h"

#include <string.h>

#include "runtime/event.h"
#include "runtime/queue_flush.h"

/* A queue takes a checkpoint after this many commands or freed bytes. With TY_MAX_CHECKPOINTS outstanding, a
 * script is at most 8,192 commands and 256 MiB of freed memory ahead of the device. */
static constexpr size_t CHECKPOINT_COMMANDS = 1024;
static constexpr size_t CHECKPOINT_BYTES = 32 * TY_MIB;
static constexpr size_t MAX_RETIRE_CANDIDATES = 16;

static void *get_queue_handle(const void *object) { return ((const ty_queue *)object)->handle; }

const ty_class ty_queue_class = {"queue", CL_INVALID_COMMAND_QUEUE, nullptr, nullptr, get_queue_handle};

void ty_queue_drain(void *queue) { ty_cl.clFinish(((ty_queue *)queue)->handle); }

static void remove_oldest_checkpoints(ty_queue *queue, size_t count) {
  TY_ASSERT(count <= queue->checkpoint_count);
  for (size_t i = 0; i < count; i++) ty_unref(queue->checkpoints[i]);
  queue->checkpoint_count -= count;
  memmove(queue->checkpoints, queue->checkpoints + count, queue->checkpoint_count * sizeof(ty_event *));
}

static void set_last_event(ty_queue *queue, ty_event *event) {
  if (event == queue->last_event) return;
  ty_unref(queue->last_event);
  queue->last_event = ty_ref(event);
}

static void mark_empty(ty_queue *queue) {
  remove_oldest_checkpoints(queue, queue->checkpoint_count);
  set_last_event(queue, nullptr);
  queue->commands_since_checkpoint = 0;
  queue->is_known_empty = true;
}

void ty_queue_retire(ty_queue *queue) {
  TY_ASSERT(queue->deferred.count == 0);
  mark_empty(queue);
  ty_unregister_exit_handler(&queue->exit_handler);
  ty_cl.clReleaseCommandQueue(queue->handle);
  queue->handle = nullptr;
  ty_close(queue);
  ty_list_remove(&queue->link);
  ty_unref(queue);
}
bool ty_queue_ensure_last_event(ty_queue *queue) {
  if (queue->last_event) return true;
  ty_event *marker = ty_event_new(queue->object.context);
  if (!marker) return false;
  cl_int status = ty_cl.clEnqueueMarkerWithWaitList(queue->handle, 0, nullptr, &marker->handle);
  if (status == CL_SUCCESS) {
    ty_event_set_issued(marker, queue);
    queue->needs_flush = true;
    set_last_event(queue, marker);
  }
  ty_unref(marker);
  return ty_check_status(queue->object.runtime, status, "queue a marker");
}

bool ty_queue_is_empty(ty_queue *queue) {
  if (!queue->is_known_empty && queue->last_event && ty_event_poll(queue->last_event) == TY_COMPLETE)
    mark_empty(queue);
  return queue->is_known_empty && !queue->deferred.count;
}

static bool retire_if_unused(ty_queue *queue) {
  bool is_unused = queue->object.reference_count == 1 &&
                   (queue->is_known_empty || ty_queue_ensure_last_event(queue)) && ty_queue_is_empty(queue);
  if (is_unused) ty_queue_retire(queue);
  return is_unused;
}

void ty_retire_idle_queues(ty_context *context) {
  TY_LIST_FOR_EACH(link, &context->queues) retire_if_unused(TY_CONTAINER_OF(link, ty_queue, link));
}

/* Examines at most MAX_RETIRE_CANDIDATES queues, and moves those in use to the back of the list, so that
 * successive calls reach every queue. */
static void retire_some_unused_queues(ty_context *context) {
  const ty_link *last = context->queues.previous;
  for (size_t i = 0; i < MAX_RETIRE_CANDIDATES && !ty_list_is_empty(&context->queues); i++) {
    ty_link *first = context->queues.next;
    bool is_last = first == last;
    if (!retire_if_unused(TY_CONTAINER_OF(first, ty_queue, link))) {
      ty_list_remove(first);
      ty_list_append(&context->queues, first);
    }
    if (is_last) return;
  }
}

static cl_command_queue create_driver_queue(const ty_queue *queue, bool is_timed) {
  /* In-order execution is valid for an out-of-order queue, so a device without out-of-order support gets an
   * in-order queue instead of an error. */
  cl_command_queue_properties properties =
      (queue->is_out_of_order ? CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE & queue->device->queue_properties
                              : 0) |
      (is_timed ? CL_QUEUE_PROFILING_ENABLE : 0);
  cl_int status;
  cl_command_queue handle =
      ty_cl.clCreateCommandQueue(queue->object.context->handle, queue->device->id, properties, &status);
  return ty_check_status(queue->object.runtime, status, "create a queue") ? handle : nullptr;
}

static ty_queue *prepare_queue(ty_context *context, const ty_device_limits *device,
                               cl_command_queue_properties properties) {
  ty_runtime *runtime = context->object.runtime;
  retire_some_unused_queues(context);
  ty_queue *queue = ty_object_new(&ty_queue_class, sizeof *queue, runtime, context);
  if (!queue) return nullptr;
  queue->device = device;
  queue->serial = ++runtime->serial;
  queue->is_out_of_order = properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
  queue->is_profiling_requested = properties & CL_QUEUE_PROFILING_ENABLE;
  queue->is_timed = queue->is_profiling_requested || runtime->times_commands;
  queue->is_known_empty = true;
  return queue;
}

static ty_queue *register_queue(ty_queue *queue) {
  if (!queue || !queue->handle) return ty_unref_on_failure(false, queue);
  ty_list_append(&queue->object.context->queues, &queue->link);
  ty_register_exit_handler(&queue->exit_handler, ty_queue_drain, queue);
  return ty_ref(queue);
}

ty_queue *ty_queue_new(ty_context *context, const ty_device_limits *device,
                       cl_command_queue_properties properties) {
  ty_queue *queue = prepare_queue(context, device, properties);
  if (queue) queue->handle = create_driver_queue(queue, queue->is_timed);
  return register_queue(queue);
}

ty_queue *ty_queue_import(ty_context *context, cl_command_queue handle) {
  cl_command_queue_properties properties = 0;
  ty_cl.clGetCommandQueueInfo(handle, CL_QUEUE_PROPERTIES, sizeof properties, &properties, nullptr);
  ty_queue *queue = prepare_queue(context, context->devices, properties);
  if (!queue) return nullptr;
  ty_cl.clRetainCommandQueue(queue->handle = handle);
  queue->is_timed = queue->is_profiling_requested;
  queue->is_exported = true;
  return register_queue(queue);
}

bool ty_queue_set_timed(ty_queue *queue, bool is_timed) {
  is_timed |= queue->is_profiling_requested;
  if (is_timed == queue->is_timed) return true;
  if (queue->is_exported)
    return !is_timed || ty_fail(queue->object.runtime, CL_PROFILING_INFO_NOT_AVAILABLE,
                                "a queue that the engine shares can be profiled only if it was created with "
                                "CL_QUEUE_PROFILING_ENABLE");
  cl_command_queue handle = create_driver_queue(queue, is_timed);
  if (!handle) return false;
  ty_queue_drain(queue);
  ty_unregister_exit_handler(&queue->exit_handler);
  ty_cl.clReleaseCommandQueue(queue->handle);
  queue->handle = handle;
  queue->is_timed = is_timed;
  ty_register_exit_handler(&queue->exit_handler, ty_queue_drain, queue);
  return true;
}

bool ty_queue_wait(ty_queue *queue) {
  ty_runtime *runtime = queue->object.runtime;
  if (queue->deferred.count) return ty_fail_deadlock(runtime);
  if (runtime->interrupt && !queue->is_known_empty &&
      !(ty_queue_ensure_last_event(queue) && ty_event_wait(queue->last_event, TY_NO_DEADLINE)))
    return false;
  cl_int status = ty_cl.clFinish(queue->handle);
  queue->needs_flush = false;
  mark_empty(queue);
  return ty_check_status(runtime, status, "finish the queued commands");
}

bool ty_queue_finish(ty_queue *queue) {
  ty_context *context = queue->object.context;
  if (!ty_queue_wait(queue)) return false;
  ty_notify_subsystems(context->object.runtime->subsystems, TY_CONTEXT_IDLE, context);
  ty_runtime *runtime = context->object.runtime;
  return ty_check_failure(&context->failures, runtime,
                          ty_failure_filter_by_scope(&context->failures, runtime, queue->failure_id));
}

bool ty_queue_throttle(ty_queue *queue, bool *is_checkpoint) {
  size_t freed_bytes = queue->object.context->freed_bytes;
  *is_checkpoint = queue->commands_since_checkpoint >= CHECKPOINT_COMMANDS || freed_bytes >= CHECKPOINT_BYTES;
  if (!*is_checkpoint) return true;
  size_t slot_count = ty_min(ty_max(freed_bytes / CHECKPOINT_BYTES, 1), TY_MAX_CHECKPOINTS);
  if (queue->checkpoint_count + slot_count <= TY_MAX_CHECKPOINTS) return true;
  size_t awaited_count = queue->checkpoint_count + slot_count - TY_MAX_CHECKPOINTS;
  if (!ty_event_wait_until_done(queue->checkpoints[awaited_count - 1], TY_NO_DEADLINE)) return false;
  remove_oldest_checkpoints(queue, awaited_count);
  return true;
}

void ty_queue_add_command(ty_queue *queue, ty_event *event, bool is_checkpoint) {
  TY_ASSERT(event || !is_checkpoint);
  queue->needs_flush = true;
  queue->is_known_empty = false;
  queue->commands_since_checkpoint++;
  set_last_event(queue, queue->is_out_of_order ? nullptr : event);
  if (!is_checkpoint) return;
  /* Each CHECKPOINT_BYTES of freed memory occupies one checkpoint slot. */
  size_t *freed_bytes = &queue->object.context->freed_bytes;
  for (size_t weight = ty_max(*freed_bytes / CHECKPOINT_BYTES, 1);
       weight > 0 && queue->checkpoint_count < TY_MAX_CHECKPOINTS; weight--)
    queue->checkpoints[queue->checkpoint_count++] = ty_ref(event);
  *freed_bytes = queue->commands_since_checkpoint = 0;
  ty_queue_flush(queue);
}
