#include "runtime/wait.h"

#include "os/clock.h"
#include "os/thread.h"

static constexpr double SPIN_SECONDS = 0.1;
static constexpr double SLEEP_SECONDS = 0.001;

ty_semaphore *ty_ref_wakeup_semaphore(ty_runtime *runtime) {
  if (!runtime->semaphore) runtime->semaphore = ty_semaphore_new();
  if (runtime->semaphore) return ty_semaphore_ref(runtime->semaphore);
  ty_set_error(runtime, CL_OUT_OF_HOST_MEMORY, "not enough host memory");
  return nullptr;
}

bool ty_check_interrupt(ty_runtime *runtime) {
  if (!runtime->interrupt || !*runtime->interrupt) return true;
  *runtime->interrupt = 0;
  return ty_fail(runtime, TY_INTERRUPTED, "interrupted!");
}

bool ty_wait_briefly(ty_runtime *runtime, double start_time, bool should_spin) {
  if (!ty_check_interrupt(runtime)) return false;
  if (should_spin && ty_get_time() - start_time < SPIN_SECONDS)
    ty_thread_yield();
  else if (runtime->semaphore)
    ty_semaphore_wait(runtime->semaphore, SLEEP_SECONDS);
  else
    ty_sleep(SLEEP_SECONDS);
  return true;
}
