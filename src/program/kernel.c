#include "program/kernel.h"

#include <stdlib.h>

/* pocl releases a kernel by a linear search of its program's kernels. Beyond this count, clones therefore use
 * the shared instance. */
constexpr size_t MAX_PRIVATE_INSTANCES = 1024;

static ty_signature *find_usable_signature(const ty_build *build, const char *name) {
  ty_runtime *runtime = build->object.runtime;
  ty_signature *signature = ty_build_find_signature(build, name);
  if (signature && !signature->error_message) return signature;
  if (signature) {
    ty_set_error(runtime, CL_INVALID_KERNEL_DEFINITION, "cannot use '%s': %s", name,
                 signature->error_message);
    return nullptr;
  }
  ty_set_error(runtime, CL_INVALID_KERNEL_NAME, "no kernel '%.100s'; the program has%s", name,
               build->signature_count ? "" : " none");
  for (size_t i = 0; i < build->signature_count; i++)
    ty_error_append(&runtime->error, "%s '%s'", i ? "," : "", build->signatures[i].name);
  return nullptr;
}

static bool has_private_instance(const ty_kernel *kernel) {
  return kernel->instance != kernel->instance->signature->shared_instance;
}

static void detach_from_build(ty_kernel *kernel) {
  if (!kernel->instance) return;
  const ty_signature *signature = kernel->instance->signature;
  for (size_t i = 0; i < signature->param_count; i++)
    if (ty_takes_object(&signature->params[i]))
      ty_unref(ty_get_argument_object(&signature->params[i], kernel->bound_arguments));
  if (has_private_instance(kernel)) {
    ty_kernel_instance_free(kernel->instance);
    kernel->build->private_instance_count--;
  }
  free(kernel->bound_arguments);
  ty_unref(kernel->build);
}

/* Gives `kernel` an instance from `build`, with no arguments bound. On failure `kernel` is unchanged. */
static bool attach_to_build(ty_kernel *kernel, ty_build *build, const char *name, bool is_private) {
  ty_signature *signature = find_usable_signature(build, name);
  if (!signature) return false;
  is_private &= build->private_instance_count < MAX_PRIVATE_INSTANCES;
  if (!is_private && !signature->shared_instance)
    signature->shared_instance = ty_kernel_instance_new(build->object.context, build->handle, signature);
  ty_kernel_instance *instance = is_private
                                     ? ty_kernel_instance_new(build->object.context, build->handle, signature)
                                     : signature->shared_instance;
  unsigned char *bound_arguments =
      instance
          ? ty_allocate(build->object.runtime, 1, signature->argument_block_size + signature->param_count)
          : nullptr;
  if (!bound_arguments) {
    if (is_private) ty_kernel_instance_free(instance);
    return false;
  }
  build->private_instance_count += is_private;
  kernel->build = ty_ref(build);
  kernel->instance = instance;
  kernel->bound_arguments = bound_arguments;
  kernel->is_bound = (bool *)(bound_arguments + signature->argument_block_size);
  return true;
}

static void destroy_kernel(void *object) {
  ty_kernel *kernel = object;
  detach_from_build(kernel);
  ty_unref(kernel->guarded_kernel);
  ty_unref(kernel->program);
}

static void *get_kernel_handle(const void *object) { return ((const ty_kernel *)object)->instance->handle; }

const ty_class ty_kernel_class = {"kernel", CL_INVALID_KERNEL, nullptr, destroy_kernel, get_kernel_handle};

static ty_kernel *new_kernel(ty_program *program, ty_build *build, const char *name, bool is_private) {
  ty_kernel *kernel =
      ty_object_new(&ty_kernel_class, sizeof *kernel, build->object.runtime, build->object.context);
  if (kernel) kernel->program = ty_ref(program);
  return ty_unref_on_failure(kernel && attach_to_build(kernel, build, name, is_private), kernel);
}

ty_kernel *ty_kernel_new(ty_program *program, const char *name) {
  return new_kernel(program, program->build, name, false);
}

ty_kernel *ty_kernel_clone(const ty_kernel *kernel, const unsigned char *arguments) {
  const ty_signature *signature = kernel->instance->signature;
  ty_kernel *clone = new_kernel(kernel->program, kernel->build, signature->name, true);
  if (!clone) return nullptr;
  for (size_t i = 0; i < signature->param_count; i++)
    ty_kernel_bind(clone, i, (arguments ? arguments : kernel->bound_arguments) + signature->params[i].offset);
  if (!has_private_instance(clone)) return clone;
  clone->instance->plan = kernel->instance->plan;
  clone->instance->max_group_size = kernel->instance->max_group_size;
  memcpy(clone->instance->required_group, kernel->instance->required_group,
         sizeof clone->instance->required_group);
  return clone;
}

void ty_kernel_bind(ty_kernel *kernel, size_t index, const unsigned char *value) {
  const ty_param *param = &kernel->instance->signature->params[index];
  void *previous_object =
      ty_takes_object(param) ? ty_get_argument_object(param, kernel->bound_arguments) : nullptr;
  memcpy(kernel->bound_arguments + param->offset, value, param->size);
  if (ty_takes_object(param)) ty_ref(ty_get_argument_object(param, kernel->bound_arguments));
  kernel->is_bound[index] = true;
  ty_unref(previous_object);
}

/* Binds parameter `index` to the argument of the parameter with the same name in `old_kernel`, or with the
 * same index if the parameter was only renamed. */
static void migrate_argument(ty_kernel *kernel, const ty_kernel *old_kernel, size_t index) {
  const ty_signature *new_signature = kernel->instance->signature,
                     *old_signature = old_kernel->instance->signature;
  const ty_param *param = &new_signature->params[index];
  size_t old_index = ty_find_param(old_signature, param->name);
  if (old_index == old_signature->param_count && new_signature->param_count == old_signature->param_count &&
      ty_find_param(new_signature, old_signature->params[index].name) == new_signature->param_count)
    old_index = index;
  if (old_index == old_signature->param_count || !old_kernel->is_bound[old_index]) return;
  const ty_param *old_param = &old_signature->params[old_index];
  /* An object's type is checked at each launch. */
  if (old_param->kind == param->kind && (ty_takes_object(param) || old_param->type == param->type))
    ty_kernel_bind(kernel, index, old_kernel->bound_arguments + old_param->offset);
}

bool ty_kernel_rebuild(ty_kernel *kernel) {
  ty_kernel old_kernel = *kernel;
  if (!attach_to_build(kernel, kernel->program->build, old_kernel.instance->signature->name,
                       has_private_instance(&old_kernel)))
    return false;
  for (size_t i = 0; i < kernel->instance->signature->param_count; i++)
    migrate_argument(kernel, &old_kernel, i);
  detach_from_build(&old_kernel);
  return true;
}

bool ty_prefix_error_with_argument(const ty_kernel *kernel, size_t index, const char *separator) {
  ty_runtime *runtime = kernel->object.runtime;
  const ty_signature *signature = kernel->instance->signature;
  return ty_fail(runtime, runtime->error.code, "argument %zu '%s' of '%s'%s%s", index + 1,
                 signature->params[index].name, signature->name, separator, runtime->error.message);
}
