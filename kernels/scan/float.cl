// The part that both floating-point scans share: the first pass, which is like totals.cl but uses compensated
// sums. The second pass, in float_cpu.cl or float_gpu.cl, rounds each result once.

// The `mode` of the second pass. With PAIRS the input is an array of Sums, read as scalars, and the output is
// their inclusive prefix Sums.
enum { INCLUSIVE, EXCLUSIVE, PAIRS };

// Adds the four terms in the array `x` to a pair, and replaces them with the results that `mode` selects.
#define SCAN_FOUR_TERMS(T, rounded, error, x, mode)                                                          \
  _Pragma("unroll") for (int k = 0; k < 4; k++) {                                                            \
    T term = x[k];                                                                                           \
    if (mode == EXCLUSIVE) x[k] = ROUND_SUM(T, rounded, error);                                              \
    ACCUMULATE(T, rounded, error, term);                                                                     \
    if (mode == INCLUSIVE) x[k] = ROUND_SUM(T, rounded, error);                                              \
    if (mode == PAIRS && k % 2 == 1) x[k & 2] = rounded, x[k] = FINITE_ERROR(T, error);                      \
  }

// Returns this work-item's share of the sum of the elements from `start` to `end`.
INLINE Sum sum_range(ulong start, ulong end, ulong n INPUTS) {
  VECTOR(TOTAL) sums = ZEROS, errors = ZEROS;
  ulong i = start + LOCAL_ID * VECTOR_WIDTH;
  for (; CAN_LOAD_INPUT_VECTORS && i + (UNROLL_COUNT - 1) * STEP_SIZE + VECTOR_WIDTH <= end;
       i += UNROLL_COUNT * STEP_SIZE) {
#pragma unroll
    for (int k = 0; k < UNROLL_COUNT; k++)
      ACCUMULATE(VECTOR(TOTAL), sums, errors, CONVERT(TOTAL, EVALUATE_FLAT(i + k * STEP_SIZE, n, true)));
  }
  for (; i < end; i += STEP_SIZE)
    ACCUMULATE(VECTOR(TOTAL), sums, errors, load_partial_terms(i, n PASS_INPUTS));
  Sum total = sum_lanes(sums);
  total.error += LAST_LANE(scan_lanes(errors));
  return total;
}

KERNEL array_totals(global void *totals, ulong n, ulong span INPUTS) {
  local Sum scratch[SUM_SCRATCH_COUNT];
  ulong group = get_num_groups(0) - 1 - get_group_id(0);
  Sum total = sum_group_sums(sum_range(group * span, min((group + 1) * span, n), n PASS_INPUTS), scratch);
  // A scan of PAIRS adds `error` as a term, so it must be finite.
  total.error = FINITE_ERROR(TOTAL, total.error);
  if (LOCAL_ID == 0) ((global Sum *)totals)[group] = total;
}

// Returns the sum of the first `count` spans. `totals` has each span's Sum or, if `are_totals_scanned`, the
// prefix Sums.
INLINE Sum sum_totals(global const void *totals, uint count, bool are_totals_scanned, local Sum *scratch) {
  Sum item_sum = ZERO_SUM;
  if (are_totals_scanned) return count > 0 ? ((global const Sum *)totals)[count - 1] : item_sum;
  for (uint k = LOCAL_ID; k < count; k += GROUP_SIZE)
    item_sum = add_sums(item_sum, ((global const Sum *)totals)[k]);
  return normalize_sum(sum_group_sums(item_sum, scratch));
}
