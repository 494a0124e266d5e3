#include "command/enqueue.h"

#include "memory/pool.h"

/* The arguments that every clEnqueue function takes. */
typedef struct {
  cl_command_queue queue;
  cl_uint wait_count;
  const cl_event *wait_list;
  cl_event *event;
} enqueue_target;

#define EVENT_ARGUMENTS(target) (target)->wait_count, (target)->wait_list, (target)->event

/* One side of a transfer, in the driver's terms. */
typedef struct {
  const ty_class *object_class;
  cl_mem handle;
  unsigned char *data; /* for a host array, the address of the location */
  size_t origin[3];    /* for a buffer, the byte offset and two zeros */
  size_t row_pitch, slice_pitch;
} endpoint;

static endpoint resolve_endpoint(const ty_location *location) {
  const ty_memory *memory = location->memory;
  const ty_block *block = memory->root->block;
  endpoint resolved = {memory->object.object_class,         block->handle,      nullptr,
                       {memory->offset + location->offset}, location->pitch[0], location->pitch[1]};
  if (resolved.object_class == &ty_host_array_class && block->data)
    resolved.data = block->data + location->offset;
  for (size_t d = 0; resolved.object_class == &ty_image_class && d < 3; d++)
    resolved.origin[d] = location->origin[d];
  return resolved;
}

/* On an out-of-order queue, a marker or barrier with a wait list waits for that list alone. So a marker for
 * all earlier commands is appended to the list. */
static cl_int enqueue_marker_or_barrier(const ty_command *command, const enqueue_target *target) {
  auto enqueue =
      command->kind == TY_BARRIER ? ty_cl.clEnqueueBarrierWithWaitList : ty_cl.clEnqueueMarkerWithWaitList;
  if (!target->wait_count || !command->queue->is_out_of_order)
    return enqueue(target->queue, EVENT_ARGUMENTS(target));
  const ty_command_state *state = ty_get_command_state(command->queue->object.context);
  TY_ASSERT(target->wait_count < state->wait_list_capacity);
  cl_event *wait_list = state->wait_list;
  cl_int status =
      ty_cl.clEnqueueMarkerWithWaitList(target->queue, 0, nullptr, &wait_list[target->wait_count]);
  if (status != CL_SUCCESS) return status;
  status = enqueue(target->queue, target->wait_count + 1, wait_list, target->event);
  ty_cl.clReleaseEvent(wait_list[target->wait_count]);
  return status;
}

static cl_int enqueue_image_copy(const enqueue_target *target, const endpoint *from, const endpoint *to,
                                 const size_t *region) {
  if (from->object_class == to->object_class)
    return ty_cl.clEnqueueCopyImage(target->queue, from->handle, to->handle, from->origin, to->origin, region,
                                    EVENT_ARGUMENTS(target));
  if (from->object_class == &ty_host_array_class)
    return ty_cl.clEnqueueWriteImage(target->queue, to->handle, CL_FALSE, to->origin, region, 0, 0,
                                     from->data, EVENT_ARGUMENTS(target));
  if (to->object_class == &ty_host_array_class)
    return ty_cl.clEnqueueReadImage(target->queue, from->handle, CL_FALSE, from->origin, region,
                                    to->row_pitch, region[2] > 1 ? to->slice_pitch : 0, to->data,
                                    EVENT_ARGUMENTS(target));
  if (from->object_class == &ty_image_class)
    return ty_cl.clEnqueueCopyImageToBuffer(target->queue, from->handle, to->handle, from->origin, region,
                                            to->origin[0], EVENT_ARGUMENTS(target));
  return ty_cl.clEnqueueCopyBufferToImage(target->queue, from->handle, to->handle, from->origin[0],
                                          to->origin, region, EVENT_ARGUMENTS(target));
}

