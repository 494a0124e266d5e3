#include "runtime/context.h"

#include "os/process_state.h"
#include "runtime/queue.h"
#include "runtime/queue_flush.h"
#include <stdlib.h>

static void close_context(void *object) {
  ty_context *context = object;
  ty_notify_subsystems(context->object.runtime->subsystems, TY_CONTEXT_CLOSING, context);
  TY_LIST_FOR_EACH(link, &context->queues) ty_queue_drain(TY_CONTAINER_OF(link, ty_queue, link));
  ty_notify_subsystems(context->object.runtime->subsystems, TY_CONTEXT_DRAINED, context);
  TY_LIST_FOR_EACH(link, &context->queues) ty_queue_retire(TY_CONTAINER_OF(link, ty_queue, link));
  ty_unref(context->queue);
  ty_unref(context->epoch.marker);
  context->queue = nullptr;
  context->epoch.marker = nullptr;
  ty_list_remove(&context->link);
}

static void destroy_context(void *object) {
  ty_context *context = object;
  ty_notify_subsystems(context->object.runtime->subsystems, TY_CONTEXT_DESTROYED, context);
  TY_ASSERT(ty_list_is_empty(&context->queues) && ty_list_is_empty(&context->issued_events));
  if (context->handle) ty_cl.clReleaseContext(context->handle);
  ty_mutex_destroy(&context->notifications.mutex);
  ty_failures_free(&context->failures);
  free(context->devices);
}

static void *get_context_handle(const void *object) { return ((const ty_context *)object)->handle; }

const ty_class ty_context_class = {"context", CL_INVALID_CONTEXT, close_context, destroy_context,
                                   get_context_handle};

/* Allocates a context and initializes all of its fields except the driver handle and the default queue. */
static ty_context *prepare_context(ty_runtime *runtime, const cl_device_id *device_ids, size_t device_count) {
  size_t size = ty_add_subsystem_state_sizes(runtime->subsystems, TY_CONTEXT_STATE, sizeof(ty_context));
  ty_context *context = ty_object_new(&ty_context_class, size, runtime, nullptr);
  if (!context) return nullptr;
  ty_locate_subsystem_states(runtime->subsystems, TY_CONTEXT_STATE, context, sizeof *context,
                             context->subsystem_states);
  context->object.closes_with_handle = true;
  context->epoch.number = 1;
  ty_mutex_init(&context->notifications.mutex);
  ty_list_init(&context->queues);
  ty_list_init(&context->issued_events);
  ty_notify_subsystems(runtime->subsystems, TY_CONTEXT_CREATED, context);
  context->devices = ty_allocate(runtime, device_count, sizeof *context->devices);
  context->device_count = device_count;
  bool ok = context->devices;
  for (size_t i = 0; ok && i < device_count; i++)
    ok = ty_device_limits_read(runtime, device_ids[i], &context->devices[i]) &&
         (context->devices[i].platform == context->devices->platform ||
          ty_fail(runtime, CL_INVALID_DEVICE,
                  "the devices of a context must be of one platform, but device %zu is not of device 1's",
                  i + 1));
  for (size_t i = 1; ok && i < device_count; i++)
    ty_device_limits_intersect(context->devices, &context->devices[i]);
  return ty_unref_on_failure(ok, context);
}

typedef struct {
  ty_context *context;
  const cl_device_id *device_ids;
  bool has_notifications;
  cl_int status;
} context_creation;

static void create_driver_context(void *argument) {
  context_creation *creation = argument;
  ty_context *context = creation->context;
  cl_context_properties properties[] = {CL_CONTEXT_PLATFORM,
                                        (cl_context_properties)context->devices->platform, 0};
  context->handle = ty_cl.clCreateContext(properties, (cl_uint)context->device_count, creation->device_ids,
                                          creation->has_notifications ? ty_receive_notification : nullptr,
                                          creation->has_notifications ? &context->notifications : nullptr,
                                          &creation->status);
}

ty_context *ty_context_new(ty_runtime *runtime, const cl_device_id *device_ids, size_t device_count,
                           bool has_notifications) {
  ty_context *context = prepare_context(runtime, device_ids, device_count);
  if (!context) return nullptr;
  context_creation creation = {context, device_ids, has_notifications, CL_SUCCESS};
  ty_call_preserving_process_state(create_driver_context, &creation);
  if (ty_check_status(runtime, creation.status, "create a context"))
    context->queue = ty_queue_new(context, context->devices, 0);
  if (context->queue) ty_list_append(&runtime->contexts, &context->link);
  return ty_unref_on_failure(context->queue, context);
}

ty_context *ty_context_import(ty_runtime *runtime, cl_context handle, cl_command_queue queue,
                              const cl_device_id *device_ids, size_t device_count) {
  ty_context *context = prepare_context(runtime, device_ids, device_count);
  if (!context) return nullptr;
  ty_cl.clRetainContext(context->handle = handle);
  context->queue = queue ? ty_queue_import(context, queue) : ty_queue_new(context, context->devices, 0);
  if (context->queue) ty_list_append(&runtime->contexts, &context->link);
  return ty_unref_on_failure(context->queue, context);
}

bool ty_context_finish(ty_context *context) {
  TY_LIST_FOR_EACH(link, &context->queues)(void) ty_queue_flush(TY_CONTAINER_OF(link, ty_queue, link));
  TY_LIST_FOR_EACH(link, &context->queues) {
    if (!ty_queue_wait(TY_CONTAINER_OF(link, ty_queue, link))) return false;
  }
  ty_retire_idle_queues(context);
  ty_notify_subsystems(context->object.runtime->subsystems, TY_CONTEXT_IDLE, context);
  return ty_check_failures(&context->failures, context->object.runtime);
}

const ty_device_limits *ty_context_find_device(ty_context *context, cl_device_id id) {
  for (size_t i = 0; i < context->device_count; i++)
    if (context->devices[i].id == id) return &context->devices[i];
  ty_set_error(context->object.runtime, CL_INVALID_DEVICE, "the device is not one of this context's");
  return nullptr;
}
