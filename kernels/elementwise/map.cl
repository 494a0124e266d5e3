// Writes an expression's elements to the output of its generated code, which may alias an input lane for
// lane. There is a kernel for each number of index groups. The result has `row_count` rows of `n` scalars.
// src/array/elementwise.c computes the arguments.

#define IS_LARGE(count) (IS_OUTPUT_CONTIGUOUS && (count) * sizeof(VALUE) >= STREAM_BYTES)

// Writes the vector at `i`, without the lanes from `end` on.
INLINE void map_vector(Position position, ulong i, ulong end, bool is_streamed INPUTS) {
  bool whole = i + VECTOR_WIDTH <= end;
  VECTOR(VALUE) x = evaluate(position, i, end, whole && CAN_LOAD_INPUT_VECTORS PASS_INPUTS);
  store(x, position, i, end, whole, is_streamed PASS_INPUTS);
}

// Writes the scalars from `begin` to `end` of a row, with one work-item. The whole vectors start at
// `aligned`. Unless the row is streamed, its last vector overlaps the one before, which is faster than a
// partial vector. That vector is evaluated first and stored last, as the output may alias an input.
INLINE void map_row(Position position, ulong begin, ulong aligned, ulong end, bool should_stream INPUTS) {
  aligned = min(aligned, end);
  bool is_streamed = should_stream && IS_ALIGNED(data0 + position.offset0 + aligned);
  ulong body_end = end - (end - aligned) % VECTOR_WIDTH;
  bool is_overlapped = !is_streamed && aligned < body_end && body_end < end;
  VECTOR(VALUE) edge = 0;
#pragma nounroll // One copy of the code serves the head and the tail.
  for (int is_tail = begin == aligned; is_tail <= (body_end < end); is_tail++) {
    bool whole = is_tail && is_overlapped;
    ulong i = whole ? end - VECTOR_WIDTH : is_tail ? body_end : begin, limit = is_tail ? end : aligned;
    edge = evaluate(position, i, limit, whole PASS_INPUTS);
    if (!whole) store(edge, position, i, limit, false, false PASS_INPUTS);
  }
  for (ulong i = aligned; i < body_end; i += VECTOR_WIDTH)
    store(evaluate(position, i, end, true PASS_INPUTS), position, i, end, true, is_streamed PASS_INPUTS);
  if (is_overlapped) store(edge, position, end - VECTOR_WIDTH, end, true, false PASS_INPUTS);
}

#if INDEX_GROUP_COUNT == 1
KERNEL array_map(ulong n, ulong span INPUTS) {
  Position position = locate(0, 0 PASS_INPUTS);
  bool is_streamed = IS_LARGE(n) && IS_ALIGNED(data0 + position.offset0);
  FOR_SPAN(i, span, n) map_vector(position, i, n, is_streamed PASS_INPUTS);
}

#elif INDEX_GROUP_COUNT == 2
// Each work-group takes `span` scalars of the rows, as if each had `padded_length`. A row starts up to
// `shift_mask` scalars into its padded range, so that the vectors of the output are aligned.
KERNEL array_map(ulong n, ulong span, ulong row_count, ulong padded_length, long shift_mask INPUTS) {
  ulong begin = get_group_id(0) * span;
#if GROUP_SIZE == 1
  bool should_stream = IS_LARGE(row_count * n) && (shift_mask || n == padded_length);
  ulong row = begin;
  long first = take_remainder(&row, padded_length);
  for (long rest = span; rest > 0 && row < row_count; row++, rest -= padded_length - first, first = 0) {
    Position position = locate(row, 0 PASS_INPUTS);
    long i = first - (position.offset0 & shift_mask);
    if (i < (long)n)
      map_row(position, max(i, 0L), i < 0 ? i + VECTOR_WIDTH : i, min(i + rest, (long)n),
              should_stream PASS_INPUTS);
  }
#else
  for (ulong next = begin + LOCAL_ID * VECTOR_WIDTH; next < begin + span; next += STEP_SIZE) {
    ulong row = next;
    long first = take_remainder(&row, padded_length);
    Position position = locate(row, 0 PASS_INPUTS);
    long i = first - (position.offset0 & shift_mask);
    if (row < row_count && i < (long)n)
      map_vector(position, max(i, 0L), min(i + VECTOR_WIDTH, (long)n), false PASS_INPUTS);
  }
#endif
}

