/* The extents of an n-dimensional array, whose elements are in row-major order. */
#ifndef TY_BASE_SHAPE_H
#define TY_BASE_SHAPE_H

#include "base/size.h"

enum { TY_MAX_RANK = 8 };

typedef struct {
  size_t rank;
  size_t extents[TY_MAX_RANK];
} ty_shape;

static inline ty_shape ty_make_flat_shape(size_t count) { return (ty_shape){1, {count}}; }

/* Returns the number of elements, which saturates at SIZE_MAX. */
static inline size_t ty_shape_get_count(const ty_shape *shape) {
  size_t count = 1;
  for (size_t axis = 0; axis < shape->rank; axis++) count = ty_multiply_sizes(count, shape->extents[axis]);
  return count;
}

static inline bool ty_shapes_are_equal(const ty_shape *a, const ty_shape *b) {
  bool is_equal = a->rank == b->rank;
  for (size_t axis = 0; is_equal && axis < a->rank; axis++) is_equal = a->extents[axis] == b->extents[axis];
  return is_equal;
}

/* Sets `result`, which may be `a` or `b`, to the shape that both broadcast to, or returns false if there is
 * none. */
[[nodiscard]] bool ty_broadcast_shapes(const ty_shape *a, const ty_shape *b, ty_shape *result);

typedef struct {
  char text[TY_MAX_RANK * 22 + 4];
} ty_shape_text;

/* Writes `shape` as a script would, for example "{ 480, 640 }". */
ty_shape_text ty_format_shape(const ty_shape *shape);

#endif
