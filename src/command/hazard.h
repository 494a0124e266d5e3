/* Orders a command after the unfinished commands whose accesses conflict with its own. */
#ifndef TY_COMMAND_HAZARD_H
#define TY_COMMAND_HAZARD_H

#include "command/access.h"

/* Fills the context's wait list with the `*count` events that `command` must follow, and leaves capacity for
 * one more. `is_tracked` means that ty_record_accesses will store an event; an access may then be widened to
 * its whole block. */
[[nodiscard]] bool ty_list_dependencies(const ty_command *command, ty_memory_accesses *accesses,
                                        bool is_tracked, size_t *count);
/* Records in each block that the command of `event` uses it. `event` may be null during a single-queue
 * epoch. */
void ty_record_accesses(const ty_context *context, const ty_memory_accesses *accesses, ty_event *event);

#endif
