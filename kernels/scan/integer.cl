// The second pass of an integer scan: each group scans its span, starting from the total of the preceding
// spans.

// `totals` has the total of each span or, if `are_totals_scanned`, the inclusive prefix sums of those totals.
KERNEL array_scan(global TOTAL *out, ulong out_offset, uint is_exclusive, ulong n, ulong span,
                  global const TOTAL *totals, uint are_totals_scanned INPUTS) {
  local TOTAL scratch[SCAN_SCRATCH_COUNT];
  uint group = get_group_id(0);
  TOTAL item_sum = 0;
  for (uint k = (are_totals_scanned && group > 0 ? group - 1 : 0) + LOCAL_ID; k < group; k += GROUP_SIZE)
    item_sum += totals[k];
  TOTAL carry = sum_group(item_sum, scratch);
  out = AT_OFFSET(TOTAL, out, out_offset);
  for (ulong start = group * span, end = min(start + span, n); start < end; start += STEP_SIZE) {
    ulong i = start + LOCAL_ID * VECTOR_WIDTH;
    VECTOR(TOTAL) sums = scan_lanes(load_terms(i, n PASS_INPUTS));
    TOTAL step_total, prefix = carry + scan_group(LAST_LANE(sums), &step_total, scratch);
    if (is_exclusive) sums = SHIFT_LANES(sums, 1);
    sums += prefix;
    STORE(TOTAL, sums, out, i, n);
    carry += step_total;
  }
}
