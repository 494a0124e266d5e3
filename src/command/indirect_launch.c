#include "command/indirect_launch.h"

#include "command/access.h"
#include "command/submit.h"
#include "memory/buffer.h"
#include "program/arguments.h"

static bool check_size_buffer(const ty_command *launch, const ty_memory *buffer) {
  ty_runtime *runtime = buffer->object.runtime;
  if (!ty_check_memory(buffer, launch->kernel->object.context)) return false;
  if (buffer->count != 1 ||
      (buffer->type != ty_get_builtin_type(TY_UINT, 1) && buffer->type != ty_get_builtin_type(TY_INT, 1)))
    return ty_fail(runtime, CL_INVALID_GLOBAL_WORK_SIZE,
                   "the size buffer must have one uint or int, got %zu of %s", buffer->count,
                   buffer->type->name);
  return launch->range.size[0] <= INT32_MAX ||
         ty_fail(runtime, CL_INVALID_GLOBAL_WORK_SIZE, "'max' must be at most %d, got %zu", INT32_MAX,
                 launch->range.size[0]);
}

static ty_kernel *get_guarded_kernel(ty_kernel *kernel) {
  if (!kernel->guarded_kernel)
    kernel->guarded_kernel =
        ty_kernel_new(kernel->program->guarded_program, kernel->instance->signature->name);
  return kernel->guarded_kernel && ty_kernel_update_build(kernel->guarded_kernel) ? kernel->guarded_kernel
                                                                                  : nullptr;
}

static bool may_write_root(const ty_command *launch, const ty_memory *root) {
  ty_memory_accesses accesses;
  ty_list_accesses(launch, &accesses);
  for (size_t i = 0; i < accesses.count; i++)
    if (accesses.items[i].memory->root == root && accesses.items[i].range.is_write) return true;
  return accesses.staging; /* The view behind a staging buffer may lie in `root`. */
}

/* Returns a new reference to a root that starts with the size, that kernels may read, and that `launch` does
 * not change while it runs. */
static ty_memory *get_stable_size(const ty_command *launch, ty_memory *buffer) {
  if (buffer->offset == 0 && (buffer->access & TY_READ) && !may_write_root(launch, buffer->root))
    return ty_ref(buffer->root);
  ty_memory *stable =
      (ty_memory *)ty_buffer_new(buffer->object.context, buffer->type, 1, TY_READ_WRITE, false);
  ty_command copy = {.kind = TY_COPY,
                     .queue = launch->queue,
                     .has_explicit_queue = launch->has_explicit_queue,
                     .after = launch->after,
                     .after_count = launch->after_count,
                     .from = {buffer},
                     .to = {stable}};
  ty_command_set_bytes(&copy, sizeof(cl_uint));
  return ty_unref_on_failure(stable && ty_submit_command(&copy, nullptr), stable);
}

bool ty_submit_indirect_launch(const ty_command *launch, ty_memory *size_buffer, ty_event **event) {
  ty_kernel *kernel = launch->kernel;
  ty_kernel *guarded_kernel = check_size_buffer(launch, size_buffer) ? get_guarded_kernel(kernel) : nullptr;
  if (!guarded_kernel || !ty_check_launch(kernel, launch->arguments, launch->queue->device, &launch->range))
    return false;
  ty_memory *size = get_stable_size(launch, size_buffer);
  if (!size) return false;

  /* The guarded kernel has the same parameters, followed by the two in lua/tycho/program/guard.lua. */
  const ty_signature *signature = kernel->instance->signature;
  TY_ASSERT(guarded_kernel->instance->signature->param_count == signature->param_count + 2);
  const ty_param *guard_params = guarded_kernel->instance->signature->params + signature->param_count;
  bool is_signed = size_buffer->type == ty_get_builtin_type(TY_INT, 1);
  cl_uint limits[4] = {(cl_uint)launch->range.offset[0], (cl_uint)launch->range.size[0],
                       is_signed ? INT32_MAX : UINT32_MAX};
  unsigned char *arguments = guarded_kernel->instance->scratch_arguments;
  memcpy(arguments, launch->arguments ? launch->arguments : kernel->bound_arguments,
         signature->argument_block_size);
  memcpy(arguments + guard_params[0].offset, (const void *)&size, sizeof(ty_memory *));
  memcpy(arguments + guard_params[1].offset, limits, sizeof limits);

  ty_command guarded_launch = *launch;
  guarded_launch.kernel = guarded_kernel;
  guarded_launch.arguments = arguments;
  bool ok = ty_submit_command(&guarded_launch, event);
  ty_unref(size);
  return ok;
}
