// Combines the lanes of several rows at once, by halving the rows until each is one lane.

#define GET_LANES(a, b, parity)                                                                              \
  make_accumulator((VECTOR(TOTAL))(a.value.parity, b.value.parity), (VECTOR(AUX))(a.aux.parity, b.aux.parity))

#define FOLD(combine, vectors, vector_count)                                                                 \
  _Pragma("unroll") for (uint count = VECTOR_WIDTH / 2; count > 0; count /= 2) {                             \
    for (uint k = 0; count < vector_count && k < count; k++) {                                               \
      Accumulator a = vectors[2 * k], b = vectors[2 * k + 1];                                                \
      vectors[k] = combine(GET_LANES(a, b, even), GET_LANES(a, b, odd));                                     \
    }                                                                                                        \
  }

// `vectors` holds VECTOR_WIDTH rows of `vector_count` lanes, which is a power of two. Returns an accumulator
// whose lane k combines row k, and overwrites `vectors`. With `is_one_block`, a float sum is not compensated.
INLINE Accumulator fold_rows(Accumulator *vectors, uint vector_count, bool is_one_block) {
#ifdef FLOAT_SUM
  if (is_one_block) {
    FOLD(COMBINE_IN_BLOCK, vectors, vector_count)
    return make_accumulator(vectors[0].value, SPLAT(AUX, 0));
  }
#endif
  FOLD(combine, vectors, vector_count)
  return vectors[0];
}
