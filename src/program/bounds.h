/* Rejects a launch in which some work-item is certain to access memory outside a buffer. */
#ifndef TY_PROGRAM_BOUNDS_H
#define TY_PROGRAM_BOUNDS_H

#include "program/bounds_graph.h"

/* Checks the launch that `kernel->instance->plan` describes. The kernel's signature must have `bounds`. */
[[nodiscard]] bool ty_check_bounds(const ty_kernel *kernel, const unsigned char *arguments);

#endif
