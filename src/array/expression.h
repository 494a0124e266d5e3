/* An array expression is a graph of operations on views and constants. The shape of an operand broadcasts to
 * that of its node, and so the shape of every leaf broadcasts to that of the root. */
#ifndef TY_ARRAY_EXPRESSION_H
#define TY_ARRAY_EXPRESSION_H

#include "array/operation.h"
#include "array/view.h"
#include "base/interval_set.h"

typedef enum {
  TY_CURRENT,  /* The load reads the script's buffer. */
  TY_SNAPSHOT, /* The load reads a copy that was taken before the buffer changed. */
  TY_LOST,     /* The buffer changed when no copy could be taken. */
} ty_input_state;

/* The memory that a load reads. An index leaf has a view of bytes without a root, whose addresses are its
 * values. */
typedef struct {
  ty_view view; /* Holds a reference to its root, which is null in the state TY_LOST. */
  ty_input_state state;
  ty_interval interval;      /* The entry in the root's set of readers, while the state is TY_CURRENT. */
  uint64_t recording_serial; /* The serial number of the recording that created the load, or 0. */
} ty_input;

typedef struct ty_expression ty_expression;

struct ty_expression {
  ty_object object;
  const ty_operation *operation;
  const ty_type *type;
  ty_shape shape; /* A constant has rank 0. */
  size_t count;

  bool was_evaluated;
  unsigned reuse_count; /* The maximum number of evaluated expressions on a path from a leaf. */

  ty_expression *operands[TY_MAX_OPERANDS];
  ty_operation_typing typing;
  ty_input input;                     /* Used only by a load or an index leaf. */
  alignas(8) unsigned char number[8]; /* The value of a constant node. */
  bool is_from_parameter;             /* Whether a constant came from a cl.param. */
};

extern const ty_class ty_expression_class;

static inline bool ty_expression_has_operation(const ty_expression *node, size_t operation) {
  return node->operation == &ty_operations[operation];
}

static inline bool ty_expression_has_view(const ty_expression *node) {
  return ty_expression_has_operation(node, TY_LOAD) || ty_expression_has_operation(node, TY_INDEX);
}

/* These functions create nodes, and return null on failure. A load reads a value
 * of `type` at `offset` bytes into each element of `array`, a buffer or a strided view, or of another `load`.
 */
[[nodiscard]] ty_expression *ty_expression_new_load(const void *array, const ty_type *type, size_t offset);
[[nodiscard]] ty_expression *ty_expression_new_member_load(const ty_expression *load, const ty_type *type,
                                                           size_t offset);
[[nodiscard]] ty_expression *ty_expression_new_constant(ty_context *context, ty_scalar scalar,
                                                        const void *bytes);
[[nodiscard]] ty_expression *ty_expression_new_index(ty_context *context, const ty_type *type, size_t count);
[[nodiscard]] ty_expression *ty_expression_new_operation(const ty_operation *operation,
                                                         const ty_operation_typing *typing,
                                                         ty_expression **operands);
/* Copies a load or an index leaf, with another view of the same input. */
[[nodiscard]] ty_expression *ty_expression_new_leaf_copy(const ty_expression *leaf, const ty_view *view);
/* Copies any other node, with another shape and with `operands` that broadcast to it. */
[[nodiscard]] ty_expression *
ty_expression_new_operation_copy(const ty_expression *node, const ty_shape *shape, ty_expression **operands);

/* Fails unless the type is a scalar or a vector. */
[[nodiscard]] bool ty_check_numeric(ty_runtime *runtime, const ty_type *type);
/* Fails if a packed struct places the values at addresses that a kernel cannot load from. */
[[nodiscard]] bool ty_check_aligned(ty_runtime *runtime, const ty_view *view);
/* Fails unless a value of `shape` can be assigned to a target of `target_shape`. */
[[nodiscard]] bool ty_check_broadcast(ty_runtime *runtime, const ty_shape *shape,
                                      const ty_shape *target_shape);

/* Turns `node` into a load of `values`, which nothing else may write. If `node` has flexible precision,
 * `values` holds doubles and `node` becomes a conversion of that load. */
[[nodiscard]] bool ty_expression_materialize(ty_expression *node, ty_memory *values);

#endif
