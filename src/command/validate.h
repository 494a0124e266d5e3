#ifndef TY_COMMAND_VALIDATE_H
#define TY_COMMAND_VALIDATE_H

#include "command/access.h"

/* Fails unless `command` is valid in the current state of its objects. On success, fills `accesses`. */
[[nodiscard]] bool ty_check_command(const ty_command *command, ty_memory_accesses *accesses);

#endif
