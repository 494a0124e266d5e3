#include "memory/host_array.h"

#include "memory/allocator.h"

static void close_host_array(void *object) {
  ty_host_array *host = object;
  if (host->mapped_buffer) host->unmap(host);
  ty_memory_close(host);
}

static void destroy_host_array(void *object) {
  ty_unref(((ty_host_array *)object)->queue);
  ty_memory_destroy(object);
}

const ty_class ty_host_array_class = {"host array", CL_INVALID_HOST_PTR, close_host_array, destroy_host_array,
                                      ty_memory_get_driver_handle};

ty_host_array *ty_host_array_new(ty_context *context, const ty_type *type, size_t count) {
  ty_host_array *host =
      ty_memory_new(&ty_host_array_class, sizeof *host, context, type, count, TY_READ_WRITE);
  if (host) host->memory.block = ty_block_allocate_host(context, ty_multiply_sizes(count, type->size));
  return ty_unref_on_failure(host && host->memory.block, host);
}

ty_host_array *ty_host_array_wrap(ty_context *context, const ty_type *type, size_t count, void *data) {
  ty_host_array *host =
      ty_memory_new(&ty_host_array_class, sizeof *host, context, type, count, TY_READ_WRITE);
  if (host) host->memory.block = ty_block_wrap_host_memory(context, data);
  return ty_unref_on_failure(host && host->memory.block, host);
}
