// The first pass of a scan or a filter: the total of each span.

// The spans are processed in reverse order, so that the next pass starts with data that is still cached.
KERNEL array_totals(global TOTAL *totals, ulong n, ulong span INPUTS) {
  local TOTAL scratch[SCAN_SCRATCH_COUNT];
  ulong group = get_num_groups(0) - 1 - get_group_id(0);
  TOTAL total = sum_span(group, span, n, scratch PASS_INPUTS);
  if (LOCAL_ID == 0) totals[group] = total;
}
