// Lua's operators on vectors of type T, defined for every input. U is the unsigned type of the same size. The
// operands are plain variables, so a macro may evaluate them more than once.

#define WRAPPING(T, U, a, op, b) AS(T, AS(U, a) op AS(U, b))
#define BIT_WIDTH(T) (8 * (int)sizeof(T))

// A CPU divides doubles in vectors, but integers one by one.
// Truncating a quotient of doubles is exact for integers below 2^53.
#if GROUP_SIZE == 1 && defined(cl_khr_fp64)
#define FITS_IN_DOUBLE(a) (fabs(CONVERT(double, a)) < 0x1p53)
#define DIVIDE_AS_DOUBLES(T, a, b) CONVERT(T, CONVERT(double, a) / CONVERT(double, b))
#define QUOTIENT(T, a, b)                                                                                    \
  (sizeof(T) == 4 || ALL(FITS_IN_DOUBLE(a) & FITS_IN_DOUBLE(b)) ? DIVIDE_AS_DOUBLES(T, a, b) : a / b)
#else
#define QUOTIENT(T, a, b) (a / b)
#endif

#define SIGNS_DIFFER(residue, b) ((residue != 0) & ((residue < 0) != (b < 0)))

// Dividing by 0, or dividing the minimum integer by -1, traps on a CPU. x // 0 and x % 0 are 0. A true vector
// comparison is -1, so adding it turns a truncated quotient into its floor.
#define DEFINE_INTEGER_OPERATORS(T, U)                                                                       \
  INLINE VECTOR(T) floor_divide_##T(VECTOR(T) a, VECTOR(T) b) {                                              \
    VECTOR(T) safe_divisor = ((b == 0) | ((b < 0) & (b == (T) - 1))) ? SPLAT(T, 1) : b;                      \
    VECTOR(T) quotient = QUOTIENT(T, a, safe_divisor), residue = a - quotient * safe_divisor;                \
    return b == safe_divisor ? quotient + AS(T, SIGNS_DIFFER(residue, safe_divisor))                         \
                             : WRAPPING(T, U, a, *, b);                                                      \
  }                                                                                                          \
  INLINE VECTOR(T) modulo_##T(VECTOR(T) a, VECTOR(T) b) {                                                    \
    return b == 0 ? b : AS(T, AS(U, a) - AS(U, floor_divide_##T(a, b)) * AS(U, b));                          \
  }

DEFINE_INTEGER_OPERATORS(int, uint)
DEFINE_INTEGER_OPERATORS(uint, uint)
DEFINE_INTEGER_OPERATORS(long, ulong)
DEFINE_INTEGER_OPERATORS(ulong, ulong)

// With AVX-512, pocl 3.1's pow, fmod and remainder give wrong results or hang on more than four doubles.
#define APPLY_CHUNKED_float(f, a, b) f(a, b)
#ifdef NATIVE_CPU
#define APPLY_CHUNKED_double(f, a, b)                                                                        \
  (double16)(f(a.lo.lo, b.lo.lo), f(a.lo.hi, b.lo.hi), f(a.hi.lo, b.hi.lo), f(a.hi.hi, b.hi.hi))
#else
#define APPLY_CHUNKED_double APPLY_CHUNKED_float
#endif

// A CPU's fmod is slow. While the quotient is below LIMIT, its rounded integer part is exact or too large by
// one, and fma is exact. M is the signed integer type of T's size.
#if GROUP_SIZE == 1
#define DEFINE_FMOD(T, M, LIMIT)                                                                             \
  INLINE VECTOR(T) fmod_##T(VECTOR(T) a, VECTOR(T) b) {                                                      \
    VECTOR(T) x = fabs(a), y = fabs(b), ratio = x / y;                                                       \
    if (!ALL((ratio < LIMIT) & (y < INFINITY))) return APPLY_CHUNKED_##T(fmod, a, b);                        \
    VECTOR(T) residue = fma(-CONVERT(T, CONVERT(M, ratio)), y, x);                                           \
    return copysign(residue < 0 ? residue + y : residue, a);                                                 \
  }
#else
#define DEFINE_FMOD(T, M, LIMIT)                                                                             \
  INLINE VECTOR(T) fmod_##T(VECTOR(T) a, VECTOR(T) b) { return fmod(a, b); }
#endif

