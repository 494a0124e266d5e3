#include "../harness/contender.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define NO_EVENTS 0, NULL, NULL
enum { VIEW_OFFSET = 128, LINEAR_GROUP = 256, ROW_GROUP = 32, NPY_HEADER = 128 };

static const size_t zero_origin[3];
static const cl_image_format format = {CL_R, CL_UNSIGNED_INT32};

static cl_program program;
static cl_kernel copy_1d, copy_2d, copy_image;
static cl_sampler sampler;
static cl_command_queue second_queue;
static unsigned char *binary;
static size_t binary_size;
static cl_int status;

/* The operands of the benchmarked operations. The result is in host memory, an image or a buffer. */
static size_t width, height, count, bytes, image_region[3], corner[3], box[3];
static cl_mem from, to, image, image_to, created_memory, result_image, result_buffer;
static cl_uint *host, *host_to, *pageable, *result_host, *created_host;

static cl_mem replace_result(cl_mem new) {
  CHECK(status);
  if (created_memory) CHECK(clReleaseMemObject(created_memory));
  return created_memory = new;
}

static cl_mem create_buffer(size_t size, void *data) {
  return clCreateBuffer(bench_context, data ? CL_MEM_COPY_HOST_PTR : 0, size, data, &status);
}

static cl_mem create_image(void *data) {
  cl_image_desc shape = {.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = width, .image_height = height};
  return clCreateImage(bench_context, data ? CL_MEM_COPY_HOST_PTR : 0, &format, &shape, data, &status);
}

static void replace_host(cl_uint *new) {
  free(created_host);
  result_host = created_host = new;
}

static void enqueue_fill(cl_command_queue queue, cl_mem buffer, cl_uint value, const cl_event *after,
                         cl_event *event) {
  CHECK(clEnqueueFillBuffer(queue, buffer, &value, sizeof value, 0, bytes, after != NULL, after, event));
}

static void enqueue_copy(const cl_event *after, cl_event *event) {
  CHECK(clEnqueueCopyBuffer(bench_queue, from, to, 0, 0, bytes, after != NULL, after, event));
}

static void wait_and_release(cl_event event) {
  CHECK(clWaitForEvents(1, &event));
  CHECK(clReleaseEvent(event));
}

static void read_into(void *data) {
  CHECK(clEnqueueReadBuffer(bench_queue, from, CL_TRUE, 0, bytes, data, NO_EVENTS));
}

static void new_buffer(void) {
  enqueue_fill(bench_queue, result_buffer = replace_result(create_buffer(bytes, NULL)), 0, NULL, NULL);
  CHECK(clEnqueueFillBuffer(bench_queue, created_memory, zero_origin, sizeof(cl_uint), 0, sizeof(cl_uint),
                            NO_EVENTS));
}
static void new_buffer_from_bytes(void) { result_buffer = replace_result(create_buffer(bytes, pageable)); }

/* Allocates pinned, zeroed host memory, to match a Tycho host array. */
static void new_host(void) {
  result_buffer = replace_result(clCreateBuffer(bench_context, CL_MEM_ALLOC_HOST_PTR, bytes, NULL, &status));
  void *data =
      clEnqueueMapBuffer(bench_queue, created_memory, CL_TRUE, CL_MAP_WRITE, 0, bytes, NO_EVENTS, &status);
  CHECK(clEnqueueUnmapMemObject(bench_queue, created_memory, memset(data, 0, bytes), NO_EVENTS));
}

static void write_host(void) {
  CHECK(clEnqueueWriteBuffer(bench_queue, to, CL_FALSE, 0, bytes, host, NO_EVENTS));
}
static void write_bytes(void) {
  CHECK(clEnqueueWriteBuffer(bench_queue, to, CL_TRUE, 0, bytes, pageable, NO_EVENTS));
}
static void read_host(void) { read_into(result_host = host_to); }
static void read_bytes(void) { replace_host(malloc(bytes)), read_into(created_host); }

