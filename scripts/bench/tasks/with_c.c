#include "../harness/contender.h"

enum { MAX_CHUNKS = 16 };

static cl_program program;

static void run_pipeline(const size_t *arguments) {
  size_t chunks = arguments[0] < MAX_CHUNKS ? arguments[0] : MAX_CHUNKS;
  size_t count = arguments[1];
  size_t bytes = count * sizeof(cl_uint);
  cl_uint *input = bench_allocate_pinned(chunks * count);
  cl_uint *output = bench_allocate_pinned(chunks * count);
  for (size_t i = 0; i < chunks * count; i++) input[i] = (cl_uint)(i / count + 1);
  cl_kernel scramble = bench_create_kernel(program, "scramble");
  bench_set_uint(scramble, 1, arguments[2]);
  cl_command_queue queues[MAX_CHUNKS];
  cl_mem buffers[MAX_CHUNKS];
  for (size_t i = 0; i < chunks; i++) {
    queues[i] = clCreateCommandQueue(bench_context, bench_device, 0, NULL);
    buffers[i] = bench_create_buffer(count, 0);
  }
  while (bench_start_next_round()) {
    for (size_t i = 0; i < chunks; i++) {
      bench_set_buffer(scramble, 0, buffers[i]);
      CHECK(
          clEnqueueWriteBuffer(queues[i], buffers[i], CL_FALSE, 0, bytes, input + i * count, 0, NULL, NULL));
      CHECK(clEnqueueNDRangeKernel(queues[i], scramble, 1, NULL, &count, NULL, 0, NULL, NULL));
      CHECK(
          clEnqueueReadBuffer(queues[i], buffers[i], CL_FALSE, 0, bytes, output + i * count, 0, NULL, NULL));
      CHECK(clFlush(queues[i]));
    }
    for (size_t i = 0; i < chunks; i++) CHECK(clFinish(queues[i]));
  }
  bench_send_result(output, chunks * bytes);
  for (size_t i = 0; i < chunks; i++) CHECK(clReleaseCommandQueue(queues[i]));
}

static void run_done(const size_t *arguments) {
  cl_kernel scramble = bench_create_kernel(program, "scramble");
  bench_set_buffer(scramble, 0, bench_create_buffer(1, 1));
  bench_set_uint(scramble, 1, arguments[1]);
  cl_uint running = 0;
  while (bench_start_next_round()) {
    cl_event event = NULL;
    CHECK(clEnqueueNDRangeKernel(bench_queue, scramble, 1, NULL, (size_t[]){1}, NULL, 0, NULL, &event));
    CHECK(clFlush(bench_queue));
    double start_time = bench_get_time();
    for (size_t i = 0; i < arguments[0]; i++) {
      cl_int status = CL_COMPLETE;
      CHECK(clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL));
      running += status > CL_COMPLETE;
    }
    bench_report_figure(bench_get_time() - start_time);
    CHECK(clWaitForEvents(1, &event));
    CHECK(clReleaseEvent(event));
  }
  bench_send_result(&running, sizeof running);
}

int main(void) {
  bench_create_context();
  program = bench_build_program("");
  return bench_serve_requests((bench_function[]){{"pipeline", run_pipeline}, {"done", run_done}, {0}});
}
