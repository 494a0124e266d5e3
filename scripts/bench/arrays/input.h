#ifndef BENCH_ARRAYS_INPUT_H
#define BENCH_ARRAYS_INPUT_H

#include <stdio.h>

#include "../harness/contender.h"

/* Returns a buffer with the first `count` 4-byte elements of the file `path`, which suite.py wrote. */
static inline cl_mem read_input(const char *path, size_t count) {
  void *data = bench_allocate(4 * count);
  FILE *file = fopen(path, "rb");
  CHECK(file && fread(data, 4, count, file) == count ? CL_SUCCESS : CL_INVALID_VALUE);
  fclose(file);
  cl_mem buffer = bench_create_buffer(count, 0);
  CHECK(clEnqueueWriteBuffer(bench_queue, buffer, CL_TRUE, 0, 4 * count, data, 0, NULL, NULL));
  return buffer;
}

#endif
