#include "command/hazard.h"

static constexpr size_t MAX_BLOCK_USES = 64;

static const ty_byte_range WHOLE_BLOCK_WRITE = {0, SIZE_MAX, true};

static bool ranges_conflict(ty_byte_range a, ty_byte_range b) {
  return (a.is_write || b.is_write) && ty_byte_ranges_overlap(a, b);
}

static bool is_ordered_by_queue(const ty_event *event, const ty_queue *queue) {
  return event->queue == queue && !queue->is_out_of_order;
}

/* Reserves `extra_count` uses. If the block has too many unfinished uses, widens `range` to a write of the
 * whole block, which supersedes them all. */
static bool reserve_uses(ty_runtime *runtime, ty_block_usage *usage, ty_byte_range *range,
                         size_t extra_count) {
  if (usage->count >= MAX_BLOCK_USES && !ty_usage_is_idle(usage, true) &&
      usage->count > MAX_BLOCK_USES * 3 / 4)
    *range = WHOLE_BLOCK_WRITE;
  return ty_reserve_capacity(runtime, &usage->uses, &usage->capacity, usage->count + extra_count,
                             sizeof(ty_block_use));
}

static size_t append_if_unordered(ty_event *event, const ty_queue *queue, cl_event *wait_list) {
  if (is_ordered_by_queue(event, queue) || ty_event_is_done(event)) return 0;
  *wait_list = event->handle;
  return 1;
}

static size_t append_conflicting_uses(ty_block_usage *usage, ty_byte_range range, const ty_queue *queue,
                                      cl_event *wait_list) {
  const ty_context *context = queue->object.context;
  TY_ASSERT(context->epoch.marker && usage->epoch <= context->epoch.number);
  size_t count = usage->epoch == context->epoch.number
                     ? append_if_unordered(context->epoch.marker, queue, wait_list)
                     : 0;
  for (size_t i = 0; i < usage->count; i++)
    if (ranges_conflict(usage->uses[i].range, range))
      count += append_if_unordered(usage->uses[i].event, queue, wait_list + count);
  return count;
}

/* Returns whether every access that conflicts with `old_use` also conflicts with the new use, which finishes
 * later. */
static bool supersedes(ty_byte_range range, const ty_event *event, const ty_block_use *old_use) {
  if (old_use->range.begin < range.begin || old_use->range.end > range.end) return false;
  return range.is_write || (!old_use->range.is_write && is_ordered_by_queue(old_use->event, event->queue));
}

static void add_use(ty_block_usage *usage, ty_byte_range range, ty_event *event) {
  for (size_t i = usage->count; i-- > 0;)
    if (usage->uses[i].event->state >= TY_COMPLETE || supersedes(range, event, &usage->uses[i]))
      ty_usage_remove(usage, i);
  TY_ASSERT(event && usage->count < usage->capacity);
  usage->uses[usage->count++] = (ty_block_use){range, ty_ref(event)};
}

/* Reserves a use for each access, and adds the maximum length of their event wait list to
 * `*max_event_count`. With several devices each access covers its whole block, since drivers migrate whole
 * memory objects. */
static bool reserve_all_uses(ty_context *context, ty_memory_accesses *accesses, size_t *max_event_count) {
  for (size_t i = 0; i < accesses->count; i++) {
    ty_memory_access *access = &accesses->items[i];
    ty_block *block = access->memory->root->block;
    if (!block) continue;
    if (context->device_count > 1) access->range = (ty_byte_range){0, SIZE_MAX, access->range.is_write};
    if (!reserve_uses(context->object.runtime, &block->usage, &access->range, accesses->count)) return false;
    *max_event_count += block->usage.count + 1;
  }
  return true;
}
bool ty_list_dependencies(const ty_command *command, ty_memory_accesses *accesses, bool is_tracked,
                          size_t *count) {
  ty_context *context = command->queue->object.context;
  ty_command_state *state = ty_get_command_state(context);
  TY_ASSERT(*count == 0 && (is_tracked || !context->epoch.marker));
  size_t max_event_count = command->after_count + 1;
  if (is_tracked && !reserve_all_uses(context, accesses, &max_event_count)) return false;
  if (!ty_reserve_capacity(context->object.runtime, &state->wait_list, &state->wait_list_capacity,
                           max_event_count, sizeof(cl_event)))
    return false;
  for (size_t i = 0; i < command->after_count; i++) {
    ty_event *event = ty_event_get_latest_run(command->after[i]);
    if (ty_event_poll(event) == TY_ISSUED) state->wait_list[(*count)++] = event->handle;
  }
  for (size_t i = 0; context->epoch.marker && i < accesses->count; i++) {
    const ty_memory_access *access = &accesses->items[i];
    ty_block *block = access->memory->root->block;
    if (block)
      *count +=
          append_conflicting_uses(&block->usage, access->range, command->queue, state->wait_list + *count);
  }
  TY_ASSERT(*count < state->wait_list_capacity);
  return true;
}

void ty_record_accesses(const ty_context *context, const ty_memory_accesses *accesses, ty_event *event) {
  for (size_t i = 0; i < accesses->count; i++) {
    ty_block *block = accesses->items[i].memory->root->block;
    if (block && (context->epoch.marker || block->is_on_host))
      add_use(&block->usage, accesses->items[i].range, event);
    else if (block)
      block->usage.epoch = context->epoch.number;
  }
}
