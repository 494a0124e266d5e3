/* Functions that wait for running work at process exit, since drivers crash if they are unloaded during it.
 */
#ifndef TY_OS_EXIT_HANDLER_H
#define TY_OS_EXIT_HANDLER_H

#include "base/list.h"

typedef struct {
  ty_link link;
  void (*function)(void *);
  void *argument;
  const void *thread_key; /* identifies the thread that registered the handler */
} ty_exit_handler;

/* Calls `function(argument)` when the calling thread or the process exits. `handler` must stay valid until it
 * is unregistered. */
void ty_register_exit_handler(ty_exit_handler *handler, void (*function)(void *), void *argument);
/* Does nothing if `handler` is zeroed or already unregistered. */
void ty_unregister_exit_handler(ty_exit_handler *handler);

#endif
