/* Type promotion: the types in which an operation takes its operands. docs/arrays.md states the rules. */
#include <float.h>

#include "array/operation.h"
#include "base/scalar.h"

static bool is_64_bit(ty_scalar scalar) { return ty_scalar_get_size(scalar) == sizeof(int64_t); }

static bool is_array(const ty_operand_type *operand) { return operand->kind == TY_ARRAY_OPERAND; }

static bool is_integer_array(const ty_operand_type *operand) {
  return is_array(operand) && !ty_scalar_is_floating_point(operand->scalar);
}

static bool is_wide_integer_array(const ty_operand_type *operand) {
  return is_integer_array(operand) && ty_scalar_get_size(operand->scalar) >= sizeof(float);
}

static bool is_integer_literal(const ty_operand_type *operand) {
  return operand->kind == TY_LITERAL_OPERAND && operand->is_integral;
}

/* Compares by value, so a negative `number` does not fit in ulong. */
static bool fits_in(const ty_operand_type *number, ty_scalar scalar) {
  return number->integer >= ty_scalar_traits_table[scalar].min &&
         number->integer <= ty_get_integer_range(scalar).max;
}

/* The kinds of values that a list of operands contains. */
typedef struct {
  bool has_float_number, has_fraction, has_bit_pattern;
  bool has_float_array, has_fixed_float_array, has_double_array;
  bool has_integer_array, has_signed_array, has_uint_array, has_long_array, has_ulong_array, has_non_bool,
      has_wide_input;
} operand_summary;

static operand_summary summarize_operands(const ty_operand_type *operands, size_t count) {
  operand_summary summary = {};
  for (const ty_operand_type *operand = operands; operand < operands + count; operand++) {
    ty_scalar scalar = operand->scalar;
    bool is_float = ty_scalar_is_floating_point(scalar);
    summary.has_non_bool |= scalar != TY_BOOL;
    if (!is_array(operand)) {
      summary.has_float_number |= is_float;
      summary.has_fraction |= is_float && !operand->is_integral;
      summary.has_bit_pattern |= operand->kind == TY_BITS_OPERAND;
      continue;
    }
    summary.has_float_array |= is_float;
    summary.has_fixed_float_array |= is_float && !operand->is_flexible;
    summary.has_double_array |= scalar == TY_DOUBLE;
    summary.has_integer_array |= !is_float;
    summary.has_signed_array |= ty_scalar_is_signed_integer(scalar);
    summary.has_wide_input |= operand->has_wide_input || is_wide_integer_array(operand);
    summary.has_uint_array |= scalar == TY_UINT;
    summary.has_long_array |= scalar == TY_LONG;
    summary.has_ulong_array |= scalar == TY_ULONG;
  }
  return summary;
}

static ty_scalar get_common_float(operand_summary summary) {
  return summary.has_double_array ||
                 (!summary.has_float_array && (summary.has_long_array || summary.has_ulong_array))
             ? TY_DOUBLE
             : TY_FLOAT;
}

static ty_scalar get_common_integer(operand_summary summary) {
  if (summary.has_ulong_array) return TY_ULONG;
  if (summary.has_long_array || (summary.has_uint_array && summary.has_signed_array)) return TY_LONG;
  return summary.has_uint_array ? TY_UINT : TY_INT;
}

/* Returns the type that all non-bool array operands share, or `fallback`. */
static ty_scalar get_shared_type(const ty_operand_type *operands, size_t count, ty_scalar fallback) {
  ty_scalar shared = TY_BOOL;
  for (size_t i = 0; i < count; i++) {
    if (!is_array(&operands[i]) || operands[i].scalar == TY_BOOL) continue;
    if (shared != TY_BOOL && shared != operands[i].scalar) return fallback;
    shared = operands[i].scalar;
  }
  return shared == TY_BOOL ? fallback : shared;
}

static bool all_devices_support_doubles(const ty_context *context) {
  for (size_t i = 0; i < context->device_count; i++)
    if (!context->devices[i].double_vector_width) return false;
  return true;
}

