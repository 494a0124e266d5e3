#include "program/bounds_graph.h"

#include <stdlib.h>

static_assert(sizeof(ty_bounds_node) == 24 && sizeof(ty_bounds_access) == 24,
              "the sizes that graph.lua packs");

static bool is_valid_argument(const ty_signature *signature, const ty_bounds_node *node) {
  size_t index = (size_t)node->immediate & 255, offset = (size_t)node->immediate >> 8;
  return index < signature->param_count && signature->params[index].kind == TY_VALUE_PARAM &&
         ty_is_range_in_bounds(offset, (size_t)1 << node->scalar / 2, signature->params[index].size);
}

static bool load_node(ty_bounds *bounds, const ty_signature *signature, size_t index) {
  ty_bounds_node *node = &bounds->nodes[index];
  unsigned operation = node->operation;
  bool has_operands = operation >= TY_NODE_ITERATION;
  bool has_dimension = operation >= TY_NODE_GLOBAL_SIZE && operation <= TY_NODE_ITERATION;
  if (operation > TY_NODE_COALESCE || node->scalar > 7 || node->lower.node > index ||
      node->upper.node > index || (has_dimension && (uint64_t)node->immediate > 2) ||
      (has_operands && (node->left >= index || node->right >= index)))
    return false;
  node->coordinate_mask =
      has_operands ? bounds->nodes[node->left].coordinate_mask | bounds->nodes[node->right].coordinate_mask
                   : 0;
  if (operation == TY_NODE_GLOBAL_ID) node->coordinate_mask |= 1 << node->immediate;
  if (operation == TY_NODE_ITERATION) node->coordinate_mask |= 8 << node->immediate;
  bounds->coordinate_mask |= node->coordinate_mask;
  if (!bounds->coordinate_mask) bounds->uniform_count++;
  return operation != TY_NODE_ARGUMENT ||
         (bounds->argument_count++ == index && is_valid_argument(signature, node));
}

static bool load_access(ty_bounds *bounds, const ty_signature *signature, ty_bounds_access *access,
                        size_t file_names_size) {
  if (access->param >= ty_min(signature->param_count, TY_MAX_PARAMS) ||
      signature->params[access->param].kind != TY_BUFFER_PARAM)
    return false;
  size_t buffer = 0;
  while (buffer < bounds->buffer_count && bounds->buffers[buffer] != access->param) buffer++;
  bounds->buffers[buffer] = (uint8_t)access->param;
  bounds->buffer_count = ty_max(bounds->buffer_count, buffer + 1);
  access->buffer = (uint8_t)buffer;
  return access->condition < bounds->node_count && access->offset < bounds->node_count && access->size > 0 &&
         access->file < file_names_size;
}

/* `description` may come from a file, so every field is validated. */
bool ty_signature_set_bounds(ty_runtime *runtime, ty_signature *signature, const char *description,
                             size_t size) {
  uint32_t counts[2] = {};
  memcpy(counts, description, ty_min(size, sizeof counts));
  size_t tables_size = counts[0] * sizeof(ty_bounds_node) + counts[1] * sizeof(ty_bounds_access);
  bool is_valid = counts[0] <= TY_MAX_BOUNDS_NODES && counts[1] <= UINT16_MAX &&
                  size > sizeof counts + tables_size && description[size - 1] == '\0';
  if (is_valid) {
    ty_bounds *bounds = ty_allocate(runtime, 1, sizeof *bounds + size);
    if (!bounds) return false;
    memcpy(bounds->nodes, description + sizeof counts, size - sizeof counts);
    bounds->node_count = counts[0];
    bounds->access_count = counts[1];
    bounds->accesses = (ty_bounds_access *)(bounds->nodes + counts[0]);
    bounds->file_names = (const char *)(bounds->accesses + counts[1]);
    for (size_t i = 0; is_valid && i < counts[0]; i++) is_valid = load_node(bounds, signature, i);
    for (size_t i = 0; is_valid && i < counts[1]; i++)
      is_valid = load_access(bounds, signature, &bounds->accesses[i], size - sizeof counts - tables_size);
    if (is_valid) {
      signature->bounds = bounds;
      signature->accepted_launch_size =
          sizeof(ty_accepted_launch) + (bounds->argument_count + bounds->buffer_count) * sizeof(int64_t);
    } else {
      free(bounds);
    }
  }
  return is_valid || ty_fail(runtime, CL_INVALID_BINARY,
                             "the binary is damaged: the bounds of '%s' are invalid", signature->name);
}

static bool is_less(int64_t a, int64_t b, bool is_unsigned) {
  return is_unsigned ? (uint64_t)a < (uint64_t)b : a < b;
}

