/* While the runtime is precompiling, a script's commands are checked and then dropped. */
#ifndef TY_COMMAND_PRECOMPILE_H
#define TY_COMMAND_PRECOMPILE_H

#include "command/command.h"

/* Internal commands still run, because they preserve the contents of memory that already existed. A
 * reallocation only concerns memory that was created while precompiling. */
static inline bool ty_is_command_dropped(const ty_command *command) {
  return command->queue->object.runtime->is_precompiling && !command->is_internal &&
         command->kind != TY_REALLOCATE;
}

/* Checks `command`, and stores a completed event in `*event` unless `event` is null. A read gives zeros. */
[[nodiscard]] bool ty_drop_command(const ty_command *command, ty_event **event);

#endif
