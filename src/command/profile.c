#include "command/profile.h"

#include <stdio.h>
#include <stdlib.h>

#include "memory/host_array.h"
#include "os/clock.h"

enum { COLLECTION_INTERVAL = 1024 };

static bool set_queues_timed(ty_runtime *runtime, bool is_timed) {
  TY_LIST_FOR_EACH(context_link, &runtime->contexts) {
    TY_LIST_FOR_EACH(link, &TY_CONTAINER_OF(context_link, ty_context, link)->queues) {
      if (!ty_queue_set_timed(TY_CONTAINER_OF(link, ty_queue, link), is_timed)) return false;
    }
  }
  return true;
}

static void set_profile(ty_runtime *runtime, ty_profile *profile) {
  runtime->subsystem_states[TY_COMMAND_SUBSYSTEM] = profile;
  runtime->times_commands = profile;
}

bool ty_profile_start(ty_runtime *runtime) {
  if (set_queues_timed(runtime, true)) set_profile(runtime, ty_allocate(runtime, 1, sizeof(ty_profile)));
  return ty_get_profile(runtime);
}

bool ty_profile_stop(ty_runtime *runtime) {
  ty_profile_discard(runtime);
  return set_queues_timed(runtime, false);
}

void ty_profile_drain(ty_runtime *runtime) {
  TY_LIST_FOR_EACH(context_link, &runtime->contexts) {
    TY_LIST_FOR_EACH(link, &TY_CONTAINER_OF(context_link, ty_context, link)->queues) {
      ty_queue_drain(TY_CONTAINER_OF(link, ty_queue, link));
    }
  }
  ty_profile_collect(runtime);
}

void ty_profile_discard(ty_runtime *runtime) {
  ty_profile *profile = ty_get_profile(runtime);
  if (!profile) return;
  set_profile(runtime, nullptr);
  for (size_t i = profile->collected_count; i < profile->count; i++) ty_unref(profile->samples[i].event);
  free(profile->samples);
  free(profile);
}

static const char *get_sample_name(const ty_command *command) {
  switch (command->kind) {
  case TY_LAUNCH: return command->kernel->instance->signature->name;
  case TY_FILL: return "fill";
  case TY_MAP:
  case TY_UNMAP: return "map";
  case TY_COPY:
  case TY_REALLOCATE:
    if (ty_is_host_array(command->from.memory)) return "upload";
    return ty_is_host_array(command->to.memory) ? "download" : "copy";
  default: return nullptr;
  }
}

static uint64_t hash_variant(const ty_kernel_instance *instance) {
  enum { MULTIPLIER = 1000003 };
  uint64_t hash = (uintptr_t)instance->signature;
  for (size_t i = 0; i < instance->plan.part_count; i++) {
    const ty_sub_launch *part = &instance->plan.parts[i];
    /* pocl also specializes for a zero offset, and for sizes that fit in 16 bits. */
    for (size_t d = 0; d < 3; d++)
      hash =
          hash * MULTIPLIER + part->group[d] * 4 + (part->offset[d] ? 2 : 0) + (part->size[d] >= UINT16_MAX);
  }
  return hash;
}

void ty_profile_add(ty_profile *profile, const ty_command *command, ty_event *event) {
  ty_runtime *runtime = event->object.runtime;
  const char *name = get_sample_name(command);
  if (!name) return;
  if (!ty_reserve_capacity(runtime, &profile->samples, &profile->capacity, profile->count + 1,
                           sizeof(ty_sample))) {
    profile->is_incomplete = true;
    return;
  }
  ty_sample *sample = &profile->samples[profile->count++];
  *sample = (ty_sample){
      .event = ty_ref(event), .is_kernel = command->kind == TY_LAUNCH, .issue_time = ty_get_time()};
  sample->queue_serial = command->queue->serial;
  sample->device = command->queue->device->id;
  if (sample->is_kernel && command->queue->device->quirks.compiles_at_launch)
    sample->variant_hash = hash_variant(command->kernel->instance);
  if (!sample->is_kernel && command->kind != TY_UNMAP) sample->bytes = ty_command_get_bytes(command);
  if (sample->is_kernel && *command->script_location)
    snprintf(sample->name, sizeof sample->name, "%s (%s)", name, command->script_location);
  else
    snprintf(sample->name, sizeof sample->name, "%s", name);
  if (profile->count % COLLECTION_INTERVAL == 0) ty_profile_collect(runtime);
}

void ty_profile_collect(ty_runtime *runtime) {
  ty_profile *profile = ty_get_profile(runtime);
  for (size_t i = profile ? profile->collected_count : 0; profile && i < profile->count; i++) {
    ty_sample *sample = &profile->samples[i];
    if (sample->event && ty_event_is_done(sample->event)) {
      sample->has_times =
          sample->event->state == TY_COMPLETE && ty_event_get_times(sample->event, sample->times);
      ty_unref(sample->event);
      sample->event = nullptr;
    }
    if (!sample->event && i == profile->collected_count) profile->collected_count++;
  }
}
