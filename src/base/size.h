#ifndef TY_BASE_SIZE_H
#define TY_BASE_SIZE_H

#include <stddef.h>
#include <stdint.h>

#define TY_ARRAY_LENGTH(array) (sizeof(array) / sizeof *(array))
#define TY_KIB ((size_t)1 << 10)
#define TY_MIB ((size_t)1 << 20)

/* Sums and products saturate at SIZE_MAX, so that an overflow fails any later limit check. */
static inline size_t ty_add_sizes(size_t a, size_t b) {
  size_t sum;
  return __builtin_add_overflow(a, b, &sum) ? SIZE_MAX : sum;
}

static inline size_t ty_multiply_sizes(size_t a, size_t b) {
  size_t product;
  return __builtin_mul_overflow(a, b, &product) ? SIZE_MAX : product;
}

static inline size_t ty_get_volume(const size_t extent[3]) {
  return ty_multiply_sizes(ty_multiply_sizes(extent[0], extent[1]), extent[2]);
}

static inline size_t ty_min(size_t a, size_t b) { return a < b ? a : b; }
static inline size_t ty_max(size_t a, size_t b) { return a > b ? a : b; }
static inline size_t ty_round_up(size_t value, size_t multiple) {
  return value % multiple ? ty_add_sizes(value, multiple - value % multiple) : value;
}

/* Whether the range of `count` items at `offset` is inside `length` items. It cannot overflow. */
static inline bool ty_is_range_in_bounds(size_t offset, size_t count, size_t length) {
  return offset <= length && count <= length - offset;
}

#endif