static void read_async(void) {
  cl_event event;
  CHECK(clEnqueueReadBuffer(bench_queue, from, CL_FALSE, 0, bytes, result_host = host_to, 0, NULL, &event));
  wait_and_release(event);
}

static void fill(void) { enqueue_fill(bench_queue, to, 7, NULL, NULL); }

/* clEnqueueFillBuffer does not accept a 12-byte pattern. */
static void fill_pattern(void) {
  for (size_t i = 0; i + 3 <= count; i += 3) memcpy(host_to + i, (cl_uint[]){1, 2, 3}, sizeof(cl_uint[3]));
  CHECK(clEnqueueWriteBuffer(bench_queue, to, CL_TRUE, 0, bytes, host_to, NO_EVENTS));
}

static void copy(void) { enqueue_copy(NULL, NULL); }

static void write_box(void) {
  size_t row = width * sizeof(cl_uint);
  CHECK(clEnqueueWriteBufferRect(bench_queue, to, CL_FALSE, corner, corner, box, row, 0, row, 0, host,
                                 NO_EVENTS));
}

static void read_box(void) {
  CHECK(clEnqueueReadBufferRect(bench_queue, from, CL_TRUE, corner, zero_origin, box, width * sizeof(cl_uint),
                                0, 0, 0, result_host = host_to, NO_EVENTS));
}

static void copy_box(void) {
  size_t row = width * sizeof(cl_uint);
  CHECK(clEnqueueCopyBufferRect(bench_queue, from, to, corner, corner, box, row, 0, row, 0, NO_EVENTS));
}

static void grow(void) {
  cl_mem smaller = create_buffer(bytes, host);
  CHECK(clEnqueueCopyBuffer(bench_queue, smaller,
                            result_buffer = replace_result(create_buffer(2 * bytes, NULL)), 0, 0, bytes,
                            NO_EVENTS));
  CHECK(clReleaseMemObject(smaller));
}

static void map(void) {
  void *data = clEnqueueMapBuffer(bench_queue, from, CL_TRUE, CL_MAP_READ, 0, bytes, NO_EVENTS, &status);
  CHECK(clEnqueueUnmapMemObject(bench_queue, result_buffer = from, data, NO_EVENTS));
}

static void new_image(void) { result_image = replace_result(create_image(pageable)); }

static void image_write(void) {
  CHECK(clEnqueueWriteImage(bench_queue, result_image = image_to, CL_FALSE, zero_origin, image_region, 0, 0,
                            host, NO_EVENTS));
}

static void read_image(cl_mem source) {
  CHECK(clEnqueueReadImage(bench_queue, source, CL_TRUE, zero_origin, image_region, 0, 0,
                           result_host = host_to, NO_EVENTS));
}
static void image_read(void) { read_image(image); }

static void image_fill(void) {
  CHECK(clEnqueueFillImage(bench_queue, result_image = image_to, (cl_uint[]){7, 7, 7, 7}, zero_origin,
                           image_region, NO_EVENTS));
}

static void image_copy(void) {
  CHECK(clEnqueueCopyImage(bench_queue, image, result_image = image_to, zero_origin, zero_origin,
                           image_region, NO_EVENTS));
}

static void image_to_buffer(void) {
  CHECK(clEnqueueCopyImageToBuffer(bench_queue, image, to, zero_origin, image_region, 0, NO_EVENTS));
}

static void buffer_to_image(void) {
  CHECK(clEnqueueCopyBufferToImage(bench_queue, from, result_image = image_to, 0, zero_origin, image_region,
                                   NO_EVENTS));
}

static void launch_1d(cl_mem target, cl_mem source, size_t items) {
  bench_set_buffer(copy_1d, 0, target);
  bench_set_buffer(copy_1d, 1, source);
  bench_set_uint(copy_1d, 2, items);
  size_t group = LINEAR_GROUP, padded = (items + group - 1) / group * group;
  CHECK(clEnqueueNDRangeKernel(bench_queue, copy_1d, 1, NULL, &padded, &group, NO_EVENTS));
}

