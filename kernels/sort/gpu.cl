// A stable radix sort for GPUs, with one pass for each byte, starting at the least significant. A pass counts
// each tile's digits, scans the counts (scan/integer.cl), and then has each group sort one tile in local
// memory, so that it writes contiguous runs. A work-item holds ROW_COUNT keys. No group waits for another.

#define RADIX 256
#define TILE_SIZE (GROUP_SIZE * ROW_COUNT)
#define GET_DIGIT(key) ((uint)(get_rank(key, xor_mask) >> shift) & (RADIX - 1))
#define FOR_ITEM_DIGITS(d)                                                                                   \
  _Pragma("unroll") for (uint k = 0, d = LOCAL_ID * (RADIX / GROUP_SIZE); k < RADIX / GROUP_SIZE; k++, d++)

// Each group counts a span of `tiles_per_span` tiles. For each tile and digit, `tile_offsets` receives the
// count in the span's earlier tiles. `totals` receives the span's counts in digit-major order, so that their
// prefix sums are output indices.
KERNEL array_sort_count(global const KEY *keys, ulong offset, uint n, KEY xor_mask, uint shift,
                        uint tiles_per_span, global uint *tile_offsets, global uint *totals) {
  local uint counts[RADIX];
  // Spans are processed in reverse order, so that the first keys are still cached for the next kernel.
  uint span = get_num_groups(0) - 1 - get_group_id(0);
  keys = AT_OFFSET(const KEY, keys, offset);
  FOR_ITEM_DIGITS(d) counts[d] = 0;
  for (uint tile = span * tiles_per_span; tile < min((span + 1) * tiles_per_span, (n - 1) / TILE_SIZE + 1);
       tile++) {
    uint remaining_count = n - tile * TILE_SIZE;
    global const KEY *from = keys + tile * TILE_SIZE + LOCAL_ID;
    KEY item_keys[ROW_COUNT];
    FOR_ROWS(row) item_keys[row] = row * GROUP_SIZE + LOCAL_ID < remaining_count ? from[row * GROUP_SIZE] : 0;
    FOR_ITEM_DIGITS(d) tile_offsets[tile * RADIX + d] = counts[d];
    GROUP_BARRIER();
    FOR_ROWS(row)
    if (row * GROUP_SIZE + LOCAL_ID < remaining_count) atomic_inc(&counts[GET_DIGIT(item_keys[row])]);
    GROUP_BARRIER();
  }
  FOR_ITEM_DIGITS(d) totals[d * get_num_groups(0) + span] = counts[d];
}

// A subgroup of SUBGROUP_SIZE work-items ranks one segment of the tile, SUBGROUP_SIZE keys at a time.
#define SUBGROUP_SIZE (GROUP_SIZE < 32 ? GROUP_SIZE : 32)
#define SUBGROUP_COUNT (GROUP_SIZE / SUBGROUP_SIZE)

// match_digit returns a bit for each work-item of the subgroup that has the same digit.
#if defined(NVIDIA_WARPS) && SUBGROUP_SIZE == 32

// A subgroup is a warp. These instructions synchronize its threads under any scheduling.
#define SUBGROUP_BARRIER() __asm__ volatile("bar.warp.sync 0xffffffff;" ::: "memory")
#define CLEAR_VOTES(votes, digit)
#define HIDE_FROM_OPTIMIZER(x) __asm__ volatile("" : "+r"(x))

INLINE uint match_digit(uint digit, local uint *votes) {
  uint match_mask = ~0u;
#pragma unroll
  for (uint bit = 1; bit < RADIX; bit *= 2) {
    uint ballot;
    __asm__ volatile("{ .reg .pred p; and.b32 %0, %1, %2; setp.ne.u32 p, %0, 0;"
                     "  vote.sync.ballot.b32 %0, p, 0xffffffff; @!p not.b32 %0, %0; }"
                     : "=r"(ballot)
                     : "r"(digit), "r"(bit));
    match_mask &= ballot;
  }
  return match_mask;
}

#else

#define SUBGROUP_BARRIER() GROUP_BARRIER()
#define CLEAR_VOTES(votes, digit) votes[digit] = 0
#define HIDE_FROM_OPTIMIZER(x)

INLINE uint match_digit(uint digit, local uint *votes) {
  atomic_or(&votes[digit], 1u << LOCAL_ID % SUBGROUP_SIZE);
  SUBGROUP_BARRIER();
  return votes[digit];
}

#endif

// Allocates the next index for `digit` from the subgroup's counters, in the order of the work-items.
INLINE uint allocate_index(uint digit, local uint *next, local uint *votes) {
  uint match_mask = match_digit(digit, votes),
       preceding_count = popcount(match_mask & ((1u << LOCAL_ID % SUBGROUP_SIZE) - 1));
  uint index = next[digit] + preceding_count;
  SUBGROUP_BARRIER();
  if (match_mask >> LOCAL_ID % SUBGROUP_SIZE == 1) {
    next[digit] = index + 1;
    CLEAR_VOTES(votes, digit);
  }
  SUBGROUP_BARRIER();
  return index;
}

