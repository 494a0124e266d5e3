#include "base/shape.h"

#include <stdio.h>

/* Axes are aligned at the end, and an absent one has the extent 1. */
static size_t get_extent_from_end(const ty_shape *shape, size_t distance) {
  return distance < shape->rank ? shape->extents[shape->rank - 1 - distance] : 1;
}

bool ty_broadcast_shapes(const ty_shape *a, const ty_shape *b, ty_shape *result) {
  ty_shape common = {.rank = ty_max(a->rank, b->rank)};
  for (size_t distance = 0; distance < common.rank; distance++) {
    size_t left = get_extent_from_end(a, distance), right = get_extent_from_end(b, distance);
    if (left != right && left != 1 && right != 1) return false;
    common.extents[common.rank - 1 - distance] = left == 1 ? right : left;
  }
  *result = common;
  return true;
}

ty_shape_text ty_format_shape(const ty_shape *shape) {
  ty_shape_text result = {"{"};
  size_t length = 1;
  for (size_t axis = 0; axis < shape->rank; axis++)
    length += (size_t)snprintf(result.text + length, sizeof result.text - length, "%s %zu", axis ? "," : "",
                               shape->extents[axis]);
  snprintf(result.text + length, sizeof result.text - length, "%s}", shape->rank ? " " : "");
  return result;
}
