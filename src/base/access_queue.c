#include "base/access_queue.h"

void ty_access_enqueue(ty_access_request *request) {
  ty_access_queue *queue = request->queue;
  if (!queue->count) ty_list_init(&queue->requests);
  request->is_granted = !ty_access_would_wait(queue, request->mode);
  ty_list_append(&queue->requests, &request->link);
  queue->count++;
  queue->exclusive_count += request->mode == TY_ACCESS_EXCLUSIVE;
}

void ty_access_dequeue(ty_access_request *request, ty_access_callback *on_granted, void *data) {
  ty_access_queue *queue = request->queue;
  bool was_exclusive = request->mode == TY_ACCESS_EXCLUSIVE;
  ty_list_remove(&request->link);
  queue->count--;
  queue->exclusive_count -= was_exclusive;
  TY_LIST_FOR_EACH(link, &queue->requests) {
    ty_access_request *next = TY_CONTAINER_OF(link, ty_access_request, link);
    if (!next->is_granted && (link == queue->requests.next || next->mode == TY_ACCESS_SHARED)) {
      next->is_granted = true;
      on_granted(next, data);
    }
    if (!was_exclusive || next->mode == TY_ACCESS_EXCLUSIVE) return;
  }
}