static void launch_on_view(void) {
  cl_buffer_region part = {VIEW_OFFSET * sizeof(cl_uint), bytes - VIEW_OFFSET * sizeof(cl_uint)};
  cl_mem target = clCreateSubBuffer(to, 0, CL_BUFFER_CREATE_TYPE_REGION, &part, &status);
  cl_mem source = clCreateSubBuffer(from, 0, CL_BUFFER_CREATE_TYPE_REGION, &part, &status);
  launch_1d(target, source, count - VIEW_OFFSET);
  CHECK(clReleaseMemObject(target));
  CHECK(clReleaseMemObject(source));
}

static void launch_2d(cl_kernel kernel) {
  size_t size[] = {(width + ROW_GROUP - 1) / ROW_GROUP * ROW_GROUP, height};
  CHECK(clEnqueueNDRangeKernel(bench_queue, kernel, 2, NULL, size, (size_t[]){ROW_GROUP, 1}, NO_EVENTS));
}

static void launch_with_struct(void) {
  bench_set_buffer(copy_2d, 0, to);
  bench_set_buffer(copy_2d, 1, from);
  CHECK(clSetKernelArg(copy_2d, 2, sizeof(cl_uint4), (cl_uint[4]){(cl_uint)width}));
  CHECK(clSetKernelArg(copy_2d, 3, sizeof(cl_uint2), (cl_uint[]){(cl_uint)width, (cl_uint)height}));
  launch_2d(copy_2d);
}

static void launch_with_image(void) {
  bench_set_buffer(copy_image, 0, to);
  bench_set_buffer(copy_image, 1, image);
  CHECK(clSetKernelArg(copy_image, 2, sizeof(cl_sampler), &sampler));
  CHECK(clSetKernelArg(copy_image, 3, ROW_GROUP * sizeof(cl_uint), NULL));
  launch_2d(copy_image);
}

/* Saves the data without an .npy header. Like Tycho, it replaces the file only once the new one is
 * complete. */
static void save_npy(void) {
  read_host();
  FILE *file = fopen("c.part", "wb");
  CHECK(!file || fwrite(host_to, 1, bytes, file) != bytes || fclose(file) || rename("c.part", "c.npy"));
}

static void load_npy(void) {
  FILE *file = fopen("given.npy", "rb");
  CHECK(!file || fseek(file, NPY_HEADER, SEEK_SET) || fread(host_to, 1, bytes, file) != bytes ||
        fclose(file));
  result_buffer = replace_result(create_buffer(bytes, host_to));
}

static void set_arg(void) { launch_1d(to, from, count); }

static void event_wait(void) {
  cl_event event;
  enqueue_copy(NULL, &event);
  wait_and_release(event);
}

static void CL_CALLBACK ignore_completion(cl_event event, cl_int execution_status, void *unused) {
  (void)event, (void)execution_status, (void)unused;
}

static void callback(void) {
  cl_event event;
  enqueue_copy(NULL, &event);
  CHECK(clSetEventCallback(event, CL_COMPLETE, ignore_completion, NULL));
  CHECK(clFlush(bench_queue));
  CHECK(clReleaseEvent(event));
}

static void user_event(void) {
  cl_event blocker = clCreateUserEvent(bench_context, &status);
  enqueue_copy(&blocker, NULL);
  CHECK(clSetUserEventStatus(blocker, CL_COMPLETE));
  CHECK(clReleaseEvent(blocker));
}

static void two_queues(void) {
  static cl_event copied;
  cl_event filled;
  enqueue_fill(second_queue, to, 7, copied ? &copied : NULL, &filled);
  CHECK(clFlush(second_queue));
  if (copied) CHECK(clReleaseEvent(copied));
  enqueue_copy(&filled, &copied);
  CHECK(clFlush(bench_queue));
  CHECK(clReleaseEvent(filled));
}

static void marker(void) {
  cl_event event;
  CHECK(clEnqueueMarkerWithWaitList(bench_queue, 0, NULL, &event));
  wait_and_release(event);
}

static void finish(void) { CHECK(clFinish(bench_queue)); }

