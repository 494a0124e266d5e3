// Copies the elements that an integer expression indexes. An out-of-range index gives zeros. If `is_checked`,
// `invalid_offset` receives the lowest offset of such an index.

KERNEL array_gather(global void *gathered, global const void *elements, ulong elements_offset,
                    ulong source_count, uint is_checked, global void *invalid_offset, ulong n,
                    ulong span INPUTS) {
  const Element zeros = ZERO_ELEMENT;
  uint first_invalid_offset = UINT_MAX;
  global const Element *source = AT_OFFSET(const Element, elements, elements_offset);
  global Element *out = (global Element *)gathered;
  FOR_SPAN(i, span, n) {
    ulong indices[VECTOR_WIDTH];
    VECTOR(ulong) index_vector = CONVERT(ulong, EVALUATE_VECTOR(i, n));
    VSTORE(index_vector, 0, indices);
    if (i + VECTOR_WIDTH <= n && ALL(index_vector < source_count)) {
      Element found[VECTOR_WIDTH];
#pragma unroll
      for (int k = 0; k < VECTOR_WIDTH; k++) found[k] = source[indices[k]];
#pragma unroll
      for (int k = 0; k < VECTOR_WIDTH; k++) out[i + k] = found[k];
      continue;
    }
#pragma unroll
    for (int k = 0; k < VECTOR_WIDTH; k++) {
      if (i + k >= n) continue;
      out[i + k] = zeros;
      if (indices[k] < source_count)
        out[i + k] = source[indices[k]];
      else
        first_invalid_offset = min(first_invalid_offset, (uint)(i + k));
    }
  }
  if (is_checked && first_invalid_offset != UINT_MAX)
    atomic_min((global uint *)invalid_offset, first_invalid_offset);
}
