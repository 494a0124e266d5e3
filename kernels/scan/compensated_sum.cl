// Floating-point sums with twice the precision of TOTAL. A Sum is a pair of the `rounded` sum and its
// rounding `error`. After an infinity or a NaN, `error` is NaN and `rounded` alone is the value.

// Sum is not a vector, because each step of a scan would then depend on the error of the previous step.
typedef struct {
  TOTAL rounded, error;
} Sum;

INLINE Sum make_sum(TOTAL rounded, TOTAL error) {
  Sum sum = {rounded, error};
  return sum;
}

#define ZERO_SUM make_sum(0, 0)

// These macros take the halves of a pair as variables of the type T, which is TOTAL or a vector of it.

// Adds `term`. Knuth's two-sum gives the exact rounding error.
#define ACCUMULATE(T, rounded, error, term)                                                                  \
  do {                                                                                                       \
    T addend = (term), next = rounded + addend, from_addend = next - rounded;                                \
    error += (rounded - (next - from_addend)) + (addend - from_addend);                                      \
    rounded = next;                                                                                          \
  } while (0)

#define FINITE_ERROR(T, error) (error == error ? error : (T)(0))
#define ROUND_SUM(T, rounded, error) (rounded + FINITE_ERROR(T, error))

// Reduces `error` to half an ulp of `rounded`, so that a long chain of additions does not round it.
#define NORMALIZE(T, rounded, error)                                                                         \
  do {                                                                                                       \
    T excess = FINITE_ERROR(T, error);                                                                       \
    error = (T)(0);                                                                                          \
    ACCUMULATE(T, rounded, error, excess);                                                                   \
  } while (0)

INLINE Sum add_term(Sum a, TOTAL term) {
  ACCUMULATE(TOTAL, a.rounded, a.error, term);
  return a;
}

INLINE Sum add_sums(Sum a, Sum b) { return add_term(make_sum(a.rounded, a.error + b.error), b.rounded); }

INLINE Sum normalize_sum(Sum a) {
  NORMALIZE(TOTAL, a.rounded, a.error);
  return a;
}

INLINE Sum sum_lanes(VECTOR(TOTAL) x) {
  TOTAL terms[VECTOR_WIDTH];
  VSTORE(x, 0, terms);
  Sum sum = make_sum(terms[0], 0);
#pragma unroll
  for (int k = 1; k < VECTOR_WIDTH; k++) sum = add_term(sum, terms[k]);
  return sum;
}

// Replaces `count` pairs with their exclusive prefix sums, and returns their total.
INLINE Sum scan_serially(local Sum *sums, uint count) {
  Sum total = ZERO_SUM;
#pragma unroll 4
  for (uint k = 0; k < count; k++) {
    Sum next = sums[k];
    sums[k] = total;
    total = add_sums(total, next);
  }
  return total;
}

#define SUM_SCRATCH_COUNT (SCAN_SCRATCH_COUNT + 1)

// Works like scan_group, on Sums. `scratch` has SUM_SCRATCH_COUNT elements.
INLINE Sum scan_group_sums(Sum item_value, Sum *total, local Sum *scratch) {
#if GROUP_SIZE == 1
  *total = item_value;
  return ZERO_SUM;
#else
  local Sum *row_sums = scratch + GROUP_SIZE + GROUP_SIZE / ROW_LENGTH;
  uint row = LOCAL_ID / ROW_LENGTH;
  scratch[LOCAL_ID + row] = item_value;
  GROUP_BARRIER();
  if (LOCAL_ID < GROUP_SIZE / ROW_LENGTH)
    row_sums[LOCAL_ID] = scan_serially(scratch + LOCAL_ID * (ROW_LENGTH + 1), ROW_LENGTH);
  GROUP_BARRIER();
  if (LOCAL_ID == 0) row_sums[GROUP_SIZE / ROW_LENGTH] = scan_serially(row_sums, GROUP_SIZE / ROW_LENGTH);
  GROUP_BARRIER();
  *total = row_sums[GROUP_SIZE / ROW_LENGTH];
  return add_sums(row_sums[row], scratch[LOCAL_ID + row]);
#endif
}

INLINE Sum sum_group_sums(Sum item_value, local Sum *scratch) {
  Sum total;
  scan_group_sums(item_value, &total, scratch);
  return total;
}
