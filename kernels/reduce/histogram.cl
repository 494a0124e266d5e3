// Counts an expression's values in bins. Bin k holds the values from edge k up to, but excluding, edge k + 1,
// and the last bin also includes `last`. Values outside [first, last], and NaNs, go to one more bin, which is
// dropped. Values and edges are compared in the type EDGE, as the comparison operators do.
//
// With LOCAL_TABLE_COUNT, a group counts in that many tables in local memory, to reduce contention between
// equal adjacent values, and then adds the tables to `counts`. LOCAL_TABLE_COUNT is undefined if the bins do
// not fit in local memory.

#if GROUP_SIZE == 1 && defined(LOCAL_TABLE_COUNT)
#define INCREMENT(counter) (counter)++
#else
#define INCREMENT(counter) atomic_inc(&(counter))
#endif

#ifdef EDGE_TABLE

#define EDGE_PARAMETERS global const EDGE *edges
#define EDGE_ARGUMENTS edges
#define GATHER_EDGE(indices, k, s) edges[indices.s]

// Binary search for the last of the `bin_count` lower edges that is at most x.
INLINE VECTOR(EDGE) find_bins(VECTOR(EDGE) x, int bin_count, EDGE_PARAMETERS) {
  VECTOR(int) bin_index = 0;
  for (int count = bin_count; count > 1; count -= count / 2) {
    VECTOR(int) middle = bin_index + count / 2;
    bin_index = CONVERT(int, x >= (VECTOR(EDGE))(MAP_LANES(GATHER_EDGE, middle))) ? middle : bin_index;
  }
  return CONVERT(EDGE, bin_index);
}

#elif defined(INTEGER_BOUNDS)

#define EDGE_PARAMETERS double origin, double scale
#define EDGE_ARGUMENTS origin, scale

// `origin` is just below the lower bound, so that no integer's position is within rounding error of an edge.
INLINE VECTOR(EDGE) find_bins(VECTOR(EDGE) x, int bin_count, EDGE_PARAMETERS) { return (x - origin) * scale; }

#else

#define EDGE_PARAMETERS double low, double range, double scale
#define EDGE_ARGUMENTS low, range, scale
#define ROUNDING_BIAS 0x1.8p52 // Adding this constant rounds a double to an integer.

// Estimates the index of the nearest edge, computes that edge as Lua does, and compares x with it.
INLINE VECTOR(EDGE) find_bins(VECTOR(EDGE) x, int bin_count, EDGE_PARAMETERS) {
  VECTOR(double) position = (CONVERT(double, x) - low) * scale;
  // Values near edge 0 are compared with edge 1 instead, because a GPU's division is slow for a dividend of
  // 0.
  VECTOR(double) nearest = (position > 1 ? position : SPLAT(double, 1)) + ROUNDING_BIAS - ROUNDING_BIAS;
  VECTOR(EDGE)
  edge = CONVERT(EDGE, low + range * nearest / (double)bin_count),
  bin_index = CONVERT(EDGE, nearest);
  return x < edge ? bin_index - 1 : bin_index;
}

#endif

KERNEL array_histogram(global uint *counts, uint bin_count, EDGE first, EDGE last, local uint *tables,
                       ulong n, ulong span, EDGE_PARAMETERS INPUTS) {
#ifdef LOCAL_TABLE_COUNT
  for (uint k = LOCAL_ID; k < (bin_count + 1) * LOCAL_TABLE_COUNT; k += GROUP_SIZE) tables[k] = 0;
  GROUP_BARRIER();
#endif
  FOR_SPAN(i, span, n) {
    VECTOR(EDGE) x = CONVERT(EDGE, EVALUATE_VECTOR(i, n));
    VECTOR(EDGE) bin_index = find_bins(x, bin_count, EDGE_ARGUMENTS);
    bin_index = bin_index < (EDGE)(bin_count - 1) ? bin_index : SPLAT(EDGE, bin_count - 1);
    bin_index = ((x >= first) & (x <= last)) ? bin_index : SPLAT(EDGE, bin_count);
    int bin_indices[VECTOR_WIDTH];
    VSTORE(IN_RANGE_MASK(int, i, n) ? CONVERT(int, bin_index) : SPLAT(int, bin_count), 0, bin_indices);
#pragma unroll
    for (int k = 0; k < VECTOR_WIDTH; k++) {
#ifdef LOCAL_TABLE_COUNT
      INCREMENT(tables[bin_indices[k] * LOCAL_TABLE_COUNT + (LOCAL_ID + k) % LOCAL_TABLE_COUNT]);
#else
      if (bin_indices[k] < bin_count) INCREMENT(counts[bin_indices[k]]);
#endif
    }
  }
#ifdef LOCAL_TABLE_COUNT
  GROUP_BARRIER();
  for (uint bin = LOCAL_ID; bin < bin_count; bin += GROUP_SIZE) {
    uint count = 0;
    for (uint k = 0; k < LOCAL_TABLE_COUNT; k++) count += tables[bin * LOCAL_TABLE_COUNT + k];
    if (count > 0) atomic_add(&counts[bin], count);
  }
#endif
}
