/* The C library's exit callbacks, on which exit_handler.h is built. */
#ifndef TY_OS_EXIT_HOOK_H
#define TY_OS_EXIT_HOOK_H

/* Calls `function` from exit(), while the process's other threads still run. */
void ty_call_at_process_exit(void (*function)(void));
/* Calls `function(argument)` when this thread ends or calls exit(). Returns false if that cannot be arranged.
 */
bool ty_call_at_thread_exit(void (*function)(void *), void *argument);

#endif
