// Scans along the middle axis of an array of the type SOURCE and the shape (outer, extent, inner), in the
// type TOTAL. The axis is divided into chunks, and the last axis into blocks of BLOCK_WIDTH columns. A task
// scans one chunk of one block serially.
//
// With several chunks, a first pass writes the State of each chunk, in the shape (outer, chunk_count, inner).
// Their exclusive scan, by the same algorithm, gives the carry from which each chunk starts.

#define BLOCK_WIDTH (VECTOR_WIDTH == 16 ? 512 : 1) // scan_axis.lua has the same value.

// A State is a running result. `error` is the rounding error of a floating-point sum, and is otherwise 0.
typedef struct {
  TOTAL value, error;
} State;

#ifdef COMPENSATED
#define NORMALIZE_INTERVAL 256
#define ADVANCE(value, error, term) ACCUMULATE(TOTAL, value, error, term)
#define GET_RESULT(value, error) ROUND_SUM(TOTAL, value, error)
#else
#define ADVANCE(value, error, term) (value = COMBINE(value, term))
#define GET_RESULT(value, error) (value)
#endif

#ifdef BOOL_SOURCE // A bool buffer may hold any byte.
#define TO_TERM(x) (TOTAL)((x) != 0)
#else
#define TO_TERM(x) (TOTAL)(x)
#endif

#ifdef NATIVE_CPU // The compiler's own check for aliasing would not vectorize a scan in place.
#define INDEPENDENT_ITERATIONS _Pragma("clang loop vectorize(assume_safety)")
#else
#define INDEPENDENT_ITERATIONS
#endif

#define SHAPE_PARAMETERS ulong extent, ulong inner, ulong chunk_length, uint task_count, uint span
#define SHAPE_ARGUMENTS extent, inner, chunk_length, task_count, span

enum { TOTALS_PASS, INCLUSIVE_PASS, EXCLUSIVE_PASS };

// The input and the output, which may be the same memory. If `has_states`, both hold States.
typedef struct {
  global const void *input;
  global void *output;
  bool has_states;
  int pass;
} Operands;

INLINE void scan_element(Operands operands, size_t i, TOTAL *value, TOTAL *error) {
  State before = {*value, *error}, after = before, term = {0, 0};
  if (operands.has_states)
    term = ((global const State *)operands.input)[i];
  else
    term.value = TO_TERM(((global const SOURCE *)operands.input)[i]);
  if (operands.has_states) after.error += term.error;
  ADVANCE(after.value, after.error, term.value);
  *value = after.value, *error = after.error;
  if (operands.pass == TOTALS_PASS) return;
  State result = operands.pass == EXCLUSIVE_PASS ? before : after;
  if (operands.has_states)
    ((global State *)operands.output)[i] = result;
  else
    ((global TOTAL *)operands.output)[i] = GET_RESULT(result.value, result.error);
}

// Scans `length` rows of `width` columns from index `start`. `states` has one State for each column.
INLINE void scan_block(Operands operands, size_t start, size_t length, size_t width, size_t inner,
                       bool has_carries, global State *states, TOTAL *values, TOTAL *errors) {
  for (size_t c = 0; c < width; c++) {
    values[c] = has_carries ? states[c].value : IDENTITY;
    errors[c] = has_carries ? states[c].error : 0;
  }
  for (size_t k = 0; k < length; k++) {
    INDEPENDENT_ITERATIONS
    for (size_t c = 0; c < width; c++) scan_element(operands, start + k * inner + c, &values[c], &errors[c]);
#ifdef COMPENSATED
    if (k % NORMALIZE_INTERVAL == NORMALIZE_INTERVAL - 1)
      for (size_t c = 0; c < width; c++) NORMALIZE(TOTAL, values[c], errors[c]);
#endif
  }
  if (operands.pass == TOTALS_PASS)
    for (size_t c = 0; c < width; c++) states[c].value = values[c], states[c].error = errors[c];
}

INLINE void run_tasks(Operands operands, global State *states, SHAPE_PARAMETERS) {
  uint block_count = (inner + BLOCK_WIDTH - 1) / BLOCK_WIDTH;
  uint chunk_count = ((uint)extent - 1) / (uint)chunk_length + 1;
  bool has_carries = chunk_count > 1 && operands.pass != TOTALS_PASS;
  FOR_TASKS(task, span, task_count) {
    uint slab = block_count == 1 ? task : task / block_count,
         outer = chunk_count == 1 ? slab : slab / chunk_count;
    size_t column = (task - slab * block_count) * BLOCK_WIDTH,
           row = (slab - outer * chunk_count) * chunk_length;
    size_t start = (outer * extent + row) * inner + column, length = min(chunk_length, extent - row);
    global State *task_states = states + slab * inner + column;
    if (BLOCK_WIDTH == 1 || inner == 1) {
      TOTAL value, error;
      scan_block(operands, start, length, 1, inner, has_carries, task_states, &value, &error);
    } else {
      TOTAL values[BLOCK_WIDTH], errors[BLOCK_WIDTH];
      scan_block(operands, start, length, min((ulong)BLOCK_WIDTH, inner - column), inner, has_carries,
                 task_states, values, errors);
    }
  }
}

KERNEL array_total_chunks(SHAPE_PARAMETERS, global const void *source, ulong source_offset,
                          global void *totals) {
  Operands operands = {AT_OFFSET(const char, source, source_offset), 0, false, TOTALS_PASS};
  run_tasks(operands, totals, SHAPE_ARGUMENTS);
}

KERNEL array_scan_chunks(SHAPE_PARAMETERS, global const void *source, ulong source_offset, global void *out,
                         ulong out_offset, uint is_exclusive, global void *carries) {
  Operands operands = {AT_OFFSET(const char, source, source_offset), AT_OFFSET(char, out, out_offset), false,
                       is_exclusive ? EXCLUSIVE_PASS : INCLUSIVE_PASS};
  run_tasks(operands, carries, SHAPE_ARGUMENTS);
}

KERNEL array_total_states(SHAPE_PARAMETERS, global const void *states, global void *totals) {
  Operands operands = {states, 0, true, TOTALS_PASS};
  run_tasks(operands, totals, SHAPE_ARGUMENTS);
}

KERNEL array_scan_states(SHAPE_PARAMETERS, global void *states, global void *carries) {
  Operands operands = {states, states, true, EXCLUSIVE_PASS};
  run_tasks(operands, carries, SHAPE_ARGUMENTS);
}
