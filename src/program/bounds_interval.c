#include "program/bounds_interval.h"

typedef struct {
  int64_t low, high;
} interval;

static const interval UNBOUNDED = {INT64_MIN, INT64_MAX};

static inline int64_t get_min(int64_t a, int64_t b) { return a < b ? a : b; }
static inline int64_t get_max(int64_t a, int64_t b) { return a > b ? a : b; }

static inline interval multiply_intervals(interval a, interval b) {
  int64_t products[4];
  if (__builtin_mul_overflow(a.low, b.low, &products[0]) ||
      __builtin_mul_overflow(a.high, b.high, &products[1]))
    return UNBOUNDED;
  if ((a.low | b.low) >= 0) return (interval){products[0], products[1]};
  if (__builtin_mul_overflow(a.low, b.high, &products[2]) ||
      __builtin_mul_overflow(a.high, b.low, &products[3]))
    return UNBOUNDED;
  return (interval){get_min(get_min(products[0], products[1]), get_min(products[2], products[3])),
                    get_max(get_max(products[0], products[1]), get_max(products[2], products[3]))};
}

/* Requires nonnegative operands, for which signed and unsigned operations agree. */
static interval apply_to_nonnegative(const ty_bounds_node *node, interval a, interval b) {
  switch (node->operation) {
  case TY_NODE_DIVIDE: return b.low ? (interval){a.low / b.high, a.high / b.low} : UNBOUNDED;
  case TY_NODE_REMAINDER: return (interval){0, get_min(a.high, get_max(b.high - 1, 0))};
  case TY_NODE_SHIFT_RIGHT: return b.high < 32 ? (interval){a.low >> b.high, a.high >> b.low} : UNBOUNDED;
  case TY_NODE_AND: return (interval){0, get_min(a.high, b.high)};
  case TY_NODE_MIN: return (interval){get_min(a.low, b.low), get_min(a.high, b.high)};
  case TY_NODE_MAX: return (interval){get_max(a.low, b.low), get_max(a.high, b.high)};
  default: return UNBOUNDED;
  }
}

/* Returns an interval that contains the value of `node` at every point where the node is defined. */
static inline interval evaluate_interval(const ty_bounds_node *node, const interval *intervals,
                                         const ty_sub_launch *range) {
  if (node->operation == TY_NODE_CONSTANT) return (interval){node->immediate, node->immediate};
  if (node->operation < TY_NODE_ITERATION) {
    int64_t offset = (int64_t)range->offset[node->immediate], size = (int64_t)range->size[node->immediate];
    if (node->operation == TY_NODE_GLOBAL_ID) return (interval){offset, offset + size - 1};
    int64_t value = node->operation == TY_NODE_GLOBAL_SIZE     ? size
                    : node->operation == TY_NODE_GLOBAL_OFFSET ? offset
                                                               : (int64_t)range->group[node->immediate];
    return (interval){value, value};
  }
  interval a = intervals[node->left], b = intervals[node->right], result = a;
  switch (node->operation) {
  case TY_NODE_ITERATION: return (interval){0, get_max(a.high, 0)};
  case TY_NODE_GUARD: return b;
  case TY_NODE_COALESCE: return (interval){get_min(a.low, b.low), get_max(a.high, b.high)};
  case TY_NODE_CONVERT: break;
  case TY_NODE_ADD:
    if (__builtin_add_overflow(a.low, b.low, &result.low) ||
        __builtin_add_overflow(a.high, b.high, &result.high))
      return UNBOUNDED;
    break;
  case TY_NODE_SUBTRACT:
    if (__builtin_sub_overflow(a.low, b.high, &result.low) ||
        __builtin_sub_overflow(a.high, b.low, &result.high))
      return UNBOUNDED;
    break;
  case TY_NODE_MULTIPLY: result = multiply_intervals(a, b); break;
  default:
    return node->operation < TY_NODE_LESS && (a.low | b.low) >= 0 ? apply_to_nonnegative(node, a, b)
                                                                  : UNBOUNDED;
  }
  bool fits = node->scalar / 2 == 3 || (ty_wrap_integer((uint64_t)result.low, node->scalar) == result.low &&
                                        ty_wrap_integer((uint64_t)result.high, node->scalar) == result.high);
  return fits ? result : UNBOUNDED;
}

/* Narrows `value` by the limits of `node`. Only nonnegative values are compared, for which signed and
 * unsigned comparisons agree. */
static inline interval apply_limits(const ty_bounds_node *node, const interval *intervals, interval value) {
  if (value.low < 0) return value;
  const interval *upper = node->upper.node ? &intervals[node->upper.node - 1] : nullptr;
  const interval *lower = node->lower.node ? &intervals[node->lower.node - 1] : nullptr;
  if (upper && upper->low >= 0)
    value.high = get_max(value.low, get_min(value.high, upper->high - node->upper.min_difference));
  if (lower && lower->low >= 0)
    value.low = get_max(value.low, get_min(lower->low, value.high - node->lower.min_difference) +
                                       node->lower.min_difference);
  return value;
}

bool ty_prove_bounds(const ty_bounds *bounds, const ty_sub_launch *range, const int64_t *arguments,
                     const int64_t *buffer_bytes) {
  interval intervals[TY_MAX_BOUNDS_NODES];
  for (size_t i = 0; i < bounds->argument_count; i++) intervals[i] = (interval){arguments[i], arguments[i]};
  for (size_t i = bounds->argument_count; i < bounds->node_count; i++) {
    const ty_bounds_node *node = &bounds->nodes[i];
    intervals[i] = apply_limits(node, intervals, evaluate_interval(node, intervals, range));
  }
  for (size_t i = 0; i < bounds->access_count; i++) {
    const ty_bounds_access *access = &bounds->accesses[i];
    /* NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Assign): `offset` is less than `node_count`. */
    interval offset = intervals[access->offset];
    if (offset.low < 0 || offset.high > buffer_bytes[access->buffer] - access->size) return false;
  }
  return true;
}
