#include "memory/sampler.h"

static void destroy_sampler(void *object) {
  const ty_sampler *sampler = object;
  if (sampler->handle) ty_cl.clReleaseSampler(sampler->handle);
}

static void *get_sampler_handle(const void *object) { return ((const ty_sampler *)object)->handle; }

const ty_class ty_sampler_class = {"sampler", CL_INVALID_SAMPLER, nullptr, destroy_sampler,
                                   get_sampler_handle};

ty_sampler *ty_sampler_new(ty_context *context, cl_filter_mode filter, cl_addressing_mode addressing_mode,
                           bool has_normalized_coordinates) {
  ty_runtime *runtime = context->object.runtime;
  ty_sampler *sampler = ty_object_new(&ty_sampler_class, sizeof *sampler, runtime, context);
  if (!sampler) return nullptr;
  cl_int status;
  sampler->handle =
      ty_cl.clCreateSampler(context->handle, has_normalized_coordinates, addressing_mode, filter, &status);
  sampler->serial = ++runtime->serial;
  return ty_unref_on_failure(ty_check_status(runtime, status, "create the sampler"), sampler);
}
