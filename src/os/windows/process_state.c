#include "os/process_state.h"

#include "os/float_environment.h"
#include "os/windows/win32.h"

/* Of the state that process_state.h lists, only the floating-point environment applies on Windows. */
void ty_call_preserving_process_state(void (*function)(void *), void *argument) {
  static SRWLOCK lock = SRWLOCK_INIT;
  AcquireSRWLockExclusive(&lock);
  fenv_t saved_float_environment;
  ty_reset_float_environment(&saved_float_environment);
  function(argument);
  fesetenv(&saved_float_environment);
  ReleaseSRWLockExclusive(&lock);
}
