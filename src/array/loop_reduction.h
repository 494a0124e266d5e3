/* A loop reduction is a sum, minimum or maximum along one short axis that stays in its expression, and runs
 * as a loop in the kernel that consumes it. */
#ifndef TY_ARRAY_LOOP_REDUCTION_H
#define TY_ARRAY_LOOP_REDUCTION_H

#include "array/reduction_layout.h"

/* A kernel of its own would take longer to plan than a loop takes for this many elements. */
enum { TY_MAX_SMALL_REDUCTION_COUNT = 1 << 13 };

/* Whether a loop is possible, and better than a kernel of its own. It is better for a small operand, for very
 * few terms, and where the results would be more numerous than the inputs, as the distances from every point
 * to every centre are. `fusion` holds the instructions of `operand`. */
bool ty_should_reduce_in_loop(const ty_expression *operand, const ty_fusion *fusion,
                              const ty_reduction_request *request);
/* Requires ty_should_reduce_in_loop. The result has the type of `operand`. Returns null on failure. */
[[nodiscard]] ty_expression *ty_expression_new_loop_reduction(const ty_operation *operation,
                                                              ty_expression *operand,
                                                              const ty_reduction_request *request);

/* Returns the position of an operand that contains a loop reduction and that `node` broadcasts, which would
 * repeat the loop, or -1. `fusion` holds the instructions of `node`. */
int ty_find_broadcast_loop(const ty_expression *node, const ty_fusion *fusion);

/* A load that a loop reduction reads many times, with a stride between its lanes. */
typedef struct {
  const ty_expression *load;
  ty_view transposed_view;  /* Its distinct elements, with the axis of the lanes last. */
  ty_index_map inverse_map; /* From the shape of `transposed_view` to the axes of the load. */
} ty_repacking;

bool ty_find_load_to_repack(ty_expression *operand, const ty_reduction_request *request,
                            ty_repacking *repacking);
/* Copies `operand`, with a load of `values` for the load of `repacking`. `values` holds the elements of its
 * transposed view. Returns null on failure. */
[[nodiscard]] ty_expression *ty_expression_new_repacked(ty_expression *operand, const ty_repacking *repacking,
                                                        ty_buffer *values);

#endif
