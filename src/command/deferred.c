#include "command/deferred.h"

#include <stdlib.h>

#include "command/issue.h"
#include "runtime/queue_flush.h"

typedef struct deferred_command deferred_command;

/* A dependency on a queue or a root memory object uses all of `request`. A dependency on a pending event uses
 * only `request.link`. */
typedef struct {
  ty_access_request request;
  deferred_command *owner;
  ty_memory *root; /* referenced and pinned; null for a queue or an event */
} dependency;

struct deferred_command {
  /* In the context's `deferred_commands` while `pending_dependency_count` is not 0, then in a list of ready
   * commands. */
  ty_link link;
  ty_command *command;
  ty_event *event; /* may be null */
  ty_scope *scope; /* the scope that submitted the command, referenced; may be null */
  size_t pending_dependency_count, dependency_count;
  dependency dependencies[];
};

static ty_access_mode get_queue_mode(const ty_command *command) {
  if (!command->queue->is_out_of_order || command->kind == TY_BARRIER) return TY_ACCESS_EXCLUSIVE;
  return command->kind == TY_MARKER ? TY_ACCESS_TRAILING : TY_ACCESS_SHARED;
}

static ty_access_mode get_memory_mode(const ty_memory_access *access) {
  return access->range.is_write ? TY_ACCESS_EXCLUSIVE : TY_ACCESS_SHARED;
}

static bool must_defer(const ty_command *command, const ty_memory_accesses *accesses) {
  if (ty_access_would_wait(&command->queue->deferred, get_queue_mode(command))) return true;
  for (size_t i = 0; i < command->after_count; i++)
    if (ty_event_get_latest_run(command->after[i])->state == TY_PENDING) return true;
  for (size_t i = 0; i < accesses->count; i++)
    if (ty_access_would_wait(&ty_get_root_state(accesses->items[i].memory->root)->deferred,
                             get_memory_mode(&accesses->items[i])))
      return true;
  return false;
}

static dependency *add_dependency(deferred_command *deferred, ty_access_queue *queue, ty_access_mode mode) {
  dependency *added = &deferred->dependencies[deferred->dependency_count++];
  *added = (dependency){.request = {.queue = queue, .mode = mode}, .owner = deferred};
  return added;
}

/* Merges accesses to the same root into one request, since a second request could wait for the first. */
static void add_memory_dependency(deferred_command *deferred, const ty_memory_access *access) {
  ty_memory *root = access->memory->root;
  for (size_t i = 0; i < deferred->dependency_count; i++) {
    if (deferred->dependencies[i].root != root) continue;
    if (access->range.is_write) deferred->dependencies[i].request.mode = TY_ACCESS_EXCLUSIVE;
    return;
  }
  add_dependency(deferred, &ty_get_root_state(root)->deferred, get_memory_mode(access))->root = ty_ref(root);
  root->pin_count++;
}

static void add_event_dependency(deferred_command *deferred, ty_event *event) {
  if (!event->dependents.next) ty_list_init(&event->dependents);
  ty_list_append(&event->dependents, &add_dependency(deferred, nullptr, TY_ACCESS_SHARED)->request.link);
  deferred->pending_dependency_count++;
}

static bool defer_command(const ty_command *command, const ty_memory_accesses *accesses, ty_event *event) {
  ty_context *context = command->queue->object.context;
  size_t max_dependencies = 1 + accesses->count + command->after_count;
  deferred_command *deferred =
      ty_allocate(context->object.runtime, 1, sizeof *deferred + max_dependencies * sizeof(dependency));
  if (deferred) deferred->command = ty_command_clone(command);
  if (!deferred || !deferred->command) {
    free(deferred);
    return false;
  }
  deferred->event = ty_ref(event);
  deferred->scope = ty_ref(context->object.runtime->scope);
  add_dependency(deferred, &command->queue->deferred, get_queue_mode(command));
  for (size_t i = 0; i < accesses->count; i++) add_memory_dependency(deferred, &accesses->items[i]);
  for (size_t i = 0; i < deferred->dependency_count; i++) {
    ty_access_enqueue(&deferred->dependencies[i].request);
    deferred->pending_dependency_count += !deferred->dependencies[i].request.is_granted;
  }
  for (size_t i = 0; i < command->after_count; i++) {
    ty_event *latest_run = deferred->command->after[i] = ty_ref(ty_event_get_latest_run(command->after[i]));
    ty_unref(command->after[i]);
    if (latest_run->state == TY_PENDING) add_event_dependency(deferred, latest_run);
  }
  TY_ASSERT(deferred->pending_dependency_count > 0 && deferred->dependency_count <= max_dependencies);
  ty_list_append(&ty_get_command_state(context)->deferred_commands, &deferred->link);
  return true;
}