static cl_int enqueue_rectangle_copy(const enqueue_target *target, const endpoint *from, const endpoint *to,
                                     const size_t *region) {
  static const size_t host_origin[3] = {};
  if (from->object_class == &ty_host_array_class)
    return ty_cl.clEnqueueWriteBufferRect(target->queue, to->handle, CL_FALSE, to->origin, host_origin,
                                          region, to->row_pitch, to->slice_pitch, 0, 0, from->data,
                                          EVENT_ARGUMENTS(target));
  if (to->object_class == &ty_host_array_class)
    return ty_cl.clEnqueueReadBufferRect(target->queue, from->handle, CL_FALSE, from->origin, host_origin,
                                         region, from->row_pitch, from->slice_pitch, to->row_pitch,
                                         to->slice_pitch, to->data, EVENT_ARGUMENTS(target));
  return ty_cl.clEnqueueCopyBufferRect(target->queue, from->handle, to->handle, from->origin, to->origin,
                                       region, from->row_pitch, from->slice_pitch, to->row_pitch,
                                       to->slice_pitch, EVENT_ARGUMENTS(target));
}

static cl_int enqueue_copy(const ty_command *command, const enqueue_target *target) {
  endpoint from = resolve_endpoint(&command->from), to = resolve_endpoint(&command->to);
  if ((from.object_class == &ty_host_array_class && !from.data) ||
      (to.object_class == &ty_host_array_class && !to.data))
    return CL_MAP_FAILURE;
  if (from.object_class == &ty_image_class || to.object_class == &ty_image_class)
    return enqueue_image_copy(target, &from, &to, command->region);
  if (from.row_pitch || to.row_pitch) return enqueue_rectangle_copy(target, &from, &to, command->region);
  size_t bytes = ty_get_volume(command->region);
  if (from.object_class == &ty_host_array_class)
    return ty_cl.clEnqueueWriteBuffer(target->queue, to.handle, CL_FALSE, to.origin[0], bytes, from.data,
                                      EVENT_ARGUMENTS(target));
  if (to.object_class == &ty_host_array_class)
    return ty_cl.clEnqueueReadBuffer(target->queue, from.handle, CL_FALSE, from.origin[0], bytes, to.data,
                                     EVENT_ARGUMENTS(target));
  return ty_cl.clEnqueueCopyBuffer(target->queue, from.handle, to.handle, from.origin[0], to.origin[0], bytes,
                                   EVENT_ARGUMENTS(target));
}

static cl_int enqueue_fill(const ty_command *command, const enqueue_target *target) {
  endpoint to = resolve_endpoint(&command->to);
  if (to.object_class == &ty_image_class)
    return ty_cl.clEnqueueFillImage(target->queue, to.handle, command->pattern, to.origin, command->region,
                                    EVENT_ARGUMENTS(target));
  return ty_cl.clEnqueueFillBuffer(target->queue, to.handle, command->pattern, command->pattern_size,
                                   to.origin[0], command->region[0], EVENT_ARGUMENTS(target));
}

static cl_int enqueue_map(const ty_command *command, const enqueue_target *target) {
  endpoint from = resolve_endpoint(&command->from);
  const ty_memory *mapping = command->to.memory;
  cl_map_flags flags = CL_MAP_READ | (mapping->access & TY_WRITE ? CL_MAP_WRITE : 0);
  cl_int status;
  mapping->block->data = ty_cl.clEnqueueMapBuffer(target->queue, from.handle, CL_FALSE, flags, from.origin[0],
                                                  command->region[0], EVENT_ARGUMENTS(target), &status);
  return status;
}

/* Frees pooled memory if `status` is an allocation failure, and returns whether to retry. Reclaiming releases
 * completed events, so this function first waits for the wait list of `target` and clears it. */
static bool reclaim_for_retry(const ty_command *command, cl_int status, enqueue_target *target) {
  if (status != CL_MEM_OBJECT_ALLOCATION_FAILURE) return false;
  if (target->wait_count && ty_cl.clWaitForEvents(target->wait_count, target->wait_list) != CL_SUCCESS)
    return false;
  target->wait_count = 0;
  target->wait_list = nullptr;
  ty_pool_reclaim(command->queue->object.runtime);
  return true;
}

