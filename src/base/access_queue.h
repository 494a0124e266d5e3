/* A first-in, first-out readers-writer lock on a resource, in which no call blocks. A request waits only for
 * earlier ones. Each call takes amortized constant time. */
#ifndef TY_BASE_ACCESS_QUEUE_H
#define TY_BASE_ACCESS_QUEUE_H

#include <stdint.h>

#include "base/list.h"

typedef enum : uint8_t {
  TY_ACCESS_SHARED,    /* waits for earlier exclusive requests */
  TY_ACCESS_TRAILING,  /* waits for all earlier requests, and delays later ones as a shared request does */
  TY_ACCESS_EXCLUSIVE, /* waits for all earlier requests, and delays all later ones */
} ty_access_mode;

/* A zeroed queue is empty. */
typedef struct {
  ty_link requests;
  size_t count, exclusive_count;
} ty_access_queue;

typedef struct {
  ty_link link;
  ty_access_queue *queue;
  ty_access_mode mode;
  bool is_granted;
} ty_access_request;

typedef void ty_access_callback(ty_access_request *request, void *data);

/* Whether a new request with `mode` would have to wait. */
static inline bool ty_access_would_wait(const ty_access_queue *queue, ty_access_mode mode) {
  return mode == TY_ACCESS_SHARED ? queue->exclusive_count : queue->count;
}

/* Appends `request`, whose `queue` and `mode` are set, and sets its `is_granted`. */
void ty_access_enqueue(ty_access_request *request);
/* Removes the granted `request`, and calls `on_granted` with each request that no longer waits and `data`. */
void ty_access_dequeue(ty_access_request *request, ty_access_callback *on_granted, void *data);

#endif
