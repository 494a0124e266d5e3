/* The C baseline: times a list of work-group sizes, and is then measured with the fastest. If a group size
 * does not divide the launch size, it tries both padding the launch, with a kernel that checks its indices,
 * and splitting the launch. */
#include "../harness/contender.h"

#include <math.h>

enum { CANDIDATE_COUNT = 8, TRIAL_COUNT = 2 };

/* Indexed by the number of dimensions. A size of 0 leaves the choice to the driver. */
static const size_t candidates[3][CANDIDATE_COUNT][3] = {
    {{0}, {64}, {128}, {256}, {512}, {1024}, {2048}, {4096}},
    {{0}, {16, 16}, {32, 8}, {64, 4}, {256, 1}, {512, 1}, {1024, 1}, {4096, 1}},
    {{0}, {8, 8, 4}, {32, 4, 2}, {64, 4, 1}, {256, 1, 1}, {256, 2, 1}, {256, 4, 1}, {256, 16, 1}},
};

/* Indexed by whether the kernels are the padded variant. */
static cl_program programs[2];

typedef struct {
  cl_kernel kernels[2];
  size_t launch_count;
  cl_uint dimension_count;
  const size_t *size;
} workload;

typedef struct {
  const size_t *group;
  bool is_split;
} strategy;

static cl_int launch_padded(const workload *work, const size_t *group) {
  size_t size[3];
  bool is_padded = false;
  for (cl_uint d = 0; d < work->dimension_count; d++) {
    size[d] = group[0] ? (work->size[d] + group[d] - 1) / group[d] * group[d] : work->size[d];
    is_padded |= size[d] != work->size[d];
  }
  return clEnqueueNDRangeKernel(bench_queue, work->kernels[is_padded], work->dimension_count, NULL, size,
                                group[0] ? group : NULL, 0, NULL, NULL);
}

/* Bit d of `part` selects the remainder of dimension d, which is then one work-group wide. */
static cl_int launch_split(const workload *work, const size_t *group) {
  /* NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Branch): a workload has at least one dimension. */
  cl_int status = group[0] ? CL_SUCCESS : CL_INVALID_WORK_GROUP_SIZE;
  for (unsigned part = 0; part < 1U << work->dimension_count && status == CL_SUCCESS; part++) {
    size_t offset[3], size[3], part_group[3];
    bool is_empty = false;
    for (cl_uint d = 0; d < work->dimension_count; d++) {
      size_t remainder = work->size[d] % group[d], bulk = work->size[d] - remainder;
      bool is_remainder = part >> d & 1;
      offset[d] = is_remainder ? bulk : 0;
      size[d] = is_remainder ? remainder : bulk;
      part_group[d] = is_remainder ? remainder : group[d];
      is_empty |= size[d] == 0;
    }
    if (!is_empty)
      status = clEnqueueNDRangeKernel(bench_queue, work->kernels[0], work->dimension_count, offset, size,
                                      part_group, 0, NULL, NULL);
  }
  return status;
}

/* Returns the elapsed seconds, which are infinite if the device rejects the work-group size. */
static double time_launches(const workload *work, strategy chosen) {
  double start_time = bench_get_time();
  for (size_t i = 0; i < work->launch_count; i++)
    if ((chosen.is_split ? launch_split : launch_padded)(work, chosen.group) != CL_SUCCESS) return INFINITY;
  CHECK(clFinish(bench_queue));
  return bench_get_time() - start_time;
}

static strategy find_fastest_strategy(const workload *work) {
  strategy fastest = {candidates[0][0], false};
  double min_seconds = INFINITY;
  for (int i = 0; i < 2 * CANDIDATE_COUNT * TRIAL_COUNT; i++) {
    strategy candidate = {candidates[work->dimension_count - 1][i / 2 % CANDIDATE_COUNT], i % 2};
    double seconds = time_launches(work, candidate);
    if (seconds < min_seconds) {
      min_seconds = seconds;
      fastest = candidate;
    }
  }
  return fastest;
}

static void run_scale(const size_t *arguments) {
  static const char *const names[] = {"scale_1d", "scale_2d", "scale_3d"};
  workload work = {.launch_count = arguments[0], .dimension_count = 1, .size = arguments + 1};
  size_t item_count = work.size[0];
  while (work.dimension_count < 3 && work.size[work.dimension_count])
    item_count *= work.size[work.dimension_count++];
  cl_mem output = bench_create_buffer(item_count, 0), input = bench_create_buffer(item_count, 7);
  for (size_t i = 0; i < 2; i++) {
    cl_kernel kernel = work.kernels[i] = bench_create_kernel(programs[i], names[work.dimension_count - 1]);
    bench_set_buffer(kernel, 0, output);
    bench_set_buffer(kernel, 1, input);
    for (cl_uint d = 0; d < 3; d++) bench_set_uint(kernel, 2 + d, work.size[d]);
  }
  strategy fastest = find_fastest_strategy(&work);
  while (bench_start_next_round()) bench_report_figure(time_launches(&work, fastest));
  bench_send_buffer(output);
}

int main(void) {
  bench_create_context();
  programs[0] = bench_build_program("");
  programs[1] = bench_build_program("#define PADDED\n");
  return bench_serve_requests((bench_function[]){{"scale", run_scale}, {0}});
}
