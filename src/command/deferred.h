/* Commands that depend on a pending user event are deferred here, and those that depend on a failed one are
 * skipped. A deferred command counts its unmet dependencies, so resolving an event visits only the commands
 * that it unblocks. */
#ifndef TY_COMMAND_DEFERRED_H
#define TY_COMMAND_DEFERRED_H

#include "command/access.h"

/* Defers `command` if it depends on a pending user event, skips it if it depends on a failure, and otherwise
 * issues it. `event` may be null. */
[[nodiscard]] bool ty_dispatch_command(const ty_command *command, ty_memory_accesses *accesses,
                                       ty_event *event);
/* Issues or skips the deferred commands that waited only for `event`, which is no longer pending. */
void ty_resume_dependents(ty_event *event);
/* Fails and frees all deferred commands of a context that is closing. */
void ty_cancel_deferred_commands(ty_context *context);

#endif
