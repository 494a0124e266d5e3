/* The part of running a command that validated and internal commands share. */
#ifndef TY_COMMAND_EXECUTE_H
#define TY_COMMAND_EXECUTE_H

#include "command/access.h"

/* Defers, skips or issues `command`. If `event` is not null, it receives a new reference on success. */
[[nodiscard]] bool ty_execute_command(const ty_command *command, ty_memory_accesses *accesses,
                                      ty_event **event);

#endif
