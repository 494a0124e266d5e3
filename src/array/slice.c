#include "array/slice.h"

#include <string.h>

static bool is_digit(char character) { return character >= '0' && character <= '9'; }
static bool is_name_start(char character) {
  return character == '_' || ((character | 0x20) >= 'a' && (character | 0x20) <= 'z');
}

bool ty_is_slice_text(const char *text) {
  return !is_name_start(*text) ||
         (*text == 'N' && strncmp(text, "None", 4) == 0 && !is_name_start(text[4]) && !is_digit(text[4]));
}

bool ty_slice_append(ty_runtime *runtime, ty_slice *slice, ty_slice_item item) {
  if (slice->item_count == TY_ARRAY_LENGTH(slice->items))
    return ty_fail(runtime, CL_INVALID_VALUE,
                   "the slice has more than %zu items, but an array has at most %d axes", slice->item_count,
                   TY_MAX_RANK);
  if (item.kind == TY_SLICE_RANGE && item.step == 0)
    return ty_fail(runtime, CL_INVALID_VALUE, "the step of a slice must not be 0");
  slice->items[slice->item_count++] = item;
  return true;
}

static void skip_whitespace(const char **cursor) {
  while (**cursor == ' ' || (**cursor >= '\t' && **cursor <= '\r')) ++*cursor;
}

/* Advances `cursor` past `token` and any whitespace after it, if the text starts with `token`. */
static inline bool accept_token(const char **cursor, const char *token) {
  if (**cursor != *token || (token[1] && strncmp(*cursor, token, strlen(token)) != 0)) return false;
  *cursor += strlen(token);
  skip_whitespace(cursor);
  return true;
}

/* Accepts an integer, which saturates. It may end in ".0", as Lua writes a float such as n / 2. */
static bool accept_integer(const char **cursor, int64_t *value) {
  bool is_negative = **cursor == '-';
  const char *digit = *cursor + (is_negative || **cursor == '+');
  if (!is_digit(*digit)) return false;
  int64_t magnitude = 0;
  for (; is_digit(*digit); digit++)
    if (__builtin_mul_overflow(magnitude, 10, &magnitude) ||
        __builtin_add_overflow(magnitude, *digit - '0', &magnitude))
      magnitude = INT64_MAX;
  if (digit[0] == '.' && digit[1] == '0' && !is_digit(digit[2])) digit += 2;
  *value = is_negative ? -magnitude : magnitude;
  *cursor = digit;
  skip_whitespace(cursor);
  return true;
}

static bool accept_item(const char **cursor, ty_slice_item *item) {
  *item = (ty_slice_item){.kind = TY_SLICE_ELLIPSIS, .step = 1};
  if (accept_token(cursor, "...")) return true;
  item->kind = TY_SLICE_NEW_AXIS;
  if (accept_token(cursor, "None")) return true;
  item->kind = TY_SLICE_INDEX;
  item->has_start = accept_integer(cursor, &item->start);
  if (!accept_token(cursor, ":")) return item->has_start;
  item->kind = TY_SLICE_RANGE;
  item->has_stop = accept_integer(cursor, &item->stop);
  if (accept_token(cursor, ":")) accept_integer(cursor, &item->step);
  return true;
}

bool ty_slice_parse(ty_runtime *runtime, ty_slice *slice, const char *text, size_t length) {
  const char *cursor = text, *end = text + length;
  skip_whitespace(&cursor);
  for (ty_slice_item item; accept_item(&cursor, &item);) {
    if (!ty_slice_append(runtime, slice, item)) return false;
    bool has_comma = accept_token(&cursor, ",");
    if (cursor == end) return true;
    if (!has_comma) break;
  }
  return ty_fail(
      runtime, CL_INVALID_VALUE,
      "the slice '%.80s' is malformed at character %zu; its items are integers, start:stop:step, ... "
      "and None, separated by commas",
      text, (size_t)(cursor - text) + 1);
}

/* Counts a negative `bound` from the end of an axis, and clamps it to the range from `min` to
 * `extent + min`. */
static int64_t resolve_bound(int64_t bound, int64_t extent, int64_t min) {
  if (bound < 0) bound += extent;
  return bound < min ? min : bound > extent + min ? extent + min : bound;
}

