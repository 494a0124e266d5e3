#ifndef TY_COMMAND_ISSUE_H
#define TY_COMMAND_ISSUE_H

#include "command/access.h"

/* Orders `command` after the commands that conflict with it, and enqueues it. `event` may be null. With
 * `may_block`, first waits if the device is far behind. */
[[nodiscard]] bool ty_issue_command(const ty_command *command, ty_memory_accesses *accesses, ty_event *event,
                                    bool may_block);
/* Completes a TY_REALLOCATE command. This is also called for a skipped one, since the buffer already reports
 * its new capacity. */
void ty_swap_blocks(const ty_command *reallocation);

#endif
