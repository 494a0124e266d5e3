#include "array/component.h"

#include "array/fusion.h"

typedef struct {
  size_t index, copy_count;
  struct {
    const ty_expression *original;
    ty_expression *copy;
  } copies[TY_MAX_VISITS]; /* The nodes with several references, which stay shared in the result. */
} selection;

static ty_expression *new_scalar_node(size_t operation, const ty_expression *vector,
                                      ty_expression **operands) {
  ty_scalar scalar = vector->type->scalar;
  ty_expression prototype = {.object.context = vector->object.context,
                             .operation = &ty_operations[operation],
                             .type = vector->type->element,
                             .typing = {scalar, {scalar, scalar}}};
  return ty_expression_new_operation_copy(&prototype, &vector->shape, operands);
}

static ty_expression *select_from_load(ty_expression *load, size_t index) {
  const ty_type *scalar_type = load->type->element;
  ty_expression *member = ty_expression_new_member_load(load, scalar_type, index * scalar_type->size);
  ty_expression *node =
      member ? new_scalar_node(TY_COMPONENT, load, (ty_expression *[]){member, load}) : nullptr;
  if (node) node->number[0] = (unsigned char)index;
  ty_unref(member);
  return node;
}

static ty_expression *select_from_pack(ty_expression *pack, size_t index) {
  ty_scalar scalar = pack->type->scalar;
  ty_expression *part = index < pack->operation->arity
                            ? ty_ref(pack->operands[index])
                            : ty_expression_new_constant(pack->object.context, scalar, &(uint64_t){0});
  if (!part || (part->type->scalar == scalar && !part->typing.is_flexible &&
                ty_shapes_are_equal(&part->shape, &pack->shape)))
    return part;
  ty_expression *converted = new_scalar_node(TY_CONVERT, pack, &part);
  ty_unref(part);
  return converted;
}

static ty_expression *select_component(selection *state, ty_expression *node);

static ty_expression *select_from_operation(selection *state, const ty_expression *node) {
  ty_expression *operands[TY_MAX_OPERANDS] = {};
  bool ok = true;
  for (size_t i = 0; ok && i < node->operation->arity; i++)
    ok = (operands[i] = select_component(state, node->operands[i]));
  ty_expression *copy = ok ? ty_expression_new_operation_copy(node, &node->shape, operands) : nullptr;
  if (copy) copy->type = node->type->element;
  for (size_t i = 0; i < node->operation->arity; i++) ty_unref(operands[i]);
  return copy;
}

static ty_expression *select_component(selection *state, ty_expression *node) {
  if (node->type->kind == TY_SCALAR) return ty_ref(node);
  if (node->operation->rule == TY_PACKING) return select_from_pack(node, state->index);
  for (size_t i = 0; i < state->copy_count; i++)
    if (state->copies[i].original == node) return ty_ref(state->copies[i].copy);
  ty_expression *copy = ty_expression_has_operation(node, TY_LOAD) ? select_from_load(node, state->index)
                                                                   : select_from_operation(state, node);
  if (copy && node->object.reference_count > 1 && state->copy_count < TY_MAX_VISITS) {
    state->copies[state->copy_count].original = node;
    state->copies[state->copy_count++].copy = copy;
  }
  return copy;
}

ty_expression *ty_expression_new_component(ty_expression *node, size_t index) {
  selection state;
  state.index = index;
  state.copy_count = 0;
  return select_component(&state, node);
}
