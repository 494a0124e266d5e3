/* A kernel's index computations and accesses, as lua/tycho/source/bounds/graph.lua encodes them. */
#ifndef TY_PROGRAM_BOUNDS_GRAPH_H
#define TY_PROGRAM_BOUNDS_GRAPH_H

#include "program/kernel.h"

/* A point is a work-item's three global ids, then the iteration of the loop at each depth. */
enum { TY_MAX_BOUNDS_NODES = 1024, TY_BOUNDS_COORDINATE_COUNT = 6 };

/* Saved program binaries contain these codes, so new codes must be appended. */
typedef enum {
  TY_NODE_ARGUMENT, /* `immediate` is the byte offset in the argument * 256 + the parameter's index */
  TY_NODE_CONSTANT,
  TY_NODE_GLOBAL_SIZE, /* `immediate` is the dimension, here and in the next three codes */
  TY_NODE_GLOBAL_OFFSET,
  TY_NODE_GROUP_SIZE,
  TY_NODE_GLOBAL_ID,
  TY_NODE_ITERATION, /* from 0 to `left`; `immediate` is the loop's depth */
  TY_NODE_CONVERT,
  TY_NODE_ADD,
  TY_NODE_SUBTRACT,
  TY_NODE_MULTIPLY,
  TY_NODE_DIVIDE,
  TY_NODE_REMAINDER,
  TY_NODE_SHIFT_LEFT,
  TY_NODE_SHIFT_RIGHT,
  TY_NODE_AND,
  TY_NODE_OR,
  TY_NODE_XOR,
  TY_NODE_MIN,
  TY_NODE_MAX,
  TY_NODE_LESS, /* a comparison is undefined where it is false */
  TY_NODE_LESS_EQUAL,
  TY_NODE_EQUAL,
  TY_NODE_NOT_EQUAL,
  TY_NODE_GUARD,    /* `right` where `left` is defined */
  TY_NODE_COALESCE, /* `left` where it is defined, else `right` */
} ty_bounds_operation;

/* A comparison with an earlier node that holds at every access. */
typedef struct {
  uint16_t node;           /* 1 + the earlier node's index, or 0 if there is no limit */
  uint16_t min_difference; /* 1 if the comparison is strict, else 0 */
} ty_bounds_limit;

typedef struct {
  int64_t immediate;
  uint16_t left, right; /* the indices of earlier nodes */
  ty_bounds_limit lower, upper;
  uint8_t operation;
  uint8_t scalar;          /* 2 * log2(bytes) + 1 if it is unsigned */
  uint8_t coordinate_mask; /* a bit for each coordinate that the node depends on; set on loading */
} ty_bounds_node;

typedef struct {
  int64_t size;
  uint32_t file, line; /* `file` is an offset into `file_names` */
  uint16_t param;
  uint16_t condition, offset; /* node indices; the access is certain where both nodes are defined */
  uint8_t is_write;
  uint8_t buffer; /* the index of `param` in `buffers`; set on loading */
} ty_bounds_access;

/* A single allocation. `nodes` holds the arguments, then the other nodes that are uniform over a launch, then
 * the nodes that vary. */
struct ty_bounds {
  size_t node_count, argument_count, uniform_count, access_count, buffer_count;
  unsigned coordinate_mask;
  ty_bounds_access *accesses;
  const char *file_names;
  uint8_t buffers[TY_MAX_PARAMS]; /* the indices of the parameters that have accesses */
  ty_bounds_node nodes[];
};

/* The nodes' values at one point. Each value is sign- or zero-extended to 64 bits according to its type. */
typedef struct {
  const ty_bounds *bounds;
  const ty_sub_launch *range; /* `group` is zeros if the launch runs in several parts */
  int64_t point[TY_BOUNDS_COORDINATE_COUNT];
  int64_t values[TY_MAX_BOUNDS_NODES];
  uint16_t causes[TY_MAX_BOUNDS_NODES]; /* 0 if the node is defined, else 1 + the first undefined node that it
                                           depends on */
} ty_bounds_state;

static inline int64_t ty_wrap_integer(uint64_t value, unsigned scalar) {
  unsigned shift = 64 - (8u << scalar / 2);
  return scalar % 2 ? (int64_t)(value << shift >> shift) : (int64_t)(value << shift) >> shift;
}

/* Sets `signature->bounds` from the `description` that graph.lua encodes. The parameters must be declared. */
[[nodiscard]] bool ty_signature_set_bounds(ty_runtime *runtime, ty_signature *signature,
                                           const char *description, size_t size);

/* Evaluates the nodes from `first` up to `end`, which are not arguments. What C leaves undefined, such as
 * signed overflow, is undefined here. */
void ty_evaluate_bounds(ty_bounds_state *state, size_t first, size_t end);

/* The inputs of the last launch that passed the check, so that an identical launch is not checked again. */
struct ty_accepted_launch {
  ty_sub_launch range;
  int64_t inputs[]; /* the values of the argument nodes, then the bytes of each of `buffers` */
};

#endif
