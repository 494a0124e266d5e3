/* The baseline for the start-up of any OpenCL program: loads the drivers and finds a device. */
#include "../harness/contender.h"

static void list_devices(const size_t *arguments) {
  (void)arguments;
  while (bench_start_next_round()) bench_find_device();
  cl_uint found = bench_device != NULL;
  bench_send_result(&found, sizeof found);
}

int main(void) { return bench_serve_requests((bench_function[]){{"list", list_devices}, {0}}); }
