/* Slices with Python's rules: their text form, and the index map that they describe. */
#ifndef TY_ARRAY_SLICE_H
#define TY_ARRAY_SLICE_H

#include "array/view.h"

typedef enum : uint8_t {
  TY_SLICE_INDEX,    /* 3, which is stored in `start` */
  TY_SLICE_RANGE,    /* start:stop:step */
  TY_SLICE_NEW_AXIS, /* None */
  TY_SLICE_ELLIPSIS, /* ... */
} ty_slice_item_kind;

typedef struct {
  ty_slice_item_kind kind;
  bool has_start, has_stop;
  int64_t start, stop, step;
} ty_slice_item;

/* The longest valid slice has an item for each axis of its source, one for each axis of its result, and an
 * ellipsis. Only `item_count` needs initializing. */
typedef struct {
  size_t item_count;
  ty_slice_item items[2 * TY_MAX_RANK + 1];
} ty_slice;

/* Whether `text`, a key of an array, is meant as a slice rather than as the name of a member. */
bool ty_is_slice_text(const char *text);

[[nodiscard]] bool ty_slice_append(ty_runtime *runtime, ty_slice *slice, ty_slice_item item);
/* Appends the comma-separated items in the `length` bytes of `text`, which a zero byte follows. */
[[nodiscard]] bool ty_slice_parse(ty_runtime *runtime, ty_slice *slice, const char *text, size_t length);
/* Sets `map` to apply `slice` to an array of `shape`. */
[[nodiscard]] bool ty_make_slice_map(ty_runtime *runtime, const ty_slice *slice, const ty_shape *shape,
                                     ty_index_map *map);

#endif
