#include "os/clock.h"

#include "os/windows/win32.h"

double ty_get_time(void) {
  LARGE_INTEGER ticks, ticks_per_second;
  QueryPerformanceCounter(&ticks);
  QueryPerformanceFrequency(&ticks_per_second);
  return (double)ticks.QuadPart / (double)ticks_per_second.QuadPart;
}

void ty_sleep(double seconds) { ty_wait_for_object(nullptr, seconds); }
