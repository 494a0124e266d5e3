#include "array/reduction_layout.h"

#include <stdlib.h>

/* Interleaving leaves a vector of partial results for each column, which only a long column repays. The
 * components of vector elements have no faster alternative. */
enum { MIN_INTERLEAVED_SCALAR_COUNT = 512, MIN_INTERLEAVED_VECTOR_COUNT = 64 };

typedef struct {
  size_t count, axes[TY_MAX_RANK];
} axis_list;

static void append_axis(axis_list *list, size_t axis) { list->axes[list->count++] = axis; }

static void append_axes(axis_list *list, const axis_list *others) {
  for (size_t i = 0; i < others->count; i++) append_axis(list, others->axes[i]);
}

static bool is_ascending(const axis_list *list) {
  for (size_t i = 1; i < list->count; i++)
    if (list->axes[i - 1] > list->axes[i]) return false;
  return true;
}

static size_t count_elements(const ty_shape *shape, const axis_list *list) {
  size_t count = 1;
  for (size_t i = 0; i < list->count; i++) count *= shape->extents[list->axes[i]];
  return count;
}

/* Returns the first load that is not broadcast along any of `list`, or null. */
static const ty_view *find_full_load(const ty_fusion *fusion, size_t rank, const axis_list *list) {
  for (size_t i = 0; i < fusion->instruction_count; i++) {
    const ty_view *view = &fusion->nodes[i]->input.view;
    bool is_full = ty_expression_has_operation(fusion->nodes[i], TY_LOAD);
    for (size_t k = 0; is_full && k < list->count; k++)
      is_full = ty_view_get_broadcast_stride(view, rank, list->axes[k]) != 0;
    if (is_full) return view;
  }
  return nullptr;
}

/* Lists the axes whose extent is not 1, from the largest stride in memory to the smallest. */
static axis_list list_axes_by_stride(const ty_shape *shape, const ty_fusion *fusion) {
  axis_list list = {};
  for (size_t axis = 0; axis < shape->rank; axis++)
    if (shape->extents[axis] != 1) append_axis(&list, axis);
  const ty_view *view = find_full_load(fusion, shape->rank, &list);
  for (size_t i = 1; view && i < list.count; i++) {
    size_t axis = list.axes[i], k = i;
    long long stride = llabs(ty_view_get_broadcast_stride(view, shape->rank, axis));
    for (; k > 0 && llabs(ty_view_get_broadcast_stride(view, shape->rank, list.axes[k - 1])) < stride; k--)
      list.axes[k] = list.axes[k - 1];
    list.axes[k] = axis;
  }
  return list;
}

/* Whether every leaf steps through the axes of `first`, and then those of `second`, as through one axis. */
static bool can_collapse(const ty_shape *shape, const ty_fusion *fusion, const axis_list *first,
                         const axis_list *second) {
  axis_list list = *first;
  append_axes(&list, second);
  for (size_t i = 0; i < fusion->instruction_count; i++) {
    const ty_view *view = &fusion->nodes[i]->input.view;
    for (size_t k = 1; ty_expression_has_view(fusion->nodes[i]) && k < list.count; k++)
      if (ty_view_get_broadcast_stride(view, shape->rank, list.axes[k - 1]) !=
          ty_view_get_broadcast_stride(view, shape->rank, list.axes[k]) *
              (ptrdiff_t)shape->extents[list.axes[k]])
        return false;
  }
  return true;
}

/* The inner axes are the kept ones that follow every reduced axis in memory. */
static void group_axes(const axis_list *order, const ty_reduction_request *request, axis_list *groups) {
  for (size_t i = 0; i < order->count; i++) {
    size_t axis = order->axes[i];
    append_axis(&groups[request->is_reduced[axis] ? TY_REDUCED_AXES : TY_INNER_AXES], axis);
    if (!request->is_reduced[axis]) continue;
    append_axes(&groups[TY_OUTER_AXES], &groups[TY_INNER_AXES]);
    groups[TY_INNER_AXES].count = 0;
  }
  axis_list *reduced = &groups[TY_REDUCED_AXES];
  for (size_t i = 1; request->needs_index_order && i < reduced->count; i++) {
    size_t axis = reduced->axes[i], k = i;
    for (; k > 0 && reduced->axes[k - 1] > axis; k--) reduced->axes[k] = reduced->axes[k - 1];
    reduced->axes[k] = axis;
  }
}

