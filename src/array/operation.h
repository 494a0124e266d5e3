/* The operations of array expressions, and their typing rules. docs/arrays.md states the rules. */
#ifndef TY_ARRAY_OPERATION_H
#define TY_ARRAY_OPERATION_H

#include "base/type.h"
#include "runtime/context.h"

enum { TY_MAX_OPERANDS = 3 };

typedef enum {
  TY_LEAF,       /* Has no operands. */
  TY_CONVERSION, /* The caller specifies the result type. */
  TY_ARITHMETIC,
  TY_FLOAT_MATH,   /* Converts integers to floating-point. */
  TY_INTEGER_MATH, /* Rejects floating-point operands, and does not widen a narrow type. */
  TY_BITWISE,      /* Rejects floating-point operands, and is logical on bools. */
  TY_SHIFT,
  TY_COMPARISON,
  TY_FLOAT_PREDICATE,
  TY_SELECTION,
  /* Only the library applies the operations with these two rules. */
  TY_PACKING, /* Its operands are the components of a vector. */
  TY_INTERNAL,
} ty_typing_rule;

/* How an operation's result depends on the least significant digits of its operands. */
typedef enum {
  TY_CONTINUOUS,
  TY_ADDITIVE,  /* The most significant digits may cancel. */
  TY_SELECTING, /* Returns one of its operands. */
  TY_DIVIDING,  /* Returns an integer quotient or a remainder. */
  TY_ROUNDING,  /* Returns an integer operand unchanged. */
} ty_numeric_class;

typedef struct {
  const char *name; /* The name of a metamethod, a method or a function in cl.math. */
  ty_typing_rule rule;
  uint8_t arity;
  ty_numeric_class numeric_class;
} ty_operation;

/* The table ends with a null name. It starts with the operations of the enum below, followed by the
 * operators, the comparisons and the functions of cl.math. */
extern const ty_operation ty_operations[];
enum {
  TY_LOAD,
  TY_CONSTANT,
  TY_INDEX,
  TY_CONVERT,
  /* A component of a load of vectors, with its index in `number`. The operands are a load of that component
   * and the load of the whole vectors, and fusion uses one of the two. */
  TY_COMPONENT,
  TY_PACK2,
  TY_PACK3, /* A fourth component is 0. */
  /* These reduce their second operand along the loop axis of its leaves. The first is the constant length. */
  TY_LOOP_SUM,
  TY_LOOP_MIN,
  TY_LOOP_MAX,
};

typedef enum {
  TY_ARRAY_OPERAND,
  TY_LITERAL_OPERAND,
  TY_PARAMETER_OPERAND, /* A cl.param, whose value may change after the types are chosen. */
  TY_BITS_OPERAND,
} ty_operand_kind;

/* A Lua number is classified only as an integer (TY_LONG) or a float (TY_DOUBLE). The array operands
 * determine its size. */
typedef struct {
  ty_scalar scalar;
  ty_operand_kind kind;
  bool is_flexible, has_wide_input; /* For an array; see ty_operation_typing. */
  bool is_integral;                 /* For a number, whether `integer` holds it exactly. */
  int64_t integer;
  double value;
} ty_operand_type;

typedef struct {
  ty_scalar result; /* The operation's value is converted to this type. */
  ty_scalar operands[TY_MAX_OPERANDS];
  /* A float result of integers and Lua numbers alone has flexible precision: fusion.c computes it in float or
   * in double, as its consumer requires. */
  bool is_flexible;
  bool has_wide_input; /* Whether a flexible result depends on integers of more than 16 bits. */
} ty_operation_typing;

/* The typing of a conversion that gives materialized doubles the flexible precision of their source
 * expression. */
static const ty_operation_typing ty_flexible_conversion = {TY_FLOAT, {TY_FLOAT}, true, true};

/* Infers the type that each operand is converted to, and the result type. */
[[nodiscard]] bool ty_infer_operation_types(const ty_context *context, const ty_operation *operation,
                                            const ty_operand_type *operands, ty_operation_typing *typing);

#endif
