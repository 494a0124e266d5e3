// The second pass of a floating-point scan on a CPU. Compensating a scan across lanes is slow, so a work-item
// takes STREAM_COUNT spans, transposes a step of each, and adds each span serially in a lane of its own.

// A Column has 32 bytes and a Half 16. Shuffles that stay within a Half are the cheapest.
typedef JOIN(TOTAL, STREAM_COUNT) Column;
#define HALF_WIDTH (STREAM_COUNT / 2)

// transpose_halves transposes each square matrix in the low halves of x, and each in the high halves.
#if STREAM_COUNT == 8
typedef float4 Half;
INLINE void transpose_halves(Column x[4]) {
  float16 first = (float16)(x[0], x[1]), second = (float16)(x[2], x[3]);
  float16 low = (float16)(first.s08194c5d, second.s08194c5d);
  float16 high = (float16)(first.s2a3b6e7f, second.s2a3b6e7f);
  x[0] = low.s018945cd, x[1] = low.s23ab67ef, x[2] = high.s018945cd, x[3] = high.s23ab67ef;
}
#else
typedef double2 Half;
INLINE void transpose_halves(Column x[4]) {
  double8 first = (double8)(x[0], x[1]), second = (double8)(x[2], x[3]);
  x[0] = first.s0426, x[1] = first.s1537, x[2] = second.s0426, x[3] = second.s1537;
}
#endif

// The Half of the tile that holds a `side` (0 for low, 1 for high) of x[k], for the four terms from `index`
// on.
#define TILE_HALF(side, k, index) tile[side * HALF_WIDTH + k % HALF_WIDTH].halves[(index + k) / HALF_WIDTH]

// Loops over the streams, with `i` as the index of each stream's current step.
#define FOR_STREAMS(stream, i) for (ulong stream = 0, i = start; stream < STREAM_COUNT; stream++, i += span)

// A launch of one group does not read `totals`.
KERNEL array_scan(global TOTAL *out, ulong out_offset, uint mode, ulong n, ulong span,
                  global const void *totals, uint are_totals_scanned INPUTS) {
  local Sum scratch[SUM_SCRATCH_COUNT];
  uint first_span = get_group_id(0) * STREAM_COUNT;
  TOTAL first_sums[STREAM_COUNT], first_errors[STREAM_COUNT];
  Sum prefix = sum_totals(totals, first_span, are_totals_scanned, scratch);
  for (uint stream = 0; stream < STREAM_COUNT; stream++) {
    first_sums[stream] = prefix.rounded, first_errors[stream] = prefix.error;
    ulong start = (first_span + stream) * span;
    if (start + span >= n) continue;
    if (get_num_groups(0) == 1)
      prefix = add_sums(prefix, sum_range(start, start + span, n PASS_INPUTS));
    else if (are_totals_scanned)
      prefix = ((global const Sum *)totals)[first_span + stream];
    else
      prefix = add_sums(prefix, ((global const Sum *)totals)[first_span + stream]);
  }

  Column sums = JOIN(vload, STREAM_COUNT)(0, first_sums), errors = JOIN(vload, STREAM_COUNT)(0, first_errors);
  out = AT_OFFSET(TOTAL, out, out_offset);
  for (ulong start = first_span * span, end = min(start + span, n); start < end; start += VECTOR_WIDTH) {
    union {
      VECTOR(TOTAL) lanes;
      Half halves[VECTOR_WIDTH / HALF_WIDTH];
    } tile[STREAM_COUNT];
    bool is_full_tile = start + (STREAM_COUNT - 1) * span + VECTOR_WIDTH <= n;
    if (is_full_tile) {
#pragma unroll
      FOR_STREAMS(stream, i) tile[stream].lanes = CONVERT(TOTAL, EVALUATE_FLAT(i, n, true));
    } else {
      FOR_STREAMS(stream, i) tile[stream].lanes = load_partial_terms(i, n PASS_INPUTS);
    }
#pragma unroll
    for (uint index = 0; index < VECTOR_WIDTH; index += 4) {
      Column x[4];
#pragma unroll
      for (uint k = 0; k < 4; k++) x[k] = (Column)(TILE_HALF(0, k, index), TILE_HALF(1, k, index));
      transpose_halves(x);
      if (mode == INCLUSIVE) { // A constant `mode` lets the compiler remove the branches in SCAN_FOUR_TERMS.
        SCAN_FOUR_TERMS(Column, sums, errors, x, INCLUSIVE);
      } else {
        SCAN_FOUR_TERMS(Column, sums, errors, x, mode);
      }
      transpose_halves(x);
#pragma unroll
      for (uint k = 0; k < 4; k++) TILE_HALF(0, k, index) = x[k].lo, TILE_HALF(1, k, index) = x[k].hi;
    }
    if (start / VECTOR_WIDTH % 8 == 0) NORMALIZE(Column, sums, errors);
    if (is_full_tile && IS_STREAMED(TOTAL, out, n)) {
#pragma unroll
      FOR_STREAMS(stream, i) STREAM(TOTAL, tile[stream].lanes, out + i);
    } else {
      FOR_STREAMS(stream, i) STORE(TOTAL, tile[stream].lanes, out, i, n);
    }
  }
}
