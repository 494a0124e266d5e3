/* Snapshots keep expressions from seeing later writes. Each root buffer indexes its loads by byte range.
 * Before a range changes, its live loads move to a copy, and its other loads are marked as overwritten, so
 * that using them is an error. */
#ifndef TY_ARRAY_SNAPSHOT_H
#define TY_ARRAY_SNAPSHOT_H

#include "array/expression.h"
#include "command/recording.h"

/* Adds `load` to the readers of its root. Takes a reference to the root, even on failure. */
[[nodiscard]] bool ty_input_attach(ty_expression *load);
void ty_input_detach(ty_input *input);
/* Fails if the input of `load` is lost, or if the current recording, or its absence, differs
 * from when `load` was created. */
[[nodiscard]] bool ty_check_input(const ty_expression *load);

/* Whether an expression that was created outside recordings reads `root`. */
bool ty_has_readers(const ty_memory *root);
/* Returns the size of the largest load of `root` that was created since the last call. */
size_t ty_take_new_reader_bytes(ty_memory *root);

/* A command that overwrites all of a root can write to a new allocation, and leave the old one to the
 * readers. Returns a buffer for `command` to write instead of `output`, or null if that is needless or
 * impossible. */
[[nodiscard]] ty_memory *ty_new_replacement(const ty_view *output, const ty_command *command);
/* Exchanges the allocations of `root` and `replacement`, and moves the readers of `root` to `replacement`. */
void ty_swap_with_replacement(ty_memory *root, ty_memory *replacement);

/* Removes the commands that take snapshots which no expression has read from `recording`, which has ended. */
void ty_drop_unread_snapshots(ty_recording *recording);

#endif
