#include "os/exit_handler.h"

#include <pthread.h>

#include "os/exit_hook.h"

static pthread_mutex_t handlers_mutex = PTHREAD_MUTEX_INITIALIZER;
static ty_link handlers = {&handlers, &handlers};
/* The address of this variable is the thread's key. */
static thread_local bool has_thread_destructor;

/* Runs the handlers that were registered with `thread_key`, or all handlers if it is null. */
static void run_handlers(void *thread_key) {
  pthread_mutex_lock(&handlers_mutex);
  TY_LIST_FOR_EACH(link, &handlers) {
    const ty_exit_handler *handler = TY_CONTAINER_OF(link, ty_exit_handler, link);
    if (!thread_key || handler->thread_key == thread_key) handler->function(handler->argument);
  }
  pthread_mutex_unlock(&handlers_mutex);
}

static void run_all_handlers(void) { run_handlers(nullptr); }
static void register_with_atexit(void) { ty_call_at_process_exit(run_all_handlers); }

void ty_register_exit_handler(ty_exit_handler *handler, void (*function)(void *), void *argument) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, register_with_atexit);
  /* A driver's compiler registers exit-time destructors while it runs, and those run before run_all_handlers.
   * Only the exiting thread's thread-local destructors run earlier, so one is registered here. */
  if (!has_thread_destructor)
    has_thread_destructor = ty_call_at_thread_exit(run_handlers, &has_thread_destructor);
  handler->thread_key = &has_thread_destructor;
  handler->function = function;
  handler->argument = argument;
  pthread_mutex_lock(&handlers_mutex);
  ty_list_append(&handlers, &handler->link);
  pthread_mutex_unlock(&handlers_mutex);
}

void ty_unregister_exit_handler(ty_exit_handler *handler) {
  pthread_mutex_lock(&handlers_mutex);
  ty_list_remove(&handler->link);
  pthread_mutex_unlock(&handlers_mutex);
}
