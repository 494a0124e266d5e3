#include "os/executable/crash_handler.h"

#include <signal.h>
#include <string.h>

#include "os/windows/win32.h"

static ty_crash_callback *crash_callback;
static DWORD main_thread_id;

void ty_write_crash_message(const char *text) {
  WriteFile(GetStdHandle(STD_ERROR_HANDLE), text, (DWORD)strlen(text), &(DWORD){}, nullptr);
}

static void report_crash(const char *cause) {
  static LONG crash_count;
  /* Several threads often fault at once, and only the first reports. */
  if (InterlockedIncrement(&crash_count) > 1) Sleep(INFINITE);
  crash_callback(cause, GetCurrentThreadId() == main_thread_id);
}

static LONG WINAPI handle_exception(EXCEPTION_POINTERS *exception) {
  bool is_access_violation = exception->ExceptionRecord->ExceptionCode == EXCEPTION_ACCESS_VIOLATION;
  report_crash(is_access_violation ? "access violation" : "unhandled exception");
  return EXCEPTION_CONTINUE_SEARCH;
}

static void handle_abort(int) { report_crash("aborted"); }

void ty_install_crash_handler(ty_crash_callback *callback) {
  crash_callback = callback;
  main_thread_id = GetCurrentThreadId();
  SetUnhandledExceptionFilter(handle_exception);
  signal(SIGABRT, handle_abort);
}
