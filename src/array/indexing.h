/* Indexing plans how a kernel addresses the leaves of a fused expression, and its output.
 *
 * A launch divides the axes of the result, in order, into one to three index groups. The lanes of a vector
 * run along the last group, the lane group, which includes the components of vector elements. Adjacent axes
 * of a group are collapsed where every access allows it, and each access is classified. The kernel's source
 * depends on the ranks and the classes. Extents, offsets and strides are its arguments. */
#ifndef TY_ARRAY_INDEXING_H
#define TY_ARRAY_INDEXING_H

#include "array/fusion.h"

enum { TY_MAX_GROUPS = 3, TY_LANE_GROUP = TY_MAX_GROUPS - 1, TY_MAX_ACCESSES = TY_MAX_INSTRUCTIONS / 2 + 1 };

/* The number of axes in each index group. */
typedef struct {
  size_t count, ranks[TY_MAX_GROUPS];
} ty_index_groups;

/* How the lanes lie along the last axis. A transposed load is a strided one that goes through a tile. */
typedef enum : uint8_t { TY_CONTIGUOUS, TY_BROADCAST, TY_REVERSED, TY_STRIDED, TY_TRANSPOSED } ty_layout;

typedef struct {
  ty_layout layout;
  bool has_components; /* The elements are vectors. */
  bool is_general;     /* The layout holds only within a row, and not through the whole lane group. */
  bool is_looped;      /* The view has a loop axis. */
  uint8_t stride_mask; /* A bit for each axis whose stride is a parameter. */
} ty_access_class;

/* The part of an indexing that a kernel's source depends on. It has no padding, and ends after the class of
 * the last access. */
typedef struct {
  uint8_t component_count, group_count;
  bool has_wide_offsets; /* A general access reaches further into the lane group than an int can count. */
  uint8_t ranks[TY_MAX_GROUPS]; /* After collapsing. An absent group has rank 0. */
  ty_access_class classes[TY_MAX_ACCESSES];
} ty_indexing_key;

/* A load, an index leaf or the output. */
typedef struct {
  ty_memory *memory; /* Null for an index leaf. */
  size_t id;         /* The number of the instruction, from 1, or 0 for the output. */
  int64_t offset, strides[TY_MAX_RANK], loop_stride; /* In scalars. */
} ty_indexed_access;

typedef struct {
  ty_indexing_key key;
  ty_shape shape;               /* After collapsing. */
  size_t counts[TY_MAX_GROUPS]; /* The number of flat indices in each group; of scalars in the lane group. */
  size_t access_count;
  ty_indexed_access accesses[TY_MAX_ACCESSES]; /* The output, if any, then the leaves in instruction order. */
} ty_indexing;

static inline size_t ty_indexing_get_key_size(const ty_indexing *indexing) {
  return offsetof(ty_indexing_key, classes) + indexing->access_count * sizeof(ty_access_class);
}

/* Plans a kernel that consumes `fusion`, whose result has `shape`. The ranks of `groups` add up to its rank.
 */
void ty_plan_indexing(ty_indexing *indexing, const ty_fusion *fusion, const ty_shape *shape,
                      size_t component_count, const ty_index_groups *groups);
/* Plans an elementwise kernel that writes `fusion` to `output`, and chooses the order of the axes and their
 * groups. The kernel receives `memory`, which is the root of `output` or a view that covers `output`. */
void ty_plan_elementwise_indexing(ty_indexing *indexing, const ty_fusion *fusion, const ty_view *output,
                                  ty_memory *memory);
/* Whether reading the result of `fusion`, which has `shape`, in row-major order would transpose an input. */
bool ty_fusion_is_transposed(const ty_fusion *fusion, const ty_shape *shape);

typedef enum : uint8_t {
  TY_DATA_PARAMETER,
  TY_OFFSET_PARAMETER,
  TY_STRIDE_PARAMETER,
  TY_EXTENT_PARAMETER,
  TY_NUMBER_PARAMETER,
  TY_LOOP_STRIDE_PARAMETER,
} ty_parameter_role;

/* A parameter of generated code, with its argument. The code generator declares the parameters from a list of
 * these, and the launch sets them from the same list. */
typedef struct {
  ty_parameter_role role;
  uint8_t id, axis; /* `id` is as in ty_indexed_access. */
  union {
    ty_memory *memory;
    int64_t integer;
    float rounded;
    unsigned char bytes[8];
  } value;
} ty_generated_parameter;

enum { TY_MAX_GENERATED_PARAMETERS = TY_MAX_INSTRUCTIONS + 2 * TY_MAX_RANK + 2 };

/* Fills `parameters`, which has room for TY_MAX_GENERATED_PARAMETERS, and returns their number. */
size_t ty_list_generated_parameters(const ty_indexing *indexing, const ty_fusion *fusion,
                                    ty_generated_parameter *parameters);

#endif
