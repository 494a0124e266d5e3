// The definitions that precede every array kernel. A group has GROUP_SIZE work-items, and each processes a
// vector of VECTOR_WIDTH adjacent elements at a time. A step is the STEP_SIZE elements that a group processes
// at once, and a span is the range of the array that one group loops over. On a CPU a group has one
// work-item, which gives a plain vector loop; on a GPU the accesses of the same loop are coalesced.

// Fusing a multiplication with an addition would make results depend on the device.
#pragma OPENCL FP_CONTRACT OFF
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

#if VECTOR_WIDTH == 16 && defined(__clang__) && (defined(__x86_64__) || defined(__aarch64__))
#define NATIVE_CPU // Clang's CPU extensions are available.
#endif

#define STEP_SIZE (GROUP_SIZE * VECTOR_WIDTH)
// The number of steps whose loads are issued together. A GPU reads a vector of 64-bit numbers in two loads,
// and with more loads outstanding its cache evicts the line between the two.
#define UNROLL_COUNT (GROUP_SIZE > 1 && sizeof(VALUE) == 8 ? 1 : 4)
#define KERNEL kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) void
#define INLINE static inline __attribute__((always_inline))

#define PASTE(a, b) a##b
#define JOIN(a, b) PASTE(a, b)
#define VECTOR(T) JOIN(T, VECTOR_WIDTH)
#define SPLAT(T, x) ((VECTOR(T))((T)(x)))
#define AS(T, x) JOIN(as_, VECTOR(T))(x)
#define CONVERT(T, x) JOIN(convert_, VECTOR(T))(x)
#define VLOAD JOIN(vload, VECTOR_WIDTH)
#define VSTORE JOIN(vstore, VECTOR_WIDTH)

#if defined(NATIVE_CPU) && __clang_major__ >= 14 // pocl's `all` branches on each lane.
#define ALL(mask) (__builtin_reduce_max(mask) < 0)
#else
#define ALL all
#endif

// MAP_LANES(F, x) lists F(x, lane number, component name) for all lanes.
#define MAP_LANES4(F, x) F(x, 0, s0), F(x, 1, s1), F(x, 2, s2), F(x, 3, s3)
#define MAP_LANES8(F, x) MAP_LANES4(F, x), F(x, 4, s4), F(x, 5, s5), F(x, 6, s6), F(x, 7, s7)
#define MAP_LANES16(F, x)                                                                                    \
  MAP_LANES8(F, x), F(x, 8, s8), F(x, 9, s9), F(x, 10, sa), F(x, 11, sb), F(x, 12, sc), F(x, 13, sd),        \
      F(x, 14, se), F(x, 15, sf)
#define MAP_LANES JOIN(MAP_LANES, VECTOR_WIDTH)

#define LANE_INDEX(x, k, s) k
#define LANE_INDICES(T) CONVERT(T, (VECTOR(int))(MAP_LANES(LANE_INDEX, 0)))

// A mask of the lanes whose indices, starting at `i`, are less than `n`. M is its signed component type.
#define IN_RANGE_MASK(M, i, n)                                                                               \
  (LANE_INDICES(M) < SPLAT(M, min((ulong)(n) - min((ulong)(i), (ulong)(n)), (ulong)VECTOR_WIDTH)))

// A kernel receives a root buffer and a byte offset, so that a view may start at any address.
#define AT_OFFSET(T, buffer, bytes) ((global T *)((global char *)(buffer) + (bytes)))

#define IS_ALIGNED(p) ((size_t)(p) % (VECTOR_WIDTH * sizeof *(p)) == 0)

// A CPU loads and stores a vector at any address. A GPU needs an aligned address, and otherwise accesses each
// element separately.
#ifdef NATIVE_CPU // pocl's vload and vstore split a vector access into smaller accesses.
#define CAN_ACCESS_VECTORS(p) true
#define UNALIGNED(T, p) (((global struct __attribute__((packed)) { VECTOR(T) lanes; } *)(p))->lanes)
#define STORE_VECTOR(T, x, p) (UNALIGNED(T, p) = (x))
// PREFETCH_DISTANCE is in elements. A kernel defines it if its arithmetic would not otherwise overlap its
// loads.
#ifdef PREFETCH_DISTANCE
#define PREFETCH(p) __builtin_prefetch((p) + PREFETCH_DISTANCE)
#define LOAD_VECTOR(T, p)                                                                                    \
  (PREFETCH(p), PREFETCH((p) + (sizeof(T) == 8 ? VECTOR_WIDTH / 2 : 0)), UNALIGNED(T, p))
