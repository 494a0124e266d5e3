/* A kernel needs contiguous, aligned memory, so any other view is passed as a staging buffer. Each run of a
 * launch copies the view to that buffer and back, whether the launch is direct, bound or replayed. The array
 * subsystem implements the copies. */
#ifndef TY_COMMAND_STAGING_H
#define TY_COMMAND_STAGING_H

#include "command/transfer.h"

/* The functions apply to all staging buffers among the arguments of a validated `launch`. */
struct ty_staging {
  ty_object object;
  ty_object *source; /* the view that the buffer replaces; referenced */
  bool (*before_launch)(const ty_command *launch, ty_submitter *submit);
  bool (*after_launch)(const ty_command *launch, ty_submitter *submit);
};

#endif
