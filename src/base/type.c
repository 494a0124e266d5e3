#include "base/type.h"

#include <math.h>
#include <string.h>

#include "base/size.h"

#define VECTOR(name, scalar, size, width, padded_width)                                                      \
  {name #width,                                                                                              \
   TY_VECTOR,                                                                                                \
   scalar,                                                                                                   \
   (size_t)(size) * (padded_width),                                                                          \
   (size_t)(size) * (padded_width),                                                                          \
   width,                                                                                                    \
   builtins[scalar],                                                                                         \
   nullptr,                                                                                                  \
   false}

/* One row of `builtins`: a scalar type and its vector types. */
#define FAMILY(scalar, name, scalar_class, size, min, max)                                                   \
  [scalar] = {{name, TY_SCALAR, scalar, size, size, 1, nullptr, nullptr, false},                             \
              VECTOR(name, scalar, size, 2, 2),                                                              \
              VECTOR(name, scalar, size, 3, 4),                                                              \
              VECTOR(name, scalar, size, 4, 4),                                                              \
              VECTOR(name, scalar, size, 8, 8),                                                              \
              VECTOR(name, scalar, size, 16, 16)},

static const ty_type builtins[TY_SCALAR_COUNT][6] = {TY_SCALAR_TYPES(FAMILY)};

#define COMPLEX(name, scalar, size)                                                                          \
  {name, TY_VECTOR, scalar, size, size, 2, builtins[scalar], .is_complex = true}

static const ty_type complex_types[] = {COMPLEX("complex64", TY_FLOAT, 8),
                                        COMPLEX("complex128", TY_DOUBLE, 16)};

const ty_type *ty_get_complex_type(ty_scalar part) { return &complex_types[part == TY_DOUBLE]; }

const ty_type *ty_get_builtin_type(ty_scalar scalar, size_t width) {
  for (size_t i = 0; i < TY_ARRAY_LENGTH(*builtins); i++)
    if (builtins[scalar][i].name && builtins[scalar][i].count == width) return &builtins[scalar][i];
  return nullptr;
}

const ty_type *ty_find_builtin_type(const char *name) {
  for (size_t scalar = 0; scalar < TY_ARRAY_LENGTH(builtins); scalar++) {
    const ty_type *family = builtins[scalar];
    if (family->name[0] != name[0]) continue;
    for (size_t i = 0; i < TY_ARRAY_LENGTH(*builtins) && family[i].name; i++)
      if (strcmp(family[i].name, name) == 0) return &family[i];
  }
  for (size_t i = 0; i < TY_ARRAY_LENGTH(complex_types); i++)
    if (strcmp(complex_types[i].name, name) == 0) return &complex_types[i];
  return nullptr;
}

enum { HALF_INFINITY = 0x7c00, HALF_FRACTION = 0x3ff, HALF_SIGN = 0x8000, EXTRA_FRACTION_BITS = 42 };

uint16_t ty_half_from_double(double value) {
  uint64_t bits;
  memcpy(&bits, &value, sizeof bits);
  unsigned sign = (unsigned)(bits >> 48) & HALF_SIGN;
  unsigned payload = (unsigned)(bits >> EXTRA_FRACTION_BITS) & HALF_FRACTION;
  if (isnan(value)) return (uint16_t)(sign | HALF_INFINITY | (payload ? payload : 0x200));
  int exponent = (int)(bits >> 52 & 0x7ff) - 1023;
  if (exponent > 15) return (uint16_t)(sign | HALF_INFINITY);
  if (exponent < -25) return (uint16_t)sign;

  int subnormal_shift = exponent < -14 ? -14 - exponent : 0;
  int dropped_bit_count = EXTRA_FRACTION_BITS + subnormal_shift;
  uint64_t significand = (bits & ((UINT64_C(1) << 52) - 1)) | UINT64_C(1) << 52;
  uint64_t rounded =
      (significand + (UINT64_C(1) << (dropped_bit_count - 1)) - 1 + (significand >> dropped_bit_count & 1)) >>
      dropped_bit_count;
  /* The leading bit, and any carry from rounding, add into the exponent. */
  return (uint16_t)(sign | (((unsigned)(exponent + subnormal_shift + 14) << 10) + rounded));
}

double ty_half_to_double(uint16_t half) {
  uint64_t exponent = (half & HALF_INFINITY) >> 10, fraction = half & HALF_FRACTION;
  if (exponent == 0) return (double)fraction * (half & HALF_SIGN ? -0x1p-24 : 0x1p-24);
  uint64_t bits = (uint64_t)(half & HALF_SIGN) << 48 | (exponent == 31 ? 0x7ff : exponent + 1008) << 52 |
                  fraction << EXTRA_FRACTION_BITS;
  double value;
  memcpy(&value, &bits, sizeof value);
  return value;
}
