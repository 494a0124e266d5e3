/* Chooses the order in which a reduction visits the axes of its operand, and the kernel that suits it. */
#ifndef TY_ARRAY_REDUCTION_LAYOUT_H
#define TY_ARRAY_REDUCTION_LAYOUT_H

#include "array/fusion.h"

typedef struct {
  bool is_reduced[TY_MAX_RANK];
  bool keeps_reduced_axes; /* Whether the result has them, with the extent 1. */
  bool needs_index_order;  /* Whether the reduced axes must stay in order, as for an argmin. */
  size_t vector_width;
} ty_reduction_request;

/* The files of the same names in kernels/reduce describe the methods. */
typedef enum : uint8_t {
  TY_BY_ROWS,
  TY_BY_COLUMNS,
  TY_BY_INTERLEAVED_COLUMNS,
  TY_BY_PACKED_ROWS
} ty_reduction_method;

/* The axes are visited as three groups: outer kept axes, reduced axes and inner kept axes. */
enum { TY_OUTER_AXES, TY_REDUCED_AXES, TY_INNER_AXES, TY_AXIS_GROUP_COUNT };

typedef struct {
  ty_reduction_method method;
  size_t ranks[TY_AXIS_GROUP_COUNT], counts[TY_AXIS_GROUP_COUNT];
  bool is_operand_transposed, is_result_transposed;
  ty_index_map operand_map; /* Puts the operand's axes in the order of the groups. */
  ty_shape stored_shape;    /* The kept axes in the order of the groups, which is how a kernel stores them. */
  ty_index_map result_map;  /* From `stored_shape` to the shape of the result. */
} ty_reduction_layout;

ty_shape ty_get_reduced_shape(const ty_shape *shape, const ty_reduction_request *request);

/* `fusion` holds the instructions of `operand`. */
void ty_plan_reduction_layout(ty_reduction_layout *layout, const ty_expression *operand,
                              const ty_fusion *fusion, const ty_reduction_request *request);

#endif
