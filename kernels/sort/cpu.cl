// A stable sort for CPUs that makes two passes over main memory. One pass distributes the keys into buckets
// of about equal size, chosen from a sample; each bucket is then radix-sorted within one core's cache. A row
// is a key with its value.

#define MAX_DIGIT_BITS 12
#define MAX_INSERTION_COUNT 24 // Up to this length, insertion sort is faster than radix sort.

// The type of a row count. It has the size of a 64-bit key, so that both vectorize with the same lanes.
#if KEY_BITS == 64
#define COUNTER ulong
#define SIGNED_RANK long
#else
#define COUNTER uint
#define SIGNED_RANK int
#endif

typedef struct {
  global KEY *keys;
  global PAYLOAD *values;
} Rows;

INLINE Rows make_rows(global KEY *keys, global PAYLOAD *values, ulong key_offset, ulong value_offset) {
  Rows rows = {AT_OFFSET(KEY, keys, key_offset), AT_OFFSET(PAYLOAD, values, value_offset)};
  return rows;
}

INLINE void move_row(Rows to, uint index, Rows from, uint i, KEY key) {
  to.keys[index] = key;
  WITH_PAYLOAD(to.values[index] = from.values[i]);
}

INLINE int get_bit_width(KEY x) { return KEY_BITS - (int)clz(x); }

INLINE void insertion_sort(Rows rows, uint start, uint end, KEY xor_mask) {
  for (uint i = start + 1; i < end; i++) {
    KEY key = rows.keys[i], rank = get_rank(key, xor_mask);
    WITH_PAYLOAD(PAYLOAD value = rows.values[i]);
    uint index = i;
    for (; index > start && get_rank(rows.keys[index - 1], xor_mask) > rank; index--)
      move_row(rows, index, rows, index - 1, rows.keys[index - 1]);
    rows.keys[index] = key;
    WITH_PAYLOAD(rows.values[index] = value);
  }
}

INLINE void reverse_rows(Rows rows, uint start, uint end) {
  for (size_t i = start, j = end - 1; i < j; i++, j--) {
    KEY key = rows.keys[i];
    WITH_PAYLOAD(PAYLOAD value = rows.values[i]);
    move_row(rows, i, rows, j, rows.keys[j]);
    rows.keys[j] = key;
    WITH_PAYLOAD(rows.values[j] = value);
  }
}

// The rows from `next` to `end`, which are sorted by (rank - low) >> shift but not necessarily by the lower
// bits.
typedef struct {
  uint next, end;
  KEY low;
  int shift;
} Segment;

#define LEADING_BITS(key, segment) ((get_rank(key, xor_mask) - (segment).low) >> (segment).shift)

// Sorts rows by the two leading digits of the range of their ranks, in one pass to `scratch` and one pass
// back.
INLINE Segment sort_leading_bits(Rows rows, Rows scratch, uint start, uint end, KEY xor_mask) {
  KEY low = get_rank(rows.keys[start], xor_mask), high = low;
  COUNTER descent_count = 0;
  for (size_t i = start + 1; i < end; i++) {
    KEY rank = get_rank(rows.keys[i], xor_mask);
    low = rank < low ? rank : low;
    high = rank > high ? rank : high;
    descent_count += rank < get_rank(rows.keys[i - 1], xor_mask);
  }
  Segment segment = {end, end, low, 0};
  if (descent_count == end - start - 1) reverse_rows(rows, start, end);
  if (descent_count == end - start - 1 || descent_count == 0) return segment;

  // The two digits cover all the bits, or enough bits that few rows tie.
  int bits = get_bit_width(high - low), size_bits = get_bit_width(end - start), digit_bits = (bits + 1) / 2;
  if (digit_bits > min(size_bits, MAX_DIGIT_BITS)) {
    digit_bits = min(size_bits / 2 + 3, MAX_DIGIT_BITS);
    segment.shift = max(bits - 2 * digit_bits, 0);
    segment.next = start;
  }
  uint radix = 1u << digit_bits, minor[1 << MAX_DIGIT_BITS], major[1 << MAX_DIGIT_BITS];
  for (uint d = 0; d < radix; d++) minor[d] = major[d] = 0;
#pragma unroll 4
  for (size_t i = start; i < end; i++) {
    uint digit_pair = LEADING_BITS(rows.keys[i], segment);
    minor[digit_pair & (radix - 1)]++;
    major[digit_pair >> digit_bits]++;
  }
  for (uint d = 0, minor_index = start, major_index = start; d < radix; d++) {
    uint minor_count = minor[d], major_count = major[d];
    minor[d] = minor_index, minor_index += minor_count;
    major[d] = major_index, major_index += major_count;
  }
#pragma unroll 4
  for (size_t i = start; i < end; i++) {
    KEY key = rows.keys[i];
    move_row(scratch, minor[LEADING_BITS(key, segment) & (radix - 1)]++, rows, i, key);
  }
#pragma unroll 4
  for (size_t i = start; i < end; i++) {
    KEY key = scratch.keys[i];
    move_row(rows, major[LEADING_BITS(key, segment) >> digit_bits]++, scratch, i, key);
  }
  return segment;
}

