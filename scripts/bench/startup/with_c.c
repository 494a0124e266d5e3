#include "../harness/contender.h"

#include <stdio.h>

enum { MAX_PREFIX = 128, MAX_BINARY = 1 << 22 };

static cl_program build_with_edit(const char *first_line) {
  char prefix[MAX_PREFIX];
  unsigned long long edit = 1000 + (unsigned long long)(bench_get_time() * 1e6) % (1U << 30);
  (void)snprintf(prefix, sizeof prefix, "%s\n#define EDIT %llu\n", first_line, edit);
  return bench_build_program(prefix);
}

static void compute_squares(cl_program program, size_t items, cl_uint *result) {
  cl_kernel kernel = bench_create_kernel(program, "square");
  cl_mem out = bench_create_buffer(items, 0);
  bench_set_buffer(kernel, 0, out);
  CHECK(clEnqueueNDRangeKernel(bench_queue, kernel, 1, NULL, &items, NULL, 0, NULL, NULL));
  CHECK(clEnqueueReadBuffer(bench_queue, out, CL_TRUE, 0, items * sizeof *result, result, 0, NULL, NULL));
}

static cl_program build_unedited_program(void) { return bench_build_program(""); }

static cl_program build_edited_program(void) { return build_with_edit(""); }

/* The first process, which is a warm-up, builds the program and saves its binary for the later ones. */
static cl_program load_saved_program(void) {
  static unsigned char binary[MAX_BINARY];
  FILE *file = fopen("square.bin", "rb");
  cl_program program = file ? NULL : build_unedited_program();
  size_t size = 0;
  if (file) {
    size = fread(binary, 1, sizeof binary, file);
    cl_int status = CL_SUCCESS;
    program = clCreateProgramWithBinary(bench_context, 1, &bench_device, &size,
                                        &(const unsigned char *){binary}, NULL, &status);
    CHECK(status);
    CHECK(clBuildProgram(program, 0, NULL, "", NULL, NULL));
  } else {
    CHECK(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL));
    CHECK(size > sizeof binary);
    CHECK(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof(void *), &(unsigned char *){binary}, NULL));
    file = fopen("square.bin", "wb");
    CHECK(!file || fwrite(binary, 1, size, file) != size);
  }
  CHECK(!file || fclose(file));
  return program;
}

static void time_first_result(size_t items, cl_program (*get_program)(void)) {
  cl_uint *result = bench_allocate(items * sizeof *result);
  while (bench_start_next_round()) compute_squares(get_program(), items, result);
  bench_send_result(result, items * sizeof *result);
}

static void run_unedited(const size_t *arguments) { time_first_result(arguments[0], build_unedited_program); }
static void run_edited(const size_t *arguments) { time_first_result(arguments[0], build_edited_program); }
static void run_saved(const size_t *arguments) { time_first_result(arguments[0], load_saved_program); }

static void run_cold_build(const size_t *arguments) {
  char include[MAX_PREFIX / 2];
  (void)snprintf(include, sizeof include, "#include \"source_%zu.cl\"", arguments[1]);
  cl_program program = NULL;
  while (bench_start_next_round()) program = build_with_edit(include);
  cl_uint *result = bench_allocate(arguments[0] * sizeof *result);
  compute_squares(program, arguments[0], result);
  bench_send_result(result, arguments[0] * sizeof *result);
}

int main(void) {
  bench_create_context();
  return bench_serve_requests((bench_function[]){{"first_result", run_unedited},
                                                 {"edited_result", run_edited},
                                                 {"saved_result", run_saved},
                                                 {"cold_build", run_cold_build},
                                                 {0}});
}
