#ifndef _POSIX_C_SOURCE
#define _POSIX_C_SOURCE 200809L /* NOLINT: the name is POSIX's */
#endif
#include "contender.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { MAX_LISTED = 16, MAX_ARGUMENTS = 8, MAX_RESOURCES = 128, MAX_LINE = 4096, MAX_SOURCE = 65536 };

cl_device_id bench_device;
cl_context bench_context;
cl_command_queue bench_queue;

static double start_time, reported_figure;

/* With both `buffer` and `memory`, the memory is a mapping of the buffer. */
typedef struct {
  cl_kernel kernel;
  cl_mem buffer;
  void *memory;
} resource;
static resource resources[MAX_RESOURCES];
static size_t resource_count;

static _Noreturn void exit_with_error(const char *operation, int status) {
  (void)fprintf(stderr, "plain C: %s failed (%d)\n", operation, status);
  _Exit(EXIT_FAILURE);
}

void bench_check_status(cl_int status, const char *operation) {
  if (status != CL_SUCCESS) exit_with_error(operation, status);
}

static const char *get_environment(const char *name) {
  const char *value = getenv(name);
  if (!value) exit_with_error(name, 0);
  return value;
}

static void add_resource(resource added) {
  if (resource_count == MAX_RESOURCES) exit_with_error("registering a resource", 0);
  resources[resource_count++] = added;
}

static void free_resource(resource freed) {
  if (freed.buffer && freed.memory) {
    CHECK(clEnqueueUnmapMemObject(bench_queue, freed.buffer, freed.memory, 0, NULL, NULL));
    CHECK(clFinish(bench_queue));
  } else {
    free(freed.memory);
  }
  if (freed.buffer) CHECK(clReleaseMemObject(freed.buffer));
  if (freed.kernel) CHECK(clReleaseKernel(freed.kernel));
}

void bench_free_all(void) {
  while (resource_count > 0) free_resource(resources[--resource_count]);
}

double bench_get_time(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static void send_number(double number) {
  if (printf("%.17g\n", number) < 0 || fflush(stdout) != 0) exit_with_error("sending a number", 0);
}

void bench_restart_clock(void) { start_time = bench_get_time(); }

void bench_report_figure(double value) { reported_figure = value; }

bool bench_start_next_round(void) {
  send_number(reported_figure > 0 ? reported_figure : bench_get_time() - start_time);
  reported_figure = 0;
  char line[MAX_LINE];
  if (!fgets(line, sizeof line, stdin)) _Exit(EXIT_FAILURE);
  bench_restart_clock();
  return strcmp(line, "round\n") == 0;
}

void bench_send_result(const void *data, size_t bytes) {
  send_number((double)bytes);
  if (fwrite(data, 1, bytes, stdout) != bytes || fflush(stdout) != 0)
    exit_with_error("sending the result", 0);
}

void bench_send_buffer(cl_mem buffer) {
  size_t bytes = 0;
  CHECK(clGetMemObjectInfo(buffer, CL_MEM_SIZE, sizeof bytes, &bytes, NULL));
  void *data = bench_allocate(bytes);
  CHECK(clEnqueueReadBuffer(bench_queue, buffer, CL_TRUE, 0, bytes, data, 0, NULL, NULL));
  bench_send_result(data, bytes);
}

int bench_serve_requests(const bench_function *functions) {
  char line[MAX_LINE];
  while (fgets(line, sizeof line, stdin)) {
    char *rest = line + strcspn(line, " \n");
    *rest++ = '\0';
    size_t arguments[MAX_ARGUMENTS];
    for (size_t i = 0; i < MAX_ARGUMENTS; i++) arguments[i] = strtoull(rest, &rest, 10);
    const bench_function *function = functions;
    while (function->name && strcmp(function->name, line) != 0) function++;
    if (!function->name) exit_with_error(line, 0);
    function->run(arguments);
    bench_free_all();
  }
  return EXIT_SUCCESS;
}

static void search_platform(cl_platform_id platform, const char *device_name) {
  cl_device_id devices[MAX_LISTED];
  cl_uint count = 0;
  if (clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, MAX_LISTED, devices, &count) != CL_SUCCESS) return;
  for (cl_uint i = 0; i < count && i < MAX_LISTED && !bench_device; i++) {
    char name[MAX_LINE];
    CHECK(clGetDeviceInfo(devices[i], CL_DEVICE_NAME, sizeof name, name, NULL));
    if (strstr(name, device_name)) bench_device = devices[i];
  }
}