static bool evaluate_division(const ty_bounds_node *node, int64_t a, int64_t b, int64_t *result) {
  bool is_quotient = node->operation == TY_NODE_DIVIDE;
  if (b == 0) return false;
  if (node->scalar % 2) {
    *result = (int64_t)(is_quotient ? (uint64_t)a / (uint64_t)b : (uint64_t)a % (uint64_t)b);
    return true;
  }
  if (b == -1 && a < 0 && ty_wrap_integer(-(uint64_t)a, node->scalar) == a) return false;
  *result = is_quotient ? a / b : a % b;
  return true;
}

static bool evaluate_shift(const ty_bounds_node *node, int64_t a, int64_t b, int64_t *result) {
  bool is_unsigned = node->scalar % 2;
  b &= (8 << node->scalar / 2) - 1; /* OpenCL C takes the shift count modulo the width. */
  if (node->operation == TY_NODE_SHIFT_RIGHT) {
    *result = is_unsigned ? (int64_t)((uint64_t)a >> b) : a >> b;
    return true;
  }
  *result = ty_wrap_integer((uint64_t)a << b, node->scalar);
  return is_unsigned || (a >= 0 && *result >> b == a);
}

/* Returns whether the result is defined. */
static inline bool apply_operation(const ty_bounds_state *state, const ty_bounds_node *node, int64_t a,
                                   int64_t b, int64_t *result) {
  bool is_unsigned = node->scalar % 2, overflows;
  switch (node->operation) {
  case TY_NODE_ITERATION:
    *result = state->point[3 + node->immediate] < a ? state->point[3 + node->immediate] : a;
    return true;
  case TY_NODE_CONVERT: *result = ty_wrap_integer((uint64_t)a, node->scalar); return true;
  case TY_NODE_ADD: overflows = __builtin_add_overflow(a, b, result); break;
  case TY_NODE_SUBTRACT: overflows = __builtin_sub_overflow(a, b, result); break;
  case TY_NODE_MULTIPLY: overflows = __builtin_mul_overflow(a, b, result); break;
  case TY_NODE_DIVIDE:
  case TY_NODE_REMAINDER: return evaluate_division(node, a, b, result);
  case TY_NODE_SHIFT_LEFT:
  case TY_NODE_SHIFT_RIGHT: return evaluate_shift(node, a, b, result);
  case TY_NODE_AND: *result = a & b; return true;
  case TY_NODE_OR: *result = a | b; return true;
  case TY_NODE_XOR: *result = a ^ b; return true;
  case TY_NODE_MIN: *result = is_less(a, b, is_unsigned) ? a : b; return true;
  case TY_NODE_MAX: *result = is_less(a, b, is_unsigned) ? b : a; return true;
  case TY_NODE_LESS: return is_less(a, b, is_unsigned);
  case TY_NODE_LESS_EQUAL: return !is_less(b, a, is_unsigned);
  case TY_NODE_EQUAL: return a == b;
  case TY_NODE_NOT_EQUAL: return a != b;
  default: *result = b; return true;
  }
  int64_t exact = *result;
  *result = ty_wrap_integer((uint64_t)exact, node->scalar);
  return is_unsigned || (!overflows && *result == exact);
}

static inline bool read_leaf(const ty_bounds_state *state, const ty_bounds_node *node, int64_t *result) {
  const ty_sub_launch *range = state->range;
  switch (node->operation) {
  case TY_NODE_CONSTANT: *result = node->immediate; return true;
  case TY_NODE_GLOBAL_ID: *result = state->point[node->immediate]; return true;
  case TY_NODE_GLOBAL_SIZE: *result = (int64_t)range->size[node->immediate]; break;
  case TY_NODE_GLOBAL_OFFSET: *result = (int64_t)range->offset[node->immediate]; break;
  default: *result = (int64_t)range->group[node->immediate];
  }
  return range->group[0] != 0;
}

void ty_evaluate_bounds(ty_bounds_state *state, size_t first, size_t end) {
  const ty_bounds_node *nodes = state->bounds->nodes;
  int64_t *values = state->values;
  uint16_t *causes = state->causes;
  for (size_t i = first; i < end; i++) {
    const ty_bounds_node *node = &nodes[i];
    int64_t value = 0;
    size_t cause;
    if (node->operation < TY_NODE_ITERATION) {
      cause = read_leaf(state, node, &value) ? 0 : i + 1;
    } else if (node->operation == TY_NODE_COALESCE) {
      size_t chosen = causes[node->left] ? node->right : node->left;
      value = values[chosen];
      /* If the right operand is undefined because of a node that depends on no coordinate, no other point can
       * define it, so the left operand's cause is reported. */
      cause =
          causes[chosen] && !nodes[causes[chosen] - 1].coordinate_mask ? causes[node->left] : causes[chosen];
    } else {
      cause = causes[node->left] ? causes[node->left] : causes[node->right];
      if (!cause && !apply_operation(state, node, values[node->left], values[node->right], &value))
        cause = i + 1;
    }
    values[i] = value;
    causes[i] = (uint16_t)cause;
  }
}
