// Copies an array into one of another shape, and extends it beyond its edges. Along each axis, index k of the
// output is index k - `before` of the source. This also rolls and tiles an array.
//
// The vectors describe the `rank` axes before the row axis. A row has `length` cells of `inner` elements.

enum { CONSTANT, EDGE, WRAP, REFLECT, SYMMETRIC };

// Returns the source index for the output `index`, or `extent` where the constant applies.
INLINE uint map_index(uint index, uint before, uint extent, uint mode) {
  bool is_before = index < before;
  if (!is_before && index - before < extent) return index - before;
  if (mode == CONSTANT) return extent;
  if (mode == EDGE || extent == 1) return is_before ? 0 : extent - 1;
  // The distance beyond the edge, from 0.
  uint distance = is_before ? before - 1 - index : index - before - extent;
  uint period = mode == REFLECT ? extent - 1 : extent,
       period_count = distance < period ? 0 : distance / period;
  uint step = distance - period_count * period + (mode == REFLECT);
  bool is_from_start = mode == WRAP ? !is_before : is_before == (period_count % 2 == 0);
  return is_from_start ? step : extent - 1 - step;
}

#define IS_CONSTANT UINT_MAX
#define MAX_SHORT_LENGTH 32 // A CPU maps the columns of a row of up to this many elements only once.

// The source column of an output column, or IS_CONSTANT, and the number of columns from it on that are all
// the constant or are consecutive in the source.
typedef struct {
  uint column, count;
} Piece;

INLINE Piece map_column(uint column, uint length, uint source_length, uint before, uint inner, uint mode) {
  uint cell = inner == 1 ? column : column / inner, skipped = column - cell * inner;
  uint index = map_index(cell, before, source_length, mode);
  bool is_inside = cell >= before && cell - before < source_length;
  uint cell_count = is_inside || mode == WRAP ? source_length - index
                    : mode == CONSTANT        ? (cell < before ? before : length) - cell
                                              : 1;
  Piece piece = {index == source_length ? IS_CONSTANT : index * inner + skipped,
                 cell_count * inner - skipped};
  return piece;
}

KERNEL array_pad(global void *padded, global const void *elements, ulong elements_offset,
                 global const void *constant_element, uint mode, int rank, uint8 extent_vector,
                 uint8 source_extent_vector, uint8 before_vector, uint length, uint source_length,
                 uint before, uint inner, uint n, uint span) {
  DECLARE_AXES(extents, extent_vector);
  DECLARE_AXES(source_extents, source_extent_vector);
  DECLARE_AXES(befores, before_vector);
  global const Element *padding = (global const Element *)constant_element;
  uint row_length = length * inner, source_columns[MAX_SHORT_LENGTH];
  bool is_short = GROUP_SIZE == 1 && row_length <= MAX_SHORT_LENGTH;
  for (uint k = 0; is_short && k < row_length; k++)
    source_columns[k] = map_column(k, length, source_length, before, inner, mode).column;
  FOR_RUNS(row_length, span, n) {
    uint remaining = row, row_start = 0, stride = source_length * inner;
    bool is_constant_row = false;
    FOR_AXES_REVERSED(axis, rank) {
      uint index =
          map_index(pop_index(&remaining, axis, extents[axis]), befores[axis], source_extents[axis], mode);
      is_constant_row |= index == source_extents[axis];
      row_start += index * stride;
      stride *= source_extents[axis];
    }
    global Element *out = (global Element *)padded + i;
    global const Element *source = AT_OFFSET(const Element, elements, elements_offset) + row_start;
    if (is_constant_row) {
      fill_run(out, *padding, run_length);
    } else if (is_short) {
      SHORT_LOOP for (size_t k = 0; k < run_length; k++) {
        uint source_column = source_columns[column + k];
        out[k] = *(source_column == IS_CONSTANT ? padding : source + source_column);
      }
    } else {
      for (uint done = 0, count; done < run_length; done += count) {
        Piece piece = map_column(column + done, length, source_length, before, inner, mode);
        count = GROUP_SIZE == 1 ? min(piece.count, run_length - done) : 1;
        if (piece.column == IS_CONSTANT)
          fill_run(out + done, *padding, count);
        else
          copy_run(out + done, source + piece.column, count);
      }
    }
  }
}
