#include "memory/buffer.h"

#include "memory/allocator.h"

static void close_buffer(void *object) {
  ty_memory *buffer = object;
  if (buffer->observer) buffer->observer->before_release(buffer);
  ty_memory_close(buffer);
}

static void destroy_buffer(void *object) {
  ty_sub_buffer_close(&((ty_buffer *)object)->sub_buffer);
  ty_unref(((ty_buffer *)object)->staging);
  ty_memory_destroy(object);
}

const ty_class ty_buffer_class = {"buffer", CL_INVALID_MEM_OBJECT, close_buffer, destroy_buffer,
                                  ty_memory_get_driver_handle};

ty_buffer *ty_buffer_new(ty_context *context, const ty_type *type, size_t count, ty_access access,
                         bool needs_zero_fill) {
  ty_buffer *buffer = ty_memory_new(&ty_buffer_class, sizeof *buffer, context, type, count, access);
  if (!buffer || count == 0) return buffer;
  buffer->capacity = count;
  buffer->memory.needs_zero_fill = needs_zero_fill;
  buffer->memory.block =
      ty_block_allocate_device(context, ty_multiply_sizes(count, type->size), ty_get_access_flags(access));
  return ty_unref_on_failure(buffer->memory.block, buffer);
}

/* `host_pointer_flag` is CL_MEM_USE_HOST_PTR or CL_MEM_COPY_HOST_PTR. */
static ty_buffer *create_from_host_pointer(ty_context *context, const ty_type *type, size_t count,
                                           ty_access access, cl_mem_flags host_pointer_flag, void *data) {
  size_t bytes = count * type->size, charged_bytes = host_pointer_flag == CL_MEM_COPY_HOST_PTR ? bytes : 0;
  ty_buffer *buffer = !charged_bytes || ty_check_device_allocation(context, charged_bytes)
                          ? ty_buffer_new(context, type, 0, access, false)
                          : nullptr;
  if (!buffer) return nullptr;
  cl_int status;
  cl_mem handle = ty_cl.clCreateBuffer(context->handle, ty_get_access_flags(access) | host_pointer_flag,
                                       bytes, data, &status);
  if (ty_check_status(context->object.runtime, status, "create the buffer"))
    buffer->memory.block = ty_block_wrap_unpooled(context, handle, charged_bytes);
  buffer->capacity = buffer->memory.count = count;
  return ty_unref_on_failure(buffer->memory.block, buffer);
}

ty_buffer *ty_buffer_new_with_data(ty_context *context, const ty_type *type, size_t count, ty_access access,
                                   void *data) {
  return create_from_host_pointer(context, type, count, access, CL_MEM_COPY_HOST_PTR, data);
}

ty_buffer *ty_buffer_new_shared(ty_host_array *host, const ty_type *type, size_t count, ty_access access) {
  ty_memory *array = &host->memory;
  ty_context *context = array->object.context;
  if (array->shared_peer || (array->block->is_borrowed && !array->is_volatile)) {
    ty_set_error(array->object.runtime, CL_INVALID_HOST_PTR, "the host array %s",
                 array->shared_peer ? "is already shared with a buffer"
                                    : "does not own its memory, so it cannot be shared");
    return nullptr;
  }
  /* On a device with separate memory the buffer is a copy, which command/pending_update.c synchronizes. */
  ty_buffer *buffer = ty_has_zero_copy_sharing(context) && count > 0
                          ? create_from_host_pointer(context, type, count, access, CL_MEM_USE_HOST_PTR,
                                                     ty_host_array_get_data(host))
                          : ty_buffer_new(context, type, count, access, false);
  if (!buffer) return nullptr;
  buffer->memory.shared_peer = ty_ref(array);
  array->shared_peer = &buffer->memory;
  array->pin_count++;
  host->is_dirty = true;
  return buffer;
}

ty_buffer *ty_buffer_new_view(ty_buffer *parent, const ty_type *type, size_t offset, size_t count) {
  ty_buffer *view = ty_memory_new_view(&parent->memory, sizeof *view, type, offset, count);
  if (view) view->capacity = count;
  return view;
}

bool ty_buffer_get_handle(ty_buffer *buffer, size_t max_bytes, cl_mem *handle, uint64_t *serial) {
  const ty_memory *memory = &buffer->memory;
  ty_block *block = memory->root->block;
  *handle = block ? block->handle : nullptr;
  *serial = block ? block->serial : 0;
  bool is_whole = memory->root == memory || ty_memory_get_bytes(memory) == ty_memory_get_bytes(memory->root);
  if (!block || memory->count == 0 || (is_whole && block->bytes <= max_bytes)) return true;
  cl_buffer_region region = {memory->offset, ty_memory_get_bytes(memory)};
  if (!ty_sub_buffer_open(memory->object.runtime, &buffer->sub_buffer, block, region)) return false;
  *handle = buffer->sub_buffer.handle;
  *serial = buffer->sub_buffer.serial;
  return true;
}
