// The accumulators of the reductions. The shape, the strides and the tuning parameters fix the order of
// operations, so a result is reproducible bit for bit.
//
// TOTAL is the type of the accumulated value, and MASK is the signed integer type of the same size. Each
// reduction defines IDENTITY, FROM_VALUES and `combine` for an Accumulator, whose `aux` member holds any
// auxiliary state. FROM_VALUES takes a vector of values and a vector of their indices on the reduced axes.

#if defined(FLOAT_SUM)
#define AUX TOTAL
#else
#define AUX JOIN(u, MASK)
#endif

typedef struct {
  VECTOR(TOTAL) value;
  VECTOR(AUX) aux;
} Accumulator;

typedef struct {
  TOTAL value;
  AUX aux;
} ScalarAccumulator;

INLINE Accumulator make_accumulator(VECTOR(TOTAL) value, VECTOR(AUX) aux) {
  Accumulator p = {value, aux};
  return p;
}

#if defined(FLOAT_SUM)

// `aux` accumulates the exact rounding error of each addition (Knuth's two-sum).
#define IDENTITY make_accumulator(SPLAT(TOTAL, 0), SPLAT(AUX, 0))
#define FROM_VALUES(x, indices) make_accumulator(x, SPLAT(AUX, 0))
INLINE Accumulator combine(Accumulator a, Accumulator b) {
  VECTOR(TOTAL) sum = a.value + b.value, from_b = sum - a.value;
  return make_accumulator(sum, a.aux + b.aux + ((a.value - (sum - from_b)) + (b.value - from_b)));
}
// The rounding error of the few additions within an unrolled block is too small to track.
#define COMBINE_IN_BLOCK(a, b) make_accumulator(a.value + b.value, SPLAT(AUX, 0))
#define GET_RESULT(p) (isfinite(p.aux) ? p.value + p.aux : p.value)

#elif defined(OPERATOR)

// OPERATOR is + on integers, or *, and OPERATOR_IDENTITY is its identity.
#define IDENTITY make_accumulator(SPLAT(TOTAL, OPERATOR_IDENTITY), SPLAT(AUX, 0))
#define FROM_VALUES(x, indices) make_accumulator(x, SPLAT(AUX, 0))
INLINE Accumulator combine(Accumulator a, Accumulator b) {
  return make_accumulator(a.value OPERATOR b.value, a.aux);
}

#elif defined(COMPLEX_PRODUCT)

// Each pair of lanes is a complex number.
#define SELECT_PART(real, imag) (LANE_INDICES(MASK) % (MASK)2 == (MASK)0 ? real : imag)
#define SHUFFLE_LANES(x, indices) shuffle(x, AS(AUX, indices))
#define IDENTITY make_accumulator(SELECT_PART(SPLAT(TOTAL, 1), SPLAT(TOTAL, 0)), SPLAT(AUX, 0))
#define FROM_VALUES(x, indices) make_accumulator(x, SPLAT(AUX, 0))
INLINE Accumulator combine(Accumulator a, Accumulator b) {
  VECTOR(TOTAL)
  direct = a.value * SHUFFLE_LANES(b.value, LANE_INDICES(MASK) & ~(MASK)1),
  crossed = SHUFFLE_LANES(a.value, LANE_INDICES(MASK) ^ (MASK)1) *
            SHUFFLE_LANES(b.value, LANE_INDICES(MASK) | (MASK)1);
  return make_accumulator(SELECT_PART(direct - crossed, direct + crossed), a.aux);
}

#elif defined(EXTREMUM)

// COMPARE is < or >, and INITIAL_EXTREMUM is the identity of that comparison. A NaN takes precedence over
// every number.
#define IDENTITY make_accumulator(SPLAT(TOTAL, INITIAL_EXTREMUM), SPLAT(AUX, 0))
#define FROM_VALUES(x, indices) make_accumulator(x, SPLAT(AUX, 0))
INLINE Accumulator combine(Accumulator a, Accumulator b) {
  return make_accumulator(((b.value COMPARE a.value) | (b.value != b.value)) ? b.value : a.value, a.aux);
}

#elif defined(EXTREMUM_INDEX)

// This works like EXTREMUM, and keeps the index in `aux`. Among equal values or NaNs, the lowest index is
// chosen.
#define IDENTITY make_accumulator(SPLAT(TOTAL, INITIAL_EXTREMUM), SPLAT(AUX, -1))
#define FROM_VALUES(x, indices) make_accumulator(x, indices)
#define PRECEDES(x, y) (~((y COMPARE x) | (y == x) | (y != y)))
INLINE Accumulator combine(Accumulator a, Accumulator b) {
  VECTOR(MASK) is_b_chosen = PRECEDES(b.value, a.value) | (~PRECEDES(a.value, b.value) & (b.aux < a.aux));
  return make_accumulator(is_b_chosen ? b.value : a.value, is_b_chosen ? b.aux : a.aux);
}
INLINE Accumulator combine_with_later(Accumulator a, Accumulator b) {
  VECTOR(MASK) is_b_chosen = PRECEDES(b.value, a.value);
  return make_accumulator(is_b_chosen ? b.value : a.value, is_b_chosen ? b.aux : a.aux);
}
#define COMBINE_IN_BLOCK combine_with_later
#define GET_RESULT(p) p.aux

