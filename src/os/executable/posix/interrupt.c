#include "os/executable/interrupt.h"

#include <unistd.h>

volatile sig_atomic_t ty_is_interrupt_pending;

static void (*volatile interrupt_callback)(void);
static volatile sig_atomic_t interrupt_timeout_seconds;

void ty_exit_as_interrupted(void) { raise(SIGINT); }

static void exit_on_alarm(int) { ty_exit_as_interrupted(); }

static void exit_on_alarm_if_pending(int) {
  if (ty_is_interrupt_pending) ty_exit_as_interrupted();
}

static void handle_interrupt(int) {
  ty_is_interrupt_pending = 1;
  if (interrupt_timeout_seconds) {
    signal(SIGALRM, exit_on_alarm_if_pending);
    alarm((unsigned)interrupt_timeout_seconds);
  }
  interrupt_callback();
}

void ty_catch_interrupt(void (*callback)(void), unsigned timeout_seconds) {
  interrupt_callback = callback;
  interrupt_timeout_seconds = (sig_atomic_t)timeout_seconds;
  struct sigaction action = {.sa_handler = handle_interrupt, .sa_flags = (int)SA_RESETHAND};
  sigaction(SIGINT, &action, nullptr);
}

static void ignore_signal(int) {}

/* This installs a handler because a child process would inherit SIG_IGN. */
void ty_ignore_interrupt(void) { signal(SIGINT, ignore_signal); }
void ty_reset_interrupt_handler(void) { signal(SIGINT, SIG_DFL); }

void ty_schedule_interrupted_exit(unsigned delay_seconds) {
  signal(SIGALRM, exit_on_alarm);
  alarm(delay_seconds);
}
