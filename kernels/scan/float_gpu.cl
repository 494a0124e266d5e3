// The second pass of a floating-point scan on a GPU. It is like integer.cl, but uses compensated sums.

KERNEL array_scan(global TOTAL *out, ulong out_offset, uint mode, ulong n, ulong span,
                  global const void *totals, uint are_totals_scanned INPUTS) {
  local Sum scratch[SUM_SCRATCH_COUNT];
  ulong start = get_group_id(0) * span, end = min(start + span, n);
  // Each iteration prefetches the next one's terms, so that the loads overlap its barriers.
  VECTOR(TOTAL) next_terms = load_terms(start + LOCAL_ID * VECTOR_WIDTH, n PASS_INPUTS);
  Sum carry = sum_totals(totals, get_group_id(0), are_totals_scanned, scratch);
  out = AT_OFFSET(TOTAL, out, out_offset);
  for (; start < end; start += STEP_SIZE) {
    ulong i = start + LOCAL_ID * VECTOR_WIDTH;
    VECTOR(TOTAL) x = next_terms;
    if (start + STEP_SIZE < end) next_terms = load_terms(i + STEP_SIZE, n PASS_INPUTS);
    Sum step_total, sum = add_sums(carry, scan_group_sums(sum_lanes(x), &step_total, scratch));
    carry = add_sums(carry, step_total);
    TOTAL terms[VECTOR_WIDTH];
    VSTORE(x, 0, terms);
    SCAN_FOUR_TERMS(TOTAL, sum.rounded, sum.error, terms, mode);
    x = VLOAD(0, terms);
    STORE(TOTAL, x, out, i, n);
  }
}
