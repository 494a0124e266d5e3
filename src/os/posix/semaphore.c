#include "os/semaphore.h"

#include <semaphore.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <time.h>

struct ty_semaphore {
  atomic_size_t reference_count;
  sem_t native;
};

ty_semaphore *ty_semaphore_new(void) {
  ty_semaphore *semaphore = malloc(sizeof *semaphore);
  if (!semaphore) return nullptr;
  atomic_init(&semaphore->reference_count, 1);
  sem_init(&semaphore->native, 0, 0);
  return semaphore;
}

ty_semaphore *ty_semaphore_ref(ty_semaphore *semaphore) {
  atomic_fetch_add(&semaphore->reference_count, 1);
  return semaphore;
}

void ty_semaphore_unref(ty_semaphore *semaphore) {
  if (!semaphore || atomic_fetch_sub(&semaphore->reference_count, 1) > 1) return;
  sem_destroy(&semaphore->native);
  free(semaphore);
}

void ty_semaphore_post_and_unref(ty_semaphore *semaphore) {
  sem_post(&semaphore->native);
  ty_semaphore_unref(semaphore);
}

void ty_semaphore_wait(ty_semaphore *semaphore, double seconds) {
  constexpr long NANOSECONDS_PER_SECOND = 1'000'000'000;
  struct timespec deadline;
  clock_gettime(CLOCK_REALTIME, &deadline);
  deadline.tv_nsec += (long)(seconds * NANOSECONDS_PER_SECOND);
  deadline.tv_sec += deadline.tv_nsec / NANOSECONDS_PER_SECOND;
  deadline.tv_nsec %= NANOSECONDS_PER_SECOND;
  sem_timedwait(&semaphore->native, &deadline);
}
