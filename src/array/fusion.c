#include "array/fusion.h"

#include <string.h>

#include "array/snapshot.h"
#include "base/scalar.h"

/* An argument has at most 8 bytes. The full profile guarantees 128 such arguments, and the embedded
 * profile 32. */
enum { ARGUMENT_BYTES = 8, MAX_KERNEL_ARGUMENTS = 128, CONSUMER_ARGUMENT_COUNT = 16 };

size_t ty_get_argument_limit(const ty_context *context) {
  size_t count = ty_min(context->devices->parameter_bytes / ARGUMENT_BYTES, MAX_KERNEL_ARGUMENTS);
  return count - ty_min(count, CONSUMER_ARGUMENT_COUNT);
}

size_t ty_count_view_arguments(const ty_view *view) {
  size_t stride_count = 0;
  for (size_t axis = 0; axis < view->shape.rank; axis++)
    stride_count += view->shape.extents[axis] > 1 && view->strides[axis] != 0;
  return 2 + ty_max(stride_count, 1) + (view->loop.stride != 0);
}

bool ty_fusion_fits(const ty_fusion *fusion, size_t rank) {
  if (fusion->is_too_large || rank < 2 || fusion->instruction_count < 2) return !fusion->is_too_large;
  /* Each axis after the first adds an extent and a stride of the output. */
  return fusion->max_argument_count + 2 * (rank - 1) <=
         ty_get_argument_limit(fusion->nodes[0]->object.context);
}

static bool is_same_load(const ty_expression *a, const ty_expression *b) {
  const ty_view *first = &a->input.view, *second = &b->input.view;
  return ty_expression_has_operation(a, TY_LOAD) && first->root == second->root &&
         first->offset == second->offset && first->loop.stride == second->loop.stride &&
         first->loop.count == second->loop.count && a->type == b->type &&
         ty_shapes_are_equal(&a->shape, &b->shape) &&
         memcmp(first->strides, second->strides, a->shape.rank * sizeof *first->strides) == 0;
}

static uint8_t add_instruction(ty_fusion *fusion, ty_expression *node, const ty_instruction *instruction) {
  for (size_t i = 0; instruction->operation == TY_LOAD && i < fusion->instruction_count; i++)
    if (is_same_load(fusion->nodes[i], node)) return (uint8_t)i;
  fusion->max_argument_count += ty_expression_has_view(node) ? ty_count_view_arguments(&node->input.view)
                                                             : instruction->operation == TY_CONSTANT;
  fusion->is_too_large |= fusion->instruction_count == TY_MAX_INSTRUCTIONS ||
                          fusion->max_argument_count > ty_get_argument_limit(node->object.context);
  if (fusion->is_too_large) return 0;
  fusion->nodes[fusion->instruction_count] = node;
  fusion->instructions[fusion->instruction_count] = *instruction;
  return (uint8_t)fusion->instruction_count++;
}

static bool is_single_precision_sufficient(const ty_expression *node, ty_scalar requested) {
  return requested == TY_FLOAT || requested == TY_HALF ||
         (requested <= TY_USHORT && !node->typing.has_wide_input);
}

/* Returns the type of the node's instruction, for a consumer that converts the result to `requested`. */
static ty_scalar get_result_scalar(const ty_expression *node, ty_scalar requested) {
  if (node->typing.is_flexible) return is_single_precision_sufficient(node, requested) ? TY_FLOAT : TY_DOUBLE;
  size_t arity = node->operation->arity;
  bool is_computed_as_requested = arity > 0 && node->typing.operands[arity - 1] == requested;
  return is_computed_as_requested && ty_scalar_is_floating_point(node->type->scalar) ? requested
                                                                                     : node->type->scalar;
}

static ty_scalar get_operand_scalar(const ty_expression *node, size_t position, ty_scalar result) {
  ty_scalar scalar = node->typing.operands[position];
  return node->typing.is_flexible && scalar == TY_FLOAT ? result : scalar;
}

/* Whether the lanes hold whole elements of the load `vectors`, so that a dense load and a swizzle can replace
 * a strided load of one component. Every tuning has at least 4 lanes. */
static bool can_swizzle(const ty_fusion *fusion, const ty_expression *vectors) {
  return fusion->component_count <= 4 && ty_get_component_count(vectors->type) == fusion->component_count;
}

