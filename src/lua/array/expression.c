#include "lua/array/expression.h"

#include "array/loop_reduction.h"
#include "lua/array/evaluate.h"
#include "lua/array/operand.h"
#include "lua/array/parameter.h"
#include "lua/program/argument.h"
#include "lua/support/complex.h"
#include "lua/support/encode.h"

/* The maximum `reuse_count`: how often an expression that was already evaluated becomes an operand again.
 * Without a limit, a loop that evaluates and extends its running result would compile a longer kernel in each
 * iteration. */
enum { MAX_REUSE_COUNT = 2 };

/* Pushes the value at `index` or, if that value is a cl.param, its current value. */
static void push_number(lua_State *L, int index) {
  if (ty_to_tagged_userdata(L, index, &ty_param_tag))
    lua_getiuservalue(L, index, 1);
  else
    lua_pushvalue(L, index);
}

static ty_operand_type check_operand(lua_State *L, int index) {
  if (ty_is_array(L, index)) {
    const ty_handle *array = ty_check_handle(L, index);
    ty_raise_unless(L, ty_check_numeric(ty_get_runtime(L), ty_get_array_type(array)));
    bool is_flexible = ty_is_flexible(array);
    return (ty_operand_type){ty_get_array_type(array)->scalar, TY_ARRAY_OPERAND, is_flexible,
                             is_flexible &&
                                 ((ty_expression *)ty_handle_get_object(array))->typing.has_wide_input};
  }
  push_number(L, index);
  if (lua_type(L, -1) != LUA_TNUMBER && !ty_to_tagged_userdata(L, -1, ty_bits_tag))
    ty_raise_operand_error(L, -1, "an operand", "an array or a number");
  ty_operand_type type = {TY_LONG, TY_BITS_OPERAND};
  if (lua_type(L, -1) == LUA_TNUMBER) {
    int is_integral;
    type.scalar = lua_isinteger(L, -1) ? TY_LONG : TY_DOUBLE;
    type.kind = lua_type(L, index) == LUA_TNUMBER ? TY_LITERAL_OPERAND : TY_PARAMETER_OPERAND;
    type.integer = lua_tointegerx(L, -1, &is_integral);
    type.is_integral = is_integral;
    type.value = lua_tonumber(L, -1);
  }
  lua_pop(L, 1);
  return type;
}

/* Creates a constant from the number at `index`. With `is_bit_mask`, a value such as ~15 or 0x80000000 fits
 * both int and uint. */
static ty_expression *encode_constant(lua_State *L, int index, ty_context *context, ty_scalar scalar,
                                      bool is_bit_mask) {
  alignas(8) unsigned char bytes[8];
  ty_scalar encoded = scalar;
  push_number(L, index);
  if (is_bit_mask && lua_type(L, -1) == LUA_TNUMBER && (scalar == TY_INT || scalar == TY_UINT))
    encoded = lua_tonumber(L, -1) < 0 ? TY_INT : TY_UINT;
  bool fits = ty_encode(L, -1, ty_get_builtin_type(encoded, 1), bytes);
  if (!fits)
    ty_set_error(context->object.runtime, CL_INVALID_VALUE,
                 "%s cannot hold %s; convert the array with :to first", ty_get_builtin_type(scalar, 1)->name,
                 ty_describe_value(L, -1).text);
  lua_pop(L, 1);
  ty_expression *constant = fits ? ty_expression_new_constant(context, scalar, bytes) : nullptr;
  if (constant) constant->is_from_parameter = ty_to_tagged_userdata(L, index, &ty_param_tag);
  return constant;
}

/* A call of an operation. The operands are on the stack from `first_index` on, and `array_index` is the stack
 * index of one array operand. */
typedef struct {
  const ty_operation *operation;
  int first_index, array_index;
  ty_operation_typing typing;
  bool is_array_operand[TY_MAX_OPERANDS];
  const ty_type *packed_type; /* The result's type for TY_PACKING. */
} operation_call;

static ty_expression *new_constant(lua_State *L, const operation_call *call, size_t position,
                                   ty_context *context) {
  bool is_flexible = call->typing.is_flexible;
  ty_expression *constant = encode_constant(L, call->first_index + (int)position, context,
                                            is_flexible ? TY_DOUBLE : call->typing.operands[position],
                                            call->operation->rule == TY_BITWISE);
  if (constant) constant->typing.is_flexible = is_flexible;
  return constant;
}