// Finds the next run in `segment` whose rows tie on the leading bits and are unsorted. Returns false if there
// is none.
INLINE bool find_next_tie(Segment *segment, global const KEY *keys, KEY xor_mask, uint *start, uint *end) {
  uint i = segment->next + 1;
  while (i < segment->end && get_rank(keys[i], xor_mask) >= get_rank(keys[i - 1], xor_mask)) i++;
  if (i >= segment->end) return false;
  KEY tie = LEADING_BITS(keys[i], *segment);
  *start = i - 1, *end = i + 1;
  while (*start > segment->next && LEADING_BITS(keys[*start - 1], *segment) == tie) --*start;
  while (*end < segment->end && LEADING_BITS(keys[*end], *segment) == tie) ++*end;
  segment->next = *end;
  return true;
}

INLINE void sort_rows(Rows rows, Rows scratch, uint start, uint end, KEY xor_mask) {
  Segment stack[KEY_BITS / 8]; // Each level sorts at least 10 bits.
  int depth = 0;
  do {
    if (end - start <= MAX_INSERTION_COUNT)
      insertion_sort(rows, start, end, xor_mask);
    else
      stack[depth++] = sort_leading_bits(rows, scratch, start, end, xor_mask);
    while (depth > 0 && !find_next_tie(&stack[depth - 1], rows.keys, xor_mask, &start, &end)) depth--;
  } while (depth > 0);
}

// The sampled range of ranks is divided into equal cells, and adjacent cells share a bucket.
#define CELL_BITS 13
#define CELL_COUNT (1 << CELL_BITS)
#define MAX_BUCKETS 2048

typedef struct {
  KEY low;
  int shift;
  ushort cell_buckets[CELL_COUNT];
} Plan;

INLINE uint get_cell(KEY rank, KEY low, int shift) {
  COUNTER cell = (max(rank, low) - low) >> shift;
  return cell < CELL_COUNT - 1 ? cell : CELL_COUNT - 1;
}

// Samples one key from each of `count` equal parts, at a pseudorandom index so that periodic data does not
// bias the sample.
KERNEL array_sort_sample(global const KEY *keys, ulong offset, uint n, global KEY *sample, uint count) {
  uint part_size = n / count;
  keys = AT_OFFSET(const KEY, keys, offset);
  for (uint k = 0; k < count; k++) sample[k] = keys[k * part_size + mul_hi(k * 0x9E3779B9u, part_size)];
}

// Maps cells to buckets. `sample` is sorted. Its extremes are excluded from the range, because one outlier
// would otherwise put all other keys in one cell.
KERNEL array_sort_plan(global const KEY *sample, uint count, KEY xor_mask, uint bucket_count,
                       global void *plan_memory) {
  global Plan *plan = (global Plan *)plan_memory;
  KEY low = get_rank(sample[count / 256], xor_mask),
      high = get_rank(sample[count - 1 - count / 256], xor_mask);
  int shift = max(get_bit_width(high - low) - CELL_BITS, 0);
  plan->low = low;
  plan->shift = shift;
  for (uint cell = 0, preceding_count = 0; cell < CELL_COUNT; cell++) {
    plan->cell_buckets[cell] = min(preceding_count * bucket_count / count, bucket_count - 1);
    while (preceding_count < count &&
           get_cell(get_rank(sample[preceding_count], xor_mask), low, shift) == cell)
      preceding_count++;
  }
}

