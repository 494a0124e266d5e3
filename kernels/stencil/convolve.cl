// Convolves an array of the type SOURCE that is already padded, in the type TOTAL. Tap t multiplies weight t
// with the scalar that is `tap_distances[t]` after the start of the output's window.
//
// The vectors describe the `rank` axes before the row axis; the strides are those of `padded`.

#define BLOCK_VECTORS 4 // The number of independent sums that hide the latency of an addition on a CPU.

#define TAP_PARAMETERS global const TOTAL *weights, global const uint *tap_distances, uint tap_count
#define TAP_ARGUMENTS weights, tap_distances, tap_count

INLINE void convolve_vectors(global TOTAL *out, global const SOURCE *window, int vector_count,
                             TAP_PARAMETERS) {
  VECTOR(TOTAL) sums[BLOCK_VECTORS] = {0};
  for (uint t = 0; t < tap_count; t++) {
    global const SOURCE *taps = window + tap_distances[t];
#pragma unroll
    for (int k = 0; k < BLOCK_VECTORS; k++)
      if (k < vector_count)
        sums[k] += weights[t] * CONVERT(TOTAL, LOAD_VECTOR(SOURCE, taps + k * VECTOR_WIDTH));
  }
#pragma unroll
  for (int k = 0; k < BLOCK_VECTORS; k++)
    if (k < vector_count) STORE_VECTOR(TOTAL, sums[k], out + k * VECTOR_WIDTH);
}

KERNEL array_convolve(global TOTAL *out, global const SOURCE *padded, global const TOTAL *weights,
                      ulong weights_offset, global const uint *tap_distances, uint tap_count, int rank,
                      uint8 extent_vector, uint8 stride_vector, uint row_length, uint n, uint span) {
  DECLARE_AXES(extents, extent_vector);
  DECLARE_AXES(strides, stride_vector);
  weights = AT_OFFSET(const TOTAL, weights, weights_offset);
  FOR_RUNS(row_length, span, n) {
    global const SOURCE *window = padded + column;
    uint remaining = row, done = 0;
    FOR_AXES_REVERSED(axis, rank) window += pop_index(&remaining, axis, extents[axis]) * strides[axis];
    for (; done + BLOCK_VECTORS * VECTOR_WIDTH <= run_length; done += BLOCK_VECTORS * VECTOR_WIDTH)
      convolve_vectors(out + i + done, window + done, BLOCK_VECTORS, TAP_ARGUMENTS);
    for (; run_length >= VECTOR_WIDTH && done < run_length; done += VECTOR_WIDTH) {
      done = min(done, run_length - VECTOR_WIDTH); // The last vector may overlap the previous one.
      convolve_vectors(out + i + done, window + done, 1, TAP_ARGUMENTS);
    }
    for (; done < run_length; done++) {
      TOTAL sum = 0;
      for (uint t = 0; t < tap_count; t++) sum += weights[t] * (TOTAL)window[done + tap_distances[t]];
      out[i + done] = sum;
    }
  }
}
