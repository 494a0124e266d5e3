/* A view describes where the elements of an n-dimensional array lie in a buffer. Views are values, and each
 * transform is a pure function that returns another. */
#ifndef TY_ARRAY_VIEW_H
#define TY_ARRAY_VIEW_H

#include "base/shape.h"
#include "memory/buffer.h"

/* A hidden axis, along which a kernel loops to reduce the elements that share the indices of the other axes.
 */
typedef struct {
  size_t count;
  ptrdiff_t stride; /* In bytes. 0 if there is no such axis. */
} ty_loop_axis;

typedef struct {
  ty_memory *root;     /* not referenced by the view itself */
  const ty_type *type; /* the buffer's element type, or that of a field or component of it */
  size_t offset;       /* the bytes from the start of `root` to the element whose indices are all 0 */
  ty_shape shape;
  ptrdiff_t strides[TY_MAX_RANK]; /* in bytes; 0 on a broadcast axis */
  ty_loop_axis loop;              /* only in the leaves of a loop reduction */
} ty_view;

enum { TY_NEW_AXIS = -1 };

/* Maps the indices of a result to those of its source, which covers slices, flips, transposes and broadcasts.
 */
typedef struct {
  ty_shape shape;               /* of the result */
  int source_axes[TY_MAX_RANK]; /* for each axis of the result, the source's axis or TY_NEW_AXIS */
  ptrdiff_t steps[TY_MAX_RANK]; /* for each axis of the result, the change in that source index */
  size_t
      start_indices[TY_MAX_RANK]; /* for each axis of the source, its index at the result's first element */
} ty_index_map;

ty_view ty_make_contiguous_view(ty_memory *root, const ty_type *type, size_t offset, const ty_shape *shape);
ty_view ty_buffer_get_view(const ty_buffer *buffer);

/* Sets `map` to broadcast the shape `from` to the shape `to`, or returns false if that is impossible. */
[[nodiscard]] bool ty_make_broadcast_map(const ty_shape *from, const ty_shape *to, ty_index_map *map);
/* Every index that `map` produces must lie inside `view`. */
ty_view ty_view_transform(const ty_view *view, const ty_index_map *map);
/* Returns the stride of `view` along `axis` of a shape of `rank` axes that it broadcasts to. */
static inline ptrdiff_t ty_view_get_broadcast_stride(const ty_view *view, size_t rank, size_t axis) {
  if (rank - axis > view->shape.rank) return 0;
  size_t source_axis = view->shape.rank - (rank - axis);
  return view->shape.extents[source_axis] == 1 ? 0 : view->strides[source_axis];
}
/* `view` must broadcast to `shape`, apart from any surplus leading axes of one element. */
ty_view ty_view_broadcast(const ty_view *view, const ty_shape *shape);
/* Sets `result` to the same elements in `shape`, which has as many. Returns false if no strides describe
 * that. */
[[nodiscard]] bool ty_view_reshape(const ty_view *view, const ty_shape *shape, ty_view *result);

bool ty_view_is_contiguous(const ty_view *view);
/* Whether several indices of `view` address one element. */
bool ty_view_is_broadcast(const ty_view *view);
/* Returns the smallest range of the root that contains every element, which is empty if `view` is. */
ty_byte_range ty_view_get_byte_range(const ty_view *view);

#endif
