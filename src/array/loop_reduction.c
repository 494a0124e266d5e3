#include "array/loop_reduction.h"

#include <stdlib.h>

#include "array/transform.h"

enum {
  MAX_LOOP_COUNT = 64,
  /* Storing and loading the results of so few terms costs more than a strided loop does. */
  MAX_UNCONDITIONAL_LOOP_COUNT = 4,
  /* A copy costs a launch, so it must be read this many times, by a sum of this many terms in all. */
  MIN_REPACKED_READ_COUNT = 16,
  MIN_REPACKED_TERM_COUNT = 1 << 16,
  /* Room for the loop's own instructions, and for a conversion of its term. */
  LOOP_INSTRUCTION_COUNT = 3,
};

/* Returns the last axis with several elements that is reduced, or that is not, or the rank if there is none.
 */
static size_t find_last_axis(const ty_shape *shape, const ty_reduction_request *request, bool is_reduced) {
  for (size_t axis = shape->rank; axis-- > 0;)
    if (request->is_reduced[axis] == is_reduced && shape->extents[axis] > 1) return axis;
  return shape->rank;
}

/* Returns the shape of `load` in `rank` axes, with the extent 1 on those along which it is broadcast. */
static ty_shape get_distinct_shape(const ty_expression *load, size_t rank) {
  const ty_view *view = &load->input.view;
  ty_shape shape = {rank};
  for (size_t axis = 0; axis < rank; axis++)
    shape.extents[axis] = ty_view_get_broadcast_stride(view, rank, axis)
                              ? view->shape.extents[axis + view->shape.rank - rank]
                              : 1;
  return shape;
}

static bool has_loop(const ty_fusion *fusion) {
  for (size_t i = 0; i < fusion->instruction_count; i++)
    if (fusion->instructions[i].operation >= TY_LOOP_SUM && fusion->instructions[i].operation <= TY_LOOP_MAX)
      return true;
  return false;
}

bool ty_should_reduce_in_loop(const ty_expression *operand, const ty_fusion *fusion,
                              const ty_reduction_request *request) {
  const ty_shape *shape = &operand->shape;
  size_t axis = find_last_axis(shape, request, true);
  if (axis == shape->rank || shape->extents[axis] > MAX_LOOP_COUNT || operand->count == 0 ||
      operand->type->kind != TY_SCALAR || has_loop(fusion))
    return false;
  for (size_t i = 0; i < operand->object.context->device_count; i++)
    if (operand->object.context->devices[i].quirks.max_loop_iterations) return false;
  ty_shape result_shape = ty_get_reduced_shape(shape, request);
  size_t result_count = ty_shape_get_count(&result_shape), leaf_count = 0;
  if (result_count * shape->extents[axis] != operand->count) return false;
  for (size_t i = 0; i < fusion->instruction_count; i++) {
    if (!ty_expression_has_view(fusion->nodes[i])) continue;
    ty_shape distinct = get_distinct_shape(fusion->nodes[i], shape->rank);
    if (operand->count > TY_MAX_SMALL_REDUCTION_COUNT &&
        shape->extents[axis] > MAX_UNCONDITIONAL_LOOP_COUNT &&
        ty_shape_get_count(&distinct) / distinct.extents[axis] == result_count)
      return false;
    leaf_count++;
  }
  /* Each leaf may need a loop stride, and the loop needs its length. */
  return fusion->instruction_count + LOOP_INSTRUCTION_COUNT <= TY_MAX_INSTRUCTIONS &&
         fusion->max_argument_count + leaf_count + 1 + 2 * shape->rank <=
             ty_get_argument_limit(operand->object.context);
}

