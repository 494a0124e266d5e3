/* Threads and mutexes. */
#ifndef TY_OS_THREAD_H
#define TY_OS_THREAD_H

#include <pthread.h>
#include <stddef.h>

typedef pthread_t ty_thread;
typedef pthread_mutex_t ty_mutex;

/* Runs `function(argument)` on a new thread with `stack_bytes` of stack, or the default size if that is 0. */
[[nodiscard]] bool ty_thread_start(ty_thread *thread, size_t stack_bytes, void *(*function)(void *),
                                   void *argument);
void ty_thread_join(ty_thread thread);
/* Lets another thread run on this processor. */
void ty_thread_yield(void);
size_t ty_get_processor_count(void);

void ty_mutex_init(ty_mutex *mutex);
void ty_mutex_destroy(ty_mutex *mutex);
void ty_mutex_lock(ty_mutex *mutex);
void ty_mutex_unlock(ty_mutex *mutex);

#endif
