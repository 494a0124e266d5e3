#include "lua/runtime/watcher_queue.h"

#include "program/build.h"

/* Returns the event of `work`, or null if `work` is not an unreleased event. */
static ty_event *get_event(const ty_handle *work) {
  return work && work->kind == &ty_event_class ? (ty_event *)ty_handle_get_object(work) : nullptr;
}

/* A released object counts as done, and so does a recorded event that has not run. */
static ty_event_state poll_work(const ty_handle *work) {
  if (!work || !ty_handle_get_object(work)) return TY_COMPLETE;
  if (work->kind == &ty_build_class)
    return ((const ty_build *)ty_handle_get_object(work))->is_done ? TY_COMPLETE : TY_ISSUED;
  ty_event *event = ty_event_get_latest_run(get_event(work));
  return event->is_recorded ? TY_FAILED : ty_event_poll(event);
}

/* Moves `watcher` before `position`, which is a list's head or one of its members. */
static void move_watcher(ty_watcher *watcher, ty_link *position, ty_link *wake_list) {
  ty_list_remove(&watcher->waiter.link);
  ty_list_append(position, &watcher->waiter.link);
  watcher->waiter.wake_list = wake_list;
}

static void move_all(ty_link *source, ty_link *target) {
  if (ty_list_is_empty(source)) return;
  source->next->previous = target->previous;
  target->previous->next = source->next;
  source->previous->next = target;
  target->previous = source->previous;
  ty_list_init(source);
}

void ty_watcher_queue_init(ty_watcher_queue *queue) {
  *queue = (ty_watcher_queue){};
  ty_link *lists[] = {&queue->added,  &queue->unchecked, &queue->blocked,
                      &queue->polled, &queue->due,       &queue->unused};
  for (size_t i = 0; i < TY_ARRAY_LENGTH(lists); i++) ty_list_init(lists[i]);
}

void ty_watcher_queue_add(ty_watcher_queue *queue, ty_watcher *watcher, const ty_handle *work,
                          ty_scope *scope) {
  watcher->work = work;
  watcher->serial = ++queue->serial;
  move_watcher(watcher, &queue->added, nullptr);
  queue->watcher_count++;
  if (scope) ty_scope_add_member(scope, &scope->watchers, &watcher->membership);
  ty_event *event = get_event(work);
  if (!event) return;
  ty_event_add_waiter(event, &watcher->waiter);
  poll_work(work); /* polling flushes the event's queue */
}

void ty_watcher_queue_remove(ty_watcher_queue *queue, ty_watcher *watcher) {
  ty_list_remove(&watcher->waiter.event_link);
  ty_scope_remove_member(&watcher->membership);
  move_watcher(watcher, &queue->unused, nullptr);
  watcher->work = nullptr;
  watcher->serial = 0;
  queue->watcher_count--;
}

void ty_watcher_queue_begin(ty_watcher_queue *queue) {
  move_all(&queue->polled, &queue->unchecked);
  move_all(&queue->added, &queue->unchecked);
}

/* Returns the list for the commands of `command_queue`, or null if too many queues have watchers. */
static ty_link *find_command_order(ty_watcher_queue *queue, const ty_queue *command_queue) {
  ty_command_order *empty_order = nullptr;
  for (ty_command_order *order = queue->orders; order < queue->orders + queue->order_count; order++) {
    if (order->queue == command_queue) return &order->watchers;
    if (!empty_order && ty_list_is_empty(&order->watchers)) empty_order = order;
  }
  if (!empty_order && queue->order_count == TY_MAX_COMMAND_ORDERS) return nullptr;
  if (!empty_order) empty_order = &queue->orders[queue->order_count++];
  empty_order->queue = command_queue;
  ty_list_init(&empty_order->watchers);
  return &empty_order->watchers;
}

/* Searches from both ends, since scripts usually watch events in the order of issue or in its reverse. */
static ty_link *find_insertion_position(ty_link *order, uint64_t event_serial) {
  for (ty_link *front = order->next, *back = order->previous;; front = front->next, back = back->previous) {
    if (back == order || ty_get_watcher(back)->event_serial <= event_serial) return back->next;
    if (ty_get_watcher(front)->event_serial > event_serial) return front;
  }
}