#define BATCH_SIZE 64 // The number of keys whose cells are computed together, in vectors.

#define FOR_EACH_CELL(i, cell, body)                                                                         \
  for (size_t batch = get_group_id(0) * span, end = min(batch + span, (size_t)n); batch < end;               \
       batch += BATCH_SIZE) {                                                                                \
    uint cells[BATCH_SIZE], size = min(end - batch, (size_t)BATCH_SIZE);                                     \
    for (uint k = 0; k < size; k++)                                                                          \
      cells[k] = get_cell(get_rank(from.keys[batch + k], xor_mask), low, shift);                             \
    _Pragma("unroll 4") for (uint k = 0; k < size; k++) {                                                    \
      uint i = batch + k, cell = cells[k];                                                                   \
      body;                                                                                                  \
    }                                                                                                        \
  }

INLINE bool is_unsorted(global const KEY *keys, size_t start, size_t end, KEY xor_mask) {
  KEY descent_count = 0;
  for (size_t batch = start + 1; batch < end && !descent_count; batch += 4096)
    for (size_t i = batch; i < min(batch + 4096, end); i++)
      descent_count |= get_rank(keys[i], xor_mask) < get_rank(keys[i - 1], xor_mask);
  return descent_count;
}

// `counts` has a row for each span: its count in each bucket, then whether any of its keys is out of order.
KERNEL array_sort_count(global const KEY *keys, ulong offset, uint n, ulong span, KEY xor_mask,
                        global const void *plan_memory, uint bucket_count, global uint *counts) {
  Rows from = {AT_OFFSET(KEY, keys, offset), 0};
  global const Plan *plan = (global const Plan *)plan_memory;
  KEY low = plan->low;
  int shift = plan->shift;
  uint cell_counts[CELL_COUNT];
  for (uint cell = 0; cell < CELL_COUNT; cell++) cell_counts[cell] = 0;
  FOR_EACH_CELL(i, cell, cell_counts[cell]++);
  counts += get_group_id(0) * (bucket_count + 1);
  ulong start = get_group_id(0) * span;
  counts[bucket_count] = is_unsorted(from.keys, start, min(start + span + 1, (ulong)n), xor_mask);
  for (uint b = 0; b < bucket_count; b++) counts[b] = 0;
  for (uint cell = 0; cell < CELL_COUNT; cell++) counts[plan->cell_buckets[cell]] += cell_counts[cell];
}

#ifdef NATIVE_CPU
#define PREFETCH_FOR_WRITE(p) __builtin_prefetch(p, 1)
#else
#define PREFETCH_FOR_WRITE(p)
#endif

// Distributes the rows into their buckets in the scratch arrays. Group 0 also writes the start of each
// bucket, and then `n`, to `starts`. If the keys are already sorted, they do not move and all buckets are
// empty.
KERNEL array_sort_distribute(global KEY *keys, ulong offset, global PAYLOAD *values, ulong values_offset,
                             global KEY *scratch_keys, global PAYLOAD *scratch_values, uint n, ulong span,
                             KEY xor_mask, global const void *plan_memory, uint bucket_count,
                             global const uint *counts, global uint *starts) {
  Rows from = make_rows(keys, values, offset, values_offset), to = {scratch_keys, scratch_values};
  global const Plan *plan = (global const Plan *)plan_memory;
  KEY low = plan->low;
  int shift = plan->shift;
  uint next[MAX_BUCKETS], index = 0, has_descent = 0;
  for (uint group = 0; group < get_num_groups(0); group++)
    has_descent |= counts[group * (bucket_count + 1) + bucket_count];
  for (uint b = 0; b < bucket_count; b++) {
    if (get_group_id(0) == 0) starts[b] = has_descent ? index : n;
    for (uint group = 0; group < get_num_groups(0); group++) {
      if (group == get_group_id(0)) next[b] = index;
      index += counts[group * (bucket_count + 1) + b];
    }
  }
  if (get_group_id(0) == 0) starts[bucket_count] = n;
  if (!has_descent) return;
  FOR_EACH_CELL(i, cell, {
    uint index = next[plan->cell_buckets[cell]]++;
    move_row(to, index, from, i, from.keys[i]);
    PREFETCH_FOR_WRITE(to.keys + index + 64 / sizeof(KEY));
    WITH_PAYLOAD(PREFETCH_FOR_WRITE(to.values + index + 64 / sizeof(PAYLOAD)));
  });
}