ty_expression *ty_expression_new_loop_reduction(const ty_operation *operation, ty_expression *operand,
                                                const ty_reduction_request *request) {
  const ty_shape *shape = &operand->shape;
  ty_index_map map = {ty_get_reduced_shape(shape, request)};
  for (size_t axis = 0, result_axis = 0; axis < shape->rank; axis++) {
    if (request->is_reduced[axis] && !request->keeps_reduced_axes) continue;
    map.source_axes[result_axis] = (int)axis;
    map.steps[result_axis++] = 1;
  }
  size_t loop_axis = find_last_axis(shape, request, true);
  ty_context *context = operand->object.context;
  ty_expression *count = ty_expression_new_constant(context, TY_UINT,
                                                    &(uint32_t){(uint32_t)shape->extents[loop_axis]}),
                *term = count ? ty_expression_new_looped(operand, &map, loop_axis) : nullptr;
  ty_scalar scalar = operand->type->scalar;
  ty_operation_typing typing = {scalar, {TY_UINT, scalar}};
  ty_expression *sum =
      term ? ty_expression_new_operation(operation, &typing, (ty_expression *[]){count, term}) : nullptr;
  ty_unref(count);
  ty_unref(term);
  return sum;
}

int ty_find_broadcast_loop(const ty_expression *node, const ty_fusion *fusion) {
  for (size_t i = 0; i < node->operation->arity; i++) {
    ty_expression *operand = node->operands[i];
    ty_fusion operand_fusion;
    if (operand->operation->arity > 0 && operand->count < node->count && has_loop(fusion) &&
        ty_fuse_expression(&operand_fusion, operand) && has_loop(&operand_fusion))
      return (int)i;
  }
  return -1;
}

static void plan_repacking(ty_repacking *repacking, const ty_shape *distinct, size_t lane_axis) {
  size_t last_axis = distinct->rank - 1;
  ty_index_map map = {.shape.rank = distinct->rank};
  repacking->inverse_map = (ty_index_map){*distinct};
  for (size_t axis = 0; axis <= last_axis; axis++) {
    size_t source_axis = axis == last_axis ? lane_axis : axis + (axis >= lane_axis);
    map.shape.extents[axis] = distinct->extents[source_axis];
    map.source_axes[axis] = (int)source_axis;
    repacking->inverse_map.source_axes[source_axis] = (int)axis;
    map.steps[axis] = repacking->inverse_map.steps[axis] = 1;
  }
  ty_view view = ty_view_broadcast(&repacking->load->input.view, distinct);
  repacking->transposed_view = ty_view_transform(&view, &map);
}

bool ty_find_load_to_repack(ty_expression *operand, const ty_reduction_request *request,
                            ty_repacking *repacking) {
  size_t rank = operand->shape.rank, lane_axis = find_last_axis(&operand->shape, request, false);
  ty_fusion fusion;
  if (operand->count < MIN_REPACKED_TERM_COUNT || operand->operation->arity == 0 ||
      !ty_fuse_expression(&fusion, operand))
    return false;
  for (size_t i = 0; i < fusion.instruction_count; i++) {
    const ty_expression *load = fusion.nodes[i];
    if (!ty_expression_has_operation(load, TY_LOAD)) continue;
    ty_shape distinct = get_distinct_shape(load, rank);
    if ((size_t)llabs(ty_view_get_broadcast_stride(&load->input.view, rank, lane_axis)) <= load->type->size ||
        ty_shape_get_count(&distinct) > operand->count / MIN_REPACKED_READ_COUNT)
      continue;
    repacking->load = load;
    plan_repacking(repacking, &distinct, lane_axis);
    return true;
  }
  return false;
}

ty_expression *ty_expression_new_repacked(ty_expression *operand, const ty_repacking *repacking,
                                          ty_buffer *values) {
  ty_buffer_set_shape(values, &repacking->transposed_view.shape);
  ty_expression *load = ty_expression_new_load(values, values->memory.type, 0),
                *restored = load ? ty_expression_new_transformed(load, &repacking->inverse_map) : nullptr,
                *result =
                    restored ? ty_expression_new_substituted(operand, repacking->load, restored) : nullptr;
  ty_unref(load);
  ty_unref(restored);
  return result;
}