static ty_operation_typing make_uniform_typing(ty_scalar result, ty_scalar working_type) {
  return (ty_operation_typing){result, {working_type, working_type, working_type}, false};
}

static ty_operation_typing infer_integer_comparison(const ty_operand_type *operands,
                                                    operand_summary summary) {
  ty_scalar common = get_common_integer(summary);
  ty_operation_typing typing = make_uniform_typing(TY_BOOL, common);
  for (size_t i = 0; i < 2; i++) {
    const ty_operand_type *operand = &operands[i];
    if (common == TY_ULONG) {
      /* A negative Lua integer counts as the ulong with the same bits, because Lua reads a ulong of 2^63 or
       * more as a negative integer. */
      if (is_array(operand) ? ty_scalar_is_signed_integer(operand->scalar) : operand->scalar == TY_DOUBLE)
        typing.operands[i] = TY_LONG;
    } else if (operand->kind == TY_PARAMETER_OPERAND ||
               (operand->kind == TY_LITERAL_OPERAND && !fits_in(operand, common))) {
      return make_uniform_typing(TY_BOOL, TY_LONG);
    }
  }
  return typing;
}

/* Whether rounding `number` to float overflows to infinity or underflows to 0. */
static bool is_outside_float_range(const ty_operand_type *number) {
  double magnitude = fabs(number->value);
  return number->kind == TY_LITERAL_OPERAND && isfinite(magnitude) &&
         (magnitude > FLT_MAX ? isinf((float)magnitude) : magnitude != 0 && (float)magnitude == 0);
}

/* If no type holds the values of both operands, they get different types, and code_generator.lua emits an
 * exact comparison. */
static ty_operation_typing infer_comparison(const ty_operand_type *operands, operand_summary summary,
                                            bool supports_doubles) {
  bool has_integer_literal = is_integer_literal(&operands[0]) || is_integer_literal(&operands[1]);
  if (!summary.has_float_array && (!summary.has_float_number || (has_integer_literal && !supports_doubles)))
    return infer_integer_comparison(operands, summary);
  bool needs_double = summary.has_integer_array ||
                      (!summary.has_fixed_float_array && !summary.has_bit_pattern) ||
                      is_outside_float_range(&operands[0]) || is_outside_float_range(&operands[1]);
  ty_scalar float_type =
      summary.has_double_array || (needs_double && supports_doubles) ? TY_DOUBLE : TY_FLOAT;
  ty_operation_typing typing = make_uniform_typing(TY_BOOL, float_type);
  for (size_t i = 0; i < 2; i++) {
    const ty_operand_type *operand = &operands[i];
    if (is_integer_array(operand) && (is_64_bit(operand->scalar) || float_type == TY_FLOAT))
      typing.operands[i] = get_common_integer(summary);
    else if (summary.has_double_array && is_integer_literal(operand) && operand->scalar == TY_LONG &&
             fabs(operand->value) >= 0x1p53)
      typing.operands[i] = TY_LONG;
  }
  return typing;
}

/* Whether the operation gives the same values in the type `integer` as with unlimited precision. `operands`
 * excludes the condition of a selection. */
static bool is_exact_in_integers(const ty_operation *operation, const ty_operand_type *operands, size_t count,
                                 ty_scalar integer) {
  for (size_t i = 0; i < count; i++)
    if (!is_integer_array(&operands[i]) &&
        !(is_integer_literal(&operands[i]) && fits_in(&operands[i], integer)))
      return false;
  if (operation->numeric_class == TY_SELECTING) return true;
  return operation->numeric_class == TY_DIVIDING && operation->rule == TY_ARITHMETIC &&
         !is_array(&operands[1]) && operands[1].integer > 0;
}

