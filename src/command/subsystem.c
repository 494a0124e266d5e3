#include "command/subsystem.h"

#include <stdlib.h>

#include "command/deferred.h"
#include "command/profile.h"

static void initialize_state(ty_context *context) {
  ty_list_init(&ty_get_command_state(context)->deferred_commands);
}
static void collect_samples(ty_context *context) { ty_profile_collect(context->object.runtime); }
static void destroy_state(ty_context *context) { free(ty_get_command_state(context)->wait_list); }

const ty_subsystem ty_command_subsystem = {
    .state_sizes = {[TY_CONTEXT_STATE] = sizeof(ty_command_state),
                    [TY_MEMORY_STATE] = sizeof(ty_root_command_state)},
    .context_callbacks = {[TY_CONTEXT_CREATED] = initialize_state,
                          [TY_CONTEXT_CLOSING] = ty_cancel_deferred_commands,
                          [TY_CONTEXT_DRAINED] = collect_samples,
                          [TY_CONTEXT_DESTROYED] = destroy_state},
    .on_user_event_resolved = ty_resume_dependents,
    .on_runtime_closed = ty_profile_discard,
};
