// Loops over a group's span of an array of `n` elements that is divided into rows. Each iteration covers a
// run: `run_length` consecutive elements of one row, from index `i`. On a CPU a run extends to the end of the
// row or of the span, so work per row is done once. On a GPU a run is one element, so accesses are coalesced.

#if GROUP_SIZE == 1
#define GET_RUN_LENGTH(row_length) min(row_length - column, end - i)
#define ADVANCE_RUN(row_length) (i += run_length, row++, column = 0)
#else
#define GET_RUN_LENGTH(row_length) 1
#define ADVANCE_RUN(row_length) (i += GROUP_SIZE, row = i / row_length, column = i - row * row_length)
#endif

#define GET_SPAN_END(span, n) (uint) min((ulong)(get_group_id(0) + 1) * (span), (ulong)(n))

// Declares `i`, `row`, `column` and `run_length`.
#define FOR_RUNS(row_length, span, n)                                                                        \
  for (uint i = get_group_id(0) * span + LOCAL_ID, end = GET_SPAN_END(span, n), row = i / row_length,        \
            column = i - row * row_length, run_length;                                                       \
       i < end && (run_length = GET_RUN_LENGTH(row_length)); ADVANCE_RUN(row_length))

// Loops `task` over this work-item's share of the group's span of `n` independent tasks.
#define FOR_TASKS(task, span, n)                                                                             \
  for (uint task = get_group_id(0) * span + LOCAL_ID, end_task = GET_SPAN_END(span, n); task < end_task;     \
       task += GROUP_SIZE)

#ifdef NATIVE_CPU // Setting up a vectorized or unrolled loop costs more than a few iterations.
#define SHORT_LOOP _Pragma("clang loop vectorize(disable) unroll(disable)")
#else
#define SHORT_LOOP
#endif

#ifdef UNIT // These need common/element.cl.

INLINE void copy_run(global Element *out, global const Element *source, size_t length) {
  if (length < VECTOR_WIDTH)
    SHORT_LOOP for (size_t k = 0; k < length; k++) out[k] = source[k];
  else
    for (size_t k = 0; k < length; k++) out[k] = source[k];
}

INLINE void fill_run(global Element *out, Element value, size_t length) {
  for (size_t k = 0; k < length; k++) out[k] = value;
}

#endif

// An array of up to eight axes is described by one uint8 for each property, such as the extents.
#define MAX_RANK 8
#define DECLARE_AXES(name, vector)                                                                           \
  uint name[MAX_RANK];                                                                                       \
  vstore8(vector, 0, name)
// Loops `axis` down from `rank` - 1 to 0. The constant bounds keep the arrays of DECLARE_AXES in registers.
#define FOR_AXES_REVERSED(axis, rank)                                                                        \
  _Pragma("unroll") for (int axis = MAX_RANK - 1; axis >= 0; axis--) if (axis < rank)

// Removes the index along `axis` from the flat index `*remaining`, and returns it.
INLINE uint pop_index(uint *remaining, int axis, uint extent) {
  uint index = *remaining;
  if (axis == 0) return index;
  *remaining = index / extent;
  return index - *remaining * extent;
}
