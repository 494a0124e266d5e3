// Writes an integer expression as uints, with `extent` in place of each index that is out of range. If
// `is_checked`, `invalid_offset` receives the lowest offset of such an index.

KERNEL array_validate_indices(global uint *out, uint extent, uint is_checked, global uint *invalid_offset,
                              ulong n, ulong span INPUTS) {
  uint first_invalid_offset = UINT_MAX;
  FOR_SPAN(i, span, n) {
    VECTOR(ulong) wide = CONVERT(ulong, EVALUATE_VECTOR(i, n));
    VECTOR(uint) indices = CONVERT(uint, wide < extent ? wide : SPLAT(ulong, extent));
    STORE(uint, indices, out, i, n);
    if (first_invalid_offset != UINT_MAX || ALL(indices != extent)) continue;
    uint lanes[VECTOR_WIDTH];
    VSTORE(indices, 0, lanes);
    for (int k = VECTOR_WIDTH - 1; k >= 0; k--)
      if (i + k < n && lanes[k] == extent) first_invalid_offset = i + k;
  }
  if (is_checked && first_invalid_offset != UINT_MAX) atomic_min(invalid_offset, first_invalid_offset);
}
