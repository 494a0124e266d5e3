/* Finds the watchers that are due, in time that does not depend on the number that are not. */
#ifndef TY_LUA_RUNTIME_WATCHER_QUEUE_H
#define TY_LUA_RUNTIME_WATCHER_QUEUE_H

#include "lua/support/handle.h"
#include "runtime/event.h"
#include "runtime/scope.h"

typedef struct {
  ty_event_waiter waiter; /* its `link` is in one of the queue's lists */
  ty_scope_member membership;
  const ty_handle *work; /* an event or a build; null for a watcher that is due at the next poll */
  uint64_t serial;       /* increases in the order in which watchers are added */
  uint64_t event_serial; /* the sort key in a ty_command_order */
  lua_Integer slot;      /* its index in the table that anchors the watchers */
  bool is_callback;      /* it was added by event:on_done */
} ty_watcher;

/* The watchers of the issued commands of one in-order queue, in order of issue. Only the first needs a driver
 * query. */
typedef struct {
  const ty_queue *queue; /* only compared, because the queue may have been freed */
  ty_link watchers;
} ty_command_order;

enum { TY_MAX_COMMAND_ORDERS = 64 };

typedef struct ty_watcher_queue {
  ty_link added;     /* added since the start of the latest dispatch */
  ty_link unchecked; /* their work may have progressed */
  ty_link blocked;   /* waiting for a pending event, which moves them to `unchecked` */
  ty_link polled;    /* waiting for work that each dispatch must query */
  ty_link due;       /* in the order in which they will run */
  ty_link unused;    /* available for reuse */
  ty_command_order orders[TY_MAX_COMMAND_ORDERS];
  size_t order_count, watcher_count;
  lua_Integer slot_count;
  uint64_t serial;
} ty_watcher_queue;

static inline ty_watcher *ty_get_watcher(ty_link *link) {
  return TY_CONTAINER_OF(link, ty_watcher, waiter.link);
}

void ty_watcher_queue_init(ty_watcher_queue *queue);
/* Makes the unused `watcher` wait for `work`, as a member of `scope`. */
void ty_watcher_queue_add(ty_watcher_queue *queue, ty_watcher *watcher, const ty_handle *work,
                          ty_scope *scope);
/* Makes `watcher` unused. */
void ty_watcher_queue_remove(ty_watcher_queue *queue, ty_watcher *watcher);

/* Starts a dispatch, by marking the added and the polled watchers as unchecked. */
void ty_watcher_queue_begin(ty_watcher_queue *queue);
/* Appends the watchers whose work has finished to `due`, in the order in which they were added. Examines at
 * most `limit` unchecked watchers and `limit` of each ty_command_order. Returns whether it reached a limit.
 */
bool ty_watcher_queue_collect(ty_watcher_queue *queue, size_t limit);

/* Returns whether a watcher waits for a running command or build. `*should_spin` is set if any such work will
 * not post the runtime's semaphore. */
bool ty_watcher_queue_has_active_work(ty_watcher_queue *queue, bool *should_spin);

#endif
