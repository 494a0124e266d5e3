/* A launch whose size is in a device buffer. OpenCL has no such command, so the maximum size is launched with
 * a guarded kernel, which calls the script's kernel only in the work-items below the size. */
#ifndef TY_COMMAND_INDIRECT_LAUNCH_H
#define TY_COMMAND_INDIRECT_LAUNCH_H

#include "command/command.h"

/* Submits the one-dimensional `launch`, whose size is the maximum, for as many work-items as the element of
 * `size_buffer` says. The kernel's program must have a guarded build. */
[[nodiscard]] bool ty_submit_indirect_launch(const ty_command *launch, ty_memory *size_buffer,
                                             ty_event **event);

#endif
