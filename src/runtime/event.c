#include "runtime/event.h"

#include <stdlib.h>
#include <string.h>

#include "os/clock.h"
#include "runtime/queue_flush.h"
#include "runtime/wait.h"

void ty_event_add_waiter(ty_event *event, ty_event_waiter *waiter) {
  if (!event->waiters.next) ty_list_init(&event->waiters);
  ty_list_append(&event->waiters, &waiter->event_link);
}

static void wake_waiters(ty_event *event) {
  if (!event->waiters.next) return;
  TY_LIST_FOR_EACH(link, &event->waiters) {
    ty_event_waiter *waiter = TY_CONTAINER_OF(link, ty_event_waiter, event_link);
    if (!waiter->wake_list) continue;
    ty_list_remove(&waiter->link);
    ty_list_append(waiter->wake_list, &waiter->link);
    waiter->wake_list = nullptr;
  }
}

static void close_event(void *object) {
  static const ty_error release_error = {CL_INVALID_EVENT,
                                         "a user event was released before it was completed"};
  ty_event *event = object;
  if (event->is_user_event && event->state == TY_PENDING) ty_user_event_resolve(event, &release_error);
  wake_waiters(event);
}

static void release_handles(ty_event *event) {
  if (event->handle) ty_cl.clReleaseEvent(event->handle);
  event->handle = nullptr;
  ty_list_remove(&event->link);
  while (event->earlier_part_count) ty_cl.clReleaseEvent(event->earlier_parts[--event->earlier_part_count]);
}

void ty_event_release_if_complete(ty_event *event) {
  if (event->state == TY_COMPLETE && !event->is_timed) release_handles(event);
}

void ty_release_completed_events(ty_context *context) {
  TY_LIST_FOR_EACH(link, &context->issued_events) {
    ty_event *event = TY_CONTAINER_OF(link, ty_event, link);
    if (ty_event_poll(event) != TY_COMPLETE) continue;
    event->has_saved_times = event->is_timed && ty_event_get_times(event, event->saved_times);
    if (event->has_saved_times || !event->is_timed) release_handles(event);
  }
}

static void destroy_event(void *object) {
  ty_event *event = object;
  release_handles(event);
  wake_waiters(event);
  if (event->waiters.next) TY_LIST_FOR_EACH(link, &event->waiters) ty_list_remove(link);
  TY_ASSERT(!event->dependents.next || ty_list_is_empty(&event->dependents));
  ty_unref(event->latest_run);
  free(event->error);
}

const ty_class ty_event_class = {"event", CL_INVALID_EVENT, close_event, destroy_event};

ty_event *ty_event_new(ty_context *context) {
  return ty_object_new(&ty_event_class, sizeof(ty_event), context->object.runtime, context);
}

ty_event *ty_user_event_new(ty_runtime *runtime, ty_context *context) {
  ty_event *event = ty_object_new(&ty_event_class, sizeof *event, runtime, context);
  if (event) event->is_user_event = event->object.closes_with_handle = true;
  return event;
}

void ty_user_event_resolve(ty_event *event, const ty_error *error) {
  TY_ASSERT(event->is_user_event && event->state == TY_PENDING);
  if (error)
    ty_event_set_failed(event, error);
  else
    event->state = TY_COMPLETE;
  wake_waiters(event);
  for (size_t id = 0; id < TY_SUBSYSTEM_COUNT; id++) {
    const ty_subsystem *subsystem = event->object.runtime->subsystems[id];
    if (subsystem->on_user_event_resolved) subsystem->on_user_event_resolved(event);
  }
}

void ty_event_set_issued(ty_event *event, const ty_queue *queue) {
  TY_ASSERT(event->state == TY_PENDING && event->handle && !event->is_user_event && !event->is_recorded);
  event->state = TY_ISSUED;
  event->queue = queue;
  event->serial = ++event->object.runtime->serial;
  event->is_timed = queue->is_timed;
  event->is_in_order = !queue->is_out_of_order;
  wake_waiters(event);
  ty_list_append(&queue->object.context->issued_events, &event->link);
}

void ty_event_set_failed(ty_event *event, const ty_error *error) {
  TY_ASSERT(event->state == TY_PENDING || event->state == TY_ISSUED);
  if (event->state == TY_PENDING) wake_waiters(event);
  event->state = TY_FAILED;
  event->error = malloc(sizeof *error);
  if (event->error) *event->error = *error;
}

void ty_event_report_failure(const ty_event *event) {
  TY_ASSERT(event->state == TY_FAILED);
  if (event->error)
    event->object.runtime->error = *event->error;
  else
    ty_set_error(event->object.runtime, CL_OUT_OF_HOST_MEMORY,
                 "a command failed, and there was not enough host memory to store the cause");
}

