// Prefix sums across the lanes of a vector and across a group, in the type TOTAL.

#define ZEROS SPLAT(TOTAL, 0)

// SHIFT_LANES(x, distance) moves each lane of `x` up by `distance`, and fills the low lanes with zeros.
#define SOURCE_LANE(distance, k, s) VECTOR_WIDTH + k - distance
#ifdef NATIVE_CPU // The fill is -0: for +0, Clang emits an instruction that stalls AMD cores.
#define SHIFT_LANES(x, distance)                                                                             \
  __builtin_shufflevector(SPLAT(TOTAL, -0.0f), x, MAP_LANES(SOURCE_LANE, distance))
#elif VECTOR_WIDTH == 4
#define SHIFT_LANES(x, distance)                                                                             \
  (distance == 1 ? (VECTOR(TOTAL))(ZEROS.s0, x.s012) : (VECTOR(TOTAL))(ZEROS.s01, x.s01))
#else
#define SHIFT_LANES(x, distance) shuffle2(ZEROS, x, (VECTOR(JOIN(u, MASK)))(MAP_LANES(SOURCE_LANE, distance)))
#endif

#if VECTOR_WIDTH == 4
#define LAST_LANE(x) (x).s3
#else
#define LAST_LANE(x) (x).sf
#endif

INLINE VECTOR(TOTAL) scan_lanes(VECTOR(TOTAL) x) {
  x += SHIFT_LANES(x, 1);
  x += SHIFT_LANES(x, 2);
#if VECTOR_WIDTH == 16
  x += SHIFT_LANES(x, 4);
  x += SHIFT_LANES(x, 8);
#endif
  return x;
}

#define ROW_LENGTH (GROUP_SIZE < 16 ? GROUP_SIZE : 16) // The number of work-items in a row.
// The scratch memory of a group scan: the rows, each padded against bank conflicts, and then their sums.
#define SCAN_SCRATCH_COUNT (GROUP_SIZE + 2 * (GROUP_SIZE / ROW_LENGTH))

// Returns the sum of `item_value` over the preceding work-items, and sets `total` to its sum over the group.
INLINE TOTAL scan_group(TOTAL item_value, TOTAL *total, local TOTAL *scratch) {
#if GROUP_SIZE == 1
  *total = item_value;
  return 0;
#else
  local TOTAL *row_sums = scratch + GROUP_SIZE + GROUP_SIZE / ROW_LENGTH;
  uint row = LOCAL_ID / ROW_LENGTH;
  scratch[LOCAL_ID + row] = item_value;
  GROUP_BARRIER();
  if (LOCAL_ID < GROUP_SIZE / ROW_LENGTH) {
    TOTAL sum = 0;
#pragma unroll
    for (uint k = 0; k < ROW_LENGTH; k++) {
      TOTAL next = scratch[LOCAL_ID * (ROW_LENGTH + 1) + k];
      scratch[LOCAL_ID * (ROW_LENGTH + 1) + k] = sum;
      sum += next;
    }
    row_sums[LOCAL_ID] = sum;
  }
  GROUP_BARRIER();
  TOTAL prefix = 0, sum = 0;
#pragma unroll
  for (uint k = 0; k < GROUP_SIZE / ROW_LENGTH; k++) {
    if (k == row) prefix = sum;
    sum += row_sums[k];
  }
  *total = sum;
  return prefix + scratch[LOCAL_ID + row];
#endif
}

INLINE TOTAL sum_group(TOTAL item_value, local TOTAL *scratch) {
  TOTAL total;
  scan_group(item_value, &total, scratch);
  return total;
}