#define MAX_COUNTED_LENGTH 64

// Sorts a short line without branches: a row follows all rows of lower rank, and the earlier rows of its own
// rank. The ranks are made signed, because x86 compares only signed vectors in one instruction.
INLINE void sort_by_counting(Rows rows, uint length, KEY xor_mask) {
  KEY keys[MAX_COUNTED_LENGTH];
  WITH_PAYLOAD(PAYLOAD values[MAX_COUNTED_LENGTH]);
  SIGNED_RANK ranks[MAX_COUNTED_LENGTH + VECTOR_WIDTH], lower_counts[MAX_COUNTED_LENGTH + VECTOR_WIDTH];
  uchar tie_counts[MAX_COUNTED_LENGTH] = {0};
  for (uint i = 0; i < length; i++) {
    keys[i] = rows.keys[i];
    ranks[i] = (COUNTER)get_rank(keys[i], xor_mask) - SIGN_BIT;
    WITH_PAYLOAD(values[i] = rows.values[i]);
  }
  VSTORE(SPLAT(SIGNED_RANK, 0), 0, ranks + length);
  for (uint start = 0; start < length; start += VECTOR_WIDTH) {
    VECTOR(SIGNED_RANK) own = VLOAD(0, ranks + start), counts = 0;
    for (uint i = 0; i < length; i++) counts += ranks[i] < own;
    // Subtracting the masks instead would compile to a zero extension, which gives 255 under Oclgrind.
    VSTORE(counts < (VECTOR(SIGNED_RANK))0 ? -counts : counts, 0, lower_counts + start);
  }
  for (uint i = 0; i < length; i++) {
    uint index = lower_counts[i] + tie_counts[lower_counts[i]]++;
    rows.keys[index] = keys[i];
    WITH_PAYLOAD(rows.values[index] = values[i]);
  }
}

// Sorts each of `line_count` lines of `length` rows. A group sorts `span` lines, and has one line of each
// scratch array.
KERNEL array_sort_lines(global KEY *keys, ulong offset, global PAYLOAD *values, ulong values_offset,
                        global KEY *scratch_keys, global PAYLOAD *scratch_values, ulong length, KEY xor_mask,
                        ulong line_count, ulong span) {
  ulong group = get_group_id(0);
  Rows scratch = {scratch_keys + group * length, scratch_values + group * length};
  for (ulong line = group * span; line < min((group + 1) * span, line_count); line++) {
    Rows rows = make_rows(keys + line * length, values + line * length, offset, values_offset);
    if (length <= MAX_COUNTED_LENGTH)
      sort_by_counting(rows, length, xor_mask);
    else
      sort_rows(rows, scratch, 0, length, xor_mask);
  }
}

// Copies a bucket back from the scratch arrays, which also brings both copies into the cache, and sorts it.
// Unless `is_distributed`, sorts all `n` rows in place.
KERNEL array_sort_buckets(global KEY *keys, ulong offset, global PAYLOAD *values, ulong values_offset,
                          global KEY *scratch_keys, global PAYLOAD *scratch_values, uint n, KEY xor_mask,
                          uint is_distributed, global const uint *starts) {
  Rows rows = make_rows(keys, values, offset, values_offset), scratch = {scratch_keys, scratch_values};
  uint start = 0, end = n;
  if (is_distributed) {
    start = starts[get_group_id(0)], end = starts[get_group_id(0) + 1];
    for (size_t i = start; i < end; i++) rows.keys[i] = scratch.keys[i];
    WITH_PAYLOAD(for (size_t i = start; i < end; i++) rows.values[i] = scratch.values[i]);
  }
  sort_rows(rows, scratch, start, end, xor_mask);
}
