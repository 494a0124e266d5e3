#ifndef TY_RUNTIME_QUEUE_H
#define TY_RUNTIME_QUEUE_H

#include "base/access_queue.h"
#include "os/exit_handler.h"
#include "runtime/context.h"

enum { TY_MAX_CHECKPOINTS = 8 };

struct ty_queue {
  ty_object object;
  ty_link link; /* in the context's `queues`, which references the queue until it is unused and empty */
  cl_command_queue handle;
  const ty_device_limits *device;
  uint64_t serial;
  bool is_out_of_order, is_profiling_requested; /* the properties that were requested */
  bool is_timed;                                /* the driver queue records profiling times */
  bool is_exported;                             /* the embedder also has `handle`, so it cannot be replaced */
  ty_exit_handler exit_handler;

  bool needs_flush;
  bool is_known_empty;  /* every enqueued command is known to have finished */
  ty_event *last_event; /* follows every enqueued command; null if there is no such event */

  /* Events of commands at regular intervals, oldest first. Waiting for the oldest limits how far the script
   * runs ahead of the device. */
  ty_event *checkpoints[TY_MAX_CHECKPOINTS];
  size_t checkpoint_count, commands_since_checkpoint;

  ty_access_queue deferred; /* the queue's commands that wait for a user event */
  uint64_t failure_id;      /* the failure ID of the queue's latest skipped command, or 0 */
};

extern const ty_class ty_queue_class;

ty_queue *ty_queue_new(ty_context *context, const ty_device_limits *device,
                       cl_command_queue_properties properties);
/* Wraps and retains the embedder's queue `handle`, as the default queue of a new context. */
ty_queue *ty_queue_import(ty_context *context, cl_command_queue handle);
/* Waits for all of the queue's commands. ty_queue_finish also fails if a command was skipped. */
[[nodiscard]] bool ty_queue_wait(ty_queue *queue);
[[nodiscard]] bool ty_queue_finish(ty_queue *queue);
/* Sets `last_event`, by enqueueing a marker if the latest command has no event. */
[[nodiscard]] bool ty_queue_ensure_last_event(ty_queue *queue);
/* Returns whether the queue is known to have no unfinished commands. Never waits, so it may return false for
 * an empty queue. */
bool ty_queue_is_empty(ty_queue *queue);
/* Turns profiling on or off, by draining the driver queue and replacing it. */
[[nodiscard]] bool ty_queue_set_timed(ty_queue *queue, bool is_timed);
/* Called before a command. Waits if too many checkpoints are outstanding, and sets `*is_checkpoint` if the
 * command must become one. */
[[nodiscard]] bool ty_queue_throttle(ty_queue *queue, bool *is_checkpoint);
/* Called after a command has been enqueued. `event` may be null unless `is_checkpoint`. */
void ty_queue_add_command(ty_queue *queue, ty_event *event, bool is_checkpoint);

/* Retires the queues that are empty and referenced only by `context`. */
void ty_retire_idle_queues(ty_context *context);
/* Waits for the driver queue of a ty_queue. The wait cannot be interrupted, and reports no error. */
void ty_queue_drain(void *queue);
/* Releases the driver handle of an empty queue, closes the queue and removes it from its context. */
void ty_queue_retire(ty_queue *queue);

#endif
