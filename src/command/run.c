#include "command/run.h"

#include "command/execute.h"
#include "command/pending_update.h"
#include "command/precompile.h"
#include "command/staging.h"
#include "command/validate.h"

/* A command that may be skipped cannot replace the zero-fill of a pooled allocation. */
static bool may_be_skipped(const ty_command *command) {
  const ty_context *context = command->queue->object.context;
  return command->after_count || context->failures.unreported_count || ty_has_deferred_commands(context);
}

static bool flush_pending_updates(const ty_command *command, const ty_memory_accesses *accesses) {
  for (size_t i = 0; i < accesses->count; i++) {
    const ty_memory_access *access = &accesses->items[i];
    ty_memory *root = access->memory->root;
    if (ty_has_pending_updates(root) && !access->is_shared_peer &&
        !ty_flush_pending_updates(root, command->queue,
                                  access->is_full_overwrite && !may_be_skipped(command)))
      return false;
  }
  return true;
}

static bool update_shared_peers(const ty_command *command, const ty_memory_accesses *accesses) {
  if (command->kind == TY_MAP || (command->is_internal && command->kind != TY_UNMAP)) return true;
  for (size_t i = 0; i < accesses->count; i++) {
    const ty_memory_access *access = &accesses->items[i];
    ty_memory *root = access->memory->root;
    if (root->shared_peer && access->range.is_write && !access->is_shared_peer &&
        !ty_update_shared_peer(root, command->queue))
      return false;
  }
  return true;
}

static bool run_validated(const ty_command *command, ty_memory_accesses *accesses, ty_event **event) {
  if (!command->is_internal &&
      !(ty_notify_before_command(command, accesses, false) && flush_pending_updates(command, accesses)))
    return false;
  if (!ty_execute_command(command, accesses, event)) return false;
  if (!accesses->has_shared_peers || update_shared_peers(command, accesses)) return true;
  if (event) *event = ty_unref_on_failure(false, *event);
  return false;
}

static bool run_with_peers(const ty_command *command, ty_memory_accesses *accesses, ty_event **event) {
  if (!accesses->has_shared_peers) return run_validated(command, accesses, event);
  ty_ref_shared_peers(accesses, true);
  bool ok = run_validated(command, accesses, event);
  ty_ref_shared_peers(accesses, false);
  return ok;
}

/* The event is that of the launch, which times the kernel alone. A later command on a view follows the copy
 * back, as it follows any write. */
static bool run_staged(const ty_command *launch, ty_memory_accesses *accesses, ty_event **event) {
  const ty_staging *staging = accesses->staging;
  if (!staging->before_launch(launch, ty_run_command) || !run_with_peers(launch, accesses, event))
    return false;
  if (staging->after_launch(launch, ty_run_command)) return true;
  if (event) *event = ty_unref_on_failure(false, *event);
  return false;
}

bool ty_run_command(const ty_command *command, ty_event **event) {
  if (ty_is_command_dropped(command)) return ty_drop_command(command, event);
  ty_memory_accesses accesses;
  if (command->is_internal)
    ty_list_accesses(command, &accesses);
  else if (!ty_check_command(command, &accesses))
    return false;
  return accesses.staging ? run_staged(command, &accesses, event) : run_with_peers(command, &accesses, event);
}
