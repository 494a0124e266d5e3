/* The frame loop in which both the Tycho and the C implementation are measured. */
#ifndef BENCH_FRAMES_H
#define BENCH_FRAMES_H

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "../harness/contender.h"

enum { ITEM_COUNT = 64, LAUNCH_COUNT = 10 };

/* Returns the time spent in `frame`. The queued commands finish between frames, as they would while a game
 * draws or sleeps. */
static inline double run_frames(size_t count, void (*frame)(void), cl_command_queue queue) {
  double seconds = 0;
  for (size_t i = 0; i < count; i++) {
    double start = bench_get_time();
    frame();
    seconds += bench_get_time() - start;
    CHECK(clFinish(queue));
  }
  return seconds;
}

static inline double get_resident_bytes(void) {
  char line[256] = "", *rest;
  FILE *file = fopen("/proc/self/statm", "r");
  if (!file || !fgets(line, sizeof line, file)) abort();
  fclose(file);
  strtod(line, &rest);
  return strtod(rest, NULL) * (double)sysconf(_SC_PAGESIZE);
}

/* Reports how much the process grows after the first tenth of `count` steps. */
static inline void report_growth(size_t count, void (*step)(void)) {
  double initial_bytes = 0;
  for (size_t i = 0; i < count; i++) {
    if (i == count / 10) initial_bytes = get_resident_bytes();
    step();
  }
  double growth = get_resident_bytes() - initial_bytes;
  bench_report_figure(growth > 1 ? growth : 1);
}

#endif
