#ifndef TY_COMMAND_RECORDING_H
#define TY_COMMAND_RECORDING_H

#include "command/command.h"
#include "command/replay_state.h"
#include "memory/host_array.h"

typedef struct {
  ty_command *command;
  ty_event *event; /* the placeholder event that the script received, or null */
} ty_recorded_command;

struct ty_recording {
  ty_object object;
  uint64_t serial;
  ty_recorded_command *commands;
  size_t count, capacity;
  ty_length_guards length_guards;
  bool has_explicit_queues;
};

extern const ty_class ty_recording_class;

/* Returns a new recording, which captures the commands submitted to `context` until ty_recording_end. */
ty_recording *ty_recording_begin(ty_context *context);
void ty_recording_end(ty_recording *recording);
[[nodiscard]] bool ty_recording_add(ty_recording *recording, const ty_command *command, ty_event **event);

/* Must be called by code that depends on the length of `memory`. If the context is recording and `memory` is
 * a root, replays will fail once that length has changed. */
[[nodiscard]] static inline bool ty_guard_length(const ty_memory *memory) {
  ty_recording *recording = ty_get_recording(memory->object.context);
  return !recording || memory->root != memory ||
         ty_length_guards_add(&recording->length_guards, memory->root, false);
}

/* If the context is recording, makes each replay restore the contents that `root` has at its first recorded
 * use. */
static inline void ty_mark_new_in_recording(ty_memory *root) {
  const ty_recording *recording = ty_get_recording(root->object.context);
  if (recording) ty_get_root_state(root)->created_in = recording->serial;
}

/* Whether `root` was created by the function being recorded, which has recorded no command on it yet. */
static inline bool ty_is_new_in_recording(const ty_memory *root) {
  const ty_recording *recording = ty_get_recording(root->object.context);
  return recording && ty_get_root_state(root)->created_in == recording->serial;
}

/* Gives the recorded read whose placeholder is `event` a new host array to fill. Returns that array, which
 * the recording owns. */
ty_host_array *ty_recording_replace_read_target(ty_recording *recording, const ty_event *event);

/* Runs the recorded commands `repeat_count` times. Commands with no explicit queue run on `queue`. */
[[nodiscard]] bool ty_recording_replay(ty_recording *recording, ty_queue *queue, size_t repeat_count);

#endif
