#include "os/process_state.h"

#include <locale.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <ucontext.h>

#include "base/size.h"
#include "os/float_environment.h"

/* The signals below this number are the standard ones, as opposed to real-time signals. */
constexpr int STANDARD_SIGNAL_END = 32;

static pthread_mutex_t state_mutex = PTHREAD_MUTEX_INITIALIZER;
static struct sigaction host_sigfpe_action, driver_sigfpe_action;

/* Sets the signal mask that the driver's threads inherit. The mask blocks asynchronous signals, and also
 * identifies those threads: it blocks SIGRTMAX but not SIGRTMAX - 1, which no other program's mask does. */
static void set_driver_signal_mask(sigset_t *previous_mask) {
  static const int unblocked_signals[] = {SIGFPE, SIGSEGV, SIGBUS, SIGILL, SIGABRT, SIGTRAP, SIGPROF};
  sigset_t mask;
  sigfillset(&mask);
  for (size_t i = 0; i < TY_ARRAY_LENGTH(unblocked_signals); i++) sigdelset(&mask, unblocked_signals[i]);
  sigdelset(&mask, SIGRTMAX - 1);
  pthread_sigmask(SIG_SETMASK, &mask, previous_mask);
}

static bool is_driver_thread(const ucontext_t *signal_context) {
  const sigset_t *mask = &signal_context->uc_sigmask;
  return sigismember(mask, SIGRTMAX) && !sigismember(mask, SIGRTMAX - 1);
}

/* A CPU driver handles SIGFPE to survive a kernel's division by zero. A SIGFPE on any other thread must still
 * reach the embedding program's handler. */
static void dispatch_sigfpe(int signal_number, siginfo_t *info, void *signal_context) {
  const struct sigaction *action =
      is_driver_thread(signal_context) ? &driver_sigfpe_action : &host_sigfpe_action;
  if (action->sa_handler == SIG_DFL || action->sa_handler == SIG_IGN) {
    sigaction(signal_number, action, nullptr);
    raise(signal_number);
  } else if (action->sa_flags & SA_SIGINFO) {
    action->sa_sigaction(signal_number, info, signal_context);
  } else {
    action->sa_handler(signal_number);
  }
}

static void restore_signal_action(int signal_number, const struct sigaction *saved) {
  struct sigaction current;
  if (sigaction(signal_number, nullptr, &current) != 0) return;
  bool is_replaced = current.sa_handler != saved->sa_handler;
  if (signal_number == SIGFPE && is_replaced) driver_sigfpe_action = current;
  if (signal_number == SIGFPE && driver_sigfpe_action.sa_handler) {
    if (saved->sa_sigaction != dispatch_sigfpe) host_sigfpe_action = *saved;
    struct sigaction dispatcher = host_sigfpe_action;
    dispatcher.sa_sigaction = dispatch_sigfpe;
    dispatcher.sa_flags = SA_SIGINFO | (host_sigfpe_action.sa_flags & (SA_ONSTACK | SA_NODEFER | SA_RESTART));
    sigaction(signal_number, &dispatcher, nullptr);
  } else if (is_replaced) {
    sigaction(signal_number, saved, nullptr);
  }
}

/* The Khronos loader tokenizes OCL_ICD_FILENAMES in place, after which child processes would inherit only the
 * first driver. This puts the separators back. */
static void call_preserving_driver_list(void (*function)(void *), void *argument) {
  char *driver_list = getenv("OCL_ICD_FILENAMES");
  size_t length = driver_list ? strlen(driver_list) : 0;
  function(argument);
  for (size_t i = 0; i < length; i++)
    if (!driver_list[i]) driver_list[i] = ':';
}

void ty_call_preserving_process_state(void (*function)(void *), void *argument) {
  struct sigaction saved_actions[STANDARD_SIGNAL_END] = {};
  sigset_t saved_mask;
  pthread_mutex_lock(&state_mutex);
  set_driver_signal_mask(&saved_mask);
  for (int i = 1; i < STANDARD_SIGNAL_END; i++) sigaction(i, nullptr, &saved_actions[i]);
  stack_t saved_stack;
  sigaltstack(nullptr, &saved_stack);
  char *saved_locale = strdup(setlocale(LC_ALL, nullptr));
  fenv_t saved_float_environment;
  ty_reset_float_environment(&saved_float_environment);

  call_preserving_driver_list(function, argument);

  fesetenv(&saved_float_environment);
  if (saved_locale && strcmp(saved_locale, setlocale(LC_ALL, nullptr)) != 0) setlocale(LC_ALL, saved_locale);
  free(saved_locale);
  sigaltstack(&saved_stack, nullptr);
  for (int i = 1; i < STANDARD_SIGNAL_END; i++) restore_signal_action(i, &saved_actions[i]);
  pthread_sigmask(SIG_SETMASK, &saved_mask, nullptr);
  pthread_mutex_unlock(&state_mutex);
}