static void resolve_dependency(ty_access_request *request, void *ready_list) {
  deferred_command *deferred = TY_CONTAINER_OF(request, dependency, request)->owner;
  TY_ASSERT(deferred->pending_dependency_count > 0);
  if (--deferred->pending_dependency_count > 0) return;
  ty_list_remove(&deferred->link);
  ty_list_append(ready_list, &deferred->link);
}

static void notify_dependents(ty_event *event, ty_link *ready_list) {
  if (!event || !event->dependents.next) return;
  TY_LIST_FOR_EACH(link, &event->dependents) {
    ty_list_remove(link);
    resolve_dependency(TY_CONTAINER_OF(link, ty_access_request, link), ready_list);
  }
}

/* Frees a command whose requests are all granted, and appends those that it unblocks to `ready_list`. */
static void retire_command(deferred_command *deferred, ty_link *ready_list) {
  ty_list_remove(&deferred->link);
  for (size_t i = 0; i < deferred->dependency_count; i++) {
    dependency *granted = &deferred->dependencies[i];
    if (granted->request.queue)
      ty_access_dequeue(&granted->request, resolve_dependency, ready_list);
    else
      ty_list_remove(&granted->request.link);
    if (granted->root) ty_memory_unpin(granted->root);
    ty_unref(granted->root);
  }
  notify_dependents(deferred->event, ready_list);
  ty_command_free(deferred->command);
  ty_unref(deferred->event);
  ty_unref(deferred->scope);
  free(deferred);
}

/* Returns the failure ID of a failed `event`. The event has one cause, however many commands depend on it. */
static uint64_t get_event_failure_id(ty_context *context, ty_event *event) {
  ty_event_report_failure(event);
  if (!ty_failure_report(&context->failures, context->object.runtime, event->failure_id))
    event->failure_id = ty_failure_add(&context->failures, context->object.runtime);
  return event->failure_id;
}

static uint64_t filter_unreported(ty_context *context, uint64_t failure_id) {
  return ty_failure_report(&context->failures, context->object.runtime, failure_id) ? failure_id : 0;
}

/* Returns the failure ID that prevents `command` from running, and sets the runtime's error to its cause.
 * Returns 0 if the command can run. */
static uint64_t find_failed_dependency(const ty_command *command, const ty_memory_accesses *accesses) {
  ty_context *context = command->queue->object.context;
  /* An unmap or a reallocation must run even if the contents are marked as failed. */
  if (command->kind == TY_UNMAP || command->kind == TY_REALLOCATE) return 0;
  for (size_t i = 0; i < command->after_count; i++) {
    ty_event *event = ty_event_get_latest_run(command->after[i]);
    if (ty_event_poll(event) == TY_FAILED) return get_event_failure_id(context, event);
  }
  uint64_t failure_id = command->kind == TY_MARKER ? command->queue->failure_id : 0;
  failure_id = filter_unreported(
      context, ty_failure_filter_by_scope(&context->failures, context->object.runtime, failure_id));
  bool ignores_old_contents = command->kind == TY_COPY || command->kind == TY_FILL;
  for (size_t i = 0; !failure_id && i < accesses->count; i++)
    if (!(ignores_old_contents && accesses->items[i].range.is_write))
      failure_id = filter_unreported(context, ty_get_root_state(accesses->items[i].memory->root)->failure_id);
  return failure_id;
}

static void skip_command(const ty_command *command, const ty_memory_accesses *accesses, ty_event *event,
                         uint64_t failure_id) {
  ty_context *context = command->queue->object.context;
  ty_failure_add_skipped_command(&context->failures, context->object.runtime, failure_id);
  command->queue->failure_id = failure_id;
  for (size_t i = 0; i < accesses->count; i++)
    if (accesses->items[i].range.is_write)
      ty_get_root_state(accesses->items[i].memory->root)->failure_id = failure_id;
  if (command->kind == TY_REALLOCATE) ty_swap_blocks(command);
  if (!event) return;
  ty_event_set_failed(event, &event->object.runtime->error);
  event->failure_id = failure_id;
}

