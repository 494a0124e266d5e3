/* The command subsystem's state in a context and in a root memory object. */
#ifndef TY_COMMAND_STATE_H
#define TY_COMMAND_STATE_H

#include "base/access_queue.h"
#include "memory/memory.h"

typedef struct ty_recording ty_recording;

typedef struct {
  ty_link deferred_commands; /* the commands that wait for pending user events, oldest first */
  /* Set while the library submits its own commands, on memory that no other command uses. */
  bool bypass_deferral;
  ty_recording *recording; /* null unless commands are being recorded */
  cl_event *wait_list;     /* reused for each command */
  size_t wait_list_capacity;
} ty_command_state;

typedef struct {
  ty_access_queue deferred; /* the deferred commands that read the root (shared) or write it (exclusive) */
  uint64_t failure_id;      /* the ID of the failure that skipped a write to the root, or 0 */
  bool is_exported;         /* the embedder has received the handle of the root's block */

  /* Serial numbers of recordings, or 0. */
  uint64_t created_in;       /* the recording that created the root, until it records a command on the root */
  uint64_t written_in;       /* the latest recording that has a write to the root */
  size_t length_guard_index; /* a hint: the root's index in the current recording's length guards */
} ty_root_command_state;

static inline ty_command_state *ty_get_command_state(const ty_context *context) {
  return context->subsystem_states[TY_COMMAND_SUBSYSTEM];
}

static inline ty_root_command_state *ty_get_root_state(const ty_memory *root) {
  TY_ASSERT(root->root == root);
  return root->subsystem_states[TY_COMMAND_SUBSYSTEM];
}

/* Returns null unless `context` is recording. */
static inline ty_recording *ty_get_recording(const ty_context *context) {
  return ty_get_command_state(context)->recording;
}

static inline bool ty_has_deferred_commands(const ty_context *context) {
  return !ty_list_is_empty(&ty_get_command_state(context)->deferred_commands);
}

#endif
