// Combines `partial_count` arrays of `n` partial results. Each group takes `span` results, and each team
// takes VECTOR_WIDTH of them at a time.

#define LOAD_MEMBER(member, k, s) row[min(i + k, n - 1)].member

KERNEL array_reduce_partials(global RESULT *result, ulong result_offset, TOTAL initial,
                             global const void *partials, uint partial_count, ulong n, ulong span,
                             uint team_size) {
  local Accumulator scratch[GROUP_SIZE];
  team_size = FIT_TEAM_SIZE(team_size);
  uint team_count = GROUP_SIZE / team_size, member = LOCAL_ID / team_count, team = LOCAL_ID % team_count;
  ulong begin = get_group_id(0) * span, end = min(begin + span, n);
  for (; begin < end; begin += team_count * VECTOR_WIDTH) {
    ulong i = begin + team * VECTOR_WIDTH;
    Accumulator total = IDENTITY;
    for (uint partial = member; i < end && partial < partial_count; partial += team_size) {
      global const ScalarAccumulator *row = (global const ScalarAccumulator *)partials + partial * n;
      total = combine(total, make_accumulator((VECTOR(TOTAL))(MAP_LANES(LOAD_MEMBER, value)),
                                              (VECTOR(AUX))(MAP_LANES(LOAD_MEMBER, aux))));
    }
    COMBINE_TEAM(combine, total, scratch, member, team_size, team_count);
    if (member == 0 && i < end)
      store_results(get_results(total, initial), AT_OFFSET(RESULT, result, result_offset) + i, 0,
                    COUNT_LANES(i, end));
  }
}