#else
// Each work-group writes a tile of TILE_SIZE by TILE_SIZE elements. It first copies the tile of each
// transposed input to local memory, a column at a time, which is the order of that input's addresses.
#define DECLARE_TILE(id, T, components, row_stride, column_stride)                                           \
  local T tile##id[TILE_SIZE * TILE_PITCH(components)];

#if GROUP_SIZE == 1
#define COPY_TILE(id, T, components, row_stride, column_stride)                                              \
  for (uint column = 0; column < width; column++) {                                                          \
    global const T *source = data##id + corner.offset##id + (long)(left + column) * column_stride;           \
    local T *target = tile##id + column * TILE_PITCH(components);                                            \
    uint k = 0;                                                                                              \
    for (; row_stride == components && k + VECTOR_WIDTH <= height * components; k += VECTOR_WIDTH) {         \
      PREFETCH_AT(source + k + 4 * column_stride);                                                           \
      VSTORE(LOAD_VECTOR(T, source + k), 0, target + k);                                                     \
    }                                                                                                        \
    for (; k < height * components; k++) {                                                                   \
      long offset = k / components * row_stride + k % components;                                            \
      if (k % 4 == 0) PREFETCH_AT(source + offset + 4 * column_stride);                                      \
      target[k] = source[offset];                                                                            \
    }                                                                                                        \
  }
#else
#define COPY_TILE(id, T, components, row_stride, column_stride)                                              \
  _Pragma("unroll 8") for (uint next = LOCAL_ID; next < TILE_SIZE * TILE_SIZE * components;                  \
                           next += GROUP_SIZE) {                                                             \
    uint column = next / (TILE_SIZE * components), k = next % (TILE_SIZE * components);                      \
    if (column < width && k < height * components)                                                           \
      tile##id[column * TILE_PITCH(components) + k] =                                                        \
          data##id[corner.offset##id + (long)(left + column) * column_stride + k / components * row_stride + \
                   k % components];                                                                          \
  }
#endif

// The offset of a tiled load is the index in the row at which its tile begins.
#define POINT_AT_TILE(id, T, components, row_stride, column_stride)                                          \
  position.tile##id = tile##id + row * components, position.offset##id = begin;

KERNEL array_map(ulong n, ulong row_count INPUTS) {
  FOR_EACH_TILE(DECLARE_TILE)
  ulong outer = get_group_id(0), column_count = n / COMPONENT_COUNT;
  ulong left = take_remainder(&outer, (column_count + TILE_SIZE - 1) / TILE_SIZE) * TILE_SIZE;
  ulong top = take_remainder(&outer, (row_count + TILE_SIZE - 1) / TILE_SIZE) * TILE_SIZE;
  uint width = min(column_count - left, (ulong)TILE_SIZE), height = min(row_count - top, (ulong)TILE_SIZE);
  ulong begin = left * COMPONENT_COUNT, end = (left + width) * COMPONENT_COUNT;
  Position corner = locate(outer, top PASS_INPUTS);
  FOR_EACH_TILE(COPY_TILE)
  GROUP_BARRIER();
#if GROUP_SIZE == 1
  bool should_stream = IS_LARGE(get_num_groups(0) * height * (end - begin));
  for (uint row = 0; row < height; row++) {
    Position position = locate(outer, top + row PASS_INPUTS);
    FOR_EACH_TILE(POINT_AT_TILE)
    map_row(position, begin, begin, end, should_stream PASS_INPUTS);
  }
#else
  const uint row_length = TILE_SIZE * COMPONENT_COUNT;
  for (uint next = LOCAL_ID * VECTOR_WIDTH; next < height * row_length; next += STEP_SIZE) {
    uint row = next / row_length;
    Position position = locate(outer, top + row PASS_INPUTS);
    FOR_EACH_TILE(POINT_AT_TILE)
    if (begin + next % row_length < end)
      map_vector(position, begin + next % row_length, end, false PASS_INPUTS);
  }
#endif
}
#endif
