#ifndef TY_COMMAND_RUN_H
#define TY_COMMAND_RUN_H

#include "command/command.h"

/* Validates `command`, updates the memory that it uses, and executes it, even while its context is recording.
 * If `event` is not null, it receives a new reference on success. */
[[nodiscard]] bool ty_run_command(const ty_command *command, ty_event **event);

#endif
