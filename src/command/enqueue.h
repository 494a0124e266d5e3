/* Turns a command into its clEnqueue call. */
#ifndef TY_COMMAND_ENQUEUE_H
#define TY_COMMAND_ENQUEUE_H

#include "command/command.h"

/* Enqueues `command` after the events in `wait_list`. If `event` is not null, it receives the driver's event
 * handles. */
cl_int ty_enqueue_command(const ty_command *command, cl_uint wait_count, const cl_event *wait_list,
                          ty_event *event);

#endif