static void add_axis(ty_index_map *map, int source_axis, size_t extent, ptrdiff_t step) {
  size_t axis = map->shape.rank++;
  map->shape.extents[axis] = extent;
  map->source_axes[axis] = source_axis;
  map->steps[axis] = step;
}

static void add_range(ty_index_map *map, const ty_slice_item *range, size_t source_axis, int64_t extent) {
  bool is_reversed = range->step < 0;
  int64_t min = is_reversed ? -1 : 0;
  int64_t start = range->has_start ? resolve_bound(range->start, extent, min) : is_reversed ? extent - 1 : 0;
  int64_t stop = range->has_stop ? resolve_bound(range->stop, extent, min) : is_reversed ? -1 : extent;
  int64_t distance = is_reversed ? start - stop : stop - start;
  uint64_t step_size = is_reversed ? -(uint64_t)range->step : (uint64_t)range->step;
  size_t count = distance > 0 ? ((uint64_t)distance - 1) / step_size + 1 : 0;
  map->start_indices[source_axis] = count ? (size_t)start : 0;
  add_axis(map, (int)source_axis, count, count > 1 ? range->step : 1);
}

static void add_whole_axes(ty_index_map *map, const ty_shape *shape, size_t *axis, size_t count) {
  for (; count > 0; count--, ++*axis) add_axis(map, (int)*axis, shape->extents[*axis], 1);
}

/* Stores the number of axes of `shape` that no index or range of `slice` applies to. */
static bool count_remaining_axes(ty_runtime *runtime, const ty_slice *slice, const ty_shape *shape,
                                 size_t *remaining_count) {
  size_t counts[TY_SLICE_ELLIPSIS + 1] = {};
  for (size_t i = 0; i < slice->item_count; i++) counts[slice->items[i].kind]++;
  size_t sliced_count = counts[TY_SLICE_INDEX] + counts[TY_SLICE_RANGE];
  *remaining_count = shape->rank - sliced_count;
  if (counts[TY_SLICE_ELLIPSIS] > 1)
    return ty_fail(runtime, CL_INVALID_VALUE, "a slice may have one '...', got %zu",
                   counts[TY_SLICE_ELLIPSIS]);
  if (sliced_count > shape->rank)
    return ty_fail(runtime, CL_INVALID_VALUE,
                   "the slice has %zu indices or ranges, but the shape %s has %zu ax%cs", sliced_count,
                   ty_format_shape(shape).text, shape->rank, shape->rank == 1 ? 'i' : 'e');
  size_t rank = shape->rank - counts[TY_SLICE_INDEX] + counts[TY_SLICE_NEW_AXIS];
  return rank <= TY_MAX_RANK ||
         ty_fail(runtime, CL_INVALID_VALUE, "the result would have %zu axes, but an array has at most %d",
                 rank, TY_MAX_RANK);
}

bool ty_make_slice_map(ty_runtime *runtime, const ty_slice *slice, const ty_shape *shape, ty_index_map *map) {
  size_t axis = 0, remaining_count;
  if (!count_remaining_axes(runtime, slice, shape, &remaining_count)) return false;
  *map = (ty_index_map){};
  for (const ty_slice_item *item = slice->items; item < slice->items + slice->item_count; item++) {
    if (item->kind == TY_SLICE_NEW_AXIS) {
      add_axis(map, TY_NEW_AXIS, 1, 1);
    } else if (item->kind == TY_SLICE_ELLIPSIS) {
      add_whole_axes(map, shape, &axis, remaining_count);
    } else if (item->kind == TY_SLICE_RANGE) {
      add_range(map, item, axis, (int64_t)shape->extents[axis]);
      axis++;
    } else {
      int64_t extent = (int64_t)shape->extents[axis];
      if (item->start < -extent || item->start >= extent)
        return ty_fail(runtime, CL_INVALID_VALUE,
                       "the index %lld is out of range for axis %zu of the shape %s, whose extent is %zu",
                       (long long)item->start, axis, ty_format_shape(shape).text, (size_t)extent);
      map->start_indices[axis++] = (size_t)(item->start < 0 ? item->start + extent : item->start);
    }
  }
  add_whole_axes(map, shape, &axis, shape->rank - axis);
  return true;
}
