#include "os/exit_hook.h"

#include <stdlib.h>

/* NOLINTBEGIN(bugprone-reserved-identifier): libc's interface for thread-local destructors. */
extern int __cxa_thread_atexit_impl(void (*destructor)(void *), void *argument, void *module);
extern void *__dso_handle;
/* NOLINTEND(bugprone-reserved-identifier) */

void ty_call_at_process_exit(void (*function)(void)) { atexit(function); }

bool ty_call_at_thread_exit(void (*function)(void *), void *argument) {
  return __cxa_thread_atexit_impl(function, argument, (void *)&__dso_handle) == 0;
}
