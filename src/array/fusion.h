/* Fusion flattens an expression into the instructions of one kernel. */
#ifndef TY_ARRAY_FUSION_H
#define TY_ARRAY_FUSION_H

#include "array/expression.h"

enum { TY_MAX_INSTRUCTIONS = 128, TY_MAX_VISITS = 2 * TY_MAX_INSTRUCTIONS };

typedef struct {
  uint8_t operation, scalar;
  uint8_t component; /* The index that TY_COMPONENT selects. */
  uint8_t operands[TY_MAX_OPERANDS], operand_scalars[TY_MAX_OPERANDS];
} ty_instruction;

typedef struct {
  size_t instruction_count;
  size_t component_count;    /* The number of scalars stored for each element of the result. */
  size_t max_argument_count; /* An upper bound on the arguments of the leaves, in any launch. */
  bool is_too_large, has_snapshot;
  ty_instruction instructions[TY_MAX_INSTRUCTIONS];
  ty_expression *nodes[TY_MAX_INSTRUCTIONS]; /* The node of each instruction (borrowed pointers). */
  size_t visit_count;
  struct {
    ty_expression *node;
    uint8_t instruction; /* Equal loads share an instruction. A node of flexible precision may have one for
                            each precision. */
  } visits[TY_MAX_VISITS];
} ty_fusion;

static inline size_t ty_get_component_count(const ty_type *type) {
  return type->size / ty_type_get_base(type)->size;
}

/* Returns the number of arguments that an expression may take in addition to the consuming kernel's own. */
size_t ty_get_argument_limit(const ty_context *context);
/* Returns an upper bound on the arguments of a leaf with `view`, however it is broadcast or transposed. */
size_t ty_count_view_arguments(const ty_view *view);

/* A null `root` gives no instructions. Fails if an input is lost. */
[[nodiscard]] bool ty_fuse_expression(ty_fusion *fusion, ty_expression *root);
/* Works like ty_fuse_expression, but a `root` of flexible precision gives doubles. */
[[nodiscard]] bool ty_fuse_in_double(ty_fusion *fusion, ty_expression *root);
/* Whether a kernel over `rank` axes has room for the arguments of `fusion`. */
bool ty_fusion_fits(const ty_fusion *fusion, size_t rank);

void ty_fusion_mark_evaluated(const ty_fusion *fusion);

/* Returns whether every value of the fused expression is 0 or 1. */
bool ty_fusion_is_binary(const ty_fusion *fusion);

#endif
