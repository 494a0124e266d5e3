#include "os/thread.h"

#include <sched.h>
#include <unistd.h>

bool ty_thread_start(ty_thread *thread, size_t stack_bytes, void *(*function)(void *), void *argument) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  if (stack_bytes) pthread_attr_setstacksize(&attributes, stack_bytes);
  int status = pthread_create(thread, &attributes, function, argument);
  pthread_attr_destroy(&attributes);
  return status == 0;
}

void ty_thread_join(ty_thread thread) { pthread_join(thread, nullptr); }
void ty_thread_yield(void) { sched_yield(); }

size_t ty_get_processor_count(void) {
#ifdef _WIN32
  return (size_t)pthread_num_processors_np();
#else
  return (size_t)sysconf(_SC_NPROCESSORS_ONLN);
#endif
}

void ty_mutex_init(ty_mutex *mutex) { pthread_mutex_init(mutex, nullptr); }
void ty_mutex_destroy(ty_mutex *mutex) { pthread_mutex_destroy(mutex); }
void ty_mutex_lock(ty_mutex *mutex) { pthread_mutex_lock(mutex); }
void ty_mutex_unlock(ty_mutex *mutex) { pthread_mutex_unlock(mutex); }
