#include "command/validate.h"

#include "program/arguments.h"
#include "program/bounds.h"

static bool check_launch(const ty_command *launch) {
  ty_kernel *kernel = launch->kernel;
  if (!ty_check_launch(kernel, launch->arguments, launch->queue->device, &launch->range)) return false;
  /* The bounds of a recorded launch are checked at each replay, since its buffers and arguments may change
   * before then. */
  return !kernel->instance->signature->bounds || ty_get_recording(kernel->object.context) ||
         ty_check_bounds(kernel, launch->arguments ? launch->arguments : kernel->bound_arguments);
}

static bool check_location(const ty_command *command, const ty_location *location) {
  const ty_memory *memory = location->memory;
  if (!memory) return true;
  if (!ty_check_memory(memory, command->queue->object.context)) return false;
  return ty_location_is_image(location) ||
         ty_is_range_in_bounds(location->offset, ty_location_get_extent(command, location),
                               ty_memory_get_bytes(memory)) ||
         ty_fail(memory->object.runtime, CL_INVALID_VALUE,
                 "the range is outside the %s, which now has %zu elements", memory->object.object_class->name,
                 memory->count);
}

static bool check_access(const ty_command *command, const ty_memory_access *access) {
  const ty_memory *root = access->memory->root;
  bool is_shared_read_mapping =
      command->kind == TY_MAP && !access->range.is_write && !root->is_mapped_for_writing;
  if (root->mapping_count && !is_shared_read_mapping && !access->is_shared_peer)
    return ty_fail(root->object.runtime, CL_INVALID_OPERATION,
                   "the buffer is mapped; release the mapping first");
  if (root->denied_access & (access->range.is_write ? TY_WRITE : TY_READ))
    return ty_fail(root->object.runtime, CL_INVALID_OPERATION, "the OpenGL %s is %s",
                   root->object.object_class->name,
                   root->denied_access & TY_READ ? "not acquired; the host program must call tycho_acquire_gl"
                                                 : "read-only, because it was imported with TYCHO_FROM_GL");
  if (ty_is_host_array(root) && root->access == TY_READ && access->range.is_write && command->kind != TY_MAP)
    return ty_fail(root->object.runtime, CL_INVALID_OPERATION, "the host array is read-only");
  return true;
}

bool ty_check_command(const ty_command *command, ty_memory_accesses *accesses) {
  const ty_context *context = command->queue->object.context;
  if (!ty_check_usable(command->queue, context)) return false;
  for (size_t i = 0; i < command->after_count; i++) {
    const ty_object *event = &command->after[i]->object;
    if (event->context != context)
      return ty_fail(event->runtime, CL_INVALID_CONTEXT, "an event in 'after' belongs to another context");
  }
  bool is_valid = command->kind == TY_LAUNCH
                      ? check_launch(command)
                      : check_location(command, &command->from) && check_location(command, &command->to);
  if (!is_valid) return false;
  ty_list_accesses(command, accesses);
  for (size_t i = 0; i < accesses->count; i++)
    if (!check_access(command, &accesses->items[i])) return false;
  return true;
}