void bench_find_device(void) {
  cl_platform_id platforms[MAX_LISTED];
  cl_uint count = 0;
  CHECK(clGetPlatformIDs(MAX_LISTED, platforms, &count));
  for (cl_uint i = 0; i < count && i < MAX_LISTED; i++)
    search_platform(platforms[i], get_environment("BENCH_DEVICE"));
  if (!bench_device) exit_with_error("finding the device", CL_DEVICE_NOT_FOUND);
}

void bench_create_context(void) {
  bench_find_device();
  cl_int status = 0;
  bench_context = clCreateContext(NULL, 1, &bench_device, NULL, NULL, &status);
  bench_check_status(status, "clCreateContext");
  bench_queue = clCreateCommandQueue(bench_context, bench_device, 0, &status);
  bench_check_status(status, "clCreateCommandQueue");
}

cl_program bench_build_program(const char *prefix) {
  char path[MAX_LINE];
  (void)snprintf(path, sizeof path, "%s/kernels.cl", get_environment("BENCH_SUITE"));
  FILE *file = fopen(path, "rb");
  if (!file) exit_with_error(path, 0);
  char text[MAX_SOURCE];
  text[fread(text, 1, sizeof text - 1, file)] = '\0';
  (void)fclose(file);
  const char *parts[] = {prefix, text};
  cl_int status = 0;
  cl_program program = clCreateProgramWithSource(bench_context, 2, parts, NULL, &status);
  bench_check_status(status, "clCreateProgramWithSource");
  CHECK(clBuildProgram(program, 1, &bench_device, "-I .", NULL, NULL));
  return program;
}

cl_kernel bench_create_kernel(cl_program program, const char *name) {
  cl_int status = 0;
  cl_kernel kernel = clCreateKernel(program, name, &status);
  bench_check_status(status, name);
  add_resource((resource){.kernel = kernel});
  return kernel;
}

cl_mem bench_create_buffer(size_t count, cl_uint value) {
  cl_int status = 0;
  cl_mem buffer = clCreateBuffer(bench_context, CL_MEM_READ_WRITE, count * sizeof value, NULL, &status);
  bench_check_status(status, "clCreateBuffer");
  add_resource((resource){.buffer = buffer});
  CHECK(
      clEnqueueFillBuffer(bench_queue, buffer, &value, sizeof value, 0, count * sizeof value, 0, NULL, NULL));
  CHECK(clFinish(bench_queue));
  return buffer;
}

cl_uint *bench_allocate_pinned(size_t count) {
  size_t bytes = count * sizeof(cl_uint);
  cl_int status = 0;
  cl_mem buffer = clCreateBuffer(bench_context, CL_MEM_ALLOC_HOST_PTR, bytes, NULL, &status);
  bench_check_status(status, "clCreateBuffer");
  void *memory = clEnqueueMapBuffer(bench_queue, buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, bytes, 0,
                                    NULL, NULL, &status);
  bench_check_status(status, "clEnqueueMapBuffer");
  add_resource((resource){.buffer = buffer, .memory = memory});
  return memory;
}

void *bench_allocate(size_t bytes) {
  void *memory = calloc(bytes, 1);
  if (!memory) exit_with_error("calloc", 0);
  add_resource((resource){.memory = memory});
  return memory;
}

void bench_set_buffer(cl_kernel kernel, cl_uint index, cl_mem buffer) {
  CHECK(clSetKernelArg(kernel, index, sizeof(cl_mem), &buffer));
}

void bench_set_uint(cl_kernel kernel, cl_uint index, size_t value) {
  cl_uint value_32 = (cl_uint)value;
  CHECK(clSetKernelArg(kernel, index, sizeof value_32, &value_32));
}
