/* Loads and stores one scalar at any alignment. With a constant `scalar` or `size`, each function compiles to
 * one load or store. */
#ifndef TY_BASE_SCALAR_H
#define TY_BASE_SCALAR_H

#include <math.h>
#include <string.h>

#include "base/type.h"

#define TY_INLINE static inline __attribute__((always_inline))
#define TY_LOAD(type, source) (*(const type *)memcpy(&(type){}, source, sizeof(type)))

typedef struct {
  int64_t min, max;
} ty_integer_range;

/* Returns the range of the int64_t values that integer type `scalar` stores. A ulong stores any 64 bits. */
TY_INLINE ty_integer_range ty_get_integer_range(ty_scalar scalar) {
  const ty_scalar_traits *traits = &ty_scalar_traits_table[scalar];
  if (traits->max > INT64_MAX) return (ty_integer_range){INT64_MIN, INT64_MAX};
  return (ty_integer_range){traits->min, (int64_t)traits->max};
}

TY_INLINE void ty_store_bits(unsigned char *destination, uint64_t bits, size_t size) {
  switch (size) {
  case 1: *destination = (uint8_t)bits; break;
  case 2: memcpy(destination, &(uint16_t){(uint16_t)bits}, 2); break;
  case 4: memcpy(destination, &(uint32_t){(uint32_t)bits}, 4); break;
  default: memcpy(destination, &bits, 8);
  }
}

TY_INLINE int64_t ty_load_integer(const unsigned char *source, ty_scalar scalar) {
  switch (scalar) {
  case TY_CHAR: return TY_LOAD(int8_t, source);
  case TY_SHORT: return TY_LOAD(int16_t, source);
  case TY_USHORT: return TY_LOAD(uint16_t, source);
  case TY_INT: return TY_LOAD(int32_t, source);
  case TY_UINT: return TY_LOAD(uint32_t, source);
  case TY_LONG:
  case TY_ULONG: return TY_LOAD(int64_t, source);
  default: return *source;
  }
}

/* Both directions convert a NaN with integer operations. The processor would change a signaling NaN, and with
 * it the other members of a union. */
TY_INLINE void ty_store_float(unsigned char *destination, double value, ty_scalar scalar) {
  if (scalar == TY_DOUBLE) {
    memcpy(destination, &value, sizeof value);
  } else if (scalar == TY_HALF) {
    ty_store_bits(destination, ty_half_from_double(value), 2);
  } else if (__builtin_expect(isnan(value), 0)) {
    uint64_t bits = TY_LOAD(uint64_t, &value), payload = bits >> 29 & 0x7fffff;
    ty_store_bits(destination, bits >> 63 << 31 | 0x7f800000 | (payload ? payload : 0x400000), 4);
  } else {
    memcpy(destination, &(float){(float)value}, sizeof(float));
  }
}

TY_INLINE double ty_load_float(const unsigned char *source, ty_scalar scalar) {
  if (scalar == TY_DOUBLE) return TY_LOAD(double, source);
  if (scalar == TY_HALF) return ty_half_to_double(TY_LOAD(uint16_t, source));
  uint64_t bits = TY_LOAD(uint32_t, source), magnitude = bits & 0x7fffffff;
  /* The processor's conversion would lose a subnormal number if the embedding program enables flush-to-zero.
   */
  if (__builtin_expect(magnitude - 1 < 0x7fffff, 0))
    return (double)magnitude * (bits >> 31 ? -0x1p-149 : 0x1p-149);
  if (__builtin_expect(magnitude <= 0x7f800000, 1)) return TY_LOAD(float, source);
  uint64_t double_bits = bits >> 31 << 63 | UINT64_C(0x7ff) << 52 | (bits & 0x7fffff) << 29;
  return TY_LOAD(double, &double_bits);
}

#endif
