// Gathers along the middle axis of a source of shape (outer, extent, inner), into an output of shape
// (outer, index_count, inner). An index that equals `extent` gives zeros.

// Each index selects `inner` consecutive elements.
KERNEL array_gather_rows(global void *gathered, global const void *elements, ulong elements_offset,
                         global const uint *indices, uint extent, uint index_count, uint inner, uint n,
                         uint span) {
  const Element zeros = ZERO_ELEMENT;
  FOR_RUNS(inner, span, n) {
    uint outer = row < index_count ? 0 : row / index_count, index = indices[row - outer * index_count];
    global Element *out = (global Element *)gathered + i;
    global const Element *source = AT_OFFSET(const Element, elements, elements_offset) +
                                   ((ulong)outer * extent + index) * inner + column;
    if (index < extent)
      copy_run(out, source, run_length);
    else
      fill_run(out, zeros, run_length);
  }
}

// Each index selects one element. The rows of the output lie along its last axis of more than one element,
// and those of `indices` are `index_stride` apart.
KERNEL array_gather_elements(global void *gathered, global const void *elements, ulong elements_offset,
                             global const uint *indices, uint extent, uint index_count, uint inner, uint n,
                             uint span, uint index_stride) {
  const Element zeros = ZERO_ELEMENT;
  uint row_length = inner > 1 ? inner : index_count, column_stride = inner > 1;
  FOR_RUNS(row_length, span, n) {
    ulong outer = inner > 1 ? row / index_count : row;
    global Element *out = (global Element *)gathered + i;
    global const Element *source =
        AT_OFFSET(const Element, elements, elements_offset) + outer * extent * inner;
    global const uint *row_indices = indices + row * index_stride + column;
    for (size_t k = 0; k < run_length; k++) {
      ulong index = row_indices[k];
      if (index < extent)
        out[k] = source[index * inner + (column + k) * column_stride];
      else
        out[k] = zeros;
    }
  }
}
