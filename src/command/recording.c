#include "command/recording.h"

#include <stdlib.h>

#include "command/run.h"
#include "command/staging.h"
#include "command/validate.h"
#include "runtime/wait.h"

void ty_recording_end(ty_recording *recording) {
  ty_context *context = recording->object.context;
  if (ty_get_recording(context) == recording) ty_get_command_state(context)->recording = nullptr;
}

static void destroy_recording(void *object) {
  ty_recording *recording = object;
  ty_recording_end(recording);
  /* Commands are freed newest first, because pocl searches a program's kernels in that order to release
   * one. */
  for (size_t i = recording->count; i-- > 0;) {
    ty_command_free(recording->commands[i].command);
    ty_unref(recording->commands[i].event);
  }
  ty_length_guards_free(&recording->length_guards);
  free(recording->commands);
}

const ty_class ty_recording_class = {"task", CL_INVALID_VALUE, nullptr, destroy_recording};

static bool check_not_recording(const ty_context *context, const char *action) {
  return !ty_get_recording(context) ||
         ty_fail(context->object.runtime, CL_INVALID_OPERATION, "cannot %s inside a recording", action);
}

ty_recording *ty_recording_begin(ty_context *context) {
  if (!check_not_recording(context, "record")) return nullptr;
  ty_get_command_state(context)->recording =
      ty_object_new(&ty_recording_class, sizeof(ty_recording), context->object.runtime, context);
  if (ty_get_recording(context)) ty_get_recording(context)->serial = ++context->object.runtime->serial;
  return ty_get_recording(context);
}

/* Takes ownership of `command`, which is null if creating it failed. */
static bool append_command(ty_recording *recording, ty_command *command, ty_event **event) {
  bool ok =
      command && ty_reserve_capacity(recording->object.runtime, &recording->commands, &recording->capacity,
                                     recording->count + 1, sizeof(ty_recorded_command));
  ty_recorded_command recorded = {command, ok && event ? ty_event_new(recording->object.context) : nullptr};
  if (!ok || (event && !recorded.event)) {
    ty_command_free(command);
    return false;
  }
  if (event) {
    recorded.event->is_recorded = true;
    *event = ty_ref(recorded.event);
  }
  recording->commands[recording->count++] = recorded;
  recording->has_explicit_queues |= command->has_explicit_queue;
  return true;
}

/* Records commands that restore the initial contents of memory that the recorded function created, before the
 * first command on that memory. */
static bool restore_new_memory(ty_recording *recording, const ty_command *command,
                               const ty_memory_accesses *accesses) {
  for (size_t i = 0; i < accesses->count; i++) {
    ty_memory *root = accesses->items[i].memory->root;
    bool is_overwritten = accesses->items[i].is_full_overwrite && !command->after_count;
    if (!ty_is_new_in_recording(root) || is_overwritten || root->count == 0) continue;
    if (!append_command(recording, ty_make_restore_command(root), nullptr)) return false;
    ty_get_root_state(root)->created_in = 0;
  }
  return true;
}

static void mark_recorded_accesses(const ty_recording *recording, const ty_memory_accesses *accesses) {
  for (size_t i = 0; i < accesses->count; i++) {
    ty_memory *root = accesses->items[i].memory->root;
    ty_get_root_state(root)->created_in = 0;
    if (accesses->items[i].range.is_write) ty_get_root_state(root)->written_in = recording->serial;
    if (ty_is_host_array(root)) ((ty_host_array *)root)->granted_access = 0;
  }
}

/* Records the commands that must precede `command`, and `command` itself if `is_stored`. */
static bool add_validated(ty_recording *recording, const ty_command *command,
                          const ty_memory_accesses *accesses, bool is_stored, ty_event **event) {
  ty_ref_shared_peers(accesses, true);
  bool ok = ty_notify_before_command(command, accesses, true) &&
            restore_new_memory(recording, command, accesses) &&
            (command->kind != TY_LAUNCH ||
             ty_length_guards_add_launch(&recording->length_guards, command, accesses)) &&
            (!is_stored || append_command(recording, ty_command_clone(command), event));
  if (ok) mark_recorded_accesses(recording, accesses);
  ty_ref_shared_peers(accesses, false);
  return ok;
}

