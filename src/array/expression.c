#include "array/expression.h"

#include <string.h>

#include "array/snapshot.h"
#include "array/strided_view.h"
#include "command/recording.h"

static void destroy_expression(void *object) {
  ty_expression *node = object;
  for (size_t i = 0; i < node->operation->arity; i++) ty_unref(node->operands[i]);
  ty_input_detach(&node->input);
}

const ty_class ty_expression_class = {"expression", CL_INVALID_VALUE, nullptr, destroy_expression};

static ty_expression *new_node(ty_context *context, const ty_operation *operation, const ty_type *type,
                               const ty_shape *shape) {
  ty_expression *node = ty_object_new(&ty_expression_class, sizeof *node, context->object.runtime, context);
  if (!node) return nullptr;
  node->operation = operation;
  node->type = type;
  node->shape = *shape;
  node->count = ty_shape_get_count(shape);
  return node;
}

static ty_expression *new_load(ty_context *context, const ty_view *view, ty_input_state state) {
  if (!ty_check_aligned(context->object.runtime, view)) return nullptr;
  ty_expression *node = new_node(context, &ty_operations[TY_LOAD], view->type, &view->shape);
  if (!node) return nullptr;
  node->input.view = *view;
  node->input.state = state;
  return ty_unref_on_failure(ty_input_attach(node), node);
}

ty_expression *ty_expression_new_load(const void *array, const ty_type *type, size_t offset) {
  const ty_object *object = array;
  if (!ty_check_view_object(object, object->context)) return nullptr;
  if (object->object_class == &ty_buffer_class && !ty_guard_length(array)) return nullptr;
  ty_view view = ty_object_get_view(object);
  view.type = type;
  view.offset += offset;
  return new_load(object->context, &view, TY_CURRENT);
}

ty_expression *ty_expression_new_member_load(const ty_expression *load, const ty_type *type, size_t offset) {
  ty_view view = load->input.view;
  view.type = type;
  view.offset += offset;
  return ty_expression_new_leaf_copy(load, &view);
}

ty_expression *ty_expression_new_constant(ty_context *context, ty_scalar scalar, const void *bytes) {
  ty_expression *node =
      new_node(context, &ty_operations[TY_CONSTANT], ty_get_builtin_type(scalar, 1), &(ty_shape){});
  if (node) memcpy(node->number, bytes, node->type->size);
  return node;
}

static ty_expression *new_index(ty_context *context, const ty_type *type, const ty_view *view) {
  ty_expression *node = new_node(context, &ty_operations[TY_INDEX], type, &view->shape);
  if (node) node->input.view = *view;
  return node;
}

ty_expression *ty_expression_new_index(ty_context *context, const ty_type *type, size_t count) {
  ty_shape shape = ty_make_flat_shape(count);
  ty_view view = ty_make_contiguous_view(nullptr, ty_get_builtin_type(TY_UCHAR, 1), 0, &shape);
  return new_index(context, type, &view);
}

ty_expression *ty_expression_new_leaf_copy(const ty_expression *leaf, const ty_view *view) {
  if (ty_expression_has_operation(leaf, TY_INDEX)) return new_index(leaf->object.context, leaf->type, view);
  return ty_check_input(leaf) ? new_load(leaf->object.context, view, leaf->input.state) : nullptr;
}

bool ty_check_numeric(ty_runtime *runtime, const ty_type *type) {
  return type->kind == TY_SCALAR || type->kind == TY_VECTOR ||
         ty_fail(runtime, CL_INVALID_VALUE,
                 "the elements must be scalars or vectors, got %s; select a member with :field", type->name);
}

bool ty_check_aligned(ty_runtime *runtime, const ty_view *view) {
  size_t address_bits = view->offset;
  for (size_t axis = 0; axis < view->shape.rank; axis++) address_bits |= (size_t)view->strides[axis];
  return view->type->kind > TY_VECTOR || (address_bits & (ty_type_get_base(view->type)->size - 1)) == 0 ||
         ty_fail(runtime, CL_INVALID_VALUE, "the %s values are packed at addresses that are not aligned",
                 view->type->name);
}

