#include "frames.h"

static cl_kernel advance;
static cl_mem values;
static cl_uint *results, frame_number, total;
static cl_event reading;

static void accumulate_result(void) {
  cl_int status = CL_QUEUED;
  if (reading)
    CHECK(clGetEventInfo(reading, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL));
  if (status != CL_COMPLETE) return;
  total += results[0];
  CHECK(clReleaseEvent(reading));
  reading = NULL;
}

static void run_frame(void) {
  size_t items = ITEM_COUNT;
  accumulate_result();
  bench_set_uint(advance, 1, ++frame_number);
  for (size_t pass = 1; pass <= LAUNCH_COUNT; pass++) {
    bench_set_uint(advance, 2, pass);
    CHECK(clEnqueueNDRangeKernel(bench_queue, advance, 1, NULL, &items, NULL, 0, NULL, NULL));
  }
  CHECK(clEnqueueReadBuffer(bench_queue, values, CL_FALSE, 0, ITEM_COUNT * sizeof *results, results, 0, NULL,
                            &reading));
  CHECK(clFlush(bench_queue));
}

static void prepare(cl_program program) {
  advance = bench_create_kernel(program, "advance");
  values = bench_create_buffer(ITEM_COUNT, 0);
  results = bench_allocate_pinned(ITEM_COUNT);
  bench_set_buffer(advance, 0, values);
  frame_number = total = 0;
}

static void measure_frames(const size_t *arguments) {
  static cl_program program;
  if (!program) bench_create_context(), program = bench_build_program("");
  prepare(program);
  while (bench_start_next_round()) bench_report_figure(run_frames(arguments[0], run_frame, bench_queue));
  accumulate_result();
  bench_send_result(&total, sizeof total);
}

int main(void) { return bench_serve_requests((bench_function[]){{"frames", measure_frames}, {0}}); }
