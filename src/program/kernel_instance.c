#include "program/kernel_instance.h"

#include <stdlib.h>

void ty_kernel_instance_free(ty_kernel_instance *instance) {
  if (instance && instance->handle) ty_cl.clReleaseKernel(instance->handle);
  free(instance);
}

static bool query_limit(ty_runtime *runtime, const ty_kernel_instance *instance,
                        const ty_device_limits *device, cl_kernel_work_group_info query, size_t size,
                        void *value) {
  return ty_check_status(
      runtime, ty_cl.clGetKernelWorkGroupInfo(instance->handle, device->id, query, size, value, nullptr),
      "query the kernel's work-group limits");
}

bool ty_kernel_instance_read_limits(ty_runtime *runtime, ty_kernel_instance *instance,
                                    const ty_device_limits *device) {
  return query_limit(runtime, instance, device, CL_KERNEL_WORK_GROUP_SIZE, sizeof instance->max_group_size,
                     &instance->max_group_size) &&
         query_limit(runtime, instance, device, CL_KERNEL_COMPILE_WORK_GROUP_SIZE,
                     sizeof instance->required_group, instance->required_group);
}

ty_kernel_instance *ty_kernel_instance_new(const ty_context *context, cl_program program,
                                           const ty_signature *signature) {
  ty_runtime *runtime = context->object.runtime;
  size_t accepted_size = signature->accepted_launch_size;
  ty_kernel_instance *instance =
      ty_allocate(runtime, 1, sizeof *instance + 2 * signature->argument_block_size + accepted_size);
  if (!instance) return nullptr;
  instance->signature = signature;
  instance->applied_arguments = (unsigned char *)(instance + 1);
  instance->scratch_arguments = instance->applied_arguments + signature->argument_block_size;
  instance->accepted_launch =
      (ty_accepted_launch *)(instance->scratch_arguments + signature->argument_block_size);
  cl_int status;
  instance->handle = ty_cl.clCreateKernel(program, signature->symbol, &status);
  /* This is queried before any argument is set, because the result includes local-memory arguments. */
  cl_ulong local_bytes;
  if (!ty_check_status(runtime, status, "create the kernel") ||
      !query_limit(runtime, instance, context->devices, CL_KERNEL_LOCAL_MEM_SIZE, sizeof local_bytes,
                   &local_bytes)) {
    ty_kernel_instance_free(instance);
    return nullptr;
  }
  instance->static_local_bytes = local_bytes;
  return instance;
}
