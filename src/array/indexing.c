#include "array/indexing.h"

#include <stdlib.h>
#include <string.h>

#include "base/scalar.h"

/* An elementwise kernel loops over rows if they have at least MIN_ROW_LENGTH scalars. A tile has at least
 * that many columns, and MIN_TILE_HEIGHT rows. */
enum { MIN_ROW_LENGTH = 16, MIN_TILE_HEIGHT = 4 };

#define FOR_EACH_ACCESS(access, indexing)                                                                    \
  for (ty_indexed_access *access = (indexing)->accesses;                                                     \
       access < (indexing)->accesses + (indexing)->access_count; access++)

static void add_access(ty_indexing *indexing, const ty_view *view, ty_memory *memory, size_t id) {
  TY_ASSERT(indexing->access_count < TY_MAX_ACCESSES);
  size_t scalar_size = ty_type_get_base(view->type)->size;
  int shift = __builtin_ctzll(scalar_size);
  indexing->key.classes[indexing->access_count] = (ty_access_class){
      .has_components = view->type->size > scalar_size, .is_looped = view->loop.stride != 0};
  ty_indexed_access *access = &indexing->accesses[indexing->access_count++];
  access->memory = memory;
  access->id = id;
  access->loop_stride = view->loop.stride >> shift;
  access->offset = (int64_t)view->offset >> shift;
  for (size_t axis = 0; axis < indexing->shape.rank; axis++)
    access->strides[axis] = ty_view_get_broadcast_stride(view, indexing->shape.rank, axis) >> shift;
}

static void begin_plan(ty_indexing *indexing, const ty_shape *shape, size_t component_count) {
  indexing->shape = *shape;
  indexing->access_count = 0;
  indexing->key.component_count = (uint8_t)component_count;
  indexing->key.has_wide_offsets = false;
}

static void add_leaves(ty_indexing *indexing, const ty_fusion *fusion) {
  for (size_t i = 0; i < fusion->instruction_count; i++) {
    const ty_view *view = &fusion->nodes[i]->input.view;
    if (ty_expression_has_view(fusion->nodes[i])) add_access(indexing, view, view->root, i + 1);
  }
}

/* Whether `access` steps through the axes `outer` and `inner` as through one axis. */
static bool is_linear(const ty_indexing *indexing, const ty_indexed_access *access, size_t outer,
                      size_t inner) {
  return access->strides[outer] == access->strides[inner] * (int64_t)indexing->shape.extents[inner];
}

/* Collapses the axes from `begin` to `end`, and moves the resulting axes to `first`, which is at most
 * `begin`. Returns their number. An axis with fewer than two elements needs no index, and is dropped. */
static size_t collapse_axes(ty_indexing *indexing, size_t begin, size_t end, size_t first) {
  size_t *extents = indexing->shape.extents, next = first;
  for (size_t axis = begin; axis < end; axis++) {
    if (extents[axis] < 2) continue;
    bool can_merge = next > first;
    FOR_EACH_ACCESS(access, indexing) can_merge = can_merge && is_linear(indexing, access, next - 1, axis);
    size_t target = can_merge ? next - 1 : next++;
    extents[target] = can_merge ? extents[target] * extents[axis] : extents[axis];
    FOR_EACH_ACCESS(access, indexing) access->strides[target] = access->strides[axis];
  }
  return next - first;
}

static ty_layout classify_stride(int64_t stride, bool has_components, size_t component_count) {
  if (has_components) return stride == (int64_t)component_count ? TY_CONTIGUOUS : TY_STRIDED;
  if (stride == 0) return TY_BROADCAST;
  if (component_count > 1 || llabs(stride) > 1) return TY_STRIDED;
  return stride > 0 ? TY_CONTIGUOUS : TY_REVERSED;
}

static void classify_access(ty_indexing *indexing, size_t index) {
  const ty_indexed_access *access = &indexing->accesses[index];
  ty_access_class *class = &indexing->key.classes[index];
  size_t rank = indexing->shape.rank, first_lane_axis = rank - indexing->key.ranks[TY_LANE_GROUP],
         component_count = indexing->key.component_count;
  for (size_t axis = first_lane_axis + 1; axis < rank; axis++)
    class->is_general |= !is_linear(indexing, access, axis - 1, axis);
  size_t reach = 0;
  for (size_t axis = first_lane_axis; class->is_general && axis < rank; axis++)
    reach += ((size_t)llabs(access->strides[axis]) + 1) * indexing->shape.extents[axis];
  indexing->key.has_wide_offsets |= reach > INT32_MAX / 2;
  for (size_t axis = 0; axis < (class->is_general ? rank - 1 : first_lane_axis); axis++)
    if (access->strides[axis]) class->stride_mask |= 1U << axis;
  if (first_lane_axis == rank)
    class->layout = class->has_components || component_count == 1 ? TY_CONTIGUOUS : TY_BROADCAST;
  else
    class->layout = classify_stride(access->strides[rank - 1], class->has_components, component_count);
  if (class->layout == TY_STRIDED) class->stride_mask |= 1U << (rank - 1);
}

