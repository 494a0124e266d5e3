// Reduces the columns of `matrix_count` matrices of `row_count` x `column_count` elements, with the lanes
// along the rows, so that each lane accumulates one result.
//
// A strip is VECTOR_WIDTH adjacent columns of one matrix. Each group reduces `rows_per_group` rows of
// `strips_per_group` strips. A team takes up to TILE_STRIP_COUNT adjacent strips at a time, and its members
// take alternate rows.
//
// INTERLEAVED is for rows that are shorter than a vector. It evaluates a matrix in flat order, as a matrix
// whose rows are VECTOR_WIDTH times as long, and so has VECTOR_WIDTH partial results for each column.

#ifdef INTERLEAVED
#define FOLD_COUNT VECTOR_WIDTH
#define LOCATE_ROW(row) locate(matrix, 0 PASS_INPUTS)
#define GET_INDEX(row, column) ((row) * width + (column))
#define LANE_GROUP_LENGTH (row_count * column_count)
#else
#define FOLD_COUNT 1
#define LOCATE_ROW(row) locate(matrix, row PASS_INPUTS)
#define GET_INDEX(row, column) (column)
#define LANE_GROUP_LENGTH column_count
#endif

#define EVALUATE_TERMS(position, row, column, whole)                                                         \
  FROM_VALUES(                                                                                               \
      CONVERT(TOTAL, evaluate(position, GET_INDEX(row, column), LANE_GROUP_LENGTH, whole PASS_INPUTS)),      \
      SPLAT(AUX, row))

// `partials` holds, for each partial result, an array with the layout of `result`. `out` points to the first
// column of a matrix in the first of the group's FOLD_COUNT arrays.
INLINE void store_partials(Accumulator p, global ScalarAccumulator *out, ulong result_count,
                           ulong column_count, ulong start, uint first_lane, uint end_lane) {
  TOTAL values[VECTOR_WIDTH];
  AUX aux_values[VECTOR_WIDTH];
  VSTORE(p.value, 0, values);
  VSTORE(p.aux, 0, aux_values);
  for (uint k = 0; k < VECTOR_WIDTH; k++) {
    if (k < first_lane || k >= end_lane) continue;
    ScalarAccumulator lane = {values[k], aux_values[k]};
    uint fold = FOLD_COUNT == 1 ? 0 : (uint)(start + k) / (uint)column_count;
#ifdef EXTREMUM_INDEX
    if (lane.aux != (AUX)-1) lane.aux = lane.aux * FOLD_COUNT + fold;
#endif
    out[fold * (result_count - column_count) + start + k] = lane;
  }
}

// If each column has only one partial result, the kernel writes `result` directly, and does not use
// `partials`.
KERNEL array_reduce_columns(global RESULT *result, ulong result_offset, TOTAL initial, global void *partials,
                            ulong matrix_count, ulong row_count, ulong column_count, ulong rows_per_group,
                            ulong strips_per_group, uint groups_per_span, uint team_size INPUTS) {
  local Accumulator scratch[GROUP_SIZE];
  team_size = FIT_TEAM_SIZE(team_size);
  uint team_count = GROUP_SIZE / team_size, member = LOCAL_ID / team_count, team = LOCAL_ID % team_count;
  uint group = get_group_id(0), span_index = group / groups_per_span;
  ulong width = column_count * FOLD_COUNT, strips_per_matrix = (width + VECTOR_WIDTH - 1) / VECTOR_WIDTH;
  ulong first_row = span_index * rows_per_group,
        end_row = min(first_row + rows_per_group, (row_count + FOLD_COUNT - 1) / FOLD_COUNT),
        end_whole_row = min(end_row, row_count / FOLD_COUNT);
  ulong begin = group % groups_per_span * strips_per_group,
        end = min(begin + strips_per_group, matrix_count * strips_per_matrix);
  while (begin < end) {
    // A surplus team repeats the last strip, and stores nothing.
    ulong strip = min(begin + team, end - 1), matrix = strip / strips_per_matrix,
          first_column = (strip - matrix * strips_per_matrix) * VECTOR_WIDTH;
    uint strip_count = TILE_STRIP_COUNT == 1
                           ? 1
                           : min(min(end, (matrix + 1) * strips_per_matrix) - strip, (ulong)TILE_STRIP_COUNT);
    bool is_whole_strip = GET_VECTOR_START(first_column, width) + VECTOR_WIDTH <= width;
    Accumulator tile[TILE_STRIP_COUNT];
    for (uint s = 0; s < strip_count; s++) tile[s] = IDENTITY;

    ulong row = first_row + member;
    for (; is_whole_strip && row + (UNROLL_COUNT - 1) * team_size < end_whole_row;
         row += UNROLL_COUNT * team_size) {
      Position positions[UNROLL_COUNT];
#pragma unroll
      for (uint k = 0; k < UNROLL_COUNT; k++) positions[k] = LOCATE_ROW(row + k * team_size);
      for (uint s = 0; s < strip_count; s++) {
        ulong column = GET_VECTOR_START(first_column + s * VECTOR_WIDTH, width);
        Accumulator block = EVALUATE_TERMS(positions[0], row, column, true);
#pragma unroll
        for (uint k = 1; k < UNROLL_COUNT; k++) {
          Accumulator next = EVALUATE_TERMS(positions[k], row + k * team_size, column, true);
          block = COMBINE_IN_BLOCK(block, next);
        }
        tile[s] = combine(tile[s], block);
      }
    }
    for (; row < end_row; row += team_size) {
      Position position = LOCATE_ROW(row);
      bool whole = is_whole_strip && row < end_whole_row;
      for (uint s = 0; s < strip_count; s++) {
        ulong column = GET_VECTOR_START(first_column + s * VECTOR_WIDTH, width);
        Accumulator next = EVALUATE_TERMS(position, row, column, whole);
#ifdef INTERLEAVED
        next = mask_accumulator(next, IN_RANGE_MASK(MASK, GET_INDEX(row, column), LANE_GROUP_LENGTH));
#endif
        tile[s] = combine(tile[s], next);
      }
    }

    COMBINE_TEAM(combine, tile[0], scratch, member, team_size, team_count);
    for (uint s = 0; member == 0 && begin + team < end && s < strip_count; s++) {
      ulong column = first_column + s * VECTOR_WIDTH, start = GET_VECTOR_START(column, width),
            result_count = matrix_count * column_count;
      if (FOLD_COUNT == 1 && row_count <= rows_per_group)
        store_results(get_results(tile[s], initial),
                      AT_OFFSET(RESULT, result, result_offset) + matrix * column_count + start,
                      column - start, COUNT_LANES(start, width));
      else
        store_partials(tile[s],
                       (global ScalarAccumulator *)partials + span_index * FOLD_COUNT * result_count +
                           matrix * column_count,
                       result_count, column_count, start, column - start, COUNT_LANES(start, width));
    }
    begin += team_count * strip_count;
  }
}
