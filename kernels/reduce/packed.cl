// Reduces `row_count` adjacent rows whose `length` is a power of two below VECTOR_WIDTH, so that each vector
// holds several whole rows. Each group takes `span` rows.

KERNEL array_reduce_packed(global RESULT *result, ulong result_offset, TOTAL initial, ulong row_count,
                           uint length, ulong span INPUTS) {
  result = AT_OFFSET(RESULT, result, result_offset);
  ulong n = row_count * length;
  FOR_SPAN(row, span, row_count) {
    Accumulator vectors[VECTOR_WIDTH / 2];
    for (uint k = 0; k < VECTOR_WIDTH / 2 && k < length; k++)
      vectors[k] = FROM_VALUES(CONVERT(TOTAL, EVALUATE_VECTOR(row * length + k * VECTOR_WIDTH, n)),
                               LANE_INDICES(AUX) & (AUX)(length - 1));
    VECTOR(RESULT) results = get_results(fold_rows(vectors, min(length, VECTOR_WIDTH / 2u), true), initial);
    STORE(RESULT, results, result, row, row_count);
  }
}