static ty_expression *new_node(lua_State *L, const operation_call *call) {
  size_t arity = call->operation->arity;
  ty_context *context = ty_handle_get_object(ty_check_handle(L, call->array_index))->context;
  const ty_handle *arrays[TY_MAX_OPERANDS] = {};
  for (size_t i = 0; i < arity; i++) {
    if (call->is_array_operand[i]) arrays[i] = ty_check_handle(L, call->first_index + (int)i);
    ty_raise_unless(L, !arrays[i] || ty_check_usable(ty_handle_get_object(arrays[i]), context));
  }
  ty_expression *operands[TY_MAX_OPERANDS] = {};
  bool ok = true;
  for (size_t i = 0; ok && i < arity; i++) {
    operands[i] = arrays[i] ? ty_get_array_node(arrays[i]) : new_constant(L, call, i, context);
    ok = operands[i];
  }
  ty_expression *node = ok ? ty_expression_new_operation(call->operation, &call->typing, operands) : nullptr;
  for (size_t i = 0; i < arity; i++) ty_unref(operands[i]);
  if (node && call->packed_type) node->type = call->packed_type;
  return node;
}

/* Returns the position of an operand to materialize before `node` is created, or -1. Materializing keeps
 * `node` small enough for one kernel, and keeps a script's loop from accumulating snapshots or kernels. */
static int find_operand_to_materialize(const ty_expression *node, ty_fusion *fusion) {
  bool is_too_large = fusion->is_too_large, can_materialize = !ty_get_recording(node->object.context);
  if (!is_too_large && !(can_materialize && (fusion->has_snapshot || node->reuse_count > MAX_REUSE_COUNT)))
    return -1;
  int largest_position = -1;
  size_t max_instruction_count = 0;
  for (size_t i = 0; i < node->operation->arity; i++) {
    ty_expression *operand = node->operands[i];
    if (operand->operation->arity == 0 || !ty_fuse_expression(fusion, operand)) continue;
    if (can_materialize &&
        (fusion->has_snapshot || operand->reuse_count + operand->was_evaluated > MAX_REUSE_COUNT))
      return (int)i;
    if (fusion->instruction_count <= max_instruction_count) continue;
    largest_position = (int)i;
    max_instruction_count = fusion->instruction_count;
  }
  return is_too_large ? largest_position : -1;
}

/* Evaluates the operand at `index`. While recording or precompiling, the evaluation has not run, so the stack
 * slot is replaced and the node is left unchanged. */
static void materialize_operand(lua_State *L, int index) {
  ty_push_evaluated(L, index, false);
  int values_index = lua_gettop(L);
  ty_handle *temporary = lua_touserdata(L, values_index);
  ty_expression *node = ty_check_object(L, index, &ty_expression_class, nullptr);
  if (ty_get_recording(node->object.context) || node->object.runtime->is_precompiling) {
    lua_pushvalue(L, values_index);
    if (node->typing.is_flexible)
      ty_make_flexible(L, values_index + 1);
    else
      ty_make_expression(L, values_index + 1);
    lua_replace(L, index);
  } else {
    ty_raise_unless(
        L, ty_expression_materialize(node, ty_check_object(L, values_index, &ty_buffer_class, nullptr)));
  }
  ty_handle_release(ty_get_state(L), temporary);
  lua_pop(L, 1);
}

/* Creates the node for `call`, and pushes its handle. */
static void push_operation_result(lua_State *L, const operation_call *call) {
  ty_handle *handle = ty_push_handle(L, &ty_expression_class, call->array_index);
  ty_expression *node;
  for (;;) {
    ty_fusion fusion;
    node = new_node(L, call);
    node = ty_unref_on_failure(node && ty_fuse_expression(&fusion, node), node);
    int position = node ? ty_find_broadcast_loop(node, &fusion) : -1;
    if (node && position < 0) position = find_operand_to_materialize(node, &fusion);
    if (position < 0) break;
    ty_unref(node);
    materialize_operand(L, call->first_index + position);
  }
  ty_adopt_expression(L, handle, node);
  /* The constant nodes are listed before any is associated with its cl.param, because
   * ty_set_constant_parameter may run a finalizer that releases `node`. */
  const void *parameters[TY_MAX_OPERANDS] = {};
  for (size_t i = 0; i < call->operation->arity; i++)
    if (node->operands[i]->is_from_parameter && !call->is_array_operand[i]) parameters[i] = node->operands[i];
  for (int i = 0; i < TY_MAX_OPERANDS; i++)
    if (parameters[i]) ty_set_constant_parameter(L, call->first_index + i, parameters[i]);
}

