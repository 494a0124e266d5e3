/* Proves most launches valid in one pass, by interval arithmetic, so that they need no search. */
#ifndef TY_PROGRAM_BOUNDS_INTERVAL_H
#define TY_PROGRAM_BOUNDS_INTERVAL_H

#include "program/bounds_graph.h"

/* Whether every access is known to be inside its buffer. `buffer_bytes` is in the order of `bounds->buffers`.
 */
bool ty_prove_bounds(const ty_bounds *bounds, const ty_sub_launch *range, const int64_t *arguments,
                     const int64_t *buffer_bytes);

#endif