/* Updates the state of an issued event from the driver, and returns the driver's execution status. */
static cl_int update_state(ty_event *event) {
  TY_ASSERT(event->state == TY_ISSUED && event->handle);
  cl_int execution_status = CL_QUEUED;
  cl_int status = ty_cl.clGetEventInfo(event->handle, CL_EVENT_COMMAND_EXECUTION_STATUS,
                                       sizeof execution_status, &execution_status, nullptr);
  /* In OpenCL only a wait makes a command's writes visible to the host. If the query failed, the command may
   * still be running, so that case waits too. */
  if (status != CL_SUCCESS || execution_status == CL_COMPLETE)
    execution_status = ty_cl.clWaitForEvents(1, &event->handle);
  if (execution_status == CL_COMPLETE)
    event->state = TY_COMPLETE;
  else if (execution_status < 0)
    ty_event_set_failed(event, &(ty_error){execution_status, "the command failed on the device"});
  else if (event->queue)
    ty_queue_flush((ty_queue *)event->queue);
  return execution_status;
}

ty_event_state ty_event_poll(ty_event *event) {
  if (event->state == TY_ISSUED) update_state(event);
  return event->state;
}

const char *ty_event_get_status_name(ty_event *event) {
  cl_int execution_status = event->state == TY_ISSUED ? update_state(event) : CL_QUEUED;
  if (event->state >= TY_COMPLETE) return event->state == TY_COMPLETE ? "complete" : "failed";
  if (execution_status == CL_RUNNING) return "running";
  return execution_status == CL_SUBMITTED || event->is_user_event ? "submitted" : "queued";
}

static void CL_CALLBACK post_semaphore(cl_event, cl_int, void *semaphore) {
  ty_semaphore_post_and_unref(semaphore);
}

bool ty_event_request_wakeup(ty_event *event) {
  if (event->state != TY_ISSUED || event->posts_semaphore) return true;
  const ty_device_limits *device = event->object.context->devices;
  if (!ty_is_cpu(device)) return false;
  if (device->quirks.skips_late_callbacks && ty_event_poll(event) != TY_ISSUED) return false;
  ty_semaphore *semaphore = ty_ref_wakeup_semaphore(event->object.runtime);
  event->posts_semaphore = semaphore && ty_cl.clSetEventCallback(event->handle, CL_COMPLETE, post_semaphore,
                                                                 semaphore) == CL_SUCCESS;
  if (!event->posts_semaphore) ty_semaphore_unref(semaphore);
  return event->posts_semaphore;
}

bool ty_fail_deadlock(ty_runtime *runtime) {
  return ty_fail(runtime, CL_INVALID_OPERATION,
                 "this would wait forever, for a user event that is still pending; complete it first");
}

bool ty_event_wait_until_done(ty_event *event, double deadline) {
  ty_runtime *runtime = event->object.runtime;
  if (event->is_recorded)
    return ty_fail(runtime, CL_INVALID_EVENT, "the event is of a recorded command that has not run");
  if (event->state == TY_PENDING) return ty_fail_deadlock(runtime);
  if (ty_event_is_done(event)) return true;
  if (!runtime->interrupt && deadline == TY_NO_DEADLINE) {
    cl_int status = ty_cl.clWaitForEvents(1, &event->handle);
    return ty_event_is_done(event) || ty_check_status(runtime, status, "wait for the command");
  }
  bool should_spin = !ty_event_request_wakeup(event);
  for (double start_time = ty_get_time(); !ty_event_is_done(event) && ty_get_time() < deadline;)
    if (!ty_wait_briefly(runtime, start_time, should_spin)) return false;
  return true;
}

bool ty_event_wait(ty_event *event, double deadline) {
  if (!ty_event_wait_until_done(event, deadline)) return false;
  if (event->state != TY_FAILED) return true;
  ty_context *context = event->object.context;
  if (context) (void)ty_check_failure(&context->failures, context->object.runtime, event->failure_id);
  ty_event_report_failure(event);
  return false;
}

static bool read_part_times(ty_runtime *runtime, cl_event part, cl_ulong times[4]) {
  for (cl_uint i = 0; i < 4; i++) {
    cl_int status = ty_cl.clGetEventProfilingInfo(part, CL_PROFILING_COMMAND_QUEUED + i, sizeof *times,
                                                  &times[i], nullptr);
    if (!ty_check_status(runtime, status, "report the command's profiling times")) return false;
  }
  return true;
}

bool ty_event_get_times(ty_event *event, cl_ulong times[4]) {
  ty_runtime *runtime = event->object.runtime;
  if (!event->is_timed)
    return ty_fail(runtime, CL_PROFILING_INFO_NOT_AVAILABLE,
                   "the event has no times; use a queue from ctx:new_queue { profile = true }");
  if (event->has_saved_times) {
    memcpy(times, event->saved_times, sizeof event->saved_times);
    return true;
  }
  if (!read_part_times(runtime, event->handle, times)) return false;
  /* A driver may compile between the parts of a launch, so the start time is advanced by the idle time
   * between parts. */
  for (size_t i = event->earlier_part_count; i-- > 0;) {
    cl_ulong part_times[4];
    if (!read_part_times(runtime, event->earlier_parts[i], part_times)) return false;
    times[0] = part_times[0];
    times[1] = part_times[1];
    times[2] -= part_times[3] - part_times[2];
  }
  return true;
}
