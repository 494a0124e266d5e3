#include "array/transform.h"

#include "array/fusion.h"

/* A transform in progress, from the shape `from` to the shape `to`. Without `map` it is a reshape. */
typedef struct {
  const ty_shape *from, *to;
  const ty_index_map *map;
  bool has_loop_axis; /* Whether `loop_axis`, which `map` drops, becomes the loop axis of the leaves. */
  size_t loop_axis, copy_count;
  struct {
    const ty_expression *original;
    ty_expression *copy;
  } copies[TY_MAX_VISITS]; /* The nodes with several references, which stay shared in the result. */
} transform;

static bool transform_view(const transform *state, const ty_view *view, ty_view *result) {
  ty_view broadcast = ty_view_broadcast(view, state->from);
  if (!state->map) return ty_view_reshape(&broadcast, state->to, result);
  *result = ty_view_transform(&broadcast, state->map);
  if (state->has_loop_axis)
    result->loop =
        (ty_loop_axis){state->from->extents[state->loop_axis], broadcast.strides[state->loop_axis]};
  return true;
}

static ty_expression *copy_node(transform *state, const ty_expression *node);

static ty_expression *get_transformed_operand(transform *state, ty_expression *operand) {
  if (operand->count == 1) return ty_ref(operand);
  for (size_t i = 0; i < state->copy_count; i++)
    if (state->copies[i].original == operand) return ty_ref(state->copies[i].copy);
  ty_expression *copy = copy_node(state, operand);
  if (copy && operand->object.reference_count > 1 && state->copy_count < TY_MAX_VISITS) {
    state->copies[state->copy_count].original = operand;
    state->copies[state->copy_count++].copy = copy;
  }
  return copy;
}

static ty_expression *copy_node(transform *state, const ty_expression *node) {
  if (ty_expression_has_view(node)) {
    ty_view view;
    [[maybe_unused]] bool has_strides = transform_view(state, &node->input.view, &view);
    TY_ASSERT(has_strides);
    return ty_expression_new_leaf_copy(node, &view);
  }
  ty_expression *operands[TY_MAX_OPERANDS] = {};
  bool ok = true;
  for (size_t i = 0; ok && i < node->operation->arity; i++) {
    operands[i] = get_transformed_operand(state, node->operands[i]);
    ok = operands[i];
  }
  ty_expression *copy = ok ? ty_expression_new_operation_copy(node, state->to, operands) : nullptr;
  for (size_t i = 0; i < node->operation->arity; i++) ty_unref(operands[i]);
  return copy;
}

ty_expression *ty_expression_new_transformed(ty_expression *node, const ty_index_map *map) {
  return copy_node(&(transform){&node->shape, &map->shape, map}, node);
}

ty_expression *ty_expression_new_looped(ty_expression *node, const ty_index_map *map, size_t axis) {
  return copy_node(&(transform){&node->shape, &map->shape, map, true, axis}, node);
}

ty_expression *ty_expression_new_substituted(ty_expression *node, const ty_expression *leaf,
                                             ty_expression *replacement) {
  ty_index_map map;
  [[maybe_unused]] bool is_identity = ty_make_broadcast_map(&node->shape, &node->shape, &map);
  return copy_node(&(transform){&node->shape, &node->shape, &map, .copy_count = 1, {{leaf, replacement}}},
                   node);
}

bool ty_expression_can_reshape(const ty_expression *node, const ty_shape *shape) {
  const transform state = {&node->shape, shape};
  ty_fusion fusion;
  if (!ty_fuse_expression(&fusion, (ty_expression *)node)) return true; /* The reshape reports the error. */
  /* More axes need more strides as arguments. */
  size_t argument_count = fusion.max_argument_count + 2 * ty_max(shape->rank, 1) - 2;
  for (size_t i = 0; i < fusion.instruction_count; i++) {
    ty_view view;
    if (!ty_expression_has_view(fusion.nodes[i])) continue;
    if (!transform_view(&state, &fusion.nodes[i]->input.view, &view)) return false;
    argument_count += ty_count_view_arguments(&view) - ty_count_view_arguments(&fusion.nodes[i]->input.view);
  }
  return node->operation->arity == 0 || argument_count <= ty_get_argument_limit(node->object.context);
}

ty_expression *ty_expression_new_reshaped(ty_expression *node, const ty_shape *shape) {
  ty_fusion fusion;
  return ty_fuse_expression(&fusion, node) ? copy_node(&(transform){&node->shape, shape}, node) : nullptr;
}
