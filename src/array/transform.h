/* Slices, transposes, broadcasts and reshapes of expressions. Each copies the graph with other views in its
 * leaves, so it costs nothing in a kernel. */
#ifndef TY_ARRAY_TRANSFORM_H
#define TY_ARRAY_TRANSFORM_H

#include "array/expression.h"

/* Every index that `map` produces must lie inside the shape of `node`. Returns null on failure. */
[[nodiscard]] ty_expression *ty_expression_new_transformed(ty_expression *node, const ty_index_map *map);

/* Works like ty_expression_new_transformed, but `map` drops `axis`, which becomes the loop axis of the
 * leaves. */
[[nodiscard]] ty_expression *ty_expression_new_looped(ty_expression *node, const ty_index_map *map,
                                                      size_t axis);
/* Copies the operation `node` with `replacement` for `leaf`, which has more than one element. Returns null on
 * failure. */
[[nodiscard]] ty_expression *ty_expression_new_substituted(ty_expression *node, const ty_expression *leaf,
                                                           ty_expression *replacement);

/* Whether strides can describe every leaf of `node` in `shape`, which has as many elements as `node`. */
bool ty_expression_can_reshape(const ty_expression *node, const ty_shape *shape);
/* Requires ty_expression_can_reshape. Returns null on failure. */
[[nodiscard]] ty_expression *ty_expression_new_reshaped(ty_expression *node, const ty_shape *shape);

#endif
