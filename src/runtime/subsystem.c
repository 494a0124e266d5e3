#include "runtime/subsystem.h"

#include "base/size.h"

static size_t align_size(size_t size) { return ty_round_up(size, alignof(max_align_t)); }

size_t ty_add_subsystem_state_sizes(const ty_subsystems subsystems, ty_state_kind kind, size_t object_size) {
  for (size_t id = 0; id < TY_SUBSYSTEM_COUNT; id++)
    object_size = align_size(object_size) + subsystems[id]->state_sizes[kind];
  return object_size;
}

void ty_locate_subsystem_states(const ty_subsystems subsystems, ty_state_kind kind, void *object,
                                size_t object_size, ty_subsystem_states states) {
  for (size_t id = 0, offset = object_size; id < TY_SUBSYSTEM_COUNT; id++) {
    offset = align_size(offset);
    states[id] = (char *)object + offset;
    offset += subsystems[id]->state_sizes[kind];
  }
}

void ty_notify_subsystems(const ty_subsystems subsystems, ty_context_phase phase, ty_context *context) {
  for (size_t id = TY_SUBSYSTEM_COUNT; id-- > 0;)
    if (subsystems[id]->context_callbacks[phase]) subsystems[id]->context_callbacks[phase](context);
}