static bool is_complex_operand(lua_State *L, int index) {
  return ty_is_array(L, index) ? ty_get_array_type(ty_check_handle(L, index))->is_complex
                               : ty_is_complex_number(L, index);
}

[[noreturn]] static void raise_missing_array(lua_State *L) {
  ty_raise_error(
      L, CL_INVALID_VALUE,
      "at least one operand must be an array, got only numbers; use Lua's math library for numbers");
}

static int apply_complex_operation(lua_State *L, const ty_operation *operation) {
  if (!ty_is_array(L, 1) && !ty_is_array(L, 2) && !ty_is_array(L, 3)) raise_missing_array(L);
  ty_push_lua_function(L, "array.complex", "apply");
  lua_pushstring(L, operation->name);
  lua_rotate(L, 1, 2);
  lua_call(L, (int)operation->arity + 1, 1);
  return 1;
}

int ty_apply_operation(lua_State *L) {
  operation_call call = {.operation = lua_touserdata(L, lua_upvalueindex(3)), .first_index = 1};
  int arity = (int)call.operation->arity;
  /* Lua passes the operand of a unary metamethod twice. */
  ty_check_call(L, *call.operation->name == '_' ? 2 : arity);
  if (lua_gettop(L) < arity)
    ty_raise_error(L, CL_INVALID_VALUE, "takes %d argument%s, got %d", arity, arity == 1 ? "" : "s",
                   lua_gettop(L));
  lua_settop(L, arity);
  if (call.operation->rule == TY_SELECTION) ty_check_array(L, 1, "the condition");
  ty_operand_type types[TY_MAX_OPERANDS];
  for (int i = 0; i < arity; i++) {
    if (is_complex_operand(L, 1 + i)) return apply_complex_operation(L, call.operation);
    types[i] = check_operand(L, 1 + i);
    call.is_array_operand[i] = types[i].kind == TY_ARRAY_OPERAND;
    if (call.is_array_operand[i]) call.array_index = 1 + i;
  }
  if (!call.array_index) raise_missing_array(L);
  ty_raise_unless(
      L, ty_infer_operation_types(ty_handle_get_object(ty_check_handle(L, call.array_index))->context,
                                  call.operation, types, &call.typing));
  push_operation_result(L, &call);
  return 1;
}

void ty_push_packed(lua_State *L, const ty_type *type, int first_index, size_t count) {
  ty_scalar scalar = type->scalar;
  push_operation_result(L, &(operation_call){&ty_operations[count == 2 ? TY_PACK2 : TY_PACK3],
                                             first_index,
                                             first_index,
                                             {scalar, {scalar, scalar, scalar}},
                                             {true, true, true},
                                             type});
}

void ty_make_flexible(lua_State *L, int index) {
  push_operation_result(
      L, &(operation_call){&ty_operations[TY_CONVERT], index, index, ty_flexible_conversion, {true}});
  lua_replace(L, index);
}

void ty_convert_expression(lua_State *L, int index, ty_scalar scalar) {
  ty_operand_type from = check_operand(L, index);
  if (from.kind != TY_ARRAY_OPERAND) {
    ty_handle *handle = ty_push_handle(L, &ty_expression_class, 1);
    ty_expression *constant =
        encode_constant(L, index, ty_handle_get_object(ty_check_handle(L, 1))->context, scalar, false);
    ty_adopt_expression(L, handle, constant);
    if (constant->is_from_parameter) ty_set_constant_parameter(L, index, constant);
  } else if (from.scalar != scalar || from.is_flexible) {
    push_operation_result(
        L, &(operation_call){&ty_operations[TY_CONVERT], index, index, {scalar, {scalar}}, {true}});
  } else {
    ty_make_expression(L, index);
    return;
  }
  lua_replace(L, index);
}
