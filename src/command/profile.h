#ifndef TY_COMMAND_PROFILE_H
#define TY_COMMAND_PROFILE_H

#include "command/command.h"

typedef struct {
  ty_event *event; /* referenced until the times have been read, then null */
  char name[80];
  bool is_kernel, has_times;
  size_t bytes;
  uint64_t variant_hash; /* equal for launches that run the same machine code; 0 if a launch never compiles */
  uint64_t queue_serial;
  cl_device_id device; /* the device whose clock `times` are from */
  double issue_time;   /* on the host's clock */
  cl_ulong times[4];   /* in the order of ty_event_get_times */
} ty_sample;

typedef struct {
  ty_sample *samples;
  size_t count, capacity, collected_count;
  bool is_incomplete; /* some samples were dropped for lack of host memory */
} ty_profile;

/* Returns null unless the runtime is being profiled. */
static inline ty_profile *ty_get_profile(const ty_runtime *runtime) {
  return runtime->subsystem_states[TY_COMMAND_SUBSYSTEM];
}

/* Starting and stopping drain every queue, to turn its profiling on or off. Stopping discards the samples. */
[[nodiscard]] bool ty_profile_start(ty_runtime *runtime);
[[nodiscard]] bool ty_profile_stop(ty_runtime *runtime);
/* Waits until every sample so far has its times. */
void ty_profile_drain(ty_runtime *runtime);
void ty_profile_discard(ty_runtime *runtime);

void ty_profile_add(ty_profile *profile, const ty_command *command, ty_event *event);
/* Reads the times of the finished commands, and unreferences their events. */
void ty_profile_collect(ty_runtime *runtime);

#endif
