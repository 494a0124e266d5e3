#include "os/executable/crash_handler.h"

#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

#include "base/size.h"

static struct {
  int number;
  const char *cause;
  struct sigaction previous_action;
} crash_signals[] = {
    {SIGSEGV, "segmentation fault"},
    {SIGBUS, "bus error"},
    {SIGILL, "illegal instruction"},
    {SIGTRAP, "trap"},
    {SIGABRT, "aborted"},
};

static ty_crash_callback *crash_callback;

void ty_write_crash_message(const char *text) {
  [[maybe_unused]] ssize_t written_size = write(STDERR_FILENO, text, strlen(text));
}

/* Reports the crash, and then passes the signal to its previous action: the default, which dumps core, or a
 * sanitizer's handler. */
static void handle_crash(int signal_number, siginfo_t *info, void *) {
  static atomic_flag is_handling = ATOMIC_FLAG_INIT;
  /* Several threads often fault at once, and only the first reports. */
  while (atomic_flag_test_and_set(&is_handling)) pause();
  for (size_t i = 0; i < TY_ARRAY_LENGTH(crash_signals); i++) {
    if (crash_signals[i].number == signal_number)
      crash_callback(crash_signals[i].cause, gettid() == getpid());
    sigaction(crash_signals[i].number, &crash_signals[i].previous_action, nullptr);
  }
  bool repeats_on_return = info->si_code > 0 && signal_number != SIGTRAP;
  if (!repeats_on_return) raise(signal_number);
}

void ty_install_crash_handler(ty_crash_callback *callback) {
  crash_callback = callback;
  struct sigaction action = {.sa_sigaction = handle_crash, .sa_flags = SA_SIGINFO | SA_ONSTACK};
  for (size_t i = 0; i < TY_ARRAY_LENGTH(crash_signals); i++)
    sigaction(crash_signals[i].number, &action, &crash_signals[i].previous_action);
}
