// Reduces a few long rows of `n` elements, or a whole array as one row. Each group reduces one span of a row.

// If a row has only one span, the kernel writes `result` directly, and does not use `partials`.
KERNEL array_reduce_spans(global RESULT *result, ulong result_offset, TOTAL initial, global void *partials,
                          uint row_count, ulong n, ulong span INPUTS) {
  local ScalarAccumulator scratch[GROUP_SIZE];
  uint group = get_group_id(0), row = group % row_count;
  ulong begin = group / row_count * span;
  ScalarAccumulator total =
      combine_lanes(reduce_range(locate(row, 0 PASS_INPUTS), begin + LOCAL_ID * VECTOR_WIDTH,
                                 min(begin + span, n), STEP_SIZE, n PASS_INPUTS));
  COMBINE_TEAM(combine_scalars, total, scratch, LOCAL_ID, GROUP_SIZE, 1);
  if (LOCAL_ID != 0) return;
  if (n <= span)
    AT_OFFSET(RESULT, result, result_offset)[row] = get_results(broadcast_accumulator(total), initial).s0;
  else
    ((global ScalarAccumulator *)partials)[group] = total;
}
