#include "array/overlap.h"

#include <stdlib.h>

constexpr size_t MAX_SEARCH_STEPS = 1 << 16;

/* The term `stride * i`, for any `i` from 0 to `max_index`. */
typedef struct {
  size_t stride, max_index;
  size_t max_sum; /* of this term and the later ones */
  size_t divisor; /* the greatest common divisor of their strides, other than 1 */
} sum_term;

/* The terms have distinct strides, in descending order. One with the stride 0 follows the last. */
typedef struct {
  sum_term terms[2 * (TY_MAX_RANK + 1) + 2];
  size_t term_count, step_count;
} sum_search;

static void add_term(sum_search *search, size_t stride, size_t max_index) {
  if (stride == 0 || max_index == 0) return;
  size_t position = 0;
  while (search->terms[position].stride > stride) position++;
  if (search->terms[position].stride != stride) {
    for (size_t i = search->term_count++; i > position; i--) search->terms[i] = search->terms[i - 1];
    search->terms[position] = (sum_term){stride};
  }
  search->terms[position].max_index += max_index;
}

static void add_view_terms(sum_search *search, const ty_view *view) {
  add_term(search, 1, view->type->size - 1);
  add_term(search, (size_t)llabs(view->loop.stride), view->loop.count - 1);
  for (size_t axis = 0; axis < view->shape.rank; axis++) {
    ptrdiff_t stride = view->strides[axis];
    add_term(search, (size_t)(stride < 0 ? -stride : stride), view->shape.extents[axis] - 1);
  }
}

static size_t find_greatest_common_divisor(size_t a, size_t b) {
  return b ? find_greatest_common_divisor(b, a % b) : a;
}

/* Whether the terms from `term` on can add up to `target`. */
static bool can_reach(sum_search *search, const sum_term *term, size_t target) {
  if (term->stride == 0 || target == 0) return target == 0;
  /* The last term, which has the stride 1 if there are bytes within elements, covers a short remainder. */
  const sum_term *last = &search->terms[search->term_count - 1];
  if (term != last && target % term->divisor > (last->stride == 1 ? last->max_index : 0)) return false;
  size_t first_index = ty_round_up(target - ty_min(target, term[1].max_sum), term->stride) / term->stride;
  for (size_t i = first_index; i <= ty_min(term->max_index, target / term->stride); i++)
    if (++search->step_count > MAX_SEARCH_STEPS || can_reach(search, term + 1, target - i * term->stride))
      return true;
  return false;
}

/* A byte of `a` lies at its lowest address plus a sum of multiples of its strides, and a byte of `b` at its
 * highest address minus such a sum. The views overlap if both sums can add up to the distance between those
 * addresses. */
bool ty_views_may_share_bytes(const ty_view *a, const ty_view *b) {
  if (a->root != b->root) return false;
  ty_byte_range a_range = ty_view_get_byte_range(a), b_range = ty_view_get_byte_range(b);
  if (ty_max(a_range.begin, b_range.begin) >= ty_min(a_range.end, b_range.end)) return false;
  sum_search search = {};
  add_view_terms(&search, a);
  add_view_terms(&search, b);
  for (size_t i = search.term_count; i-- > 0;) {
    sum_term *term = &search.terms[i];
    term->max_sum = term[1].max_sum + term->stride * term->max_index;
    term->divisor = term->stride == 1 ? 0 : find_greatest_common_divisor(term->stride, term[1].divisor);
  }
  return can_reach(&search, search.terms, b_range.end - 1 - a_range.begin);
}

bool ty_fusion_reads(const ty_fusion *fusion, const ty_view *target) {
  for (size_t i = 0; i < fusion->instruction_count; i++)
    if (fusion->instructions[i].operation == TY_LOAD &&
        ty_views_may_share_bytes(target, &fusion->nodes[i]->input.view))
      return true;
  return false;
}

/* Whether each lane reads from `source` exactly the bytes that it writes to `target`. */
static bool has_same_lanes(const ty_view *source, const ty_view *target) {
  bool is_same = !source->loop.stride && source->offset == target->offset &&
                 source->type->size == target->type->size &&
                 ty_type_get_base(source->type)->size == ty_type_get_base(target->type)->size;
  for (size_t axis = 0, rank = target->shape.rank; is_same && axis < rank; axis++)
    is_same =
        ty_view_get_broadcast_stride(source, rank, axis) == ty_view_get_broadcast_stride(target, rank, axis);
  return is_same;
}

bool ty_fusion_has_write_conflict(const ty_fusion *fusion, const ty_view *target) {
  for (size_t i = 0; i < fusion->instruction_count; i++) {
    const ty_view *source = &fusion->nodes[i]->input.view;
    if (fusion->instructions[i].operation == TY_LOAD && source->root == target->root &&
        !has_same_lanes(source, target) && ty_views_may_share_bytes(target, source))
      return true;
  }
  return false;
}
