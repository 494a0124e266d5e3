#include "os/exit_hook.h"

/* Registers with the process's table in the Universal C Runtime. A DLL's atexit has a table of its own, which
 * runs only after Windows has killed the driver's threads, so a wait for them would never end. */
extern int _crt_atexit(void (*function)(void));

void ty_call_at_process_exit(void (*function)(void)) { _crt_atexit(function); }

/* Nothing needs to run earlier than exit(), because a driver's destructors belong to its DLL and run
 * afterwards. */
bool ty_call_at_thread_exit(void (*)(void *), void *) { return false; }
