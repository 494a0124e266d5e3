#include "command/pending_update.h"

#include "command/execute.h"
#include "memory/buffer.h"

static bool run_update(const ty_command *command) {
  ty_memory_accesses accesses;
  ty_list_accesses(command, &accesses);
  return ty_execute_command(command, &accesses, nullptr);
}

static bool run_full_copy(ty_memory *from, ty_memory *to, size_t to_offset, ty_queue *queue) {
  ty_command copy = {
      .kind = TY_COPY, .queue = queue, .from = {from}, .to = {to, to_offset}, .is_internal = true};
  ty_command_set_bytes(&copy, ty_memory_get_bytes(from));
  return run_update(&copy);
}

ty_command ty_make_zero_fill(ty_memory *root, ty_queue *queue) {
  ty_command fill = {.kind = TY_FILL, .queue = queue, .to = {root}};
  ty_command_set_bytes(&fill, ty_memory_get_bytes(root));
  fill.pattern_size = fill.region[0] % 4 ? 1 : 4;
  if (ty_is_image(root))
    for (size_t d = 0; d < 3; d++) fill.region[d] = ((ty_image *)root)->extent[d];
  return fill;
}

static bool run_zero_fill(ty_memory *root, ty_queue *queue) {
  ty_command fill = ty_make_zero_fill(root, queue);
  fill.is_internal = true;
  return run_update(&fill);
}

bool ty_flush_pending_updates(ty_memory *root, ty_queue *queue, bool is_full_overwrite) {
  if (root->needs_zero_fill && !is_full_overwrite) {
    if (!run_zero_fill(root, queue)) return false;
    root->needs_zero_fill = false;
  }
  if (root->appended_elements) {
    if (!run_full_copy(root->appended_elements, root,
                       ty_memory_get_bytes(root) - ty_memory_get_bytes(root->appended_elements), queue))
      return false;
    ty_unref(root->appended_elements);
    root->appended_elements = nullptr;
  }
  if (!root->shared_peer || ty_is_host_array(root) || ty_has_zero_copy_sharing(root->object.context))
    return true;
  ty_host_array *host = (ty_host_array *)root->shared_peer;
  if (host->is_dirty && !run_full_copy(&host->memory, root, 0, queue)) return false;
  host->is_dirty = host->memory.is_volatile;
  return true;
}

bool ty_update_shared_peer(ty_memory *root, ty_queue *queue) {
  if (ty_has_zero_copy_sharing(root->object.context)) return true;
  if (!ty_is_host_array(root)) return run_full_copy(root, root->shared_peer, 0, queue);
  ((ty_host_array *)root)->is_dirty = true;
  return true;
}
