#include "array/snapshot.h"

#include "array/state.h"
#include "command/pending_update.h"
#include "command/recording.h"
#include "command/run.h"
#include "command/submit.h"
#include "memory/allocator.h"

#define READER(link_node) TY_CONTAINER_OF(link_node, ty_expression, input.interval.link)

static ty_root_array_state *get_root_state(const ty_memory *root) {
  return root->subsystem_states[TY_ARRAY_SUBSYSTEM];
}

/* Copies `range` of `root` to a new buffer. The start of `range` is rounded down to a multiple of the widest
 * vector, so that loads from the copy keep their alignment. */
static ty_memory *copy_range(ty_memory *root, ty_byte_range *range, ty_queue *queue, bool is_recorded) {
  range->begin -= range->begin % TY_MAX_PATTERN_BYTES;
  size_t bytes = range->end - range->begin;
  ty_buffer *copy = ty_buffer_new(root->object.context, ty_get_builtin_type(TY_UCHAR, 1),
                                  is_recorded ? 0 : bytes, TY_READ_WRITE, false);
  if (!copy) return nullptr;
  copy->capacity = copy->memory.count = bytes;
  get_root_state(&copy->memory)->is_unallocated = is_recorded;
  /* The command is internal, which skips validation, because `root` may already be partly released. */
  ty_command command = {.kind = TY_COPY,
                        .queue = queue,
                        .from = {root, range->begin},
                        .to = {&copy->memory},
                        .is_internal = !is_recorded};
  ty_command_set_bytes(&command, bytes);
  bool is_copied = is_recorded
                       ? ty_submit_command(&command, nullptr)
                       : ty_flush_pending_updates(root, queue, false) && ty_run_command(&command, nullptr);
  return ty_unref_on_failure(is_copied, copy);
}

static void redirect_input(ty_input *input, ty_memory *copy, size_t begin) {
  ty_input_detach(input);
  input->view.root = ty_ref(copy);
  input->view.offset -= begin;
  input->state = copy ? TY_SNAPSHOT : TY_LOST;
}

static uint64_t get_recording_serial(const ty_recording *recording) {
  return recording ? recording->serial : 0;
}

static ty_interval_set *get_readers(const ty_memory *root, bool recording) {
  return recording ? &get_root_state(root)->recorded_readers : &get_root_state(root)->readers;
}

bool ty_has_readers(const ty_memory *root) {
  return root->observer && !ty_interval_set_is_empty(get_readers(root, false));
}

size_t ty_take_new_reader_bytes(ty_memory *root) {
  size_t bytes = get_root_state(root)->new_reader_bytes;
  get_root_state(root)->new_reader_bytes = 0;
  return bytes;
}

void ty_input_detach(ty_input *input) {
  if (!input->view.root) return;
  ty_interval_remove(&input->interval);
  ty_unref(input->view.root);
  input->view.root = nullptr;
}

static bool allocate_recorded_copy(ty_memory *copy) {
  copy->block =
      ty_block_allocate_device(copy->object.context, copy->count, ty_get_access_flags(copy->access));
  get_root_state(copy)->is_unallocated = !copy->block;
  return copy->block;
}

void ty_drop_unread_snapshots(ty_recording *recording) {
  size_t kept_count = 0;
  for (size_t i = 0; i < recording->count; i++) {
    ty_command *command = recording->commands[i].command;
    if (command->kind == TY_COPY && get_root_state(command->to.memory->root)->is_unallocated)
      ty_command_free(command);
    else
      recording->commands[kept_count++] = recording->commands[i];
  }
  recording->count = kept_count;
}

bool ty_check_input(const ty_expression *load) {
  const ty_input *input = &load->input;
  ty_runtime *runtime = load->object.runtime;
  if (input->recording_serial != get_recording_serial(ty_get_recording(load->object.context)))
    return ty_fail(runtime, CL_INVALID_OPERATION, "%s",
                   input->recording_serial
                       ? "the expression was made in a recording, and has values only there"
                       : "the expression was made before the recording; make it inside the function "
                         "to read its buffers at each run, or call eval() first to keep its values");
  if (input->state == TY_LOST)
    return ty_fail(runtime, CL_INVALID_OPERATION, "an input of the expression %s; call eval() before that",
                   input->recording_serial ? "was released or changed on the host during the recording"
                                           : "was released when there was no memory for a copy");
  ty_memory *root = input->view.root;
  return !input->recording_serial || !get_root_state(root)->is_unallocated || allocate_recorded_copy(root);
}

static bool needs_snapshot(const ty_expression *load, uint64_t recording) {
  return load->input.recording_serial == recording;
}

/* Moves the loads that overlap `change` to a snapshot. A recorded write affects only the loads of recordings,
 * and a direct write only the loads created outside recordings. */
static bool snapshot_readers(ty_memory *root, ty_byte_range change, ty_queue *queue, uint64_t recording) {
  ty_interval_set *readers = get_readers(root, recording);
  ty_link affected;
  ty_list_init(&affected);
  ty_interval_set_extract(readers, change.begin, change.end, &affected);
  ty_byte_range snapshot_range = {SIZE_MAX, 0, false};
  TY_LIST_FOR_EACH(link_node, &affected) {
    if (!needs_snapshot(READER(link_node), recording)) continue;
    const ty_interval *extent = &READER(link_node)->input.interval;
    snapshot_range = (ty_byte_range){ty_min(snapshot_range.begin, extent->begin),
                                     ty_max(snapshot_range.end, extent->end), false};
  }
  ty_memory *copy = snapshot_range.end ? copy_range(root, &snapshot_range, queue, recording) : nullptr;
  bool ok = copy || !snapshot_range.end;
  ty_ref(root);
  TY_LIST_FOR_EACH(link_node, &affected) {
    ty_expression *load = READER(link_node);
    ty_list_remove(link_node);
    if (ok)
      redirect_input(&load->input, needs_snapshot(load, recording) ? copy : nullptr, snapshot_range.begin);
    else
      ty_interval_set_add(readers, &load->input.interval);
  }
  ty_unref(root);
  ty_unref(copy);
  return ok;
}

