/* The unfinished commands that may be using a block of memory. */
#ifndef TY_MEMORY_USAGE_H
#define TY_MEMORY_USAGE_H

#include "runtime/event.h"

typedef struct {
  size_t begin, end; /* the byte range in the block */
  bool is_write;
} ty_byte_range;

static inline bool ty_byte_ranges_overlap(ty_byte_range a, ty_byte_range b) {
  return ty_max(a.begin, b.begin) < ty_min(a.end, b.end);
}

typedef struct {
  ty_byte_range range;
  ty_event *event;
} ty_block_use;

typedef struct {
  ty_block_use *uses;
  size_t count, capacity;
  size_t epoch; /* the latest single-queue epoch that used the block; its commands are not in `uses` */
} ty_block_usage;

/* Returns whether the host can read the whole block, or with `is_write` write it, without waiting. */
bool ty_usage_is_idle(ty_block_usage *usage, bool is_write);
/* Waits until the host can read the whole block, or with `is_write` write it. */
[[nodiscard]] bool ty_usage_wait(ty_block_usage *usage, bool is_write);
void ty_usage_free(ty_block_usage *usage);
/* Removes the use at `index`, and moves the last use to that index. */
void ty_usage_remove(ty_block_usage *usage, size_t index);

#endif