#else

// The user's `operation`. `aux` marks the lanes that hold a value, so the initial value is used just once
// and need not be an identity.
#define IDENTITY make_accumulator(SPLAT(TOTAL, 0), SPLAT(AUX, 0))
#define FROM_VALUES(x, indices) make_accumulator(x, SPLAT(AUX, -1))
#define APPLY_TO_LANE(x, k, s)                                                                               \
  ((a.aux.s & b.aux.s) ? operation(a.value.s, b.value.s) : a.aux.s ? a.value.s : b.value.s)
INLINE Accumulator combine(Accumulator a, Accumulator b) {
  return make_accumulator((VECTOR(TOTAL))(MAP_LANES(APPLY_TO_LANE, 0)), a.aux | b.aux);
}
#define APPLY_INITIAL_TO_LANE(p, k, s) (p.aux.s ? operation(initial, p.value.s) : initial)
#define GET_RESULT(p) (VECTOR(TOTAL))(MAP_LANES(APPLY_INITIAL_TO_LANE, p))

#endif

#ifndef COMBINE_IN_BLOCK
#define COMBINE_IN_BLOCK combine
#endif
#ifndef GET_RESULT
#define GET_RESULT(p) p.value
#endif

INLINE VECTOR(RESULT) get_results(Accumulator p, TOTAL initial) { return CONVERT(RESULT, GET_RESULT(p)); }

// Replaces the lanes of `p` outside `mask` with the identity.
INLINE Accumulator mask_accumulator(Accumulator p, VECTOR(MASK) mask) {
  Accumulator identity = IDENTITY;
  return make_accumulator(mask ? p.value : identity.value, mask ? p.aux : identity.aux);
}

INLINE Accumulator broadcast_accumulator(ScalarAccumulator s) {
  return make_accumulator(SPLAT(TOTAL, s.value), SPLAT(AUX, s.aux));
}

INLINE ScalarAccumulator get_first_lane(Accumulator p) {
  ScalarAccumulator s = {p.value.s0, p.aux.s0};
  return s;
}

INLINE ScalarAccumulator combine_scalars(ScalarAccumulator a, ScalarAccumulator b) {
  return get_first_lane(combine(broadcast_accumulator(a), broadcast_accumulator(b)));
}

INLINE ScalarAccumulator combine_lanes(Accumulator p) {
  TOTAL values[VECTOR_WIDTH];
  AUX aux_values[VECTOR_WIDTH];
  VSTORE(p.value, 0, values);
  VSTORE(p.aux, 0, aux_values);
  ScalarAccumulator accumulated = get_first_lane(p);
  for (int k = 1; k < VECTOR_WIDTH; k++) {
    ScalarAccumulator lane = {values[k], aux_values[k]};
    accumulated = combine_scalars(accumulated, lane);
  }
  return accumulated;
}

// A team is the work-items of a group that reduce the same results. Its size is a power of two. A group may
// be smaller than the host assumed.
#define FIT_TEAM_SIZE(size) (GROUP_SIZE == 1 ? 1u : min((uint)(size), (uint)GROUP_SIZE))

// Reduces the variable `p` across each team, whose members are `stride` work-items apart. Only member 0 gets
// the result. `scratch` has an element for each work-item.
#define COMBINE_TEAM(combine, p, scratch, member, team_size, stride)                                         \
  do {                                                                                                       \
    for (uint distance = (team_size) / 2; distance > 0; distance /= 2) {                                     \
      if (member >= distance && member < 2 * distance) scratch[LOCAL_ID] = p;                                \
      GROUP_BARRIER();                                                                                       \
      if (member < distance) p = combine(p, scratch[LOCAL_ID + distance * (stride)]);                        \
    }                                                                                                        \
    GROUP_BARRIER();                                                                                         \
  } while (0)

// Returns where the vector that covers index `i` of a row of `n` elements starts. A CPU moves the last vector
// back to overlap the previous one, because it loads a whole vector much faster than a part.
#define GET_VECTOR_START(i, n) (GROUP_SIZE == 1 && (n) >= VECTOR_WIDTH ? min(i, (n) - VECTOR_WIDTH) : (i))

// Stores the lanes of `values` from `first_lane` up to `end_lane` at the same indices of `out`.
INLINE void store_results(VECTOR(RESULT) values, global RESULT *out, uint first_lane, uint end_lane) {
  if (first_lane == 0 && end_lane == VECTOR_WIDTH && CAN_ACCESS_VECTORS(out)) {
    STORE_VECTOR(RESULT, values, out);
    return;
  }
  RESULT lanes[VECTOR_WIDTH];
  VSTORE(values, 0, lanes);
  for (uint k = 0; k < VECTOR_WIDTH; k++)
    if (k >= first_lane && k < end_lane) out[k] = lanes[k];
}

// The number of lanes, from index `i` on, whose indices are less than `n`.
#define COUNT_LANES(i, n) ((uint)min((n) - (i), (ulong)VECTOR_WIDTH))
