/* Waits that a deadline or Ctrl-C can end, unlike the driver's own waits. */
#ifndef TY_RUNTIME_WAIT_H
#define TY_RUNTIME_WAIT_H

#include "runtime/runtime.h"

/* Returns a new reference to the semaphore with which any thread can end this runtime's ty_wait_briefly. */
ty_semaphore *ty_ref_wakeup_semaphore(ty_runtime *runtime);

/* Fails if Ctrl-C has been pressed. Long loops that may never wait call this function. */
[[nodiscard]] bool ty_check_interrupt(ty_runtime *runtime);

/* One iteration of a polling loop that began at `start_time`: sleeps until the runtime's semaphore is posted,
 * or for at most 1 ms. With `should_spin`, for devices whose callbacks come late, it only yields during the
 * first 0.1 s. Fails on Ctrl-C. */
[[nodiscard]] bool ty_wait_briefly(ty_runtime *runtime, double start_time, bool should_spin);

#endif
