/* An intrusive set of half-open intervals. A new member goes into a list, in constant time. The first query
 * that does not overlap it moves it into a treap, so a query takes amortized logarithmic time for each
 * result. */
#ifndef TY_BASE_INTERVAL_SET_H
#define TY_BASE_INTERVAL_SET_H

#include "base/list.h"

/* A zeroed interval belongs to no set. */
typedef struct ty_interval {
  size_t begin, end;
  ty_link link;              /* used while the interval is in a list */
  struct ty_interval **tree; /* the root pointer of the treap that contains the interval, or null */
  struct ty_interval *children[2];
  size_t max_end; /* the maximum `end` in this subtree */
} ty_interval;

typedef struct {
  ty_link unindexed;
  ty_interval *tree; /* sorted by `begin`, then by address */
} ty_interval_set;

static inline void ty_interval_set_init(ty_interval_set *set) { ty_list_init(&set->unindexed); }
static inline bool ty_interval_set_is_empty(const ty_interval_set *set) {
  return !set->tree && ty_list_is_empty(&set->unindexed);
}
/* `interval` is in no set or list, and its `begin` is below its `end`. */
static inline void ty_interval_set_add(ty_interval_set *set, ty_interval *interval) {
  ty_list_append(&set->unindexed, &interval->link);
}

/* Moves the members that overlap [`begin`, `end`) to `list`, through their `link`. */
void ty_interval_set_extract(ty_interval_set *set, size_t begin, size_t end, ty_link *list);
/* Removes `interval` from the set or list that it is in, if any. */
void ty_interval_remove(ty_interval *interval);

#endif
