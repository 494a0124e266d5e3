// The loads and stores of generated code, by layout. Each macro accesses the lanes from index `i` of the `n`
// scalars of a lane group or a row that starts at `p`, and reads the variables `i`, `n` and `whole`. With
// vector elements, `i` is a multiple of VECTOR_WIDTH.

// The type of the lanes' indices and offsets within a lane group.
#ifdef WIDE_OFFSETS
#define Offset long
#else
#define Offset int
#endif
#define Offsets VECTOR(Offset)
#define TO_OFFSETS(x) CONVERT(Offset, x)

#define ELEMENTS_PER_VECTOR ((VECTOR_WIDTH + COMPONENT_COUNT - 1) / COMPONENT_COUNT)

// Divides `*index` by `extent`, and returns the remainder. A GPU divides 32-bit numbers several times faster.
INLINE long take_remainder(ulong *index, ulong extent) {
  ulong dividend = *index;
  *index = (dividend | extent) >> 32 ? dividend / extent : (uint)dividend / (uint)extent;
  return dividend - *index * extent;
}

// Returns the lane numbers, with the last one that is in range repeated. `i` is less than `n`.
INLINE VECTOR(int) get_clamped_lanes(ulong i, ulong n) {
  return min(LANE_INDICES(int), SPLAT(int, min(n - 1 - i, (ulong)VECTOR_WIDTH)));
}

// Adds `*carries`, which are less than VECTOR_WIDTH, to `index` modulo `extent`, and replaces them with the
// quotients. Only the distance to the end of the axis matters, so the division is of small numbers.
INLINE Offsets add_with_carry(long index, VECTOR(int) * carries, long extent) {
  int period = min(extent, (long)VECTOR_WIDTH), phase = period - (int)min(extent - index, (long)period);
  Offsets sums = (Offset)index + TO_OFFSETS(*carries);
  *carries = (*carries + phase) * (1023 / period + 1) >> 10;
  return sums - TO_OFFSETS(*carries) * (Offset)extent;
}

// The offset of scalar `i` where the elements are `stride` scalars apart.
#define GET_OFFSET(i, stride, has_components)                                                                \
  ((long)((i) / COMPONENT_COUNT) * (stride) + ((has_components) ? (long)((i) % COMPONENT_COUNT) : 0))

// MAP_LANES passes one argument, so the others travel as a list in parentheses.
#define EXPAND(...) __VA_ARGS__
#define CALL_EXPANDED(F, ...) F(__VA_ARGS__)
#define CALL(...) CALL_EXPANDED(__VA_ARGS__)
#define APPLY_TO_LANE(arguments, k, s) CALL(EXPAND arguments, k, s)
#define BUILD_VECTOR(T, ...) (VECTOR(T))(MAP_LANES(APPLY_TO_LANE, (__VA_ARGS__)))

#define WHOLE_LANE(p, stride, has_components, k, s)                                                          \
  ((p) + GET_OFFSET(i, stride, has_components))[GET_OFFSET(k, stride, has_components)]
#define CLAMPED_LANE(p, stride, has_components, k, s)                                                        \
  (p)[GET_OFFSET(min(i + k, n - 1), stride, has_components)]
#define GATHERED_LANE(p, offsets, k, s) (p)[offsets.s]
#define LOAD_CLAMPED(T, p, stride, has_components) BUILD_VECTOR(T, CLAMPED_LANE, p, stride, has_components)

#define LOAD_ANYWHERE(T, p) (CAN_ACCESS_VECTORS(p) ? LOAD_VECTOR(T, p) : VLOAD(0, p))
#define LOAD_ALIGNED(T, p) (whole ? LOAD_VECTOR(T, p + i) : LOAD_CLAMPED(T, p, COMPONENT_COUNT, true))
#define LOAD_CONTIGUOUS(T, p) (whole ? LOAD_ANYWHERE(T, p + i) : LOAD_CLAMPED(T, p, COMPONENT_COUNT, true))
#if VECTOR_WIDTH == 4
#define REVERSE(x) (x).s3210
#elif VECTOR_WIDTH == 8
#define REVERSE(x) (x).s76543210
#else
#define REVERSE(x) (x).sfedcba9876543210
#endif
#define LOAD_REVERSED(T, p)                                                                                  \
  (whole ? REVERSE(LOAD_ANYWHERE(T, p - i - (VECTOR_WIDTH - 1))) : LOAD_CLAMPED(T, p, -1, false))
#define LOAD_STRIDED(T, p, stride, has_components)                                                           \
  (whole ? BUILD_VECTOR(T, WHOLE_LANE, p, stride, has_components)                                            \
         : LOAD_CLAMPED(T, p, stride, has_components))
// The rows of a tile are too short for a CPU's own prefetcher.
#ifdef NATIVE_CPU
#define PREFETCH_AT __builtin_prefetch
#else
#define PREFETCH_AT(p)
#endif
// The padding of a tile's columns spreads a row over the banks of local memory, or over the sets of a cache.
#define TILE_PITCH(components) (TILE_SIZE * components + (GROUP_SIZE == 1 ? VECTOR_WIDTH : 1))

#define GATHER(T, p, offsets) BUILD_VECTOR(T, GATHERED_LANE, p, offsets)

#define GET_INDICES(T, offset, stride)                                                                       \
  (SPLAT(T, offset + GET_OFFSET(i, stride, false)) +                                                         \
   CONVERT(T, LANE_INDICES(int) / COMPONENT_COUNT) * (T)(stride))

// Assigns the lanes of `x` that are in range to `target`, an expression in the lane number `k`.
#define STORE_LANES(T, x, target)                                                                            \
  do {                                                                                                       \
    T lanes[VECTOR_WIDTH];                                                                                   \
    VSTORE(x, 0, lanes);                                                                                     \
    if (whole)                                                                                               \
      _Pragma("unroll") for (int k = 0; k < VECTOR_WIDTH; k++) target = lanes[k];                            \
    else                                                                                                     \
      for (int k = 0; k < VECTOR_WIDTH && i + k < n; k++) target = lanes[k];                                 \
  } while (0)

#define STORE_STRIDED(T, x, p, stride, has_components)                                                       \
  STORE_LANES(T, x, WHOLE_LANE(p, stride, has_components, k, ))

// With `is_streamed`, the address of a whole vector is aligned.
#define STORE_CONTIGUOUS(T, x, p)                                                                            \
  do {                                                                                                       \
    if (!whole || !CAN_ACCESS_VECTORS(p + i))                                                                \
      STORE_LANES(T, x, (p)[i + k]);                                                                         \
    else if (is_streamed)                                                                                    \
      STREAM(T, x, p + i);                                                                                   \
    else                                                                                                     \
      STORE_VECTOR(T, x, p + i);                                                                             \
  } while (0)

#define SCATTER(T, x, p, offsets)                                                                            \
  do {                                                                                                       \
    Offset lane_offsets[VECTOR_WIDTH];                                                                       \
    VSTORE(offsets, 0, lane_offsets);                                                                        \
    STORE_LANES(T, x, (p)[lane_offsets[k]]);                                                                 \
  } while (0)

// A kernel with one index group evaluates its expression with these two.
#define EVALUATE_FLAT(i, n, whole) evaluate(locate(0, 0 PASS_INPUTS), i, n, whole PASS_INPUTS)
#define EVALUATE_VECTOR(i, n) EVALUATE_FLAT(i, n, CAN_LOAD_INPUT_VECTORS && (i) + VECTOR_WIDTH <= (n))
