#include "memory/guard_page.h"

#include <stdlib.h>

#include "os/pages.h"

static constexpr size_t MIN_GUARDED_BYTES = 64 * TY_KIB;

typedef struct {
  void *data;
  size_t bytes;
} guarded_allocation;

void *ty_allocate_if_guarded(const ty_context *context, size_t bytes) {
  if (bytes < MIN_GUARDED_BYTES) return nullptr;
  for (size_t i = 0; i < context->device_count; i++)
    if (!ty_runs_in_host_memory(&context->devices[i])) return nullptr;
  return ty_allocate_guarded(bytes);
}

/* The driver calls this once no command, sub-buffer or reference of the embedder's needs the memory. */
static void CL_CALLBACK free_allocation(cl_mem, void *argument) {
  guarded_allocation *heap_copy = argument;
  ty_free_guarded(heap_copy->data, heap_copy->bytes);
  free(heap_copy);
}

/* Takes ownership of `memory`, also on failure. */
static cl_mem wrap_allocation(const ty_context *context, cl_mem_flags flags, guarded_allocation memory,
                              cl_int *status) {
  guarded_allocation *heap_copy = malloc(sizeof *heap_copy);
  cl_mem handle = nullptr;
  *status = CL_OUT_OF_HOST_MEMORY;
  if (heap_copy) {
    *heap_copy = memory;
    handle =
        ty_cl.clCreateBuffer(context->handle, flags | CL_MEM_USE_HOST_PTR, memory.bytes, memory.data, status);
  }
  if (handle) *status = ty_cl.clSetMemObjectDestructorCallback(handle, free_allocation, heap_copy);
  if (handle && *status == CL_SUCCESS) return handle;
  if (handle) ty_cl.clReleaseMemObject(handle);
  ty_free_guarded(memory.data, memory.bytes);
  free(heap_copy);
  return nullptr;
}

cl_mem ty_create_buffer(const ty_context *context, cl_mem_flags flags, size_t bytes, cl_int *status) {
  void *data = ty_allocate_if_guarded(context, bytes);
  cl_mem handle = data ? wrap_allocation(context, flags, (guarded_allocation){data, bytes}, status) : nullptr;
  /* Wine rejects every callback with CL_INVALID_OPERATION, so its buffers have no guard. */
  if (data && *status != CL_INVALID_OPERATION) return handle;
  return ty_cl.clCreateBuffer(context->handle, flags, bytes, nullptr, status);
}