static void redirect_readers(ty_interval_set *readers, size_t begin, size_t end, ty_memory *copy) {
  ty_link affected;
  ty_list_init(&affected);
  ty_interval_set_extract(readers, begin, end, &affected);
  TY_LIST_FOR_EACH(link_node, &affected) redirect_input(&READER(link_node)->input, copy, 0);
}

static bool preserve_before_write(ty_memory *root, size_t begin, size_t end) {
  ty_context *context = root->object.context;
  if (context->is_closing) return true;
  ty_ref(root);
  /* A replay would not repeat this change, so no copy could give a recorded load the right values. */
  if (ty_get_recording(context)) redirect_readers(get_readers(root, true), begin, end, nullptr);
  bool ok = ty_interval_set_is_empty(get_readers(root, false)) ||
            snapshot_readers(root, (ty_byte_range){begin, end, true}, context->queue, 0);
  ty_unref(root);
  return ok;
}

/* Whether the readers of `root` can take its allocation: nothing else knows that allocation, it holds the
 * current values, and the next command will not be deferred, skipped or dropped. */
static bool can_hand_over(const ty_memory *root) {
  const ty_context *context = root->object.context;
  return ty_has_readers(root) && !ty_get_root_state(root)->is_exported && !root->block->is_borrowed &&
         !root->mapping_count && !ty_has_pending_updates(root) && !ty_get_recording(context) &&
         !ty_has_deferred_commands(context) && !context->failures.unreported_count &&
         !context->object.runtime->is_precompiling;
}

ty_memory *ty_new_replacement(const ty_view *output, const ty_command *command) {
  ty_memory *root = output->root;
  /* The new allocation counts against the quota of the current scope. */
  if (!can_hand_over(root) || command->after_count || root->block->scope != root->object.runtime->scope ||
      ty_shape_get_count(&output->shape) * output->type->size != ty_memory_get_bytes(root))
    return nullptr;
  return (ty_memory *)ty_buffer_new(root->object.context, root->type, ((ty_buffer *)root)->capacity,
                                    root->access, false);
}

void ty_swap_with_replacement(ty_memory *root, ty_memory *replacement) {
  ty_block *old_block = root->block;
  root->block = replacement->block;
  replacement->block = old_block;
  redirect_readers(get_readers(root, false), 0, SIZE_MAX, replacement);
}

/* Gives the allocation of `root`, which is being released, to its readers. */
static bool hand_over(ty_memory *root) {
  if (root->object.context->is_closing || root->pin_count || !can_hand_over(root)) return false;
  ty_buffer *successor =
      ty_buffer_new(root->object.context, ty_get_builtin_type(TY_UCHAR, 1), 0, root->access, false);
  if (!successor) return false;
  successor->capacity = successor->memory.count = ty_memory_get_bytes(root);
  ty_swap_with_replacement(root, &successor->memory);
  ty_unref(successor);
  return true;
}

static void preserve_before_release(ty_memory *root) {
  if (!hand_over(root) && !preserve_before_write(root, 0, SIZE_MAX))
    redirect_readers(get_readers(root, false), 0, SIZE_MAX, nullptr);
}

static bool preserve_before_command(ty_memory *root, ty_byte_range range, ty_queue *queue, bool is_recorded) {
  return ty_interval_set_is_empty(get_readers(root, is_recorded)) ||
         snapshot_readers(root, range, queue,
                          is_recorded ? get_recording_serial(ty_get_recording(root->object.context)) : 0);
}

static void observe_writes(ty_memory *root) {
  static const ty_write_observer observer = {preserve_before_command, preserve_before_write,
                                             preserve_before_release};
  if (root->observer) return;
  root->observer = &observer;
  ty_interval_set_init(get_readers(root, false));
  ty_interval_set_init(get_readers(root, true));
}

bool ty_input_attach(ty_expression *load) {
  ty_input *input = &load->input;
  ty_memory *root = ty_ref(input->view.root);
  ty_context *context = root->object.context;
  input->recording_serial = get_recording_serial(ty_get_recording(context));
  if (input->state != TY_CURRENT || load->count == 0) return true;
  if (root->is_mapped_for_writing)
    return ty_fail(root->object.runtime, CL_INVALID_OPERATION,
                   "the buffer is mapped; release the mapping first");
  if (root->shared_peer)
    ((ty_host_array *)root->shared_peer)->granted_access &=
        TY_READ; /* Revoking write access makes the host's next write notify the write observer. */
  ty_byte_range range = ty_view_get_byte_range(&input->view);
  if (root->access & TY_READ) {
    input->interval.begin = range.begin;
    input->interval.end = range.end;
    observe_writes(root);
    ty_interval_set_add(get_readers(root, input->recording_serial), &input->interval);
    size_t *root_bytes = &get_root_state(root)->new_reader_bytes,
           *context_bytes = &ty_get_array_state(context)->new_reader_bytes;
    *root_bytes = ty_max(*root_bytes, range.end - range.begin);
    *context_bytes = ty_max(*context_bytes, *root_bytes);
    return true;
  }
  /* Kernels may not read this buffer, so the load reads a copy. */
  ty_memory *copy = copy_range(root, &range, context->queue, ty_get_recording(context));
  if (copy) redirect_input(input, copy, range.begin);
  input->state = TY_CURRENT;
  ty_unref(copy);
  return copy;
}