/* Chooses the method. If the inner axes cannot fill a vector, it may move all kept axes to one group. */
static ty_reduction_method choose_method(const ty_expression *operand, const ty_fusion *fusion,
                                         size_t vector_width, axis_list *groups) {
  const ty_shape *shape = &operand->shape;
  axis_list *outer = &groups[TY_OUTER_AXES], *reduced = &groups[TY_REDUCED_AXES],
            *inner = &groups[TY_INNER_AXES];
  size_t component_count = ty_get_component_count(operand->type), length = count_elements(shape, reduced);
  if (count_elements(shape, inner) * component_count >= vector_width) return TY_BY_COLUMNS;
  if (component_count > 1 ? length >= MIN_INTERLEAVED_VECTOR_COUNT
                          : inner->count > 0 && length >= MIN_INTERLEAVED_SCALAR_COUNT &&
                                can_collapse(shape, fusion, reduced, inner))
    return TY_BY_INTERLEAVED_COLUMNS;
  append_axes(outer, inner);
  inner->count = 0;
  if (component_count == 1 && (length >= vector_width || outer->count == 0)) return TY_BY_ROWS;
  bool is_power_of_two = length > 1 && (length & (length - 1)) == 0;
  if (component_count == 1 && is_power_of_two && can_collapse(shape, fusion, outer, reduced))
    return TY_BY_PACKED_ROWS;
  *inner = *outer;
  outer->count = 0;
  return TY_BY_COLUMNS;
}

static void plan_operand(ty_reduction_layout *layout, const ty_shape *shape, const axis_list *groups) {
  axis_list order = {};
  for (size_t group = 0; group < TY_AXIS_GROUP_COUNT; group++) {
    append_axes(&order, &groups[group]);
    layout->ranks[group] = groups[group].count;
    layout->counts[group] = count_elements(shape, &groups[group]);
  }
  layout->is_operand_transposed = !is_ascending(&order);
  layout->operand_map = (ty_index_map){.shape.rank = order.count};
  for (size_t i = 0; i < order.count; i++) {
    layout->operand_map.shape.extents[i] = shape->extents[order.axes[i]];
    layout->operand_map.source_axes[i] = (int)order.axes[i];
    layout->operand_map.steps[i] = 1;
  }
  if (layout->is_operand_transposed) return;
  /* The operand keeps its axes of extent 1. Each joins the group of the previous axis. */
  size_t listed_count = order.count, end = shape->rank;
  for (size_t group = TY_INNER_AXES; group > TY_OUTER_AXES; group--) {
    listed_count -= groups[group].count;
    size_t begin = groups[group].count ? order.axes[listed_count] : end;
    layout->ranks[group] = end - begin;
    end = begin;
  }
  layout->ranks[TY_OUTER_AXES] = end;
}

ty_shape ty_get_reduced_shape(const ty_shape *shape, const ty_reduction_request *request) {
  ty_shape result = {};
  for (size_t axis = 0; axis < shape->rank; axis++)
    if (!request->is_reduced[axis] || request->keeps_reduced_axes)
      result.extents[result.rank++] = request->is_reduced[axis] ? 1 : shape->extents[axis];
  return result;
}

static void plan_result(ty_reduction_layout *layout, const ty_shape *shape,
                        const ty_reduction_request *request, const axis_list *groups) {
  axis_list kept = groups[TY_OUTER_AXES];
  append_axes(&kept, &groups[TY_INNER_AXES]);
  layout->is_result_transposed = !is_ascending(&kept);
  layout->stored_shape = (ty_shape){kept.count};
  for (size_t i = 0; i < kept.count; i++) layout->stored_shape.extents[i] = shape->extents[kept.axes[i]];
  ty_index_map *map = &layout->result_map;
  *map = (ty_index_map){ty_get_reduced_shape(shape, request)};
  for (size_t axis = 0, result_axis = 0; axis < shape->rank; axis++) {
    if (request->is_reduced[axis] && !request->keeps_reduced_axes) continue;
    map->source_axes[result_axis] = TY_NEW_AXIS;
    for (size_t i = 0; i < kept.count; i++)
      if (kept.axes[i] == axis) map->source_axes[result_axis] = (int)i;
    map->steps[result_axis++] = 1;
  }
}

void ty_plan_reduction_layout(ty_reduction_layout *layout, const ty_expression *operand,
                              const ty_fusion *fusion, const ty_reduction_request *request) {
  axis_list order = list_axes_by_stride(&operand->shape, fusion), groups[TY_AXIS_GROUP_COUNT] = {};
  group_axes(&order, request, groups);
  layout->method = choose_method(operand, fusion, request->vector_width, groups);
  plan_operand(layout, &operand->shape, groups);
  plan_result(layout, &operand->shape, request, groups);
}
