/* Support for a contender (a benchmarked implementation) written in C on the raw OpenCL API. README.md
 * defines the protocol. */
#ifndef BENCH_CONTENDER_H
#define BENCH_CONTENDER_H

#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 120
#endif
#include <CL/cl.h>
#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Ends the process with a message unless the call succeeds. */
#define CHECK(call) bench_check_status((call), #call)
void bench_check_status(cl_int status, const char *operation);

typedef struct {
  const char *name;
  void (*run)(const size_t *arguments);
} bench_function;

/* Calls the functions that the harness names, from a list that ends with {0}. Each sends one result. */
int bench_serve_requests(const bench_function *functions);

/* Ends a round and waits for the next: `while (bench_start_next_round()) { ... }`. */
bool bench_start_next_round(void);
/* Excludes the work done so far in this round from its time. */
void bench_restart_clock(void);
/* Reports `value` for this round instead of the elapsed time. */
void bench_report_figure(double value);
double bench_get_time(void);

void bench_send_result(const void *data, size_t bytes);
void bench_send_buffer(cl_mem buffer);

extern cl_device_id bench_device;
extern cl_context bench_context;
extern cl_command_queue bench_queue;

/* Sets bench_device. */
void bench_find_device(void);
/* Sets bench_device, bench_context and bench_queue. */
void bench_create_context(void);

/* Builds `prefix`, then the suite's kernels.cl, with includes from the working directory. */
cl_program bench_build_program(const char *prefix);

/* The resources that these functions create are freed when the current benchmark function returns. */
cl_kernel bench_create_kernel(cl_program program, const char *name);
cl_mem bench_create_buffer(size_t count, cl_uint value);
cl_uint *bench_allocate_pinned(size_t count);
void *bench_allocate(size_t bytes);
/* Frees the resources of the current benchmark function immediately. */
void bench_free_all(void);

void bench_set_buffer(cl_kernel kernel, cl_uint index, cl_mem buffer);
void bench_set_uint(cl_kernel kernel, cl_uint index, size_t value);

#ifdef __cplusplus
}
#endif
#endif
