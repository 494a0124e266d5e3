// An expression's elements as terms of a sum in the type TOTAL. MASK is the signed integer of that size.

// In the results of these two functions, the lanes at index `n` and above are 0.
INLINE VECTOR(TOTAL) load_partial_terms(ulong i, ulong n INPUTS) {
  if (i >= n) return ZEROS;
  return IN_RANGE_MASK(MASK, i, n) ? CONVERT(TOTAL, EVALUATE_FLAT(i, n, false)) : ZEROS;
}

INLINE VECTOR(TOTAL) load_terms(ulong i, ulong n INPUTS) {
  if (CAN_LOAD_INPUT_VECTORS && i + VECTOR_WIDTH <= n) return CONVERT(TOTAL, EVALUATE_FLAT(i, n, true));
  return load_partial_terms(i, n PASS_INPUTS);
}

INLINE TOTAL sum_span(ulong group, ulong span, ulong n, local TOTAL *scratch INPUTS) {
  ulong i = group * span + LOCAL_ID * VECTOR_WIDTH, end = min((group + 1) * span, n);
  VECTOR(TOTAL) sums = ZEROS;
  for (; CAN_LOAD_INPUT_VECTORS && i + (UNROLL_COUNT - 1) * STEP_SIZE + VECTOR_WIDTH <= end;
       i += UNROLL_COUNT * STEP_SIZE) {
    VECTOR(TOTAL) block = ZEROS;
#pragma unroll
    for (int k = 0; k < UNROLL_COUNT; k++) block += CONVERT(TOTAL, EVALUATE_FLAT(i + k * STEP_SIZE, n, true));
    sums += block;
  }
  for (; i < end; i += STEP_SIZE) sums += load_terms(i, n PASS_INPUTS);
  return sum_group(LAST_LANE(scan_lanes(sums)), scratch);
}
