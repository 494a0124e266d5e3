#ifndef TY_COMMAND_SUBMIT_H
#define TY_COMMAND_SUBMIT_H

#include "command/command.h"

/* Adds `command` to its context's recording, if there is one, and otherwise runs it. If `event` is not null,
 * it receives a new reference on success. */
[[nodiscard]] bool ty_submit_command(const ty_command *command, ty_event **event);

#endif
