#include "program/signature_builder.h"

static void destroy_builder(void *object) {
  const ty_signature_builder *builder = object;
  if (builder->handle) ty_cl.clReleaseKernel(builder->handle);
}

static void *get_kernel_handle(const void *object) { return ((const ty_signature_builder *)object)->handle; }

const ty_class ty_signature_builder_class = {"signature builder", CL_INVALID_KERNEL, nullptr, destroy_builder,
                                             get_kernel_handle};

ty_signature_builder *ty_signature_builder_new(ty_build *build, const char *name) {
  ty_signature_builder *builder = ty_object_new(&ty_signature_builder_class, sizeof *builder,
                                                build->object.runtime, build->object.context);
  if (!builder) return nullptr;
  cl_int status;
  builder->handle = ty_cl.clCreateKernel(build->handle, name, &status);
  return ty_unref_on_failure(ty_check_status(build->object.runtime, status, "create the kernel"), builder);
}
