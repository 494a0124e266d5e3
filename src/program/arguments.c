#include "program/arguments.h"

#include "memory/buffer.h"
#include "memory/image.h"
#include "memory/padding.h"
#include "memory/sampler.h"

static bool check_image_access(const ty_param *param, const ty_memory *memory) {
  return (param->access & memory->access) == param->access ||
         ty_fail(memory->object.runtime, CL_INVALID_ARG_VALUE,
                 "needs %s access, got an image with access '%s'",
                 ty_enum_get_name(ty_access_names, param->access),
                 ty_enum_get_name(ty_access_names, memory->access));
}

static bool check_image_argument(const ty_param *param, const ty_image *image) {
  if (image->kind == param->image_kind) return check_image_access(param, &image->memory);
  return ty_fail(image->memory.object.runtime, CL_INVALID_ARG_VALUE, "is %s, got a %s image",
                 param->type_name, ty_enum_get_name(ty_image_kinds, image->kind));
}

static bool check_buffer_argument(const ty_param *param, const ty_memory *buffer) {
  ty_runtime *runtime = buffer->object.runtime;
  const ty_device_limits *device = buffer->object.context->devices;
  if (param->type && param->type != buffer->type &&
      ty_type_get_base(param->type) != ty_type_get_base(buffer->type) &&
      ty_type_get_base(param->type) != ty_get_storage_type(buffer->type)) {
    bool has_same_name =
        strcmp(ty_type_get_base(param->type)->name, ty_type_get_base(buffer->type)->name) == 0;
    return ty_fail(runtime, CL_INVALID_ARG_VALUE, "is %s, got a buffer of %s%s", param->type_name,
                   buffer->type->name, has_same_name ? " with another layout" : "");
  }
  if (param->type && param->type != buffer->type &&
      !ty_check_padding(runtime, CL_INVALID_ARG_VALUE, param->type, buffer->type))
    return false;
  TY_ASSERT(ty_buffer_is_aligned((const ty_buffer *)buffer));
  return !param->is_constant || ty_memory_get_bytes(buffer) <= device->constant_bytes ||
         ty_fail(runtime, CL_INVALID_ARG_SIZE,
                 "has %zu bytes of constant memory, which exceeds the device's limit: "
                 "max_constant_buffer_size is %zu",
                 ty_memory_get_bytes(buffer), (size_t)device->constant_bytes);
}

bool ty_check_argument(const ty_kernel *kernel, size_t index, const ty_object *object) {
  const ty_param *param = &kernel->instance->signature->params[index];
  const ty_context *context = kernel->object.context;
  if (!object) return true;
  bool is_sampler = param->kind == TY_SAMPLER_PARAM;
  if (!(is_sampler ? ty_check_usable(object, context) : ty_check_memory((const ty_memory *)object, context)))
    return ty_prefix_error_with_argument(kernel, index, ": ");
  if (is_sampler || kernel->instance->signature->takes_root_buffers) return true;
  bool is_compatible = param->kind == TY_IMAGE_PARAM
                           ? check_image_argument(param, (const ty_image *)object)
                           : check_buffer_argument(param, (const ty_memory *)object);
  return is_compatible || ty_prefix_error_with_argument(kernel, index, " ");
}

static size_t get_local_bytes(const ty_param *param, const unsigned char *argument_block) {
  uint64_t bytes;
  memcpy(&bytes, argument_block + param->offset, sizeof bytes);
  return bytes;
}

/* Limits group = "auto" to the element count of each local-memory argument, which usually has one element per
 * work-item. */
static const ty_launch_range *limit_auto_group(const ty_signature *signature, const ty_launch_range *range,
                                               const unsigned char *arguments,
                                               ty_launch_range *limited_range) {
  if (!range->max_auto_items) return range;
  *limited_range = *range;
  for (size_t i = 0; i < signature->param_count; i++) {
    const ty_param *param = &signature->params[i];
    if (param->kind != TY_LOCAL_PARAM) continue;
    size_t element_count = get_local_bytes(param, arguments) / (param->type ? param->type->size : 1);
    if (element_count)
      limited_range->max_auto_items = (uint16_t)ty_min(limited_range->max_auto_items, element_count);
  }
  return limited_range;
}

