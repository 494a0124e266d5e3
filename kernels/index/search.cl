// Binary search of `sorted` for each element of an expression. The elements of `sorted` have the type KEY,
// and are compared in the type COMMON. The lanes search in lockstep, so that their cache misses overlap.

#define GATHER_KEY(indices, k, s) sorted[indices.s]

// Returns a mask of the lanes in which `x` is inserted after the element of `sorted` at `indices`. As
// in a sort, NaNs come last.
INLINE VECTOR(int)
    is_inserted_after(global const KEY *sorted, VECTOR(uint) indices, VECTOR(COMMON) x, bool is_right) {
  VECTOR(COMMON) keys = CONVERT(COMMON, (VECTOR(KEY))(MAP_LANES(GATHER_KEY, indices)));
  VECTOR(int) precedes = CONVERT(int, (keys < x) | ((keys == keys) & (x != x)));
  return precedes | (CONVERT(int, (keys == x) | (x != x)) & -(int)is_right);
}

// `sorted_count` is at least 1.
KERNEL array_search(global uint *out, global const KEY *sorted, ulong sorted_offset, uint sorted_count,
                    uint is_right, ulong n, ulong span INPUTS) {
  sorted = AT_OFFSET(const KEY, sorted, sorted_offset);
  FOR_SPAN(i, span, n) {
    VECTOR(COMMON) x = CONVERT(COMMON, EVALUATE_VECTOR(i, n));
    VECTOR(uint) first = 0;
    for (uint count = sorted_count; count > 1; count -= count / 2)
      first += AS(uint, is_inserted_after(sorted, first + count / 2, x, is_right)) & (count / 2);
    first -= AS(uint, is_inserted_after(sorted, first, x, is_right));
    STORE(uint, first, out, i, n);
  }
}
