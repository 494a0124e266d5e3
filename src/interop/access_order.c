#include "interop/access_order.h"

#include "command/run.h"
#include "memory/buffer.h"

bool ty_check_embedder_queue(ty_runtime *runtime, cl_command_queue queue, cl_context context) {
  cl_context owner_context = nullptr;
  if (!queue || ty_cl.clGetCommandQueueInfo(queue, CL_QUEUE_CONTEXT, sizeof(cl_context),
                                            (void *)&owner_context, nullptr) != CL_SUCCESS)
    return ty_fail(runtime, CL_INVALID_COMMAND_QUEUE, "the queue is not a valid cl_command_queue");
  return owner_context == context ||
         ty_fail(runtime, CL_INVALID_CONTEXT, "the queue belongs to another context");
}

bool ty_fence_memory(ty_memory *memory, ty_event *after, ty_event **event) {
  ty_command barrier = {.kind = TY_BARRIER, .queue = memory->object.context->queue, .to = {memory}};
  barrier.after = &after;
  barrier.after_count = after != nullptr;
  if (memory->object.object_class == &ty_buffer_class)
    ty_command_set_bytes(&barrier, ty_memory_get_bytes(memory));
  return ty_run_command(&barrier, event);
}

static bool enqueue_wait(cl_command_queue queue, ty_event *event) {
  ty_runtime *runtime = event->object.runtime;
  ty_event_state state = ty_event_poll(event);
  if (state == TY_PENDING)
    return ty_fail(runtime, CL_INVALID_OPERATION, "the script's commands are waiting for a user event");
  if (state == TY_FAILED) {
    ty_event_report_failure(event);
    return false;
  }
  return state == TY_COMPLETE || queue == event->queue->handle ||
         ty_check_status(runtime, ty_cl.clEnqueueBarrierWithWaitList(queue, 1, &event->handle, nullptr),
                         "queue a barrier");
}

bool ty_begin_access(ty_memory *memory, cl_command_queue queue) {
  ty_event *event = nullptr;
  bool ok = ty_check_embedder_queue(memory->object.runtime, queue, memory->object.context->handle) &&
            ty_fence_memory(memory, nullptr, &event) && enqueue_wait(queue, event);
  ty_unref(event);
  return ok;
}

bool ty_end_access(ty_memory *memory, cl_command_queue queue) {
  ty_context *context = memory->object.context;
  ty_runtime *runtime = memory->object.runtime;
  if (!ty_check_embedder_queue(runtime, queue, context->handle)) return false;
  if (queue == context->queue->handle) return ty_fence_memory(memory, nullptr, nullptr);
  ty_event *marker = ty_event_new(context);
  if (marker) marker->state = TY_ISSUED;
  bool ok = marker &&
            ty_check_status(runtime, ty_cl.clEnqueueMarkerWithWaitList(queue, 0, nullptr, &marker->handle),
                            "queue a marker") &&
            ty_check_status(runtime, ty_cl.clFlush(queue), "flush the queue") &&
            ty_fence_memory(memory, marker, nullptr);
  ty_unref(marker);
  return ok;
}
