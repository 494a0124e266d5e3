/* Element types: the scalar traits table, and the descriptors of scalars, vectors, arrays and structs. */
#ifndef TY_BASE_TYPE_H
#define TY_BASE_TYPE_H

#include <stddef.h>
#include <stdint.h>

typedef enum : uint8_t {
  TY_SIGNED_CLASS,
  TY_UNSIGNED_CLASS,
  TY_FLOAT_CLASS,
  TY_BOOL_CLASS,
} ty_scalar_class;

/* The only table of scalar types: X(enumerator, name, class, size, min, max). */
#define TY_SCALAR_TYPES(X)                                                                                   \
  X(TY_CHAR, "char", TY_SIGNED_CLASS, 1, INT8_MIN, INT8_MAX)                                                 \
  X(TY_UCHAR, "uchar", TY_UNSIGNED_CLASS, 1, 0, UINT8_MAX)                                                   \
  X(TY_SHORT, "short", TY_SIGNED_CLASS, 2, INT16_MIN, INT16_MAX)                                             \
  X(TY_USHORT, "ushort", TY_UNSIGNED_CLASS, 2, 0, UINT16_MAX)                                                \
  X(TY_INT, "int", TY_SIGNED_CLASS, 4, INT32_MIN, INT32_MAX)                                                 \
  X(TY_UINT, "uint", TY_UNSIGNED_CLASS, 4, 0, UINT32_MAX)                                                    \
  X(TY_LONG, "long", TY_SIGNED_CLASS, 8, INT64_MIN, INT64_MAX)                                               \
  X(TY_ULONG, "ulong", TY_UNSIGNED_CLASS, 8, 0, UINT64_MAX)                                                  \
  X(TY_HALF, "half", TY_FLOAT_CLASS, 2, 0, 0)                                                                \
  X(TY_FLOAT, "float", TY_FLOAT_CLASS, 4, 0, 0)                                                              \
  X(TY_DOUBLE, "double", TY_FLOAT_CLASS, 8, 0, 0)                                                            \
  X(TY_BOOL, "bool", TY_BOOL_CLASS, 1, 0, 1)

#define TY_ENUMERATOR(enumerator, ...) enumerator,
typedef enum { TY_SCALAR_TYPES(TY_ENUMERATOR) } ty_scalar;
#undef TY_ENUMERATOR

enum { TY_SCALAR_COUNT = TY_BOOL + 1 };

typedef struct {
  ty_scalar_class scalar_class;
  uint8_t size;
  int64_t min; /* The limits of an integer type or bool. Both are 0 for a floating-point type. */
  uint64_t max;
} ty_scalar_traits;

/* Defined in the header so that the compiler folds the traits of a constant scalar in per-element loops. */
#define TY_TRAITS(enumerator, name, ...) [enumerator] = {__VA_ARGS__},
static const ty_scalar_traits ty_scalar_traits_table[] = {TY_SCALAR_TYPES(TY_TRAITS)};
#undef TY_TRAITS
static_assert(sizeof ty_scalar_traits_table / sizeof *ty_scalar_traits_table == TY_SCALAR_COUNT);

static inline bool ty_scalar_is_floating_point(ty_scalar scalar) {
  return ty_scalar_traits_table[scalar].scalar_class == TY_FLOAT_CLASS;
}

static inline bool ty_scalar_is_signed_integer(ty_scalar scalar) {
  return ty_scalar_traits_table[scalar].scalar_class == TY_SIGNED_CLASS;
}

static inline size_t ty_scalar_get_size(ty_scalar scalar) { return ty_scalar_traits_table[scalar].size; }

typedef enum { TY_SCALAR, TY_VECTOR, TY_ARRAY, TY_STRUCT } ty_type_kind;

typedef struct ty_type ty_type;

typedef struct {
  const char *name;
  size_t offset;
  const ty_type *type;
} ty_field;

/* Types are interned and outlive every object that uses them, so equal types have the same address. */
struct ty_type {
  const char *name;
  ty_type_kind kind;
  ty_scalar scalar; /* The component type of a scalar or vector. */
  size_t size, align;
  size_t count;           /* The number of components, elements or fields; 1 for a scalar. */
  const ty_type *element; /* The element type of a vector or array. */
  const ty_field *fields;
  bool overlapping;          /* Whether some fields share bytes, as in a union. */
  size_t *live_memory_count; /* For a struct, the number of live buffers and host arrays of this type. */
  bool is_complex;           /* Whether the type is a vector of a real and an imaginary part. */
};

/* These two functions return null if there is no such built-in type. */
const ty_type *ty_get_builtin_type(ty_scalar scalar, size_t width);
const ty_type *ty_find_builtin_type(const char *name);
/* Returns complex128 if `part` is TY_DOUBLE, and otherwise complex64. */
const ty_type *ty_get_complex_type(ty_scalar part);

/* Returns the innermost element type of a vector or array `type`: a scalar or a struct. */
static inline const ty_type *ty_type_get_base(const ty_type *type) {
  while (type->element) type = type->element;
  return type;
}

/* Returns the base type of `type`, or uchar for bool, which is stored as a uchar and may be used as one. */
static inline const ty_type *ty_get_storage_type(const ty_type *type) {
  type = ty_type_get_base(type);
  return type->kind == TY_SCALAR && type->scalar == TY_BOOL ? ty_get_builtin_type(TY_UCHAR, 1) : type;
}

/* Whether the types are equal, or are bool and uchar of one vector width. */
static inline bool ty_types_match(const ty_type *a, const ty_type *b) {
  return a == b || (a->kind <= TY_VECTOR && b->kind == a->kind && a->count == b->count &&
                    ty_get_storage_type(a) == ty_get_storage_type(b));
}

/* Whether an array of `a` can be reinterpreted as an array of `b` without reading padding as data. */
static inline bool ty_types_are_compatible(const ty_type *a, const ty_type *b) {
  bool is_padded = (a->kind == TY_VECTOR && a->count == 3) || (b->kind == TY_VECTOR && b->count == 3);
  return ty_types_match(a, b) || (ty_get_storage_type(a) == ty_get_storage_type(b) && !is_padded);
}

/* The conversion to half rounds once, to nearest even. Both conversions preserve NaN payloads. */
uint16_t ty_half_from_double(double value);
double ty_half_to_double(uint16_t half);

#endif
