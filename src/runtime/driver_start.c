#include "runtime/driver_start.h"

#include "os/clock.h"
#include "runtime/device.h"

static void *list_all_devices(void *start) {
  cl_platform_id platforms[TY_MAX_DEVICES];
  cl_device_id devices[TY_MAX_DEVICES];
  size_t platform_count = ty_list_platforms(platforms);
  for (size_t i = 0; i < platform_count; i++) ty_list_devices(platforms[i], CL_DEVICE_TYPE_ALL, devices);
  ((ty_driver_start *)start)->is_done = true;
  return nullptr;
}

static void wait_until_started(void *start) {
  while (!((ty_driver_start *)start)->is_done) ty_sleep(0.001);
}

static void destroy_driver_start(void *object) {
  ty_driver_start *start = object;
  if (start->has_thread) ty_thread_join(start->thread);
  ty_unregister_exit_handler(&start->exit_handler);
}

const ty_class ty_driver_start_class = {"driver start", CL_INVALID_OPERATION, nullptr, destroy_driver_start};

ty_driver_start *ty_driver_start_new(ty_runtime *runtime) {
  if (!ty_require_opencl(runtime)) return nullptr;
  ty_driver_start *start = ty_object_new(&ty_driver_start_class, sizeof *start, runtime, nullptr);
  if (!start) return nullptr;
  start->has_thread = ty_thread_start(&start->thread, 0, list_all_devices, start);
  if (start->has_thread)
    ty_register_exit_handler(&start->exit_handler, wait_until_started, start);
  else
    ty_set_error(runtime, CL_OUT_OF_HOST_MEMORY, "cannot start a thread for the driver");
  return ty_unref_on_failure(start->has_thread, start);
}
