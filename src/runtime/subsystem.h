/* The interface through which the layers above the runtime attach state to its objects, and receive its
 * lifecycle notifications. Each layer defines one ty_subsystem, and the creator of a runtime passes them all
 * to ty_runtime_init. */
#ifndef TY_RUNTIME_SUBSYSTEM_H
#define TY_RUNTIME_SUBSYSTEM_H

#include <stddef.h>
#include <stdint.h>

typedef struct ty_runtime ty_runtime;
typedef struct ty_context ty_context;
typedef struct ty_event ty_event;
typedef struct ty_scope ty_scope;

/* The subsystems, from the lowest layer to the highest. */
typedef enum : uint8_t {
  TY_MEMORY_SUBSYSTEM,
  TY_PROGRAM_SUBSYSTEM,
  TY_COMMAND_SUBSYSTEM,
  TY_ARRAY_SUBSYSTEM,
  TY_SUBSYSTEM_COUNT
} ty_subsystem_id;

/* The kinds of object that carry subsystem state: contexts, and memory objects that are not views. */
typedef enum : uint8_t { TY_CONTEXT_STATE, TY_MEMORY_STATE, TY_STATE_KIND_COUNT } ty_state_kind;

typedef enum : uint8_t {
  /* the context's subsystem state is zeroed, and it has no devices or driver handle yet */
  TY_CONTEXT_CREATED,
  TY_CONTEXT_IDLE,      /* the script has waited for one of the context's queues */
  TY_CONTEXT_CLOSING,   /* the context's queues are about to be drained */
  TY_CONTEXT_DRAINED,   /* the context's queues are empty, and about to be released */
  TY_CONTEXT_DESTROYED, /* the context's last reference has been dropped */
  TY_CONTEXT_PHASE_COUNT
} ty_context_phase;

/* Every callback is optional. */
typedef struct {
  size_t state_sizes[TY_STATE_KIND_COUNT];
  void (*context_callbacks[TY_CONTEXT_PHASE_COUNT])(ty_context *context);
  void (*on_user_event_resolved)(ty_event *event);
  void (*on_runtime_closed)(ty_runtime *runtime);
} ty_subsystem;

/* Indexed by ty_subsystem_id. */
typedef const ty_subsystem *ty_subsystems[TY_SUBSYSTEM_COUNT];
typedef void *ty_subsystem_states[TY_SUBSYSTEM_COUNT];

/* Returns the size of an object of `object_size` bytes that is followed by every subsystem's state of
 * `kind`. */
size_t ty_add_subsystem_state_sizes(const ty_subsystems subsystems, ty_state_kind kind, size_t object_size);
/* Points `states` at the subsystem states that follow such an `object`. */
void ty_locate_subsystem_states(const ty_subsystems subsystems, ty_state_kind kind, void *object,
                                size_t object_size, ty_subsystem_states states);

/* Calls each subsystem's callback for `phase`, from the highest layer to the lowest. */
void ty_notify_subsystems(const ty_subsystems subsystems, ty_context_phase phase, ty_context *context);

#endif
