// Scatter for GPUs, without atomics, so that the result is reproducible. The entries are sorted by their
// `keys`, the indices of the target's rows, and a segment is the entries with one key. scatter_cpu.cl
// describes the other parameters.
//
// A task combines one column of `chunk_length` entries, and updates the target for each segment that ends
// in its chunk. If the last segment continues in the next chunk, its partial result is a carry. A further
// launch scatters the carries, and skips those whose key is `extent`.

// If `is_permuted`, the values of entry i are in row `order[i]`.
KERNEL array_scatter_sorted(global SCALAR *target, ulong target_offset, global const KEY *keys,
                            uint is_permuted, global const uint *order, global const SCALAR *values,
                            ulong values_offset, ulong value_stride, uint width, uint extent, uint n,
                            uint chunk_length, global KEY *carry_keys, global SCALAR *carries,
                            uint task_count, uint span) {
  target = AT_OFFSET(SCALAR, target, target_offset);
  values = AT_OFFSET(const SCALAR, values, values_offset);
  FOR_TASKS(task, span, task_count) {
    uint chunk = task / width, column = task - chunk * width;
    uint start = chunk * chunk_length, end = min(start + chunk_length, n), key = keys[start];
    SCALAR total = 0;
    bool is_continued = false;
    for (uint i = start; i < end; i++) {
      SCALAR value = values[(is_permuted ? order[i] : i) * value_stride + column];
      total = is_continued ? COMBINE(total, value) : value;
      uint next_key = i + 1 < n ? keys[i + 1] : extent;
      is_continued = next_key == key;
      if (!is_continued && key < extent) {
        global SCALAR *element = target + (ulong)key * width + column;
        *element = COMBINE(*element, total);
      }
      key = next_key;
    }
#ifndef COMBINE_SET
    if (n <= chunk_length) continue;
    if (column == 0) carry_keys[chunk] = is_continued ? key : extent;
    carries[task] = total;
#endif
  }
}
