// Copies, in order, the elements at which an expression of 0s and 1s is 1. `span_ends` has the inclusive
// prefix sums of the spans' counts (totals.cl, then integer.cl).

#ifdef OFFSETS // The output receives the offsets of those elements, and `elements` is not read.
#define SELECT(i) (uint)(i)
#else
#define SELECT(i) AT_OFFSET(const Element, elements, elements_offset)[i]
#endif

KERNEL array_filter(global void *selected, global const void *elements, ulong elements_offset,
                    global const uint *span_ends, ulong n, ulong span INPUTS) {
  local TOTAL scratch[SCAN_SCRATCH_COUNT];
  uint group = get_group_id(0), next = group > 0 ? span_ends[group - 1] : 0, limit = span_ends[group];
  global Element *out = (global Element *)selected;
  for (ulong start = group * span, end = min(start + span, n); start < end; start += STEP_SIZE) {
    ulong i = start + LOCAL_ID * VECTOR_WIDTH;
    VECTOR(TOTAL) ones = load_terms(i, n PASS_INPUTS);
    uint flags[VECTOR_WIDTH], count = LAST_LANE(scan_lanes(ones)), step_count;
    VSTORE(ones, 0, flags);
    uint index = next + scan_group(count, &step_count, scratch);
    next += step_count;
    if (GROUP_SIZE == 1 && count > 0 && index + VECTOR_WIDTH <= limit && i + VECTOR_WIDTH <= n) {
      // A CPU copies every element and overwrites the rejected ones, because a branch would be mispredicted.
#pragma unroll
      for (int k = 0; k < VECTOR_WIDTH; k++) out[index] = SELECT(i + k), index += flags[k];
    } else if (count > 0) {
#pragma unroll
      for (int k = 0; k < VECTOR_WIDTH; k++)
        if (flags[k] && index < limit) out[index++] = SELECT(i + k);
    }
  }
}