/* Whether rounding the operands to float could change more than the last digits of a float result. */
static bool needs_exact_operands(const ty_operation *operation, const ty_operand_type *operands) {
  for (size_t i = 0; operation->numeric_class == TY_ADDITIVE && i < 2; i++) {
    /* Conversion to float rounds only integers above 2^24, so adding a term below 2^22 cannot cause
     * catastrophic cancellation. */
    const ty_operand_type *other = &operands[1 - i];
    bool is_other_small_literal = other->kind == TY_LITERAL_OPERAND && fabs(other->value) < 0x1p22;
    if (is_wide_integer_array(&operands[i]) && !is_other_small_literal) return true;
  }
  return operation->numeric_class == TY_DIVIDING || operation->numeric_class == TY_ROUNDING;
}

static ty_operation_typing infer_float_operation(const ty_operation *operation,
                                                 const ty_operand_type *operands, size_t count,
                                                 operand_summary summary, bool supports_doubles) {
  ty_scalar float_type = get_common_float(summary), integer = get_common_integer(summary);
  bool is_flexible = supports_doubles && float_type == TY_FLOAT && !summary.has_fixed_float_array &&
                     !summary.has_bit_pattern;
  if (operation->rule == TY_FLOAT_PREDICATE)
    return make_uniform_typing(TY_BOOL, is_flexible ? TY_DOUBLE : float_type);
  if (!is_flexible && summary.has_integer_array && !(summary.has_ulong_array && summary.has_signed_array) &&
      is_exact_in_integers(operation, operands, count, integer))
    return make_uniform_typing(float_type, integer);
  ty_scalar working_type = is_flexible && needs_exact_operands(operation, operands) ? TY_DOUBLE : float_type;
  return (ty_operation_typing){
      float_type, {working_type, working_type, working_type}, is_flexible, summary.has_wide_input};
}

static bool fail_mixed_signs(ty_runtime *runtime, const ty_operand_type *operands) {
  while (!is_array(operands) || !ty_scalar_is_signed_integer(operands->scalar)) operands++;
  return ty_fail(runtime, CL_INVALID_VALUE, "no type holds both ulong and %s; convert one of them with :to",
                 ty_get_builtin_type(operands->scalar, 1)->name);
}

bool ty_infer_operation_types(const ty_context *context, const ty_operation *operation,
                              const ty_operand_type *operands, ty_operation_typing *typing) {
  ty_runtime *runtime = context->object.runtime;
  ty_typing_rule rule = operation->rule;
  size_t count = operation->arity;
  if (rule == TY_SELECTION) operands++, count--;
  operand_summary summary = summarize_operands(operands, count);
  if (rule == TY_INTEGER_MATH || rule == TY_BITWISE || rule == TY_SHIFT) {
    if (summary.has_float_array || summary.has_fraction)
      return ty_fail(runtime, CL_INVALID_VALUE,
                     "the operands must be integers, got a float; convert it with :to");
    if (rule == TY_SHIFT && is_array(operands)) summary = summarize_operands(operands, 1);
    summary.has_float_number = false; /* As in Lua, a float with an integer value counts as an integer. */
  }

  if (rule == TY_COMPARISON) {
    *typing = infer_comparison(operands, summary, all_devices_support_doubles(context));
  } else if (summary.has_float_array || summary.has_float_number || rule == TY_FLOAT_MATH ||
             rule == TY_FLOAT_PREDICATE) {
    *typing =
        infer_float_operation(operation, operands, count, summary, all_devices_support_doubles(context));
  } else if (summary.has_ulong_array && summary.has_signed_array) {
    return fail_mixed_signs(runtime, operands);
  } else {
    ty_scalar working_type = get_common_integer(summary);
    if (!summary.has_non_bool && (rule == TY_BITWISE || rule == TY_SELECTION)) working_type = TY_BOOL;
    if (rule == TY_INTEGER_MATH) working_type = get_shared_type(operands, count, working_type);
    *typing = make_uniform_typing(working_type, working_type);
    if (rule == TY_SHIFT) typing->operands[1] = is_64_bit(working_type) ? TY_LONG : TY_INT;
  }
  if (rule == TY_SELECTION) typing->operands[0] = TY_BOOL;
  return true;
}