static cl_sampler create_sampler(void) {
  return clCreateSampler(bench_context, CL_FALSE, CL_ADDRESS_CLAMP_TO_EDGE, CL_FILTER_NEAREST, &status);
}
static void new_sampler(void) { CHECK(clReleaseSampler(create_sampler())); }
static void new_queue(void) {
  CHECK(clReleaseCommandQueue(clCreateCommandQueue(bench_context, bench_device, 0, &status)));
}
static void new_kernel(void) { CHECK(clReleaseKernel(clCreateKernel(program, "copy_1d", &status))); }

static void property(void) {
  cl_uint units;
  CHECK(clGetDeviceInfo(bench_device, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof units, &units, NULL));
}

static void load_binary(void) {
  cl_program loaded = clCreateProgramWithBinary(bench_context, 1, &bench_device, &binary_size,
                                                (const unsigned char **)&binary, NULL, &status);
  CHECK(clBuildProgram(loaded, 0, NULL, "", NULL, NULL));
  CHECK(clReleaseProgram(loaded));
}

static void prepare(const size_t *arguments) {
  image_region[0] = width = arguments[0], image_region[1] = height = arguments[1];
  count = width * height, bytes = count * sizeof(cl_uint);
  corner[0] = sizeof(cl_uint), box[0] = (width - 1) * sizeof(cl_uint), box[1] = height - 1;
  corner[1] = image_region[2] = box[2] = 1;
  copy_1d = bench_create_kernel(program, "copy_1d_padded"), copy_2d = bench_create_kernel(program, "copy_2d");
  copy_image = bench_create_kernel(program, "copy_image");
  host = bench_allocate_pinned(count), host_to = memset(bench_allocate_pinned(count), 0, bytes),
  pageable = bench_allocate(bytes);
  for (size_t i = 0; i < count; i++) host[i] = pageable[i] = (cl_uint)i;
  from = bench_create_buffer(count, 0), result_buffer = to = bench_create_buffer(count, 0);
  CHECK(clEnqueueWriteBuffer(bench_queue, from, CL_TRUE, 0, bytes, host, NO_EVENTS));
  image = create_image(host), image_to = create_image(host_to);
  result_image = NULL, result_host = NULL;
}

static void measure(void (*operation)(void), const size_t *arguments) {
  prepare(arguments);
  while (bench_start_next_round()) {
    for (size_t i = 0; i < arguments[2]; i++) operation();
    finish();
  }
  if (result_image) read_image(result_image);
  if (!result_host) from = result_buffer, read_host();
  bench_send_result(result_host, bytes);
  CHECK(clReleaseMemObject(image));
  CHECK(clReleaseMemObject(image_to));
}

// clang-format off
#define OPERATIONS(X) X(new_buffer) X(new_buffer_from_bytes) X(new_host) X(write_host) X(write_bytes) X(read_host) \
  X(read_bytes) X(read_async) X(fill) X(fill_pattern) X(copy) X(write_box) X(read_box) X(copy_box) X(grow) X(map) \
  X(new_image) X(image_write) X(image_read) X(image_fill) X(image_copy) X(image_to_buffer) X(buffer_to_image) \
  X(launch_on_view) X(launch_with_struct) X(launch_with_image) X(save_npy) X(load_npy) X(set_arg) X(event_wait) \
  X(callback) X(user_event) X(two_queues) X(marker) X(finish) X(new_sampler) X(new_queue) X(new_kernel) \
  X(property) X(load_binary)
#define DEFINE(name) static void measure_##name(const size_t *arguments) { measure(name, arguments); }
#define LIST(name) {#name, measure_##name},
OPERATIONS(DEFINE)
// clang-format on

int main(void) {
  bench_create_context();
  program = bench_build_program("");
  sampler = create_sampler();
  second_queue = clCreateCommandQueue(bench_context, bench_device, 0, &status);
  CHECK(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof binary_size, &binary_size, NULL));
  binary = malloc(binary_size);
  CHECK(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL));
  return bench_serve_requests((bench_function[]){OPERATIONS(LIST){0}});
}