#define DEFINE_FLOAT_OPERATORS(T, M, LIMIT)                                                                  \
  DEFINE_FMOD(T, M, LIMIT)                                                                                   \
  INLINE VECTOR(T) floor_divide_##T(VECTOR(T) a, VECTOR(T) b) { return floor(a / b); }                       \
  INLINE VECTOR(T) modulo_##T(VECTOR(T) a, VECTOR(T) b) {                                                    \
    VECTOR(T) residue = fmod_##T(a, b);                                                                      \
    return SIGNS_DIFFER(residue, b) ? residue + b : residue;                                                 \
  }                                                                                                          \
  INLINE VECTOR(T) power_##T(VECTOR(T) a, VECTOR(T) b) {                                                     \
    return ALL(b == 2) ? a * a : b == 2 ? a * a : APPLY_CHUNKED_##T(pow, a, b);                              \
  }

DEFINE_FLOAT_OPERATORS(float, int, 0x1p24f)
#ifdef cl_khr_fp64
DEFINE_FLOAT_OPERATORS(double, long, 0x1p53)
#endif

// pocl 3.1 gets the sine, cosine and tangent of a small number wrong if another lane holds a large one.
#ifdef NATIVE_CPU
#define TRIGONOMETRIC(T, f, a)                                                                               \
  (ALL(fabs(a) < 100) || ALL(fabs(a) >= 1) ? f(a) : fabs(a) < 1 ? f(fabs(a) < 1 ? a : SPLAT(T, 0)) : f(a))
#else
#define TRIGONOMETRIC(T, f, a) f(a)
#endif

// A logical shift. A negative count shifts in the opposite direction, and a count of at least the bit width
// gives 0.
#define LOGICAL_SHIFT(T, U, a, op, count) ((count) < BIT_WIDTH(T) ? AS(U, a) op(count) : SPLAT(U, 0))
#define SHIFT(T, U, a, op, reverse, b)                                                                       \
  AS(T, b < 0 ? LOGICAL_SHIFT(T, U, a, reverse, -AS(U, b)) : LOGICAL_SHIFT(T, U, a, op, AS(U, b)))

// Takes a swizzle for each vector width.
#define SWIZZLE4(x, for4, for8, for16) (x).for4
#define SWIZZLE8(x, for4, for8, for16) (x).for8
#define SWIZZLE16(x, for4, for8, for16) (x).for16
#define SWIZZLE JOIN(SWIZZLE, VECTOR_WIDTH)

// A mask of the lanes that hold the component `index` of vector elements. M is its signed component type.
#define IS_COMPONENT(M, index) (LANE_INDICES(M) % (M)COMPONENT_COUNT == (M)index)

// OpenCL has no vectors of bool, so a bool component is a uchar that is 0 or 1.
#define TO_BOOL(comparison) (CONVERT(uchar, comparison) & (uchar)1)

#define SATURATE(T, a) JOIN(JOIN(convert_, VECTOR(T)), _sat)(a)
// Converts to the integer type T, rounding toward zero and saturating. NaN gives 0.
#define TRUNCATE(T, FLOAT, a) SATURATE(T, a != a ? SPLAT(FLOAT, 0) : a)

// Exact comparisons between types that have no lossless common type. The result has the sign of a - b, or is
// NaN.
#define COMPARE_ULONG_TO_LONG(a, b) (((b < 0) | (a > AS(ulong, b))) ? SPLAT(long, 1) : a < AS(ulong, b))
// `a` has the integer type T, with the maximum MAX, and M is the signed type of its size. If `a` rounds to
// `b`, then `b` is MAX + 1 or converts to T exactly.
#define COMPARE_TO_FLOAT(T, M, MAX, FLOAT, a, b)                                                             \
  (CONVERT(FLOAT, a) != b ? CONVERT(FLOAT, a) - b                                                            \
   : b >= (FLOAT)(MAX)    ? SPLAT(FLOAT, -1)                                                                 \
                          : CONVERT(FLOAT, WRAPPING(M, u##M, a, -, SATURATE(T, b))))

#ifdef cl_khr_fp64
// Rounds an inexact result to the neighbour with an odd significand, so that a further rounding to half gives
// the half nearest to `x`.
INLINE VECTOR(float) round_to_odd(VECTOR(double) x) {
  VECTOR(float) nearest = CONVERT(float, x);
  VECTOR(double) widened = CONVERT(double, nearest);
  VECTOR(int) truncated = AS(int, nearest) + CONVERT(int, fabs(widened) > fabs(x));
  return AS(float, truncated | (CONVERT(int, widened != x) & 1));
}
#endif

// Half is only a storage format, so a vector holds its bits as ushort.
INLINE VECTOR(float) from_half(VECTOR(ushort) bits) {
  return JOIN(vload_half, VECTOR_WIDTH)(0, (half *)&bits);
}

INLINE VECTOR(ushort) to_half(VECTOR(float) x) {
  VECTOR(ushort) bits;
  JOIN(vstore_half, VECTOR_WIDTH)(x, 0, (half *)&bits);
  return bits;
}