static void finish_plan(ty_indexing *indexing, const ty_index_groups *groups) {
  ty_indexing_key *key = &indexing->key;
  size_t begin = 0, rank = 0;
  key->group_count = (uint8_t)groups->count;
  for (size_t group = 0; group < TY_MAX_GROUPS; group++) {
    size_t end = begin;
    if (group == TY_LANE_GROUP)
      end = indexing->shape.rank;
    else if (group + 1 < groups->count)
      end += groups->ranks[group];
    indexing->counts[group] = group == TY_LANE_GROUP ? key->component_count : 1;
    for (size_t axis = begin; axis < end; axis++) indexing->counts[group] *= indexing->shape.extents[axis];
    key->ranks[group] = (uint8_t)collapse_axes(indexing, begin, end, rank);
    rank += key->ranks[group];
    begin = end;
  }
  indexing->shape.rank = rank;
  for (size_t i = 0; i < indexing->access_count; i++) classify_access(indexing, i);
  /* A lane group of one element shares the kernel of a longer one. */
  if (key->ranks[TY_LANE_GROUP] == 0) key->ranks[TY_LANE_GROUP] = 1;
}

void ty_plan_indexing(ty_indexing *indexing, const ty_fusion *fusion, const ty_shape *shape,
                      size_t component_count, const ty_index_groups *groups) {
  begin_plan(indexing, shape, component_count);
  add_leaves(indexing, fusion);
  finish_plan(indexing, groups);
}

static void swap_with_next_axis(ty_indexing *indexing, size_t axis) {
  size_t *extents = indexing->shape.extents, extent = extents[axis];
  extents[axis] = extents[axis + 1];
  extents[axis + 1] = extent;
  FOR_EACH_ACCESS(access, indexing) {
    int64_t stride = access->strides[axis];
    access->strides[axis] = access->strides[axis + 1];
    access->strides[axis + 1] = stride;
  }
}

/* Flips and sorts the axes so that the output is written in the order of its addresses. */
static void order_axes_by_output(ty_indexing *indexing) {
  const int64_t *strides = indexing->accesses[0].strides;
  for (size_t axis = 0; axis < indexing->shape.rank; axis++) {
    if (strides[axis] < 0) FOR_EACH_ACCESS(access, indexing) {
        access->offset += access->strides[axis] * (int64_t)(indexing->shape.extents[axis] - 1);
        access->strides[axis] = -access->strides[axis];
      }
    for (size_t k = axis; k > 0 && strides[k - 1] < strides[k]; k--) swap_with_next_axis(indexing, k - 1);
  }
}

/* Whether `access` is a load whose stride along the last axis is at least `ratio` times that along `axis`. */
static bool is_transposed(const ty_indexing *indexing, const ty_indexed_access *access, size_t axis,
                          int64_t ratio) {
  int64_t stride = llabs(access->strides[axis]),
          last_stride = llabs(access->strides[indexing->shape.rank - 1]);
  return access->memory && !access->loop_stride && stride > 0 && stride <= last_stride / ratio;
}

/* Returns the axis along which a transposed load has the smallest stride, or else the last axis. */
static size_t find_tile_axis(ty_indexing *indexing, size_t min_height) {
  const size_t *extents = indexing->shape.extents;
  size_t last_axis = indexing->shape.rank - 1, tile_axis = last_axis;
  int64_t min_stride = INT64_MAX;
  FOR_EACH_ACCESS(access, indexing) {
    for (size_t axis = 0; axis < last_axis; axis++) {
      if (extents[axis] < min_height || !is_transposed(indexing, access, axis, (int64_t)min_height) ||
          llabs(access->strides[axis]) >= min_stride)
        continue;
      min_stride = llabs(access->strides[axis]);
      tile_axis = axis;
    }
  }
  return tile_axis;
}

/* Moves the axis of a tile's rows, if there is one, before the last axis. */
static bool move_tile_axis(ty_indexing *indexing) {
  size_t last_axis = indexing->shape.rank - 1, tile_axis = find_tile_axis(indexing, MIN_ROW_LENGTH);
  if (tile_axis == last_axis) tile_axis = find_tile_axis(indexing, MIN_TILE_HEIGHT);
  for (size_t axis = tile_axis; axis + 1 < last_axis; axis++) swap_with_next_axis(indexing, axis);
  return tile_axis < last_axis;
}

