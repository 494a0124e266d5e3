/* Handling of Ctrl-C. */
#ifndef TY_OS_EXECUTABLE_INTERRUPT_H
#define TY_OS_EXECUTABLE_INTERRUPT_H

#include <signal.h>

/* Ctrl-C sets this flag, and the code that responds to the interrupt clears it. */
extern volatile sig_atomic_t ty_is_interrupt_pending;

/* Makes the next Ctrl-C set ty_is_interrupt_pending and call `callback` in a signal handler. The process ends
 * at a second Ctrl-C, or if the flag is still set after `timeout_seconds`, where 0 means no timeout. */
void ty_catch_interrupt(void (*callback)(void), unsigned timeout_seconds);
/* Makes Ctrl-C do nothing in this process. Child processes are not affected. */
void ty_ignore_interrupt(void);
/* Makes Ctrl-C end the process. */
void ty_reset_interrupt_handler(void);

/* Ends the process as Ctrl-C does by default, which gives exit status 130 and stops a shell's loop. */
void ty_exit_as_interrupted(void);
/* Calls ty_exit_as_interrupted after `delay_seconds`, whatever the process is doing then. */
void ty_schedule_interrupted_exit(unsigned delay_seconds);

#endif
