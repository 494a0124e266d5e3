#ifndef TY_OS_EXECUTABLE_CRASH_HANDLER_H
#define TY_OS_EXECUTABLE_CRASH_HANDLER_H

/* Runs in a signal handler. `cause` describes the crash, as in "segmentation fault". */
typedef void ty_crash_callback(const char *cause, bool is_main_thread);

/* Makes a crash on any thread call `callback` once, before the process ends as it otherwise would. */
void ty_install_crash_handler(ty_crash_callback *callback);
/* Writes `text` to standard error with no buffer or lock, so that a ty_crash_callback may call it. */
void ty_write_crash_message(const char *text);

#endif