static bool visit_node(ty_fusion *fusion, ty_expression *node, ty_scalar requested,
                       uint8_t *instruction_index) {
  bool is_component = ty_expression_has_operation(node, TY_COMPONENT);
  if (is_component && !can_swizzle(fusion, node->operands[1]))
    return visit_node(fusion, node->operands[0], requested, instruction_index);
  ty_scalar scalar = get_result_scalar(node, requested);
  /* Only a node with several references can be visited twice. */
  for (size_t i = 0; node->object.reference_count > 1 && i < fusion->visit_count; i++)
    if (fusion->visits[i].node == node &&
        fusion->instructions[fusion->visits[i].instruction].scalar == scalar) {
      *instruction_index = fusion->visits[i].instruction;
      return true;
    }
  ty_instruction instruction = {.operation = (uint8_t)(node->operation - ty_operations), .scalar = scalar};
  for (size_t i = 0; i < node->operation->arity && !fusion->is_too_large; i++) {
    instruction.operand_scalars[i] = get_operand_scalar(node, i, scalar);
    if (!visit_node(fusion, node->operands[is_component ? 1 : i], instruction.operand_scalars[i],
                    &instruction.operands[i]))
      return false;
  }
  if (is_component) instruction.component = node->number[0];
  if (instruction.operation == TY_LOAD) {
    if (!ty_check_input(node)) return false;
    fusion->has_snapshot |= node->input.state == TY_SNAPSHOT;
  }
  fusion->is_too_large |= fusion->visit_count == TY_ARRAY_LENGTH(fusion->visits);
  if (fusion->is_too_large) return true;
  fusion->visits[fusion->visit_count].node = node;
  fusion->visits[fusion->visit_count++].instruction = *instruction_index =
      add_instruction(fusion, node, &instruction);
  return true;
}

static bool fuse_as_type(ty_fusion *fusion, ty_expression *root, ty_scalar requested) {
  fusion->instruction_count = fusion->visit_count = fusion->max_argument_count = 0;
  fusion->is_too_large = fusion->has_snapshot = false;
  if (!root) return true;
  fusion->component_count = ty_get_component_count(root->type);
  uint8_t instruction_index;
  if (!visit_node(fusion, root, requested, &instruction_index)) return false;
  fusion->is_too_large = !ty_fusion_fits(fusion, root->shape.rank);
  return true;
}

bool ty_fuse_expression(ty_fusion *fusion, ty_expression *root) {
  return fuse_as_type(fusion, root, root ? root->type->scalar : TY_FLOAT);
}

bool ty_fuse_in_double(ty_fusion *fusion, ty_expression *root) {
  return fuse_as_type(fusion, root, TY_DOUBLE);
}

void ty_fusion_mark_evaluated(const ty_fusion *fusion) {
  for (size_t i = 0; i < fusion->visit_count; i++) fusion->visits[i].node->was_evaluated = true;
}

static bool is_literal_equal_to(const ty_expression *node, int64_t value) {
  return ty_expression_has_operation(node, TY_CONSTANT) && !node->is_from_parameter &&
         ty_load_integer(node->number, node->type->scalar) == value;
}

static bool preserves_binary_operands(const ty_expression *node) {
  const ty_operation *operation = node->operation;
  if (strcmp(operation->name, "__sub") == 0) return is_literal_equal_to(node->operands[0], 1);
  return (operation->rule == TY_BITWISE && operation->arity == 2) || operation->rule == TY_CONVERSION ||
         operation->numeric_class == TY_SELECTING || strcmp(operation->name, "__mul") == 0;
}

bool ty_fusion_is_binary(const ty_fusion *fusion) {
  bool is_binary[TY_MAX_INSTRUCTIONS], result = false;
  for (size_t i = 0; i < fusion->instruction_count; i++) {
    const ty_expression *node = fusion->nodes[i];
    result = preserves_binary_operands(node);
    for (size_t k = node->operation->rule == TY_SELECTION; k < node->operation->arity; k++)
      result &= is_binary[fusion->instructions[i].operands[k]];
    result |= node->type->scalar == TY_BOOL || is_literal_equal_to(node, 0) || is_literal_equal_to(node, 1);
    is_binary[i] = result &= !ty_scalar_is_floating_point(node->type->scalar);
  }
  return result;
}
