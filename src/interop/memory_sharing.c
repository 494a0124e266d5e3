#include "interop/memory_sharing.h"

#include "command/pending_update.h"
#include "interop/access_order.h"

#define GET_MEMORY_INFO(memory, name, type, value)                                                           \
  (ty_cl.clGetMemObjectInfo(memory, name, sizeof(type), value, nullptr) == CL_SUCCESS)
#define GET_IMAGE_INFO(image, name, type, value)                                                             \
  (ty_cl.clGetImageInfo(image, name, sizeof(type), value, nullptr) == CL_SUCCESS)

typedef struct {
  cl_mem_object_type kind;
  ty_access access;
  size_t bytes;
} memory_info;

static bool read_memory_info(ty_context *context, cl_mem handle, memory_info *info) {
  ty_runtime *runtime = context->object.runtime;
  cl_context owner_context;
  cl_mem_flags flags;
  if (!handle || !GET_MEMORY_INFO(handle, CL_MEM_CONTEXT, cl_context, &owner_context) ||
      !GET_MEMORY_INFO(handle, CL_MEM_TYPE, cl_mem_object_type, &info->kind) ||
      !GET_MEMORY_INFO(handle, CL_MEM_FLAGS, cl_mem_flags, &flags) ||
      !GET_MEMORY_INFO(handle, CL_MEM_SIZE, size_t, &info->bytes))
    return ty_fail(runtime, CL_INVALID_MEM_OBJECT, "the memory is not a valid cl_mem");
  info->access = flags & CL_MEM_READ_ONLY ? TY_READ : flags & CL_MEM_WRITE_ONLY ? TY_WRITE : TY_READ_WRITE;
  return owner_context == context->handle ||
         ty_fail(runtime, CL_INVALID_CONTEXT,
                 "the memory is not of cl.default()'s context; call tycho_use_context first");
}

/* Gives `memory` a borrowed block, which does not count towards the quota. The fence orders every queue after
 * the embedder's earlier commands on the shared queue. */
static bool attach_handle(ty_memory *memory, cl_mem handle) {
  ty_cl.clRetainMemObject(handle);
  memory->block = ty_block_wrap_unpooled(memory->object.context, handle, 0);
  if (!memory->block) return false;
  memory->block->is_borrowed = true;
  return ty_fence_memory(memory, nullptr, nullptr);
}

ty_buffer *ty_import_buffer(ty_context *context, cl_mem handle, const ty_type *type) {
  ty_runtime *runtime = context->object.runtime;
  memory_info memory;
  if (!read_memory_info(context, handle, &memory)) return nullptr;
  if (memory.kind != CL_MEM_OBJECT_BUFFER) {
    ty_set_error(runtime, CL_INVALID_MEM_OBJECT, "the memory is an image; use tycho_push_image");
    return nullptr;
  }
  if (memory.bytes % type->size) {
    ty_set_error(runtime, CL_INVALID_BUFFER_SIZE,
                 "the memory has %zu bytes, expected a multiple of the size of %s (%zu)", memory.bytes,
                 type->name, type->size);
    return nullptr;
  }
  ty_buffer *buffer = ty_buffer_new(context, type, 0, memory.access, false);
  if (buffer) buffer->capacity = buffer->memory.count = memory.bytes / type->size;
  return ty_unref_on_failure(buffer && attach_handle(&buffer->memory, handle), buffer);
}

static bool read_image_info(cl_mem handle, cl_mem_object_type kind, ty_format *format, size_t extent[3]) {
  cl_image_format cl;
  size_t layer_count = 0;
  if (!ty_enum_get_name(ty_image_kinds, kind) ||
      !GET_IMAGE_INFO(handle, CL_IMAGE_FORMAT, cl_image_format, &cl) ||
      !GET_IMAGE_INFO(handle, CL_IMAGE_WIDTH, size_t, &extent[0]) ||
      !GET_IMAGE_INFO(handle, CL_IMAGE_HEIGHT, size_t, &extent[1]) ||
      !GET_IMAGE_INFO(handle, CL_IMAGE_DEPTH, size_t, &extent[2]) ||
      !GET_IMAGE_INFO(handle, CL_IMAGE_ARRAY_SIZE, size_t, &layer_count))
    return false;
  size_t dimension_count = ty_image_get_dimension_count(kind);
  if (ty_is_image_array(kind)) extent[dimension_count - 1] = layer_count;
  for (size_t d = dimension_count; d < 3; d++) extent[d] = 1;
  return ty_format_describe(cl, format);
}

ty_image *ty_import_image(ty_context *context, cl_mem handle) {
  memory_info memory;
  ty_format format;
  size_t extent[3];
  if (!read_memory_info(context, handle, &memory)) return nullptr;
  if (!read_image_info(handle, memory.kind, &format, extent)) {
    ty_set_error(context->object.runtime, CL_INVALID_MEM_OBJECT, "the memory is %s",
                 memory.kind == CL_MEM_OBJECT_BUFFER
                     ? "a buffer; use tycho_push_buffer"
                     : "an image of a kind or format that Tycho does not support");
    return nullptr;
  }
  ty_image *image = ty_image_new_unallocated(context, memory.kind, &format, extent, memory.access);
  return ty_unref_on_failure(image && attach_handle(&image->memory, handle), image);
}

cl_mem ty_export_memory(ty_memory *memory) {
  ty_context *context = memory->object.context;
  if (!ty_check_memory(memory, context) || !ty_flush_pending_updates(memory->root, context->queue, false))
    return nullptr;
  if (memory->count == 0) {
    ty_set_error(memory->object.runtime, CL_INVALID_BUFFER_SIZE, "an empty buffer has no handle");
    return nullptr;
  }
  ty_block *block = memory->root->block;
  cl_mem handle = block->handle;
  uint64_t serial;
  if (memory->root != memory && !ty_buffer_get_handle((ty_buffer *)memory, SIZE_MAX, &handle, &serial))
    return nullptr;
  block->is_reusable = false;
  ty_get_root_state(memory->root)->is_exported = true;
  return handle;
}
