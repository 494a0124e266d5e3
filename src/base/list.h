#ifndef TY_BASE_LIST_H
#define TY_BASE_LIST_H

#include <stddef.h>

/* A link of an intrusive, circular, doubly linked list. The head of a list is a link too. */
typedef struct ty_link {
  struct ty_link *previous, *next;
} ty_link;

#define TY_CONTAINER_OF(link, type, member) ((type *)(void *)((char *)(link) - offsetof(type, member)))

/* Sets `link` to each member of `list`. The loop body may remove the current member. */
#define TY_LIST_FOR_EACH(link, list)                                                                         \
  for (ty_link *link = (list)->next, *link##_next = link->next; link != (list);                              \
       link = link##_next, link##_next = link->next)

static inline void ty_list_init(ty_link *list) { list->previous = list->next = list; }
static inline bool ty_list_is_empty(const ty_link *list) { return list->next == list; }

static inline void ty_list_append(ty_link *list, ty_link *link) {
  ty_link *last = list->previous;
  *link = (ty_link){last, list};
  /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): `list` is circular. */
  last->next = list->previous = link;
}

/* Does nothing if `link` is zeroed or already removed. */
static inline void ty_list_remove(ty_link *link) {
  if (!link->next) return;
  link->previous->next = link->next;
  link->next->previous = link->previous;
  link->previous = link->next = nullptr;
}

#endif
