// Scatter for CPUs. Row i of `values` is combined into row `indices[i]` of the target, which has `extent`
// rows of `width` SCALARs. An index that equals `extent` is skipped. The rows of `values` are `value_stride`
// apart, which is 0 if one row is broadcast. No two groups write one address, so the result is reproducible.

#define BATCH_SIZE 256

#define COMBINE_ROW(T, to, from, width)                                                                      \
  do {                                                                                                       \
    global T *restrict to_row = (to);                                                                        \
    global const SCALAR *restrict from_row = (from);                                                         \
    for (size_t c = 0; c < (width); c++) to_row[c] = COMBINE(to_row[c], (T)from_row[c]);                     \
  } while (0)

// For a large target: each group owns `rows_per_group` of its rows, and reads all the indices.
KERNEL array_scatter_owned(global SCALAR *target, ulong target_offset, global const uint *indices,
                           global const SCALAR *values, ulong values_offset, ulong value_stride, ulong width,
                           uint extent, uint n, uint rows_per_group) {
  target = AT_OFFSET(SCALAR, target, target_offset);
  values = AT_OFFSET(const SCALAR, values, values_offset);
  uint first_row = get_group_id(0) * rows_per_group, row_count = min(rows_per_group, extent - first_row);
  for (uint start = 0; start < n; start += BATCH_SIZE) {
    // A first loop lists the group's entries without a branch, which would be mispredicted.
    uint owned[BATCH_SIZE], count = 0;
#pragma unroll 4
    for (uint i = start, end = min(start + BATCH_SIZE, n); i < end; i++) {
      owned[count] = i;
      count += indices[i] - first_row < row_count;
    }
#ifdef NATIVE_CPU
    for (uint k = 0; k < count; k++) __builtin_prefetch(target + indices[owned[k]] * width, 1);
#endif
    if (width == 1)
      for (uint k = 0; k < count; k++)
        COMBINE_ROW(SCALAR, target + indices[owned[k]], values + owned[k] * value_stride, 1);
    else
      for (uint k = 0; k < count; k++)
        COMBINE_ROW(SCALAR, target + indices[owned[k]] * width, values + owned[k] * value_stride, width);
  }
}

#ifndef COMBINE_SET

#ifdef COMBINE_ADD // Adding +0 would change a -0 in a row that no index selects.
#define EMPTY_TOTAL (TOTAL)(-0.0f)
#else
#define EMPTY_TOTAL IDENTITY
#endif

// For a small target: each group combines a span of the entries into a table of its own, which has one more
// row for the skipped entries. The tables are `table_stride` apart.
KERNEL array_scatter_tables(global TOTAL *tables, ulong table_stride, global const uint *indices,
                            global const SCALAR *values, ulong values_offset, ulong value_stride, ulong width,
                            ulong n, ulong span) {
  global TOTAL *table = tables + get_group_id(0) * table_stride;
  values = AT_OFFSET(const SCALAR, values, values_offset);
  for (size_t k = 0; k < table_stride; k++) table[k] = EMPTY_TOTAL;
  size_t start = get_group_id(0) * span, end = min(start + span, (size_t)n);
  if (width == 1)
    for (size_t i = start; i < end; i++) COMBINE_ROW(TOTAL, table + indices[i], values + i * value_stride, 1);
  else
    for (size_t i = start; i < end; i++)
      COMBINE_ROW(TOTAL, table + indices[i] * width, values + i * value_stride, width);
}

KERNEL array_scatter_merge(global SCALAR *target, ulong target_offset, global const TOTAL *tables,
                           ulong table_stride, uint table_count, ulong n, ulong span) {
  target = AT_OFFSET(SCALAR, target, target_offset);
  for (size_t i = get_group_id(0) * span, end = min(i + span, (size_t)n); i < end; i++) {
    TOTAL total = target[i];
    for (uint k = 0; k < table_count; k++) total = COMBINE(total, tables[k * table_stride + i]);
    target[i] = total;
  }
}

#endif