bool ty_fusion_is_transposed(const ty_fusion *fusion, const ty_shape *shape) {
  ty_indexing indexing;
  ty_plan_indexing(&indexing, fusion, shape, 1, &(ty_index_groups){1});
  size_t rank = indexing.shape.rank;
  return rank > 1 && indexing.shape.extents[rank - 1] >= MIN_ROW_LENGTH &&
         find_tile_axis(&indexing, MIN_ROW_LENGTH) < rank - 1;
}

static ty_index_groups choose_elementwise_groups(ty_indexing *indexing) {
  if (ty_shape_get_count(&indexing->shape) == 0) return (ty_index_groups){1};
  order_axes_by_output(indexing);
  size_t rank = indexing->shape.rank = collapse_axes(indexing, 0, indexing->shape.rank, 0);
  size_t length = rank > 1 ? indexing->shape.extents[rank - 1] : 0;
  if (length * indexing->key.component_count < MIN_ROW_LENGTH) return (ty_index_groups){1};
  if (length >= MIN_ROW_LENGTH && move_tile_axis(indexing)) return (ty_index_groups){3, {rank - 2, 1, 1}};
  return (ty_index_groups){2, {rank - 1, 1}};
}

void ty_plan_elementwise_indexing(ty_indexing *indexing, const ty_fusion *fusion, const ty_view *output,
                                  ty_memory *memory) {
  size_t component_count = ty_get_component_count(output->type);
  begin_plan(indexing, &output->shape, component_count);
  add_access(indexing, output, memory, 0);
  add_leaves(indexing, fusion);
  ty_index_groups groups = choose_elementwise_groups(indexing);
  finish_plan(indexing, &groups);
  for (size_t i = 1; groups.count == 3 && i < indexing->access_count; i++)
    if (is_transposed(indexing, &indexing->accesses[i], indexing->shape.rank - 2, MIN_ROW_LENGTH))
      indexing->key.classes[i].layout = TY_TRANSPOSED;
}

static ty_generated_parameter describe_constant(const ty_fusion *fusion, size_t index) {
  const ty_expression *node = fusion->nodes[index];
  ty_generated_parameter parameter = {TY_NUMBER_PARAMETER, (uint8_t)(index + 1)};
  if (fusion->instructions[index].scalar == node->type->scalar)
    memcpy(parameter.value.bytes, node->number, sizeof node->number);
  else
    parameter.value.rounded = (float)ty_load_float(node->number, TY_DOUBLE);
  return parameter;
}

size_t ty_list_generated_parameters(const ty_indexing *indexing, const ty_fusion *fusion,
                                    ty_generated_parameter *parameters) {
  ty_generated_parameter *next = parameters;
  for (size_t i = 0; i < indexing->access_count; i++) {
    const ty_indexed_access *access = &indexing->accesses[i];
    uint8_t id = (uint8_t)access->id;
    if (access->memory) *next++ = (ty_generated_parameter){TY_DATA_PARAMETER, id, 0, {access->memory}};
    *next++ = (ty_generated_parameter){TY_OFFSET_PARAMETER, id, 0, {.integer = access->offset}};
    if (access->loop_stride)
      *next++ = (ty_generated_parameter){TY_LOOP_STRIDE_PARAMETER, id, 0, {.integer = access->loop_stride}};
    for (unsigned mask = indexing->key.classes[i].stride_mask, axis = 0; mask; mask >>= 1, axis++)
      if (mask & 1)
        *next++ = (ty_generated_parameter){
            TY_STRIDE_PARAMETER, id, (uint8_t)axis, {.integer = access->strides[axis]}};
  }
  /* Dividing a flat index among the axes of its group takes every extent but the first. */
  for (size_t group = 0, first = 0; group < TY_MAX_GROUPS; first += indexing->key.ranks[group++])
    for (size_t axis = first + 1; axis < first + indexing->key.ranks[group]; axis++)
      *next++ = (ty_generated_parameter){
          TY_EXTENT_PARAMETER, 0, (uint8_t)axis, {.integer = (int64_t)indexing->shape.extents[axis]}};
  for (size_t i = 0; i < fusion->instruction_count; i++)
    if (fusion->instructions[i].operation == TY_CONSTANT) *next++ = describe_constant(fusion, i);
  TY_ASSERT(next - parameters <= TY_MAX_GENERATED_PARAMETERS);
  return (size_t)(next - parameters);
}
