// Reduces a range of one row of an expression, with the lanes along the row.

INLINE Accumulator evaluate_terms(Position position, ulong i, ulong n, bool whole INPUTS) {
  return FROM_VALUES(CONVERT(TOTAL, evaluate(position, i, n, whole PASS_INPUTS)),
                     SPLAT(AUX, i) + LANE_INDICES(AUX));
}

// Reduces the vectors that start at `begin`, `begin + step` and so on before `end`, in a row of `n` elements.
INLINE Accumulator reduce_range(Position position, ulong begin, ulong end, uint step, ulong n INPUTS) {
  ulong i = begin;
  Accumulator accumulated = IDENTITY;
  for (; CAN_LOAD_INPUT_VECTORS && i + (UNROLL_COUNT - 1) * step + VECTOR_WIDTH <= end;
       i += UNROLL_COUNT * step) {
    Accumulator block = evaluate_terms(position, i, n, true PASS_INPUTS);
#pragma unroll
    for (uint k = 1; k < UNROLL_COUNT; k++) {
      Accumulator next = evaluate_terms(position, i + k * step, n, true PASS_INPUTS);
      block = COMBINE_IN_BLOCK(block, next);
    }
    accumulated = combine(accumulated, block);
  }
  for (bool is_empty = i == begin; i < end; is_empty = false) {
    Accumulator block;
#pragma nounroll
    for (uint k = 0; k < UNROLL_COUNT && i < end; k++, i += step) {
      ulong start = GET_VECTOR_START(i, n);
      Accumulator next =
          evaluate_terms(position, start, n, CAN_LOAD_INPUT_VECTORS && start + VECTOR_WIDTH <= n PASS_INPUTS);
      if (i + VECTOR_WIDTH > n)
        next = mask_accumulator(next, IN_RANGE_MASK(MASK, start, n) & ~IN_RANGE_MASK(MASK, start, i));
      block = k == 0 ? next : COMBINE_IN_BLOCK(block, next);
    }
    accumulated = is_empty ? block : combine(accumulated, block);
  }
  return accumulated;
}