/* Moves an unchecked watcher to the list that suits its work, which is `finished` if the work is done. */
static void classify_watcher(ty_watcher_queue *queue, ty_watcher *watcher, ty_link *finished) {
  const ty_event *event = get_event(watcher->work);
  /* A recorded event stands for another event after each replay, so it is polled. */
  bool is_plain_event = event && !event->is_recorded;
  ty_link *order = is_plain_event && event->state == TY_ISSUED && event->is_in_order
                       ? find_command_order(queue, event->queue)
                       : nullptr;
  if (order) {
    watcher->event_serial = event->serial;
    move_watcher(watcher, find_insertion_position(order, event->serial), &queue->unchecked);
  } else if (is_plain_event && event->state == TY_PENDING) {
    move_watcher(watcher, &queue->blocked, &queue->unchecked);
  } else {
    move_watcher(watcher, poll_work(watcher->work) >= TY_COMPLETE ? finished : &queue->polled, nullptr);
  }
}

/* A merge sort by serial number, which takes linear time if `list` is already sorted. */
static void sort_watchers(ty_link *list) {
  bool is_sorted = true;
  size_t count = 1;
  for (ty_link *link = list->next; link != list && link->next != list; link = link->next, count++)
    is_sorted &= ty_get_watcher(link)->serial < ty_get_watcher(link->next)->serial;
  if (is_sorted) return;
  ty_link first_half;
  ty_list_init(&first_half);
  for (size_t i = 0; i < count / 2; i++) move_watcher(ty_get_watcher(list->next), &first_half, nullptr);
  sort_watchers(&first_half);
  sort_watchers(list);
  ty_link *position = list->next;
  TY_LIST_FOR_EACH(link, &first_half) {
    while (position != list && ty_get_watcher(position)->serial < ty_get_watcher(link)->serial)
      position = position->next;
    move_watcher(ty_get_watcher(link), position, nullptr);
  }
}

bool ty_watcher_queue_collect(ty_watcher_queue *queue, size_t limit) {
  ty_link finished;
  ty_list_init(&finished);
  for (size_t count = 0; count < limit && !ty_list_is_empty(&queue->unchecked); count++)
    classify_watcher(queue, ty_get_watcher(queue->unchecked.next), &finished);
  bool has_reached_limit = !ty_list_is_empty(&queue->unchecked);
  for (size_t i = 0; i < queue->order_count; i++) {
    ty_link *order = &queue->orders[i].watchers;
    size_t count = 0;
    for (; count < limit && !ty_list_is_empty(order); count++) {
      if (poll_work(ty_get_watcher(order->next)->work) < TY_COMPLETE) break;
      move_watcher(ty_get_watcher(order->next), &finished, nullptr);
    }
    has_reached_limit |= count == limit;
  }
  sort_watchers(&finished);
  move_all(&finished, &queue->due);
  return has_reached_limit;
}

static bool is_work_active(const ty_handle *work, bool *should_spin) {
  ty_event_state state = work ? poll_work(work) : TY_PENDING;
  if (state == TY_PENDING) return false;
  *should_spin |= state != TY_ISSUED ||
                  (get_event(work) && !ty_event_request_wakeup(ty_event_get_latest_run(get_event(work))));
  return true;
}

bool ty_watcher_queue_has_active_work(ty_watcher_queue *queue, bool *should_spin) {
  bool has_active_work = *should_spin = false;
  ty_link *lists[] = {&queue->added, &queue->unchecked, &queue->polled, &queue->due};
  for (size_t i = 0; i < TY_ARRAY_LENGTH(lists); i++) TY_LIST_FOR_EACH(link, lists[i]) {
      has_active_work |= is_work_active(ty_get_watcher(link)->work, should_spin);
      if (*should_spin) return true;
    }
  for (size_t i = 0; i < queue->order_count; i++) {
    ty_link *order = &queue->orders[i].watchers;
    has_active_work |=
        !ty_list_is_empty(order) && is_work_active(ty_get_watcher(order->next)->work, should_spin);
  }
  return has_active_work;
}
