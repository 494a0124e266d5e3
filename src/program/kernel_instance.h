#ifndef TY_PROGRAM_KERNEL_INSTANCE_H
#define TY_PROGRAM_KERNEL_INSTANCE_H

#include "program/launch_plan.h"
#include "program/signature.h"

/* An argument block holds a kernel's arguments, each at its parameter's `offset`: the bytes of a value, the
 * address of an object, or the size of local memory. */

typedef struct ty_accepted_launch ty_accepted_launch;

/* A cl_kernel and the arguments last set on it. The kernel objects with the same build and name share one
 * instance, except for clones. */
struct ty_kernel_instance {
  const ty_signature *signature;
  cl_kernel handle;
  unsigned char *applied_arguments; /* an argument block with serial numbers instead of addresses */
  bool has_applied_arguments;
  unsigned char *scratch_arguments; /* an argument block for conversions; valid until Lua code runs */
  size_t max_group_size, required_group[3], static_local_bytes;
  ty_launch_plan plan;
  ty_accepted_launch *accepted_launch; /* the last launch that passed the bounds check */
};

[[nodiscard]] ty_kernel_instance *ty_kernel_instance_new(const ty_context *context, cl_program program,
                                                         const ty_signature *signature);

void ty_kernel_instance_free(ty_kernel_instance *instance);
[[nodiscard]] bool ty_kernel_instance_read_limits(ty_runtime *runtime, ty_kernel_instance *instance,
                                                  const ty_device_limits *device);

#endif
