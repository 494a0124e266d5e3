/* Events of commands, and user events. User events never reach the driver, whose handling of failed and
 * abandoned ones is unsafe. Commands that depend on one are deferred instead (see command/deferred.h). */
#ifndef TY_RUNTIME_EVENT_H
#define TY_RUNTIME_EVENT_H

#include <math.h>

#include "runtime/queue.h"

#define TY_NO_DEADLINE INFINITY

/* The maximum number of driver commands that one event represents. */
enum { TY_MAX_PARTS = 8 };

/* An event's state only advances, in this order. TY_COMPLETE and TY_FAILED are both final. */
typedef enum : uint8_t {
  TY_PENDING, /* an unresolved user event, or a command that has not been enqueued */
  TY_ISSUED,
  TY_COMPLETE,
  TY_FAILED,
} ty_event_state;

/* Something that a higher layer keeps in a list of its own while it waits for an event. */
typedef struct {
  ty_link link;       /* in the higher layer's list */
  ty_link event_link; /* in the event's `waiters`, until the event is destroyed */
  /* If not null, `link` moves to this list when the event leaves TY_PENDING, or is closed or destroyed. */
  ty_link *wake_list;
} ty_event_waiter;

struct ty_event {
  ty_object object;
  ty_event_state state;
  cl_event handle;
  /* For a launch that is split into parts, the events of all parts but the last, whose event is `handle`. */
  cl_event earlier_parts[TY_MAX_PARTS - 1];
  size_t earlier_part_count;
  const ty_queue *queue; /* not referenced, so valid only until the command has finished */
  uint64_t serial;       /* increases in the order of issue */
  bool is_user_event, is_timed, posts_semaphore;
  bool is_in_order;     /* it was issued on an in-order queue */
  bool is_recorded;     /* a placeholder for a recorded command */
  ty_event *latest_run; /* for a placeholder, the event of the command's latest replay */
  ty_error *error;      /* the cause of a failure; null if it could not be allocated */
  uint64_t failure_id;
  ty_link link; /* in the context's `issued_events`, while the event has driver handles */
  bool has_saved_times;
  cl_ulong saved_times[4];
  ty_link dependents; /* the deferred commands that wait for the event; zeroed until the first */
  ty_link waiters;    /* zeroed until the first */
};

extern const ty_class ty_event_class;

ty_event *ty_event_new(ty_context *context);
/* Returns a pending user event. `context` may be null. */
ty_event *ty_user_event_new(ty_runtime *runtime, ty_context *context);
/* Completes a pending user event, or fails it if `error` is not null, and resumes its dependent commands. */
void ty_user_event_resolve(ty_event *event, const ty_error *error);

void ty_event_add_waiter(ty_event *event, ty_event_waiter *waiter);

void ty_event_set_issued(ty_event *event, const ty_queue *queue);
void ty_event_set_failed(ty_event *event, const ty_error *error);
/* Makes a failed event's cause the runtime's error. */
void ty_event_report_failure(const ty_event *event);

static inline ty_event *ty_event_get_latest_run(ty_event *event) {
  return event->latest_run ? event->latest_run : event;
}

/* Returns the current state without waiting for the command, and flushes the queue of an unfinished event. */
ty_event_state ty_event_poll(ty_event *event);
static inline bool ty_event_is_done(ty_event *event) { return ty_event_poll(event) >= TY_COMPLETE; }
/* Releases the driver handles of a completed, untimed event early, so that the driver can reuse their memory.
 * Must not be called while a wait list is being built. */
void ty_event_release_if_complete(ty_event *event);
/* Releases the driver handles of the context's completed events, after saving their times. On some drivers an
 * event keeps its command's buffers allocated. */
void ty_release_completed_events(ty_context *context);
const char *ty_event_get_status_name(ty_event *event);
/* Asks the driver to post the runtime's semaphore when `event` finishes. Returns false if the caller must
 * poll instead, as on devices whose callbacks come late. */
bool ty_event_request_wakeup(ty_event *event);

/* Waits until `event` has finished or `deadline` has passed. Fails only if the wait itself fails. */
[[nodiscard]] bool ty_event_wait_until_done(ty_event *event, double deadline);
/* Like ty_event_wait_until_done, but also fails if the event has failed. */
[[nodiscard]] bool ty_event_wait(ty_event *event, double deadline);
/* Sets the error for a wait on a pending user event, and returns false. */
bool ty_fail_deadlock(ty_runtime *runtime);

/* Stores the command's queued, submitted, start and end times, in nanoseconds of the device's clock. */
[[nodiscard]] bool ty_event_get_times(ty_event *event, cl_ulong times[4]);

#endif
