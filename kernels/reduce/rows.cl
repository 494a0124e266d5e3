// Reduces many rows of `n` elements. Each group takes `rows_per_group` rows, and each team takes VECTOR_WIDTH
// of them at a time, so that the lanes of all those rows are combined in vector operations.

KERNEL array_reduce_rows(global RESULT *result, ulong result_offset, TOTAL initial, ulong row_count, ulong n,
                         ulong rows_per_group, uint team_size INPUTS) {
  local Accumulator scratch[GROUP_SIZE];
  result = AT_OFFSET(RESULT, result, result_offset);
  team_size = FIT_TEAM_SIZE(team_size);
  uint member = LOCAL_ID % team_size, team = LOCAL_ID / team_size;
  ulong begin = get_group_id(0) * rows_per_group, end = min(begin + rows_per_group, row_count);
  for (; begin < end; begin += STEP_SIZE / team_size) {
    ulong row = begin + team * VECTOR_WIDTH;
    Accumulator rows[VECTOR_WIDTH];
#if GROUP_SIZE > 1 // This keeps `rows` in registers.
#pragma unroll
#endif
    for (uint k = 0; k < VECTOR_WIDTH; k++)
      rows[k] = row + k >= end ? IDENTITY
                               : reduce_range(locate(row + k, 0 PASS_INPUTS), member * VECTOR_WIDTH, n,
                                              team_size * VECTOR_WIDTH, n PASS_INPUTS);
    // In rows of one block, no rounding errors have been tracked.
    Accumulator total = fold_rows(rows, VECTOR_WIDTH, n <= UNROLL_COUNT * VECTOR_WIDTH);
    COMBINE_TEAM(combine, total, scratch, member, team_size, 1);
    if (member == 0 && row < end)
      store_results(get_results(total, initial), result + row, 0, COUNT_LANES(row, end));
  }
}
