#include "array/view.h"

ty_view ty_make_contiguous_view(ty_memory *root, const ty_type *type, size_t offset, const ty_shape *shape) {
  ty_view view = {.root = root, .type = type, .offset = offset, .shape = *shape};
  size_t stride = type->size;
  for (size_t axis = shape->rank; axis-- > 0;) {
    view.strides[axis] = (ptrdiff_t)stride;
    stride *= shape->extents[axis];
  }
  return view;
}

ty_view ty_buffer_get_view(const ty_buffer *buffer) {
  ty_shape shape = ty_buffer_get_shape(buffer);
  return ty_make_contiguous_view(buffer->memory.root, buffer->memory.type, buffer->memory.offset, &shape);
}

bool ty_make_broadcast_map(const ty_shape *from, const ty_shape *to, ty_index_map *map) {
  if (from->rank > to->rank) return false;
  *map = (ty_index_map){.shape = *to};
  for (size_t axis = 0, added_count = to->rank - from->rank; axis < to->rank; axis++) {
    size_t extent = axis < added_count ? 1 : from->extents[axis - added_count];
    if (extent != 1 && extent != to->extents[axis]) return false;
    map->source_axes[axis] = extent == 1 ? TY_NEW_AXIS : (int)(axis - added_count);
    map->steps[axis] = 1;
  }
  return true;
}

ty_view ty_view_transform(const ty_view *view, const ty_index_map *map) {
  ty_view result = {.root = view->root,
                    .type = view->type,
                    .offset = view->offset,
                    .shape = map->shape,
                    .loop = view->loop};
  if (ty_shape_get_count(&map->shape) == 0) return result;
  for (size_t axis = 0; axis < view->shape.rank; axis++)
    result.offset += map->start_indices[axis] * (size_t)view->strides[axis];
  /* The step of an axis with one element may be any size, and its stride is never used. */
  for (size_t axis = 0; axis < map->shape.rank; axis++)
    if (map->source_axes[axis] != TY_NEW_AXIS && map->shape.extents[axis] > 1)
      result.strides[axis] = map->steps[axis] * view->strides[map->source_axes[axis]];
  return result;
}

ty_view ty_view_broadcast(const ty_view *view, const ty_shape *shape) {
  ty_view result = {
      .root = view->root, .type = view->type, .offset = view->offset, .shape = *shape, .loop = view->loop};
  for (size_t axis = 0; axis < shape->rank; axis++)
    result.strides[axis] = ty_view_get_broadcast_stride(view, shape->rank, axis);
  return result;
}

bool ty_view_reshape(const ty_view *view, const ty_shape *shape, ty_view *result) {
  ty_view reshaped = ty_make_contiguous_view(view->root, view->type, view->offset, shape);
  reshaped.loop = view->loop;
  /* From the last axis to the first, `remaining_count` elements of a run of source axes that can be collapsed
   * are not yet covered by the new axes, and `stride` separates them. */
  size_t source_axis = view->shape.rank, remaining_count = 1;
  ptrdiff_t stride = 0;
  for (size_t axis = ty_shape_get_count(shape) ? shape->rank : 0; axis-- > 0;) {
    size_t extent = shape->extents[axis];
    while (remaining_count % extent != 0) {
      size_t source_extent = view->shape.extents[--source_axis];
      if (source_extent == 1) continue;
      if (remaining_count == 1) stride = view->strides[source_axis];
      if (view->strides[source_axis] != stride * (ptrdiff_t)remaining_count) return false;
      remaining_count *= source_extent;
    }
    reshaped.strides[axis] = stride;
    stride *= (ptrdiff_t)extent;
    remaining_count /= extent;
  }
  *result = reshaped;
  return true;
}

bool ty_view_is_contiguous(const ty_view *view) {
  size_t stride = view->type->size;
  for (size_t axis = ty_shape_get_count(&view->shape) ? view->shape.rank : 0; axis-- > 0;) {
    if (view->shape.extents[axis] != 1 && view->strides[axis] != (ptrdiff_t)stride) return false;
    stride *= view->shape.extents[axis];
  }
  return true;
}

bool ty_view_is_broadcast(const ty_view *view) {
  for (size_t axis = ty_shape_get_count(&view->shape) ? view->shape.rank : 0; axis-- > 0;)
    if (view->shape.extents[axis] > 1 && view->strides[axis] == 0) return true;
  return false;
}

ty_byte_range ty_view_get_byte_range(const ty_view *view) {
  ty_byte_range range = {.begin = view->offset, .end = view->offset};
  if (ty_shape_get_count(&view->shape) == 0) return range;
  range.end += view->type->size;
  for (size_t axis = 0; axis < view->shape.rank; axis++)
    *(view->strides[axis] < 0 ? &range.begin : &range.end) +=
        (view->shape.extents[axis] - 1) * (size_t)view->strides[axis];
  *(view->loop.stride < 0 ? &range.begin : &range.end) += (view->loop.count - 1) * (size_t)view->loop.stride;
  return range;
}
