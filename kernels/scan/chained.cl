// A one-pass scan of 32-bit integers on a GPU. Each group loads a tile of ROW_COUNT steps, publishes the
// tile's total, and reads the states that earlier tiles have published (Merrill and Garland's decoupled
// look-back).
//
// OpenCL does not guarantee that earlier groups make progress, so a group that finds an unpublished state
// polls it a bounded number of times and then computes the missing total itself. A state holds its kind and
// its sum in one atomic word, so it needs no memory ordering. The result does not depend on which states are
// seen, which would not be true for floating-point sums.
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable

#define TILE_SIZE (ROW_COUNT * STEP_SIZE)
#define TILE_TOTAL (1UL << 32)
#define INCLUSIVE_PREFIX (2UL << 32)
#define WINDOW_SIZE 32    // The number of tile states that are read at once.
#define MAX_POLL_COUNT 64 // The maximum number of reads of an unpublished state.

#define TILE_INDEX get_group_id(0)

typedef struct {
  ulong tile_states[WINDOW_SIZE];
  TOTAL sum;
  int next;           // The nearest tile that is not in `sum`, or -1.
  int is_unpublished; // Whether tile `next` has not published a state.
} LookBack;

INLINE ulong poll_tile_state(global ulong *tile_states, int group) {
  ulong state = group < 0 ? INCLUSIVE_PREFIX : 0;
  for (int k = 0; k < MAX_POLL_COUNT && state == 0; k++) state = atom_add(&tile_states[group], 0);
  return state;
}

// Adds the window's states up to the first inclusive prefix or unpublished state. The loop has no branches,
// because the whole group waits for it.
INLINE void accumulate_window(local LookBack *look_back_state) {
  TOTAL sum = look_back_state->sum;
  uint kind = TILE_TOTAL >> 32, visited_count = 0;
#pragma unroll
  for (int k = 0; k < WINDOW_SIZE; k++) {
    ulong state = look_back_state->tile_states[k];
    bool is_accumulating = kind == TILE_TOTAL >> 32;
    sum += is_accumulating ? (TOTAL)state : 0;
    visited_count += is_accumulating;
    kind = is_accumulating ? state >> 32 : kind;
  }
  look_back_state->sum = sum;
  look_back_state->is_unpublished = kind == 0;
  look_back_state->next =
      kind == INCLUSIVE_PREFIX >> 32 ? -1 : look_back_state->next - visited_count + (kind == 0);
}

// Publishes `tile_total`, and returns the sum of all preceding tiles.
INLINE TOTAL look_back(TOTAL tile_total, global ulong *tile_states, ulong n, local LookBack *look_back_state,
                       local TOTAL *scratch INPUTS) {
  int group = TILE_INDEX;
  if (LOCAL_ID == 0) {
    atom_xchg(&tile_states[group], TILE_TOTAL | tile_total);
    look_back_state->sum = 0;
    look_back_state->next = group - 1;
  }
  int next = group - 1;
  do {
    if (LOCAL_ID < WINDOW_SIZE)
      look_back_state->tile_states[LOCAL_ID] = poll_tile_state(tile_states, next - (int)LOCAL_ID);
    GROUP_BARRIER();
    if (LOCAL_ID == 0) accumulate_window(look_back_state);
    GROUP_BARRIER();
    next = look_back_state->next;
    if (look_back_state->is_unpublished) {
      TOTAL missing_total = sum_span(next, TILE_SIZE, n, scratch PASS_INPUTS);
      if (LOCAL_ID == 0) atom_cmpxchg(&tile_states[next], 0, TILE_TOTAL | missing_total);
    }
  } while (next >= 0);
  if (LOCAL_ID == 0)
    atom_xchg(&tile_states[group], INCLUSIVE_PREFIX | (TOTAL)(look_back_state->sum + tile_total));
  return look_back_state->sum;
}

#define PADDED_INDEX(k) ((k) + (k) / 32) // The padding avoids bank conflicts.

// `tile_states` must be zero-filled, and `out` must not overlap an input.
KERNEL array_scan_chained(global TOTAL *out, ulong out_offset, uint is_exclusive, ulong n,
                          global ulong *tile_states INPUTS) {
  local TOTAL scratch[SCAN_SCRATCH_COUNT], prefix[PADDED_INDEX(ROW_COUNT * GROUP_SIZE)];
  local LookBack look_back_state;
  ulong start = TILE_INDEX * (ulong)TILE_SIZE, first = start + LOCAL_ID * VECTOR_WIDTH;
  VECTOR(TOTAL) sums[ROW_COUNT];
  if (CAN_LOAD_INPUT_VECTORS && start + TILE_SIZE <= n) {
    FOR_ROWS(row) sums[row] = CONVERT(TOTAL, EVALUATE_FLAT(first + row * STEP_SIZE, n, true));
  } else {
    FOR_ROWS(row) sums[row] = load_partial_terms(first + row * STEP_SIZE, n PASS_INPUTS);
  }
  FOR_ROWS(row) {
    sums[row] = scan_lanes(sums[row]);
    prefix[PADDED_INDEX(row * GROUP_SIZE + LOCAL_ID)] = LAST_LANE(sums[row]);
  }
  GROUP_BARRIER();

  // Each work-item replaces ROW_COUNT adjacent vector totals with their exclusive prefix sums.
  TOTAL item_sum = 0, tile_total;
  FOR_ROWS(k) item_sum += prefix[PADDED_INDEX(LOCAL_ID * ROW_COUNT + k)];
  TOTAL sum = scan_group(item_sum, &tile_total, scratch);
  FOR_ROWS(k) {
    TOTAL total = prefix[PADDED_INDEX(LOCAL_ID * ROW_COUNT + k)];
    prefix[PADDED_INDEX(LOCAL_ID * ROW_COUNT + k)] = sum;
    sum += total;
  }

  TOTAL base = look_back(tile_total, tile_states, n, &look_back_state, scratch PASS_INPUTS);
  out = AT_OFFSET(TOTAL, out, out_offset);
  FOR_ROWS(row) {
    ulong i = first + row * STEP_SIZE;
    VECTOR(TOTAL) x = is_exclusive ? SHIFT_LANES(sums[row], 1) : sums[row];
    x += base + prefix[PADDED_INDEX(row * GROUP_SIZE + LOCAL_ID)];
    STORE(TOTAL, x, out, i, n);
  }
}
