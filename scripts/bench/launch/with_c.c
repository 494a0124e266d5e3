#include "../harness/contender.h"

static cl_program program;

static void set_arguments(cl_kernel kernel, cl_mem to, cl_mem from, size_t add, size_t mask) {
  bench_set_buffer(kernel, 0, to);
  bench_set_buffer(kernel, 1, from);
  bench_set_uint(kernel, 2, add);
  bench_set_uint(kernel, 3, mask);
}

static void time_launches(size_t item_count, size_t launch_count, bool changes_arguments) {
  cl_kernel advance = bench_create_kernel(program, "advance");
  cl_mem buffers[] = {bench_create_buffer(item_count, 0), bench_create_buffer(item_count, 0)};
  set_arguments(advance, buffers[0], buffers[0], 1, 1);
  while (bench_start_next_round()) {
    for (size_t i = 1; i <= launch_count; i++) {
      if (changes_arguments) set_arguments(advance, buffers[i % 2], buffers[1 - i % 2], i, i + 1);
      CHECK(clEnqueueNDRangeKernel(bench_queue, advance, 1, NULL, &item_count, NULL, 0, NULL, NULL));
    }
    CHECK(clFinish(bench_queue));
  }
  bench_send_buffer(buffers[0]);
}

static void run_changing(const size_t *arguments) { time_launches(arguments[0], arguments[1], true); }

static void run_bound(const size_t *arguments) { time_launches(arguments[0], arguments[1], false); }

int main(void) {
  bench_create_context();
  program = bench_build_program("");
  return bench_serve_requests((bench_function[]){{"changing", run_changing}, {"bound", run_bound}, {0}});
}