#else
#define LOAD_VECTOR UNALIGNED
#endif
#elif GROUP_SIZE == 1
#define CAN_ACCESS_VECTORS(p) true
#define LOAD_VECTOR(T, p) VLOAD(0, p)
#define STORE_VECTOR(T, x, p) VSTORE(x, 0, p)
#else
#define CAN_ACCESS_VECTORS(p) IS_ALIGNED(p)
#define LOAD_VECTOR(T, p) (*(global const VECTOR(T) *)(p))
#define STORE_VECTOR(T, x, p) (*(global VECTOR(T) *)(p) = (x))
#endif

// A non-temporal store avoids reading the old contents, which is faster for outputs of at least STREAM_BYTES.
#ifdef NATIVE_CPU
#define STREAM(T, x, p) __builtin_nontemporal_store(x, (global VECTOR(T) *)(p))
#else
#define STREAM(T, x, p) STORE_VECTOR(T, x, p)
#endif
#define IS_STREAMED(T, out, n) (n * sizeof(T) >= STREAM_BYTES && IS_ALIGNED(out))

// Stores the vector `x` at `out[i]`, omitting the lanes whose indices are `n` or more.
#define STORE(T, x, out, i, n)                                                                               \
  do {                                                                                                       \
    if (i + VECTOR_WIDTH > n || !CAN_ACCESS_VECTORS(out)) {                                                  \
      T lanes[VECTOR_WIDTH];                                                                                 \
      VSTORE(x, 0, lanes);                                                                                   \
      for (int k = 0; k < VECTOR_WIDTH; k++)                                                                 \
        if (i + k < n) out[i + k] = lanes[k];                                                                \
    } else if (IS_STREAMED(T, out, n)) {                                                                     \
      STREAM(T, x, out + i);                                                                                 \
    } else {                                                                                                 \
      STORE_VECTOR(T, x, out + i);                                                                           \
    }                                                                                                        \
  } while (0)

// The code generator defines these names for a kernel that takes an expression:
// - VALUE is the type of the expression.
// - INPUTS and PASS_INPUTS list its buffers, strides and constants as parameters and as arguments, each after
// a
//   comma.
// - locate(index0, index1 PASS_INPUTS) returns the Position of the given flat indices in the index groups
//   before the lane group. The index of an absent group is ignored.
// - evaluate(position, i, n, whole PASS_INPUTS) returns the vector at flat index `i` of the lane group, which
//   has `n` scalars. `whole` may be true only if all lanes are in range and CAN_LOAD_INPUT_VECTORS holds,
//   which it always does with several index groups. Otherwise the lanes at index `n` and above have the value
//   of some element.
// kernels/common/access.cl has shorthands for a kernel with one index group.

#if GROUP_SIZE == 1
#define GROUP_BARRIER()
#define LOCAL_ID 0
#else
#define GROUP_BARRIER() barrier(CLK_LOCAL_MEM_FENCE)
#define LOCAL_ID ((uint)get_local_id(0))
#endif

// Each work-group processes `span` consecutive elements of the `n`. Loops `i` over the start indices of this
// work-item's vectors in that range.
#define FOR_SPAN(i, span, n)                                                                                 \
  for (ulong i = get_group_id(0) * span + LOCAL_ID * VECTOR_WIDTH,                                           \
             end = min((get_group_id(0) + 1) * span, n);                                                     \
       i < end; i += STEP_SIZE)

// Loops over the ROW_COUNT values that a work-item keeps in registers.
#define FOR_ROWS(row) _Pragma("unroll") for (uint row = 0; row < ROW_COUNT; row++)
