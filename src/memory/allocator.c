#include "memory/allocator.h"

#include <stdlib.h>

#include "memory/guard_page.h"
#include "memory/pool.h"
#include "os/pages.h"

static constexpr size_t PAGE_BYTES = 4096;
static constexpr size_t MAX_TYPE_BYTES = 128;

void ty_set_allocation_error(ty_context *context, cl_int status, size_t bytes) {
  ty_runtime *runtime = context->object.runtime;
  ty_set_error(runtime, status, "out of device memory: %zu bytes requested, %zu live", bytes,
               runtime->device_bytes);
}

/* Some drivers allocate memory only at its first use, so exhaustion is detected from Tycho's own byte
 * counts. */
bool ty_check_device_allocation(ty_context *context, size_t bytes) {
  ty_runtime *runtime = context->object.runtime;
  const ty_device_limits *device = context->devices;
  if (bytes > device->allocation_bytes)
    return ty_fail(runtime, CL_INVALID_BUFFER_SIZE,
                   "%s%zu bytes requested (%zu live), but the device's max_mem_alloc_size is %zu",
                   bytes == SIZE_MAX ? "over " : "", bytes, runtime->device_bytes,
                   (size_t)device->allocation_bytes);
  if (!ty_check_scope_quota(runtime, bytes)) return false;
  size_t max_global_bytes = 0;
  TY_LIST_FOR_EACH(link, &runtime->contexts) {
    max_global_bytes =
        ty_max(max_global_bytes, TY_CONTAINER_OF(link, ty_context, link)->devices->global_bytes);
  }
  size_t limit = ty_min(runtime->quota, max_global_bytes * context->device_count);
  size_t required_bytes = runtime->device_bytes + bytes;
  if (required_bytes + runtime->pool_bytes > limit)
    TY_LIST_FOR_EACH(link, &runtime->contexts) ty_pool_trim(TY_CONTAINER_OF(link, ty_context, link));
  if (required_bytes <= limit) return true;
  ty_set_allocation_error(context, CL_MEM_OBJECT_ALLOCATION_FAILURE, bytes);
  ty_error_append(&runtime->error, ", and the %s is %zu",
                  limit == runtime->quota ? "quota" : "device's memory", limit);
  return false;
}

ty_block *ty_block_allocate_device(ty_context *context, size_t bytes, cl_mem_flags flags) {
  ty_runtime *runtime = context->object.runtime;
  const ty_allocation_descriptor descriptor = {.flags = flags};
  ty_block *block = ty_pool_take_device_block(context, bytes, &descriptor);
  if (block || !ty_check_device_allocation(context, bytes)) return block;
  cl_int status;
  cl_mem handle = ty_create_buffer(context, flags, bytes, &status);
  if (ty_is_out_of_memory(status)) {
    ty_pool_reclaim(runtime);
    handle = ty_create_buffer(context, flags, bytes, &status);
  }
  if (status != CL_SUCCESS) {
    ty_set_allocation_error(context, status, bytes);
    return nullptr;
  }
  return ty_block_wrap_reusable(context, handle, bytes, &descriptor);
}

static cl_int allocate_host_storage(ty_context *context, ty_block *block) {
  if (ty_is_cpu(context->devices)) {
    /* A kernel may write host memory through a shared buffer, so the allocation gets guard pages. */
    block->data = ty_allocate_if_guarded(context, block->bytes);
    block->is_guarded = block->data;
    /* This alignment matches pocl's buffers. glibc's memcpy of large sizes is four times slower if the
     * destination's offset in its page is slightly larger than the source's. */
    if (!block->data) block->data = ty_allocate_aligned(MAX_TYPE_BYTES, block->bytes);
    return block->data ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY;
  }
  cl_int status;
  block->mapping_queue = ty_pool_get_mapping_queue(context, &status);
  if (status == CL_SUCCESS && !block->handle)
    block->handle =
        ty_cl.clCreateBuffer(context->handle, CL_MEM_ALLOC_HOST_PTR, block->bytes, nullptr, &status);
  if (status == CL_SUCCESS)
    block->data =
        ty_cl.clEnqueueMapBuffer(block->mapping_queue, block->handle, CL_TRUE, CL_MAP_WRITE_INVALIDATE_REGION,
                                 0, block->bytes, 0, nullptr, nullptr, &status);
  return status;
}

ty_block *ty_block_allocate_host(ty_context *context, size_t bytes) {
  ty_runtime *runtime = context->object.runtime;
  if (bytes > context->devices->allocation_bytes) {
    (void)ty_check_device_allocation(context, bytes); /* sets the error message for the exceeded limit */
    return nullptr;
  }
  size_t rounded_bytes = ty_round_up(ty_max(bytes, 1), bytes > PAGE_BYTES ? PAGE_BYTES : MAX_TYPE_BYTES);
  ty_block *block = ty_pool_take_host_block(context, rounded_bytes);
  if (block) return ty_block_charge(context, block, bytes);
  if (ty_pool_throttle_host_memory(context))
    block =
        ty_block_new(context, (ty_block){.bytes = rounded_bytes, .is_on_host = true, .is_reusable = true});
  if (!block) return nullptr;
  cl_int status = allocate_host_storage(context, block);
  if (ty_is_out_of_memory(status)) {
    ty_pool_reclaim(runtime);
    status = allocate_host_storage(context, block);
  }
  if (status == CL_SUCCESS) return ty_block_charge(context, block, bytes);
  ty_block_destroy(context, block);
  ty_set_error(runtime, status, "out of host memory: %zu bytes requested, %zu live", bytes,
               runtime->host_bytes);
  return nullptr;
}