bool ty_check_launch(ty_kernel *kernel, const unsigned char *explicit_arguments,
                     const ty_device_limits *device, const ty_launch_range *range) {
  ty_runtime *runtime = kernel->object.runtime;
  if (!ty_kernel_update_build(kernel)) return false;
  const ty_signature *signature = kernel->instance->signature;
  const unsigned char *arguments = explicit_arguments ? explicit_arguments : kernel->bound_arguments;
  size_t local_bytes = kernel->instance->static_local_bytes;
  for (size_t i = 0; i < signature->param_count; i++) {
    const ty_param *param = &signature->params[i];
    if (!explicit_arguments && !kernel->is_bound[i]) {
      ty_set_error(runtime, CL_INVALID_KERNEL_ARGS, "is not bound; bind it, or pass all %zu arguments",
                   signature->param_count);
      return ty_prefix_error_with_argument(kernel, i, " ");
    }
    if (param->kind == TY_LOCAL_PARAM)
      local_bytes = ty_add_sizes(local_bytes, get_local_bytes(param, arguments));
    if (ty_takes_object(param) && !ty_check_argument(kernel, i, ty_get_argument_object(param, arguments)))
      return false;
  }

  if (local_bytes > device->local_bytes)
    return ty_fail(
        runtime, CL_OUT_OF_RESOURCES,
        "'%s' needs %zu bytes of local memory, which exceeds the device's limit: local_mem_size is %zu",
        signature->name, local_bytes, (size_t)device->local_bytes);
  ty_launch_range limited_range;
  return ty_plan_launch(runtime, kernel->instance, device,
                        limit_auto_group(signature, range, arguments, &limited_range));
}

/* Sets `handle` to the driver's handle for `object`, and `serial` to the number that identifies that handle
 * in `applied_arguments`. */
static bool resolve_object(const ty_param *param, void *object, void **handle, uint64_t *serial) {
  *handle = nullptr;
  *serial = 0;
  if (!object) return true;
  if (param->kind == TY_BUFFER_PARAM) {
    size_t max_bytes =
        param->is_constant ? ((ty_object *)object)->context->devices->constant_bytes : SIZE_MAX;
    return ty_buffer_get_handle(object, max_bytes, (cl_mem *)handle, serial);
  }
  if (param->kind == TY_IMAGE_PARAM) {
    const ty_block *block = ((const ty_memory *)object)->block;
    *handle = block->handle;
    *serial = block->serial;
  } else {
    *handle = ((const ty_sampler *)object)->handle;
    *serial = ((const ty_sampler *)object)->serial;
  }
  return true;
}

static bool apply_argument(ty_kernel *kernel, size_t index, const unsigned char *arguments,
                           bool can_skip_unchanged) {
  ty_kernel_instance *instance = kernel->instance;
  const ty_param *param = &instance->signature->params[index];
  const void *cache_key = arguments + param->offset, *value = cache_key;
  size_t size = param->size;
  void *handle;
  uint64_t serial;
  if (ty_takes_object(param)) {
    ty_memory *object = ty_get_argument_object(param, arguments);
    if (object && instance->signature->takes_root_buffers) object = object->root;
    if (!resolve_object(param, object, &handle, &serial)) return false;
    cache_key = &serial;
    value = &handle;
    size = sizeof handle;
  } else if (param->kind == TY_LOCAL_PARAM) {
    value = nullptr;
    size = ty_max(get_local_bytes(param, arguments), 1);
  }
  if (can_skip_unchanged && memcmp(instance->applied_arguments + param->offset, cache_key, param->size) == 0)
    return true;
  memcpy(instance->applied_arguments + param->offset, cache_key, param->size);
  return ty_check_status(kernel->object.runtime,
                         ty_cl.clSetKernelArg(instance->handle, (cl_uint)index, size, value),
                         "set the argument") ||
         ty_prefix_error_with_argument(kernel, index, ": ");
}

bool ty_apply_arguments(ty_kernel *kernel, const unsigned char *arguments) {
  ty_kernel_instance *instance = kernel->instance;
  bool can_skip_unchanged = instance->has_applied_arguments;
  instance->has_applied_arguments = false;
  for (size_t i = 0; i < instance->signature->param_count; i++)
    if (!apply_argument(kernel, i, arguments ? arguments : kernel->bound_arguments, can_skip_unchanged))
      return false;
  instance->has_applied_arguments = true;
  return true;
}