static bool skip_or_issue(const ty_command *command, ty_memory_accesses *accesses, ty_event *event,
                          bool may_block) {
  uint64_t failure_id = find_failed_dependency(command, accesses);
  if (failure_id) {
    skip_command(command, accesses, event, failure_id);
    return true;
  }
  if (!ty_issue_command(command, accesses, event, may_block)) return false;
  for (size_t i = 0; i < accesses->count; i++)
    if (accesses->items[i].is_full_overwrite)
      ty_get_root_state(accesses->items[i].memory->root)->failure_id = 0;
  return true;
}

bool ty_dispatch_command(const ty_command *command, ty_memory_accesses *accesses, ty_event *event) {
  ty_context *context = command->queue->object.context;
  if ((!command->after_count && !ty_has_deferred_commands(context) && !context->failures.unreported_count) ||
      ty_get_command_state(context)->bypass_deferral)
    return ty_issue_command(command, accesses, event, true);
  for (size_t i = 0; i < command->after_count; i++)
    if (ty_event_get_latest_run(command->after[i])->is_recorded)
      return ty_fail(context->object.runtime, CL_INVALID_EVENT_WAIT_LIST,
                     "an event in 'after' is of a recorded command that has not run");
  if (!must_defer(command, accesses)) return skip_or_issue(command, accesses, event, true);
  if (command->is_blocking) return ty_fail_deadlock(context->object.runtime);
  return defer_command(command, accesses, event);
}

static void resume_command(const ty_command *command, ty_event *event) {
  ty_context *context = command->queue->object.context;
  ty_runtime *runtime = context->object.runtime;
  ty_memory_accesses accesses;
  ty_list_accesses(command, &accesses);
  /* A root may have been resized while the command was deferred, so the command may no longer cover all of
   * it. */
  for (size_t i = 0; i < accesses.count; i++) accesses.items[i].is_full_overwrite = false;
  /* A shared kernel instance holds the plan of its latest launch, which may be another command. */
  bool is_planned = command->kind != TY_LAUNCH || ty_plan_launch(runtime, command->kernel->instance,
                                                                 command->queue->device, &command->range);
  if (!is_planned || !skip_or_issue(command, &accesses, event, false))
    skip_command(command, &accesses, event, ty_failure_add(&context->failures, runtime));
  ty_queue_flush(command->queue);
}

void ty_resume_dependents(ty_event *event) {
  TY_ASSERT(event->state != TY_PENDING);
  ty_link ready_list;
  ty_list_init(&ready_list);
  notify_dependents(event, &ready_list);
  while (!ty_list_is_empty(&ready_list)) {
    deferred_command *deferred = TY_CONTAINER_OF(ready_list.next, deferred_command, link);
    TY_ASSERT(deferred->pending_dependency_count == 0);
    ty_scope *previous_scope = ty_enter_scope(event->object.runtime, deferred->scope);
    resume_command(deferred->command, deferred->event);
    ty_leave_scope(event->object.runtime, previous_scope);
    retire_command(deferred, &ready_list);
  }
}

void ty_cancel_deferred_commands(ty_context *context) {
  static const ty_error release_error = {CL_INVALID_CONTEXT,
                                         "the context was released before the command could run"};
  ty_link ready_list;
  ty_list_init(&ready_list);
  /* When no command is ready, the oldest deferred command waits only for user events, so all its access
   * requests are granted and it can be retired. */
  while (!ty_list_is_empty(&ready_list) || ty_has_deferred_commands(context)) {
    ty_link *next = ty_list_is_empty(&ready_list) ? ty_get_command_state(context)->deferred_commands.next
                                                  : ready_list.next;
    deferred_command *deferred = TY_CONTAINER_OF(next, deferred_command, link);
    /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): retire_command unlinks a command before it frees it. */
    if (deferred->event) ty_event_set_failed(deferred->event, &release_error);
    retire_command(deferred, &ready_list);
  }
}