static cl_int enqueue_launch_part(const ty_kernel_instance *instance, const ty_sub_launch *part,
                                  const enqueue_target *target) {
  bool has_zero_offset = !(part->offset[0] | part->offset[1] | part->offset[2]);
  return ty_cl.clEnqueueNDRangeKernel(target->queue, instance->handle, instance->plan.range.dimensions,
                                      has_zero_offset ? nullptr : part->offset, part->size, part->group,
                                      EVENT_ARGUMENTS(target));
}

/* Each part waits for the previous one, so that the last part's event represents the whole launch. Each part
 * is retried separately, since the earlier ones are already enqueued. */
static cl_int enqueue_launch(const ty_command *command, const enqueue_target *target, ty_event *event) {
  const ty_kernel_instance *instance = command->kernel->instance;
  const ty_launch_plan *plan = &instance->plan;
  enqueue_target part_target = *target;
  TY_ASSERT(plan->part_count <= TY_MAX_PARTS);
  cl_event part_events[TY_MAX_PARTS];
  cl_int status = CL_SUCCESS;
  size_t enqueued_count = 0;
  for (; enqueued_count < plan->part_count && status == CL_SUCCESS; enqueued_count += status == CL_SUCCESS) {
    if (event) part_target.event = &part_events[enqueued_count];
    if (event && enqueued_count) {
      part_target.wait_count = 1;
      part_target.wait_list = &part_events[enqueued_count - 1];
    }
    status = enqueue_launch_part(instance, &plan->parts[enqueued_count], &part_target);
    if (reclaim_for_retry(command, status, &part_target))
      status = enqueue_launch_part(instance, &plan->parts[enqueued_count], &part_target);
  }
  /* A failed command leaves no hazard record, so nothing else would wait for its queued parts. */
  if (status != CL_SUCCESS && enqueued_count) ty_cl.clFinish(target->queue);
  for (size_t i = 0; event && i < enqueued_count; i++) {
    if (status != CL_SUCCESS)
      ty_cl.clReleaseEvent(part_events[i]);
    else if (i == enqueued_count - 1)
      event->handle = part_events[i];
    else
      event->earlier_parts[event->earlier_part_count++] = part_events[i];
  }
  return status;
}

static bool has_work(const ty_command *command) {
  if (command->kind == TY_LAUNCH) return command->kernel->instance->plan.part_count > 0;
  if (command->kind == TY_UNMAP) return command->from.memory->block->data;
  return ty_get_volume(command->region) > 0;
}

/* Enqueues any command except a launch with work-items. A failure enqueues nothing, so the call may be
 * repeated. */
static cl_int enqueue_single(const ty_command *command, const enqueue_target *target) {
  if (command->kind == TY_MARKER || command->kind == TY_BARRIER)
    return enqueue_marker_or_barrier(command, target);
  if (!has_work(command))
    return target->event || target->wait_count ? enqueue_marker_or_barrier(command, target) : CL_SUCCESS;
  switch (command->kind) {
  case TY_FILL: return enqueue_fill(command, target);
  case TY_MAP: return enqueue_map(command, target);
  case TY_UNMAP:
    return ty_cl.clEnqueueUnmapMemObject(target->queue, command->to.memory->block->handle,
                                         command->from.memory->block->data, EVENT_ARGUMENTS(target));
  default: return enqueue_copy(command, target);
  }
}

cl_int ty_enqueue_command(const ty_command *command, cl_uint wait_count, const cl_event *wait_list,
                          ty_event *event) {
  enqueue_target target = {command->queue->handle, wait_count, wait_list, event ? &event->handle : nullptr};
  if (command->kind == TY_LAUNCH && has_work(command)) return enqueue_launch(command, &target, event);
  cl_int status = enqueue_single(command, &target);
  return reclaim_for_retry(command, status, &target) ? enqueue_single(command, &target) : status;
}