/* Accounts for a copy of a staged argument without storing it, because each replay of the launch issues its
 * own. */
static bool add_staging_copy(const ty_command *copy, ty_event **) {
  ty_memory_accesses accesses;
  return ty_check_command(copy, &accesses) &&
         add_validated(ty_get_recording(copy->queue->object.context), copy, &accesses, false, nullptr);
}

bool ty_recording_add(ty_recording *recording, const ty_command *command, ty_event **event) {
  ty_memory_accesses accesses;
  if (!ty_check_command(command, &accesses)) return false;
  const ty_staging *staging = accesses.staging;
  return (!staging || (staging->before_launch(command, add_staging_copy) &&
                       staging->after_launch(command, add_staging_copy))) &&
         add_validated(recording, command, &accesses, true, event);
}

ty_host_array *ty_recording_replace_read_target(ty_recording *recording, const ty_event *event) {
  const ty_recorded_command *recorded = recording->commands + recording->count;
  do recorded--;
  while (recorded->event != event);
  ty_memory *old_target = recorded->command->to.memory;
  ty_host_array *host = ty_host_array_new(recording->object.context, old_target->type, old_target->count);
  if (!host) return nullptr;
  host->has_shape = ((ty_host_array *)old_target)->has_shape;
  host->shape = ((ty_host_array *)old_target)->shape;
  recorded->command->to.memory = &host->memory;
  ty_unref(old_target);
  return host;
}

static bool replay_command(const ty_recorded_command *recorded, ty_queue *queue) {
  ty_command *command = recorded->command;
  ty_queue *recorded_queue = command->queue;
  if (!command->has_explicit_queue) command->queue = queue;
  ty_event *latest_run = nullptr;
  bool ok = ty_run_command(command, recorded->event ? &latest_run : nullptr);
  command->queue = recorded_queue;
  if (latest_run) {
    ty_unref(recorded->event->latest_run);
    recorded->event->latest_run = latest_run;
  }
  return ok;
}

static bool order_queue_after(ty_queue *queue, ty_queue *preceding_queue) {
  ty_event *marker = nullptr;
  bool ok =
      ty_run_command(&(ty_command){.kind = TY_MARKER, .queue = preceding_queue}, &marker) &&
      ty_run_command(&(ty_command){.kind = TY_BARRIER, .queue = queue, .after = &marker, .after_count = 1},
                     nullptr);
  ty_unref(marker);
  return ok;
}

/* Before a replay (`is_fork`), orders the queues that the script chose after `queue`. After a replay, orders
 * `queue` after them, so that waiting for `queue` covers the whole replay. */
static bool synchronize_explicit_queues(const ty_recording *recording, ty_queue *queue, bool is_fork) {
  const ty_queue *previous_queue = queue;
  for (size_t i = 0; recording->has_explicit_queues && i < recording->count; i++) {
    const ty_command *command = recording->commands[i].command;
    if (!command->has_explicit_queue || command->queue == queue || command->queue == previous_queue) continue;
    if (!(is_fork ? order_queue_after(command->queue, queue) : order_queue_after(queue, command->queue)))
      return false;
    previous_queue = command->queue;
  }
  return true;
}

bool ty_recording_replay(ty_recording *recording, ty_queue *queue, size_t repeat_count) {
  if (!check_not_recording(recording->object.context, "run a task") ||
      !ty_length_guards_check(&recording->length_guards))
    return false;
  for (size_t iteration = 0; iteration < repeat_count && recording->count; iteration++) {
    if (!ty_check_interrupt(recording->object.runtime) ||
        !synchronize_explicit_queues(recording, queue, true))
      return false;
    for (size_t i = 0; i < recording->count; i++)
      if (!replay_command(&recording->commands[i], queue)) return false;
    if (!synchronize_explicit_queues(recording, queue, false)) return false;
  }
  return true;
}
