/* Copies elements of any type between two views of one shape. */

/* A 32-bit division is several times faster. Both operands are non-negative. */
long divide(long dividend, long divisor) {
  return (dividend | divisor) >> 32 ? dividend / divisor : (uint)dividend / (uint)divisor;
}

#define COPY_ROW(Word)                                                                                       \
  for (uint byte = 0; byte < element_size; byte += sizeof(Word))                                             \
    for (long i = 0; i < length; i++)                                                                        \
      *(global Word *)(to_row + i * to_strides[0] + byte) =                                                  \
          *(global const Word *)(from_row + i * from_strides[0] + byte);

/* Axis 0 is the innermost. Offsets, strides and `element_size` are in bytes, and are multiples of `word_size`.
 * Each work-item copies `span` consecutive elements, and divides only where it starts a row. */
kernel void array_copy(global uchar *to, global const uchar *from, long to_offset, long from_offset,
                       long8 extent_vector, long8 to_stride_vector, long8 from_stride_vector, uint rank,
                       uint element_size, uint word_size, uint span, long count) {
  long extents[8], to_strides[8], from_strides[8];
  vstore8(extent_vector, 0, extents);
  vstore8(to_stride_vector, 0, to_strides);
  vstore8(from_stride_vector, 0, from_strides);
  long index = (long)get_global_id(0) * span, end = min(index + span, count);
  while (index < end) {
    global uchar *to_row = to + to_offset;
    global const uchar *from_row = from + from_offset;
    long outer_index = index, column = 0;
#pragma unroll
    for (uint axis = 0; axis < 8; axis++) {
      if (axis >= rank) continue;
      long quotient = axis + 1 < rank ? divide(outer_index, extents[axis]) : 0;
      long position = outer_index - quotient * extents[axis];
      to_row += position * to_strides[axis];
      from_row += position * from_strides[axis];
      if (axis == 0) column = position;
      outer_index = quotient;
    }
    long length = min(extents[0] - column, end - index);
    switch (word_size) {
    case 1: COPY_ROW(uchar) break;
    case 2: COPY_ROW(ushort) break;
    case 4: COPY_ROW(uint) break;
    case 8: COPY_ROW(uint2) break;
    default: COPY_ROW(uint4)
    }
    index += length;
  }
}
