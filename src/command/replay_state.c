#include "command/replay_state.h"

#include <stdlib.h>

#include "command/pending_update.h"
#include "command/run.h"
#include "memory/buffer.h"
#include "memory/image.h"

bool ty_length_guards_add(ty_length_guards *guards, ty_memory *root, bool may_grow) {
  size_t *index = &ty_get_root_state(root)->length_guard_index;
  if (*index < guards->count && guards->items[*index].root == root) {
    guards->items[*index].may_grow &= may_grow;
    return true;
  }
  if (!ty_reserve_capacity(root->object.runtime, &guards->items, &guards->capacity, guards->count + 1,
                           sizeof *guards->items))
    return false;
  *index = guards->count;
  guards->items[guards->count++] = (ty_length_guard){ty_ref(root), root->count, may_grow};
  return true;
}

bool ty_length_guards_add_launch(ty_length_guards *guards, const ty_command *launch,
                                 const ty_memory_accesses *accesses) {
  for (size_t i = 0; launch->kernel->instance->signature->takes_root_buffers && i < accesses->count; i++) {
    const ty_memory_access *access = &accesses->items[i];
    ty_memory *root = access->memory->root;
    /* An array kernel that reads a view receives its root, so the lengths of inputs are guarded by
     * ty_expression_new_load instead. */
    bool is_whole_output = access->range.is_write && access->memory == root;
    if (!access->is_shared_peer && !ty_length_guards_add(guards, root, !is_whole_output)) return false;
  }
  return true;
}

bool ty_length_guards_check(const ty_length_guards *guards) {
  for (size_t i = 0; i < guards->count; i++) {
    const ty_length_guard *guard = &guards->items[i];
    size_t count = guard->root->count;
    if (count < guard->count || (count > guard->count && !guard->may_grow))
      return ty_fail(guard->root->object.runtime, CL_INVALID_VALUE,
                     "the recording depends on the length of a buffer of %s, which has %s from %zu to %zu "
                     "elements; record it again, or record a view",
                     guard->root->type->name, count < guard->count ? "shrunk" : "grown", guard->count, count);
  }
  return true;
}

void ty_length_guards_free(ty_length_guards *guards) {
  for (size_t i = 0; i < guards->count; i++) ty_unref(guards->items[i].root);
  free(guards->items);
}

/* Allocates memory that can hold a copy of `root`: an image for an image, and otherwise a buffer. */
static ty_memory *allocate_backup(const ty_memory *root) {
  ty_context *context = root->object.context;
  if (!ty_is_image(root))
    return (ty_memory *)ty_buffer_new(context, root->type, root->count, TY_READ_WRITE, false);
  const ty_image *image = (const ty_image *)root;
  return (ty_memory *)ty_image_new(context, image->kind, &image->format, image->extent, root->access,
                                   nullptr);
}

ty_command *ty_make_restore_command(ty_memory *root) {
  ty_command command = ty_make_zero_fill(root, root->object.context->queue);
  if (root->needs_zero_fill) return ty_command_clone(&command);
  ty_memory *backup = allocate_backup(root);
  if (!backup) return nullptr;
  command.kind = TY_COPY;
  command.from.memory = root;
  command.to.memory = backup;
  bool is_copied = ty_run_command(&command, nullptr);
  command.from.memory = backup;
  command.to.memory = root;
  ty_command *restore = is_copied ? ty_command_clone(&command) : nullptr;
  ty_unref(backup);
  return restore;
}
