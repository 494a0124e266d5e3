/* Updates of a root's contents that are postponed until a command needs them: the zero-fill, the upload of
 * appended elements, and the copy from a host array to its shared buffer. */
#ifndef TY_COMMAND_PENDING_UPDATE_H
#define TY_COMMAND_PENDING_UPDATE_H

#include "command/command.h"

static inline bool ty_has_pending_updates(const ty_memory *root) {
  return root->needs_zero_fill || root->appended_elements || root->shared_peer;
}

/* Returns the command that fills all of `root` with zeros. */
ty_command ty_make_zero_fill(ty_memory *root, ty_queue *queue);
/* Runs the pending updates of `root` on `queue`. With `is_full_overwrite`, the next command replaces the
 * contents, so the zero-fill is omitted. */
[[nodiscard]] bool ty_flush_pending_updates(ty_memory *root, ty_queue *queue, bool is_full_overwrite);
/* Propagates a command's write to `root` to its shared peer, unless both use the same memory. */
[[nodiscard]] bool ty_update_shared_peer(ty_memory *root, ty_queue *queue);

#endif