bool ty_check_broadcast(ty_runtime *runtime, const ty_shape *shape, const ty_shape *target_shape) {
  for (size_t distance = 1; distance <= shape->rank; distance++) {
    size_t extent = shape->extents[shape->rank - distance];
    if (extent == 1 ||
        (distance <= target_shape->rank && extent == target_shape->extents[target_shape->rank - distance]))
      continue;
    return ty_fail(runtime, CL_INVALID_VALUE,
                   "the value's shape %s does not broadcast to the target's shape %s",
                   ty_format_shape(shape).text, ty_format_shape(target_shape).text);
  }
  return true;
}

/* Updates the result's `shape` and `widest` vector type to include `operand`, by the broadcasting rules. */
static bool broadcast_operand(const ty_expression *operand, ty_shape *shape, const ty_type **widest) {
  ty_runtime *runtime = operand->object.runtime;
  const ty_type *type = operand->type;
  if ((*widest)->count == 1) *widest = type;
  if (!ty_broadcast_shapes(shape, &operand->shape, shape))
    return ty_fail(runtime, CL_INVALID_VALUE, "the shapes %s and %s do not broadcast",
                   ty_format_shape(shape).text, ty_format_shape(&operand->shape).text);
  return type->count == 1 || type->count == (*widest)->count ||
         ty_fail(runtime, CL_INVALID_VALUE, "the vectors differ in width: %s and %s", (*widest)->name,
                 type->name);
}

static ty_expression *new_operation(ty_context *context, const ty_operation *operation,
                                    const ty_operation_typing *typing, const ty_type *type,
                                    const ty_shape *shape, ty_expression **operands) {
  ty_expression *node = new_node(context, operation, type, shape);
  if (!node) return nullptr;
  node->typing = *typing;
  for (size_t i = 0; i < operation->arity; i++) {
    ty_expression *operand = node->operands[i] = ty_ref(operands[i]);
    /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): callers pass `arity` operands, none null. */
    unsigned reuse_count = operand->reuse_count + (operand->operation->arity > 0 && operand->was_evaluated);
    if (reuse_count > node->reuse_count) node->reuse_count = reuse_count;
  }
  return node;
}

ty_expression *ty_expression_new_operation(const ty_operation *operation, const ty_operation_typing *typing,
                                           ty_expression **operands) {
  ty_shape shape = operands[0]->shape;
  const ty_type *widest = operands[0]->type;
  for (size_t i = 1; i < operation->arity; i++)
    if (!broadcast_operand(operands[i], &shape, &widest)) return nullptr;
  if (ty_shape_get_count(&shape) > PTRDIFF_MAX) {
    ty_set_error(operands[0]->object.runtime, CL_INVALID_VALUE, "the shape %s has too many elements",
                 ty_format_shape(&shape).text);
    return nullptr;
  }
  return new_operation(operands[0]->object.context, operation, typing,
                       ty_get_builtin_type(typing->result, widest->count), &shape, operands);
}

ty_expression *ty_expression_new_operation_copy(const ty_expression *node, const ty_shape *shape,
                                                ty_expression **operands) {
  ty_expression *copy =
      new_operation(node->object.context, node->operation, &node->typing, node->type, shape, operands);
  if (!copy) return nullptr;
  copy->reuse_count = node->reuse_count;
  memcpy(copy->number, node->number, sizeof copy->number);
  return copy;
}

bool ty_expression_materialize(ty_expression *node, ty_memory *values) {
  ty_expression *load = node;
  if (node->typing.is_flexible)
    load = new_node(node->object.context, &ty_operations[TY_LOAD], values->type, &node->shape);
  if (!load) return false;
  for (size_t i = 0; i < node->operation->arity; i++) ty_unref(node->operands[i]);
  load->operation = &ty_operations[TY_LOAD];
  load->input = (ty_input){ty_make_contiguous_view(ty_ref(values), values->type, 0, &node->shape)};
  node->reuse_count = 0;
  if (load == node) return true;
  node->operation = &ty_operations[TY_CONVERT];
  node->typing = ty_flexible_conversion;
  node->operands[0] = load;
  return true;
}