// A key's digit and index can share a register, which raises occupancy. That is faster only for 32-bit keys
// without values.
#ifdef WITH_VALUES
#define IS_PACKED false
#else
#define IS_PACKED (KEY_BITS == 32)
#endif

// `starts` is the exclusive scan of `totals`. A launch of one group reads neither `starts` nor
// `tile_offsets`.
KERNEL array_sort_scatter(global const KEY *keys, ulong offset, global KEY *keys_out, ulong out_offset,
                          global const PAYLOAD *values, ulong values_offset, global PAYLOAD *values_out,
                          ulong values_out_offset, uint n, KEY xor_mask, uint shift, uint tiles_per_span,
                          global const uint *tile_offsets, global const uint *starts) {
  local union {
    KEY keys[TILE_SIZE];
    PAYLOAD values[TILE_SIZE];
    uint counters[2 * SUBGROUP_COUNT][RADIX];
  } staged;
  local uint output_offsets[RADIX], scratch[SCAN_SCRATCH_COUNT];
  local uint(*next)[RADIX] = staged.counters, (*votes)[RADIX] = staged.counters + SUBGROUP_COUNT;
  uint tile = get_group_id(0), remaining_count = n - tile * TILE_SIZE, subgroup = LOCAL_ID / SUBGROUP_SIZE;
  uint first = subgroup * SUBGROUP_SIZE * ROW_COUNT + LOCAL_ID % SUBGROUP_SIZE;

  // The last tile is padded with keys that rank last, and so stay at its end.
  KEY item_keys[ROW_COUNT], padding = LAST_KEY(xor_mask);
  keys = AT_OFFSET(const KEY, keys, offset) + tile * TILE_SIZE + first;
  FOR_ROWS(row)
  item_keys[row] = first + row * SUBGROUP_SIZE < remaining_count ? keys[row * SUBGROUP_SIZE] : padding;
  for (uint k = 0, d = LOCAL_ID % SUBGROUP_SIZE; k < RADIX / SUBGROUP_SIZE; k++, d += SUBGROUP_SIZE) {
    next[subgroup][d] = 0;
    CLEAR_VOTES(votes[subgroup], d);
  }
  uint span_count = (get_num_groups(0) - 1) / tiles_per_span + 1;
  if (get_num_groups(0) > 1) {
    FOR_ITEM_DIGITS(d)
    output_offsets[d] = starts[d * span_count + tile / tiles_per_span] + tile_offsets[tile * RADIX + d];
  }
  SUBGROUP_BARRIER();
  uint indices[ROW_COUNT];
  FOR_ROWS(row) {
    uint digit = GET_DIGIT(item_keys[row]);
    indices[row] = allocate_index(digit, next[subgroup], votes[subgroup]);
    if (IS_PACKED) {
      indices[row] = indices[row] << 16 | digit;
      HIDE_FROM_OPTIMIZER(indices[row]);
    }
  }
  GROUP_BARRIER();

  uint count = 0, total;
  FOR_ITEM_DIGITS(d) for (uint t = 0; t < SUBGROUP_COUNT; t++) count += next[t][d];
  uint index = scan_group(count, &total, scratch);
  FOR_ITEM_DIGITS(d) {
    output_offsets[d] = get_num_groups(0) > 1 ? output_offsets[d] - index : 0;
    for (uint t = 0; t < SUBGROUP_COUNT; t++) {
      uint subgroup_count = next[t][d];
      next[t][d] = index;
      index += subgroup_count;
    }
  }
  GROUP_BARRIER();

  FOR_ROWS(row) {
    uint subgroup_index = IS_PACKED ? indices[row] >> 16 : indices[row];
    indices[row] =
        subgroup_index + next[subgroup][IS_PACKED ? indices[row] & 0xffff : GET_DIGIT(item_keys[row])];
  }
  GROUP_BARRIER();
  FOR_ROWS(row) staged.keys[indices[row]] = item_keys[row];
  GROUP_BARRIER();
  uint targets[ROW_COUNT];
  keys_out = AT_OFFSET(KEY, keys_out, out_offset);
  FOR_ROWS(row) {
    uint tile_index = row * GROUP_SIZE + LOCAL_ID;
    KEY key = staged.keys[tile_index];
    targets[row] = output_offsets[GET_DIGIT(key)] + tile_index;
    if (tile_index < remaining_count) keys_out[targets[row]] = key;
  }

#ifdef WITH_VALUES
  values = AT_OFFSET(const PAYLOAD, values, values_offset) + tile * TILE_SIZE + first;
  values_out = AT_OFFSET(PAYLOAD, values_out, values_out_offset);
  GROUP_BARRIER();
  FOR_ROWS(row)
  if (first + row * SUBGROUP_SIZE < remaining_count)
      staged.values[indices[row]] = values[row * SUBGROUP_SIZE];
  GROUP_BARRIER();
  FOR_ROWS(row)
  if (row * GROUP_SIZE + LOCAL_ID < remaining_count) values_out[targets[row]] =
      staged.values[row * GROUP_SIZE + LOCAL_ID];
#endif
}
