#ifndef TY_RUNTIME_DEVICE_H
#define TY_RUNTIME_DEVICE_H

#include "opencl/quirks.h"
#include "runtime/object.h"

enum { TY_MAX_DEVICES = 64 };

typedef struct {
  ty_object object;
  cl_platform_id id;
} ty_platform;

/* The device properties that commands and allocations are validated against. */
typedef struct {
  cl_device_id id;
  cl_platform_id platform;
  cl_device_type type;
  cl_uint compute_unit_count, address_bits, base_align_bits;
  cl_uint double_vector_width; /* 0 if the device has no double precision */
  cl_bool has_image_support;
  cl_command_queue_properties queue_properties;
  cl_ulong global_bytes, allocation_bytes, local_bytes, constant_bytes;
  size_t parameter_bytes;
  size_t max_group_size, max_group_extent[16]; /* a device may have more than three dimensions */
  size_t max_image2d_extent[2], max_image3d_extent[3], max_image_layers;
  ty_quirks quirks;
} ty_device_limits;

typedef struct {
  ty_object object;
  ty_device_limits limits;
} ty_device;

/* Restricts the memory limits in `limits` to those of `other`. A context keeps the intersection in its first
 * device, since memory may migrate to any of its devices. */
void ty_device_limits_intersect(ty_device_limits *limits, const ty_device_limits *other);

extern const ty_class ty_platform_class, ty_device_class;

/* Each of these functions stores up to TY_MAX_DEVICES ids and returns their count, which is 0 for a missing
 * or broken driver. OpenCL must be loaded. */
size_t ty_list_platforms(cl_platform_id *ids);
size_t ty_list_devices(cl_platform_id platform, cl_device_type type, cl_device_id *ids);

ty_platform *ty_platform_new(ty_runtime *runtime, cl_platform_id id);
[[nodiscard]] bool ty_platform_unload_compiler(ty_platform *platform);

ty_device *ty_device_new(ty_runtime *runtime, cl_device_id id);
[[nodiscard]] bool ty_device_limits_read(ty_runtime *runtime, cl_device_id id, ty_device_limits *limits);

static inline bool ty_is_cpu(const ty_device_limits *device) { return device->type & CL_DEVICE_TYPE_CPU; }

/* Whether kernels access the memory of a CL_MEM_USE_HOST_PTR buffer in place. */
static inline bool ty_runs_in_host_memory(const ty_device_limits *device) {
  return ty_is_cpu(device) && !device->quirks.caches_host_memory;
}

#endif
