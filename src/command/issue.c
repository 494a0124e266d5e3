#include "command/issue.h"

#include "command/enqueue.h"
#include "command/hazard.h"
#include "command/profile.h"
#include "program/arguments.h"
#include "runtime/epoch.h"

static bool apply_arguments_and_enqueue(const ty_command *command, size_t wait_count, ty_event *event) {
  ty_context *context = command->queue->object.context;
  const cl_event *wait_list = wait_count ? ty_get_command_state(context)->wait_list : nullptr;
  /* An empty launch runs no kernel, and its empty buffers would be null arguments, which clvk rejects. */
  bool runs_kernel = command->kind == TY_LAUNCH && ty_get_volume(command->range.size) > 0;
  if (runs_kernel && !ty_apply_arguments(command->kernel, command->arguments)) return false;
  cl_int status = ty_enqueue_command(command, (cl_uint)wait_count, wait_list, event);
  return ty_check_status(context->object.runtime, status,
                         command->kind == TY_LAUNCH ? "launch the kernel" : "queue the command");
}

void ty_swap_blocks(const ty_command *reallocation) {
  ty_block *old_block = reallocation->from.memory->block;
  reallocation->from.memory->block = reallocation->to.memory->block;
  reallocation->to.memory->block = old_block;
}

bool ty_issue_command(const ty_command *command, ty_memory_accesses *accesses, ty_event *event,
                      bool may_block) {
  ty_queue *queue = command->queue;
  ty_context *context = queue->object.context;
  ty_runtime *runtime = context->object.runtime;
  bool is_checkpoint = false;
  if (may_block && !command->is_internal && !ty_queue_throttle(queue, &is_checkpoint)) return false;
  if ((context->epoch.marker || queue != context->queue) && !ty_queue_update_epoch(queue)) return false;
  TY_ASSERT(context->epoch.marker || queue == context->queue);
  bool is_tracked = context->epoch.marker;
  for (size_t i = 0; i < accesses->count; i++)
    is_tracked |= ty_is_host_array(accesses->items[i].memory->root);
  size_t wait_count = 0;
  if ((is_tracked || command->after_count) &&
      !ty_list_dependencies(command, accesses, is_tracked, &wait_count))
    return false;

  bool needs_event = is_tracked || is_checkpoint || ty_get_profile(runtime);
  event = !event && needs_event ? ty_event_new(context) : ty_ref(event);
  bool ok = (event || !needs_event) && apply_arguments_and_enqueue(command, wait_count, event);
  if (ok) {
    if (event) ty_event_set_issued(event, queue);
    ty_record_accesses(context, accesses, event);
    ty_queue_add_command(queue, event, is_checkpoint);
    if (ty_get_profile(runtime)) ty_profile_add(ty_get_profile(runtime), command, event);
    if (command->kind == TY_REALLOCATE) ty_swap_blocks(command);
  }
  ty_unref(event);
  return ok;
}
