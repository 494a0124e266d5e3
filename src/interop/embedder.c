#include "interop/embedder.h"

#include "interop/access_order.h"
#include "interop/host_import.h"

#define GET_QUEUE_INFO(queue, name, type, value)                                                             \
  (ty_cl.clGetCommandQueueInfo(queue, name, sizeof(type), value, nullptr) == CL_SUCCESS)

static bool check_in_order(ty_runtime *runtime, cl_command_queue queue) {
  cl_command_queue_properties properties = 0;
  return (GET_QUEUE_INFO(queue, CL_QUEUE_PROPERTIES, cl_command_queue_properties, &properties) &&
          !(properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)) ||
         ty_fail(runtime, CL_INVALID_QUEUE_PROPERTIES,
                 "the queue must run in order; pass NULL, and use tycho_begin_access with this one");
}

/* Lists the devices of `context`, with the device of `queue` first so that it becomes the default. Returns
 * their count, or 0 on failure. */
static size_t list_devices(ty_runtime *runtime, cl_context context, cl_command_queue queue,
                           cl_device_id *device_ids) {
  size_t bytes = 0;
  if (!context || ty_cl.clGetContextInfo(context, CL_CONTEXT_DEVICES, TY_MAX_DEVICES * sizeof *device_ids,
                                         device_ids, &bytes) != CL_SUCCESS)
    return ty_fail(runtime, CL_INVALID_CONTEXT, "the context is not a valid cl_context");
  size_t count = bytes / sizeof *device_ids;
  cl_device_id queue_device;
  if (!queue || !GET_QUEUE_INFO(queue, CL_QUEUE_DEVICE, cl_device_id, &queue_device)) return count;
  for (size_t i = 1; i < count; i++)
    if (device_ids[i] == queue_device) {
      device_ids[i] = device_ids[0];
      device_ids[0] = queue_device;
    }
  return count;
}

static void release_handles(ty_embedder *embedder) {
  if (embedder->queue) ty_cl.clReleaseCommandQueue(embedder->queue);
  if (embedder->context) ty_cl.clReleaseContext(embedder->context);
  embedder->queue = nullptr;
  embedder->context = nullptr;
}

bool ty_embedder_set_context(ty_runtime *runtime, ty_embedder *embedder, cl_context context,
                             cl_command_queue queue) {
  cl_device_id device_ids[TY_MAX_DEVICES];
  if (!ty_require_opencl(runtime) || !list_devices(runtime, context, nullptr, device_ids)) return false;
  if (queue && !(ty_check_embedder_queue(runtime, queue, context) && check_in_order(runtime, queue)))
    return false;
  ty_cl.clRetainContext(context);
  if (queue) ty_cl.clRetainCommandQueue(queue);
  release_handles(embedder);
  embedder->context = context;
  embedder->queue = queue;
  return true;
}

ty_context *ty_embedder_new_context(ty_runtime *runtime, const ty_embedder *embedder) {
  cl_device_id device_ids[TY_MAX_DEVICES];
  size_t count = list_devices(runtime, embedder->context, embedder->queue, device_ids);
  return count ? ty_context_import(runtime, embedder->context, embedder->queue, device_ids, count) : nullptr;
}

void ty_embedder_close(ty_embedder *embedder) {
  ty_gl_close(&embedder->gl);
  ty_release_host_imports(embedder);
  release_handles(embedder);
}
