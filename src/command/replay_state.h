/* What a replay needs beyond the recorded commands to equal a call of the recorded function: the lengths that
 * the function read, and the initial contents of the memory that it created. */
#ifndef TY_COMMAND_REPLAY_STATE_H
#define TY_COMMAND_REPLAY_STATE_H

#include "command/access.h"

typedef struct {
  ty_memory *root; /* holds a reference */
  size_t count;    /* the root's length when it was recorded */
  bool may_grow;
} ty_length_guard;

/* A zeroed ty_length_guards is empty. */
typedef struct {
  ty_length_guard *items;
  size_t count, capacity;
} ty_length_guards;

[[nodiscard]] bool ty_length_guards_add(ty_length_guards *guards, ty_memory *root, bool may_grow);
/* Adds length guards for the buffer arguments of an array operation, because the recorded launch has their
 * lengths as fixed numbers. */
[[nodiscard]] bool ty_length_guards_add_launch(ty_length_guards *guards, const ty_command *launch,
                                               const ty_memory_accesses *accesses);
/* Fails if a guarded root has shrunk, or has grown without `may_grow`. */
[[nodiscard]] bool ty_length_guards_check(const ty_length_guards *guards);
void ty_length_guards_free(ty_length_guards *guards);

/* Returns a new command that restores the current contents of `root`, or null on failure. `root` must not be
 * empty. */
ty_command *ty_make_restore_command(ty_memory *root);

#endif
