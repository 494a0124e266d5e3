#include "array/elementwise.h"

/* A row of fewer vectors does not repay the partial vectors that aligning it takes. */
enum { MIN_ALIGNED_VECTOR_COUNT = 16 };

static size_t divide_up(size_t count, size_t divisor) { return (count + divisor - 1) / divisor; }

/* Whether the kernel should shift the rows of the output to a multiple of `vector_width`. */
static bool should_align_rows(const ty_indexing *indexing, size_t vector_width) {
  const ty_indexed_access *output = &indexing->accesses[0];
  if (indexing->key.classes[0].layout != TY_CONTIGUOUS || indexing->key.component_count > 1 ||
      indexing->counts[TY_LANE_GROUP] < MIN_ALIGNED_VECTOR_COUNT * vector_width)
    return false;
  size_t address_bits = (size_t)output->offset | indexing->counts[TY_LANE_GROUP];
  for (size_t axis = 0; axis + 1 < indexing->shape.rank; axis++)
    address_bits |= (size_t)output->strides[axis];
  return address_bits % vector_width != 0;
}

ty_elementwise_launch ty_partition_elementwise_launch(const ty_indexing *indexing,
                                                      const ty_cached_program *program) {
  const size_t *counts = indexing->counts;
  size_t length = counts[TY_LANE_GROUP], span = program->span, width = program->vector_width;
  if (indexing->key.group_count == 1)
    return (ty_elementwise_launch){divide_up(length, span), 2, {length, span}};
  if (indexing->key.group_count == 3) {
    size_t tile_count = divide_up(counts[1], span) * divide_up(length / indexing->key.component_count, span);
    return (ty_elementwise_launch){counts[0] * tile_count, 2, {length, counts[1]}};
  }
  size_t shift_mask = should_align_rows(indexing, width) ? width - 1 : 0,
         padded_length = divide_up(length + shift_mask, width) * width;
  return (ty_elementwise_launch){
      divide_up(counts[0] * padded_length, span), 5, {length, span, counts[0], padded_length, shift_mask}};
}
