#include "../harness/contender.h"

static cl_uint *fill_ramps(cl_uint *data, size_t count) {
  for (size_t i = 0; i < count; i++) data[i] = i % 256;
  return data;
}

static void write_all(cl_mem buffer, const cl_uint *data, size_t count) {
  CHECK(clEnqueueWriteBuffer(bench_queue, buffer, CL_FALSE, 0, count * sizeof *data, data, 0, NULL, NULL));
  CHECK(clFinish(bench_queue));
}

static void time_uploads(cl_uint *data, size_t count, size_t repeat_count) {
  cl_mem buffer = bench_create_buffer(count, 0);
  fill_ramps(data, count);
  while (bench_start_next_round())
    for (size_t i = 0; i < repeat_count; i++) write_all(buffer, data, count);
  bench_send_buffer(buffer);
}

static void upload(const size_t *arguments) {
  time_uploads(bench_allocate_pinned(arguments[0]), arguments[0], arguments[1]);
}

static void upload_bytes(const size_t *arguments) {
  time_uploads(bench_allocate(arguments[0] * sizeof(cl_uint)), arguments[0], arguments[1]);
}

static cl_mem create_ramp_buffer(size_t count) {
  cl_mem buffer = bench_create_buffer(count, 0);
  write_all(buffer, fill_ramps(bench_allocate(count * sizeof(cl_uint)), count), count);
  return buffer;
}

static void download(const size_t *arguments) {
  cl_mem buffer = create_ramp_buffer(arguments[0]);
  cl_uint *host = bench_allocate_pinned(arguments[0]);
  size_t bytes = arguments[0] * sizeof *host;
  while (bench_start_next_round())
    for (size_t i = 0; i < arguments[1]; i++)
      CHECK(clEnqueueReadBuffer(bench_queue, buffer, CL_TRUE, 0, bytes, host, 0, NULL, NULL));
  bench_send_result(host, bytes);
}

static void map(const size_t *arguments) {
  size_t count = arguments[0];
  cl_mem buffer = create_ramp_buffer(count);
  while (bench_start_next_round()) {
    cl_int status = 0;
    cl_uint *mapping = clEnqueueMapBuffer(bench_queue, buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0,
                                          count * sizeof *mapping, 0, NULL, NULL, &status);
    bench_check_status(status, "clEnqueueMapBuffer");
    mapping[count - 1] = mapping[count - 2] + 1;
    CHECK(clEnqueueUnmapMemObject(bench_queue, buffer, mapping, 0, NULL, NULL));
    CHECK(clFinish(bench_queue));
  }
  bench_send_buffer(buffer);
}

static void reallocate(const size_t *arguments) {
  cl_mem buffer = NULL;
  while (bench_start_next_round()) {
    for (cl_uint i = 1; i <= arguments[1]; i++) {
      bench_free_all();
      buffer = bench_create_buffer(arguments[0], i);
    }
  }
  bench_send_buffer(buffer);
}

int main(void) {
  bench_create_context();
  return bench_serve_requests((bench_function[]){{"upload", upload},
                                                 {"upload_bytes", upload_bytes},
                                                 {"download", download},
                                                 {"map", map},
                                                 {"reallocate", reallocate},
                                                 {0}});
}
