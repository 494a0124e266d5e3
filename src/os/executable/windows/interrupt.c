#include "os/executable/interrupt.h"

#include <stdatomic.h>

#include "os/windows/win32.h"

volatile sig_atomic_t ty_is_interrupt_pending;

static _Atomic(void (*)(void)) interrupt_callback; /* null if Ctrl-C ends the process */
static atomic_uint interrupt_timeout_seconds, interrupt_count;
static atomic_bool is_ignored;

/* ExitProcess would run the drivers' destructors, which may wait for the work that was interrupted. */
void ty_exit_as_interrupted(void) { TerminateProcess(GetCurrentProcess(), STATUS_CONTROL_C_EXIT); }

/* Windows runs each call on a new thread. */
static BOOL WINAPI handle_console_event(DWORD event) {
  if (event != CTRL_C_EVENT) return FALSE;
  if (is_ignored) return TRUE;
  void (*callback)(void) = atomic_exchange(&interrupt_callback, nullptr);
  if (!callback) ty_exit_as_interrupted();
  unsigned timeout_seconds = interrupt_timeout_seconds, interrupt_number = ++interrupt_count;
  ty_is_interrupt_pending = 1;
  callback();
  Sleep(timeout_seconds * 1000);
  if (timeout_seconds && ty_is_interrupt_pending && interrupt_number == interrupt_count)
    ty_exit_as_interrupted();
  return TRUE;
}

static void set_handler(void (*callback)(void), bool ignores_interrupt) {
  static bool is_installed;
  interrupt_callback = callback;
  is_ignored = ignores_interrupt;
  if (!is_installed) is_installed = SetConsoleCtrlHandler(handle_console_event, TRUE);
}

void ty_catch_interrupt(void (*callback)(void), unsigned timeout_seconds) {
  interrupt_timeout_seconds = timeout_seconds;
  set_handler(callback, false);
}

void ty_ignore_interrupt(void) { set_handler(nullptr, true); }
void ty_reset_interrupt_handler(void) { set_handler(nullptr, false); }

static void CALLBACK exit_on_timer(void *, BOOLEAN) { ty_exit_as_interrupted(); }

void ty_schedule_interrupted_exit(unsigned delay_seconds) {
  CreateTimerQueueTimer(&(HANDLE){}, nullptr, exit_on_timer, nullptr, delay_seconds * 1000, 0,
                        WT_EXECUTEONLYONCE);
}
