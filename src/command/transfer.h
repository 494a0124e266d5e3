/* Transfers that may need several commands. The caller sets the queue, the `after` events and the locations
 * of `command`; these functions set the remaining fields. */
#ifndef TY_COMMAND_TRANSFER_H
#define TY_COMMAND_TRANSFER_H

#include "command/command.h"

/* Fills `bytes` bytes with `pattern`, whose size may be any divisor of `bytes`. */
[[nodiscard]] bool ty_submit_fill(ty_command *command, size_t bytes, const void *pattern, size_t pattern_size,
                                  ty_event **event);

/* Submits a copy, or fails if its source and target overlap. */
[[nodiscard]] bool ty_submit_copy(ty_command *command, ty_event **event);

/* Either ty_submit_command or, for a command that must not be recorded, ty_run_command. */
typedef bool ty_submitter(const ty_command *command, ty_event **event);
/* Uploads the current contents of `bytes`, which the caller may change as soon as this function returns. */
[[nodiscard]] bool ty_submit_upload(ty_command *command, const void *bytes, ty_submitter *submit,
                                    ty_event **event);

#endif
