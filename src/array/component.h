/* Takes vectors and complex numbers apart, and assembles them, within one kernel. */
#ifndef TY_ARRAY_COMPONENT_H
#define TY_ARRAY_COMPONENT_H

#include "array/expression.h"

/* Returns component `index` of the vector elements of `node`, or null on failure. The selection is pushed
 * down to the loads. */
[[nodiscard]] ty_expression *ty_expression_new_component(ty_expression *node, size_t index);

#endif
