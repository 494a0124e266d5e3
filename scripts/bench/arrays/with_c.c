/* The C baselines for the array benchmarks: a hand-fused kernel, and a buffer copy. */
#include "input.h"

static void run_expression(const size_t *arguments) {
  size_t count = arguments[0];
  cl_kernel kernel = bench_create_kernel(bench_build_program(""), "evaluate");
  cl_mem out = bench_create_buffer(count, 0);
  bench_set_buffer(kernel, 0, out);
  for (cl_uint index = 1; index <= 3; index++)
    bench_set_buffer(kernel, index, read_input("floats.bin", count));
  while (bench_start_next_round()) {
    for (size_t i = 0; i < arguments[1]; i++)
      CHECK(clEnqueueNDRangeKernel(bench_queue, kernel, 1, NULL, &count, NULL, 0, NULL, NULL));
    CHECK(clFinish(bench_queue));
  }
  bench_send_buffer(out);
}

static void run_copy(const size_t *arguments) {
  size_t count = arguments[0];
  cl_mem keys = read_input("keys.bin", count), out = bench_create_buffer(count, 0);
  while (bench_start_next_round()) {
    for (size_t i = 0; i < arguments[1]; i++)
      CHECK(clEnqueueCopyBuffer(bench_queue, keys, out, 0, 0, 4 * count, 0, NULL, NULL));
    CHECK(clFinish(bench_queue));
  }
  bench_send_buffer(out);
}

int main(void) {
  bench_create_context();
  return bench_serve_requests((bench_function[]){{"expression", run_expression}, {"copy", run_copy}, {0}});
}
