/* Protects the embedding program's process-wide state from OpenCL drivers. */
#ifndef TY_OS_PROCESS_STATE_H
#define TY_OS_PROCESS_STATE_H

/* Runs `function(argument)`, which may initialize a driver. Then restores the signal handlers, signal stack,
 * locale, floating-point environment and loader variables that the driver changed. */
void ty_call_preserving_process_state(void (*function)(void *), void *argument);

#endif
