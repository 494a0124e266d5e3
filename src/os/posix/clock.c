#include "os/clock.h"

#include <time.h>

double ty_get_time(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

void ty_sleep(double seconds) {
  time_t whole_seconds = (time_t)seconds;
  nanosleep(&(struct timespec){whole_seconds, (long)((seconds - (double)whole_seconds) * 1e9)}, nullptr);
}
